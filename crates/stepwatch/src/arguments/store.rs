//! The arguments of the commands that fill and correct a store. Doc comments here are the text of `--help`.

use std::path::PathBuf;

use anyhow::{anyhow, bail};
use clap::Args;
use stepwatch_app::stored::{Database, GivenArtifact, IngestOptions, Limits, RunFilter, RunId};
use stepwatch_formats::{clean_text, parse_time};
use stepwatch_model::{Labels, Timestamp};

use super::InputArguments;

pub const INGEST_EXAMPLES: &str = "\
Examples:
  cargo bench | stepwatch ingest -
  stepwatch ingest results.json --config os=linux --artifact trace=out/trace.json
  stepwatch ingest results.json --commit v1.2.0 --run-id \"$BUILD_NUMBER\"
  stepwatch ingest --code target/release/app
  stepwatch ingest dev/bench/data.js";

pub const DELETE_EXAMPLES: &str = "\
Examples:
  stepwatch delete 41 42
  stepwatch delete --commit 4f2a9c1 --config os=linux
  stepwatch delete --branch pull/17";

pub const COPY_EXAMPLES: &str = "\
Examples:
  stepwatch copy postgres://stepwatch@db.example.com/perf
  stepwatch copy backup.db --db \"$DATABASE_URL\"";

#[derive(Debug, Args)]
pub struct CopyArguments {
    /// A path or a postgres:// address, whose store has no project yet
    destination: PathBuf,
}

impl CopyArguments {
    pub fn destination(&self) -> Database {
        Database::new(self.destination.clone(), String::new(), Limits::COMMAND)
    }
}

#[derive(Debug, Args)]
pub struct IngestArguments {
    /// The commit that was measured [default: the checkout's, else the CI job's]
    #[arg(long, value_parser = text)]
    commit: Option<String>,

    /// When that commit was made, not when it was measured [default: from git, else the CI job]
    #[arg(long, value_parser = time)]
    time: Option<Timestamp>,

    /// The branch that was measured [default: the CI job's, else from git]
    #[arg(long, value_parser = text)]
    branch: Option<String>,

    #[command(flatten)]
    labels: LabelArguments,

    /// This machine measured even files that name their commits, as asv's do, so add its facts
    #[arg(long, conflicts_with = "measured_elsewhere")]
    measured_here: bool,

    /// A file to store with the run, or a link to keep (repeatable)
    #[arg(long, value_name = "NAME=PATH|URL")]
    artifact: Vec<String>,

    /// The same, for one benchmark (repeatable)
    #[arg(long, num_args = 2, value_names = ["BENCHMARK", "NAME=PATH|URL"])]
    benchmark_artifact: Vec<String>,

    /// Store the sizes of this listing or binary, or of those in this folder (repeatable)
    #[arg(long, value_name = "PATH")]
    code: Vec<PathBuf>,

    /// Also those of methods with this in their name; * stands for any text (repeatable)
    #[arg(long, value_name = "PATTERN", requires = "code")]
    code_method: Vec<String>,

    /// Tells this run from another that has the very same values
    #[arg(long, value_name = "ID", value_parser = text)]
    run_id: Option<String>,

    #[command(flatten)]
    pub input: InputArguments,
}

#[derive(Debug, Args)]
pub struct LabelArguments {
    /// What makes these results a series of their own, such as os=linux (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = label)]
    config: Vec<(String, String)>,

    /// What to record beside them, such as compiler=1.88 (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = label)]
    fact: Vec<(String, String)>,

    /// Another machine measured the files, so leave this one's facts out
    #[arg(long)]
    pub measured_elsewhere: bool,
}

impl LabelArguments {
    pub fn config(&self) -> anyhow::Result<Labels> {
        labels("--config", &self.config)
    }

    pub fn facts(&self) -> anyhow::Result<Labels> {
        let spelled = |(key, value): &(String, String)| {
            (if key.eq_ignore_ascii_case("cpu") { "cpu".into() } else { key.clone() }, value.clone())
        };
        labels("--fact", &self.fact.iter().map(spelled).collect::<Vec<_>>())
    }

    pub fn is_given(&self) -> bool {
        !self.config.is_empty() || !self.fact.is_empty() || self.measured_elsewhere
    }
}

impl IngestArguments {
    pub fn options(&self) -> anyhow::Result<IngestOptions> {
        let of_run = self.artifact.iter().map(|artifact| (None, artifact));
        let of_benchmarks =
            self.benchmark_artifact.chunks(2).map(|pair| (Some(clean_text(&pair[0])), &pair[1]));
        let artifact = |(benchmark, given): (Option<String>, &String)| {
            let parts = given.split_once('=').filter(|(name, target)| {
                !name.trim().is_empty() && !name.contains("://") && !target.is_empty()
            });
            let (name, target) = parts
                .ok_or_else(|| anyhow!("an artifact is written NAME=PATH or NAME=URL, not `{given}`"))?;
            Ok(GivenArtifact { name: clean_text(name), benchmark, target: target.into() })
        };
        Ok(IngestOptions {
            commit: self.commit.clone(),
            time: self.time,
            branch: self.branch.clone(),
            config: self.labels.config()?,
            facts: self.labels.facts()?,
            artifacts: of_run.chain(of_benchmarks).map(artifact).collect::<anyhow::Result<_>>()?,
            code: self.code.clone(),
            code_methods: self.code_method.clone(),
            run_id: self.run_id.clone(),
            measured_elsewhere: self.labels.measured_elsewhere,
            measured_here: self.measured_here,
        })
    }
}

#[derive(Debug, Args)]
pub struct RunFilterArguments {
    /// Runs by their numbers
    #[arg(value_name = "RUN")]
    numbers: Vec<i64>,

    /// The runs at this commit
    #[arg(long, value_parser = text)]
    commit: Option<String>,

    /// The runs of this branch, such as main or pull/17
    #[arg(long, value_parser = text)]
    branch: Option<String>,

    /// The runs that were uploaded with this id
    #[arg(long, value_name = "ID", value_parser = text)]
    run_id: Option<String>,

    /// The runs whose config has this (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = label)]
    config: Vec<(String, String)>,
}

impl RunFilterArguments {
    pub fn filter(&self) -> anyhow::Result<RunFilter> {
        Ok(RunFilter {
            ids: self.numbers.iter().copied().map(RunId).collect(),
            commit: self.commit.clone(),
            branch: self.branch.clone(),
            run_id: self.run_id.clone(),
            config: labels("--config", &self.config)?,
        })
    }
}

#[derive(Debug, Args)]
pub struct RunsArguments {
    #[command(flatten)]
    pub filter: RunFilterArguments,

    /// List every run, not only the newest (JSON always does)
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Args)]
pub struct RenameArguments {
    /// The benchmark's former name
    #[arg(value_parser = text)]
    pub old: String,

    /// Its present name
    #[arg(value_parser = text)]
    pub new: String,

    /// Part the two histories again
    #[arg(long)]
    pub undo: bool,
}

#[derive(Debug, Args)]
pub struct DeclareMachineArguments {
    /// The first commit that the new machine measured
    #[arg(value_parser = text)]
    pub commit: String,

    /// What to call the new machine [default: after the commit]
    #[arg(long, value_parser = text)]
    pub name: Option<String>,

    /// Only the configs that have this (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = label)]
    config: Vec<(String, String)>,

    /// Take such a declaration back
    #[arg(long, conflicts_with = "name")]
    pub undo: bool,
}

impl DeclareMachineArguments {
    pub fn config(&self) -> anyhow::Result<Labels> {
        labels("--config", &self.config)
    }
}

#[derive(Debug, Args)]
pub struct ArtifactArguments {
    /// Its number, from `stepwatch runs` or a report
    pub id: i64,
}

pub(super) fn text(given: &str) -> Result<String, &'static str> {
    Some(clean_text(given)).filter(|text| !text.is_empty()).ok_or("it is empty; is a variable not set?")
}

fn time(given: &str) -> Result<Timestamp, &'static str> {
    parse_time(given).ok_or("expected a time such as 2024-01-31T12:00:00Z, or a Unix time")
}

pub(super) fn label(given: &str) -> Result<(String, String), &'static str> {
    let (key, value) = given.split_once('=').ok_or("expected KEY=VALUE, such as os=linux")?;
    Ok((
        text(key).or(Err("the key before `=` is empty"))?,
        text(value).or(Err("the value is empty; is a variable not set?"))?,
    ))
}

pub(super) fn labels(flag: &str, pairs: &[(String, String)]) -> anyhow::Result<Labels> {
    let mut labels = Labels::new();
    for (key, value) in pairs {
        if let Some(other) = labels.insert(key.clone(), value.clone()).filter(|other| other != value) {
            bail!("{flag} sets `{key}` twice, to `{other}` and to `{value}`");
        }
    }
    Ok(labels)
}
