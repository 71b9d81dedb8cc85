//! The arguments of `compare`. Doc comments here are the text of `--help`.

use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::Args;
use stepwatch_app::CompareOptions;
use stepwatch_app::stored::Side;

use super::ReadingArguments;
use super::post::PullRequestArguments;
use super::store::{LabelArguments, text};

pub const EXAMPLES: &str = "\
Examples:
  stepwatch compare old.txt new.txt
  stepwatch compare old.json new.json --fail-on-regression --markdown comment.md
  stepwatch compare --base old-*.json --diff new-*.json
  stepwatch compare runs.json runs.json --base-name 'grep x' --diff-name 'rg x'
  stepwatch compare main new.json
  stepwatch compare main pull/17
  stepwatch compare main new.json --pr 17 --save result.json

Exit status:
  0  done
  1  there is a regression, and --fail-on-regression was given
  2  an error, such as sides that share no benchmark";

#[derive(Debug, Args)]
pub struct CompareArguments {
    /// The results before the change: a file, a folder that a harness wrote, - for standard input,
    /// or a commit or branch in the store
    #[arg(value_name = "BASE")]
    base_file: Option<PathBuf>,

    /// The results after the change
    #[arg(value_name = "DIFF")]
    diff_file: Option<PathBuf>,

    /// Several runs of the base, in place of BASE (repeatable)
    #[arg(long, value_name = "FILE", num_args = 1..)]
    base: Vec<PathBuf>,

    /// Several runs of the diff, in place of DIFF (repeatable)
    #[arg(long, value_name = "FILE", num_args = 1..)]
    diff: Vec<PathBuf>,

    #[command(flatten)]
    pub output: OutputArguments,

    #[command(flatten)]
    pub judging: JudgingArguments,

    #[command(flatten)]
    pub store: StoreArguments,

    #[command(flatten)]
    pub pull_request: PullRequestArguments,

    #[command(flatten)]
    pub reading: ReadingArguments,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "With a store")]
pub struct StoreArguments {
    /// The base is this stored commit or branch, even if a file has its name
    #[arg(long, value_name = "COMMIT", value_parser = text, conflicts_with = "base")]
    base_commit: Option<String>,

    /// The same for the diff
    #[arg(long, value_name = "COMMIT", value_parser = text, conflicts_with = "diff")]
    diff_commit: Option<String>,

    /// If the store has no run of the base yet, say so and succeed
    #[arg(long, requires = "base_commit", conflicts_with = "diff_commit")]
    pub allow_no_base: bool,

    #[command(flatten)]
    pub labels: LabelArguments,
}

#[derive(Debug, Args)]
pub struct OutputArguments {
    /// Write Markdown to FILE; without one, print it in place of the table
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub markdown: Option<PathBuf>,

    /// List every comparison, however many there are (JSON always does)
    #[arg(long)]
    pub all: bool,

    /// Exit with status 1 if there is a regression
    #[arg(long)]
    pub fail_on_regression: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Judging")]
pub struct JudgingArguments {
    /// The least change that matters, such as 3% [default: the policy's, else 5%, or 1% for exact counts]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    threshold: Option<f64>,

    /// How much one process differs from the next, where too few show it [default: 1% to 5%, as the table suggests]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    process_spread: Option<f64>,

    /// Compare only these benchmarks; * stands for any text (repeatable)
    #[arg(long, value_name = "PATTERN")]
    benchmark: Vec<String>,

    /// Leave these benchmarks out (repeatable)
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,

    /// Compare only these metrics (repeatable)
    #[arg(long, value_name = "PATTERN")]
    metric: Vec<String>,

    /// A config key in which the sides may differ, such as runtime (repeatable)
    #[arg(long, value_name = "KEY")]
    ignore_config: Vec<String>,

    /// Compare this one benchmark of the base with the one that --diff-name gives
    #[arg(long, value_name = "NAME", requires = "diff_name")]
    base_name: Option<String>,

    /// The counterpart of --base-name in the diff
    #[arg(long, value_name = "NAME", requires = "base_name")]
    diff_name: Option<String>,
}

impl CompareArguments {
    /// The base and the diff. Where `has_store`, a bare name that is no file stands for a stored commit.
    pub fn sides(&self, has_store: impl Fn() -> bool) -> anyhow::Result<[Side<'_>; 2]> {
        let mut bare = [&self.base_file, &self.diff_file].into_iter().flatten().map(|path| {
            let is_file = path.as_os_str() == "-" || path.exists() || has_file_extension(path);
            let name = path.to_str().filter(|_| !is_file && has_store());
            name.map_or(Side::Files(std::slice::from_ref(path)), Side::Stored)
        });
        let StoreArguments { base_commit, diff_commit, .. } = &self.store;
        let is_mixed = self.base_file.is_some() && !(self.base.is_empty() && self.diff.is_empty());
        let [base, diff] = [(&self.base, base_commit), (&self.diff, diff_commit)].map(|(files, commit)| {
            let files = (!files.is_empty()).then_some(Side::Files(files));
            files.or(commit.as_deref().map(Side::Stored)).or_else(|| bare.next())
        });
        match (base, diff, bare.next()) {
            (Some(base), Some(diff), None) if !is_mixed => Ok([base, diff]),
            (Some(_), None, _) if self.output.markdown.as_ref().is_some_and(|it| it.as_os_str() != "-") => {
                bail!("a side is missing, as --markdown took the name after it; put --markdown last")
            }
            _ => bail!("name both sides, either as `BASE DIFF` or as `--base FILE... --diff FILE...`"),
        }
    }
}

/// A mistyped file should be reported as a missing file. The ends of tags such as `v1.2` are digits.
fn has_file_extension(path: &Path) -> bool {
    let known = ["csv", "tsv", "txt", "json", "jsonl", "js", "log", "out", "xml", "md", "gz"];
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

impl JudgingArguments {
    pub fn options(&self) -> CompareOptions {
        CompareOptions {
            risk_share: None,
            threshold: self.threshold,
            process_spread: self.process_spread,
            benchmarks: self.benchmark.clone(),
            metrics: self.metric.clone(),
            excluded: self.exclude.clone(),
            ignored_config: self.ignore_config.clone(),
            names: self.base_name.clone().zip(self.diff_name.clone()).map(Into::into),
        }
    }
}

/// As a fraction. The sign is required, since a bare `0.5` could be a percentage or a fraction.
pub(super) fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
    let percent = number.filter(|percent| (0.0..=1e6).contains(percent));
    percent.map(|percent| percent / 100.0).ok_or("expected a percentage with its sign, such as 5% or 0.5%")
}
