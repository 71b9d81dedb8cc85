//! The arguments of `stepwatch ci` and `measure`. Doc comments here are the text of `--help`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use stepwatch_app::{LabSettings, parse_duration};

use super::store::{LabelArguments, label, labels, text};

pub const EXAMPLES: &str = "\
Examples:
  stepwatch ci --measure --work 20m --versus 30m
  stepwatch ci results-*.txt --config os=linux
  stepwatch ci --measure --server https://perf.example.com
  stepwatch ci results.json --pr 17 --base main
  stepwatch ci --measure --dry-run

On a push it stores the results, analyses and files issues. On a pull request it compares them with
the base branch's and comments. Each step is another command of stepwatch, and is shown as it starts.

Exit status:
  0    done
  1    there is a regression, and --fail-on-regression was given
  2    an error
  130  interrupted";

pub const MEASURE_EXAMPLES: &str = "\
Examples:
  stepwatch measure
  stepwatch measure --runs 1

The commands come from `[lab]` in stepwatch.toml, which `stepwatch init` writes.";

#[derive(Debug, Args)]
pub struct MeasureArguments {
    /// How often to run the benchmarks [default: the settings' `lab.runs`, else 3]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,

    /// This machine's config, which the commands are told (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = label)]
    config: Vec<(String, String)>,
}

impl MeasureArguments {
    pub fn over(&self, mut lab: LabSettings) -> anyhow::Result<LabSettings> {
        lab.config.extend(labels("--config", &self.config)?);
        Ok(LabSettings { runs: self.runs.or(lab.runs), ..lab })
    }
}

#[derive(Debug, Args)]
pub struct CiArguments {
    /// What the harness printed or saved. With none and no --measure, a push only analyses and files
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// First build and run the benchmarks, as `stepwatch measure` does
    #[arg(long, conflicts_with_all = ["files", "measured_elsewhere"])]
    pub measure: bool,

    #[command(flatten)]
    pub labels: LabelArguments,

    /// A file to store with the run, or a link to keep (repeatable)
    #[arg(long, value_name = "NAME=PATH|URL")]
    pub artifact: Vec<String>,

    /// Confirm and bisect new incidents, for about this long and at most twice that, such as 20m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub work: Option<Duration>,

    /// Leave filing to another job
    #[arg(long)]
    pub no_issues: bool,

    /// Exit with status 1 on a pull request's regression, or on a push while one is open
    #[arg(long)]
    pub fail_on_regression: bool,

    /// Print the steps, and take none of them
    #[arg(long)]
    pub dry_run: bool,

    /// The pull request's number [default: the CI job's]
    #[arg(long, value_name = "N", help_heading = "On a pull request", value_parser = clap::value_parser!(u64).range(1..))]
    pub pr: Option<u64>,

    /// The branch that it is for [default: the CI job's]
    #[arg(long, value_name = "BRANCH", help_heading = "On a pull request", value_parser = text)]
    pub base: Option<String>,

    /// Build the base too, and run the two in turns for at most this long. That needs no history
    #[arg(long, value_name = "TIME", help_heading = "On a pull request", value_parser = parse_duration, requires = "measure")]
    pub versus: Option<Duration>,

    /// Write the comparison's JSON to FILE, for `stepwatch post`
    #[arg(long, value_name = "FILE", help_heading = "On a pull request")]
    pub save: Option<PathBuf>,

    #[command(flatten)]
    pub branch: DataBranchArguments,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "The data branch, which keeps the history unless there is a server")]
pub struct DataBranchArguments {
    /// The checkout's remote that has it [default: origin]
    #[arg(long, value_name = "NAME")]
    pub remote: Option<String>,

    /// Its name [default: stepwatch-data]
    #[arg(long, value_name = "NAME")]
    pub data_branch: Option<String>,

    /// Push it with STEPWATCH_FORGE_TOKEN, since a GitLab job's own token cannot
    #[arg(long)]
    pub push_with_forge_token: bool,

    /// Use none, since the store itself lasts
    #[arg(long, conflicts_with_all = ["remote", "data_branch", "push_with_forge_token"])]
    pub no_sync: bool,
}

impl DataBranchArguments {
    pub fn remote(&self) -> &str {
        self.remote.as_deref().unwrap_or(super::sync::DEFAULT_REMOTE)
    }
}
