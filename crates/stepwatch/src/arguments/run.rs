//! The arguments of `run`. Doc comments here are the text of `--help`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use stepwatch_lab::benchfile::{Overrides, parse_duration};
use stepwatch_lab::engine::{MOST_RUNS, Runs};
use stepwatch_lab::process::Cpus;
use stepwatch_lab::record::Start;

use super::compare::{OutputArguments, percentage};

pub const EXAMPLES: &str = "\
A benchfile:
  variants:
    old: ./old/parse
    new: ./new/parse
  benchmarks:
    small: small.json
    large: large.json

The benchfiles of .NET's GC benchmarks are read too.

Examples:
  stepwatch run bench.yaml --dry-run
  stepwatch run bench.yaml --out results.csv --fail-on-regression
  stepwatch run bench.yaml --out results.csv --resume

Exit status:
  0    done, even if some runs failed
  1    a variant regressed or newly fails, and --fail-on-regression was given
  2    an error, such as a failed build, or no run that succeeded
  130  interrupted; what was measured is kept";

#[derive(Debug, Args)]
pub struct RunArguments {
    /// What to run, as YAML
    pub benchfile: PathBuf,

    /// Write the results to FILE as CSV, and each run's files to FILE.runs [default: NAME-1.csv beside
    /// NAME.yaml, or the next number]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// Print each command and its environment, and run nothing
    #[arg(long)]
    pub dry_run: bool,

    /// Keep the runs that --out already has, and do the rest
    #[arg(long)]
    resume: bool,

    /// Replace the results that --out already has
    #[arg(long, conflicts_with = "resume")]
    overwrite: bool,

    #[command(flatten)]
    pub output: OutputArguments,

    #[command(flatten)]
    overrides: OverridingArguments,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "In place of the benchfile's settings")]
struct OverridingArguments {
    /// Runs of each variant of each benchmark, or auto for as many as the verdict needs
    #[arg(long, value_name = "N|auto")]
    runs: Option<Runs>,

    /// The most runs of each [default: 100 for auto]
    #[arg(long, value_name = "N", alias = "max-iterations", value_parser = clap::value_parser!(u32).range(1..=MOST_RUNS as i64))]
    max_runs: Option<u32>,

    /// Unmeasured runs of each, first [default: 1]
    #[arg(long, value_name = "N")]
    warmup: Option<u16>,

    /// End a run and all that it started after this long, such as 30s
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,

    /// Start no round that would end after this much measuring, such as 10min
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    budget: Option<Duration>,

    /// Keep every run to these CPUs, such as 3 or 4-7
    #[arg(long, value_name = "CPUS")]
    pin: Option<Cpus>,

    /// Decides the shuffled order [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// The least change that matters, such as 3% [default: the policy's, else 5%]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    threshold: Option<f64>,

    /// Give verdicts on these metrics; * stands for any text (repeatable) [default: time, peak_memory and
    /// instructions, or what a harness reports; and those of the scores]
    #[arg(long, value_name = "PATTERN")]
    metric: Vec<String>,
}

impl RunArguments {
    pub fn start(&self) -> Start {
        match (self.resume, self.overwrite) {
            (true, _) => Start::Resume,
            (_, true) => Start::Overwrite,
            _ => Start::New,
        }
    }

    pub fn overrides(&self) -> Overrides {
        let given = &self.overrides;
        Overrides {
            runs: given.runs,
            max_runs: given.max_runs.map(|count| count as usize),
            warmup: given.warmup.map(usize::from),
            timeout: given.timeout,
            budget: given.budget,
            pin: given.pin.clone(),
            seed: given.seed,
            threshold: given.threshold,
            metrics: given.metric.clone(),
        }
    }
}
