//! The arguments of `explain`. Doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::Args;
use stepwatch_app::explanation::{Questions, Selection};

use super::ReadingArguments;
use super::compare::percentage;
use super::store::{label, labels, text};

pub const EXAMPLES: &str = "\
Examples:
  stepwatch explain runs.csv
  stepwatch explain results-*.json --html modes.html
  stepwatch explain runs.csv --metric peak_memory --change 2% --tries 100
  stepwatch explain traces/
  stepwatch explain --benchmark 'json/*' --config os=linux";

#[derive(Debug, Args)]
pub struct ExplainArguments {
    /// Results of a harness, a table, a history, or .nettrace and JSON-lines files of events with one run each;
    /// a folder; or - for standard input [default: the store, with --benchmark]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Explain only these benchmarks; * stands for any text (repeatable)
    #[arg(long, value_name = "PATTERN")]
    benchmark: Vec<String>,

    /// The metrics or columns to explain (repeatable) [default: the time]
    #[arg(long, value_name = "PATTERN")]
    metric: Vec<String>,

    /// Only configs that have this pair (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = label)]
    config: Vec<(String, String)>,

    /// Only this branch [default: all of a file's, or the store's main branch]
    #[arg(long, value_parser = text)]
    branch: Option<String>,

    /// Say how many runs it takes to show a change of this size
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = change)]
    change: f64,

    /// Say whether no slow run in N tries on another machine is a real difference
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    tries: Option<u32>,

    /// Write Markdown to FILE; without one, print it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub markdown: Option<PathBuf>,

    /// Write one offline page with a graph for each benchmark
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,

    /// Explain every benchmark in full, however many there are (JSON always does)
    #[arg(long)]
    pub all: bool,

    #[command(flatten)]
    pub reading: ReadingArguments,
}

impl ExplainArguments {
    pub fn selection(&self) -> anyhow::Result<Selection> {
        Ok(Selection {
            benchmarks: self.benchmark.clone(),
            metrics: self.metric.clone(),
            config: labels("--config", &self.config)?,
            branch: self.branch.clone(),
        })
    }

    pub fn questions(&self) -> Questions {
        Questions {
            change: self.change,
            tries: self.tries.map(|tries| tries as usize),
            ..Questions::default()
        }
    }
}

fn change(given: &str) -> Result<f64, &'static str> {
    Some(percentage(given)?).filter(|&change| change > 0.0).ok_or("no number of runs shows a change of 0%")
}
