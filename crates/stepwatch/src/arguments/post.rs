//! The arguments that put a result on a pull request. Doc comments here are the text of `--help`.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use stepwatch_app::pull_request::{Gate, Head, Job};

pub const EXAMPLES: &str = "\
Examples:
  stepwatch post result.json --pr 17
  stepwatch post result.json --pr 17 --head 4f2a9c1 --dry-run

The token comes from STEPWATCH_FORGE_TOKEN. The file is not trusted, and nothing in it is run.

Exit status:
  0  done
  1  the result has a regression, and --fail-on-regression was given
  2  an error, such as a result that is not of the pull request's head";

#[derive(Debug, Args)]
pub struct PostArguments {
    /// What `compare`, `versus` or `codediff` wrote with --save or printed with --json, or - for standard input
    pub file: PathBuf,

    /// The pull request's number, or `auto` for that of this CI job
    #[arg(long, value_name = "N", value_parser = pull_request)]
    pub pr: PullRequestChoice,

    /// The commit that was measured; the file must not name another [default: the CI job's, else the file's]
    #[arg(long, value_name = "SHA")]
    pub head: Option<Head>,

    /// Keep this result's comment and status apart from others [default: the file's]
    #[arg(long, value_name = "NAME")]
    pub gate: Option<Gate>,

    /// Print the requests that would change the forge, and send none of them
    #[arg(long)]
    pub dry_run: bool,

    /// Exit with status 1 if there is a regression
    #[arg(long)]
    pub fail_on_regression: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "On a pull request")]
pub struct PullRequestArguments {
    /// Keep a comment and a status on this pull request; `auto` is that of this CI job
    #[arg(long, value_name = "N", value_parser = pull_request)]
    pub pr: Option<PullRequestChoice>,

    /// The pull request's commit that was measured [default: the CI job's]
    #[arg(long, value_name = "SHA")]
    pub head: Option<Head>,

    /// Keep this result's comment and status apart from others [default: the values of --config]
    #[arg(long, value_name = "NAME")]
    pub gate: Option<Gate>,

    /// Write the JSON to FILE, for `stepwatch post`
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,

    /// Print the requests that would change the forge, and send none of them
    #[arg(long, requires = "pr")]
    pub dry_run: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum PullRequestChoice {
    Number(u64),
    OfJob,
}

impl PullRequestChoice {
    pub fn number(self, job: &Job) -> anyhow::Result<u64> {
        match self {
            Self::Number(number) => Ok(number),
            Self::OfJob => job.number.context("this is not a pull request's CI job; give --pr a number"),
        }
    }
}

fn pull_request(text: &str) -> Result<PullRequestChoice, &'static str> {
    match text.parse() {
        Ok(number @ 1..) => Ok(PullRequestChoice::Number(number)),
        _ if text == "auto" => Ok(PullRequestChoice::OfJob),
        _ => Err("expected a pull request's number, or `auto`"),
    }
}
