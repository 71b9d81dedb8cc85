//! The arguments of `versus`, `bisect` and `work`. Doc comments here are the text of `--help`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use stepwatch_app::revisions::{Gauge, Question, VersusOptions};
use stepwatch_app::{CodeSettings, CommandLine, LabSettings, parse_duration, parse_size};
use stepwatch_codediff::Budget;

use super::compare::{JudgingArguments, OutputArguments, percentage};
use super::post::PullRequestArguments;
use super::store::{label, labels, text};

pub const VERSUS_EXAMPLES: &str = "\
Examples:
  stepwatch versus main HEAD --build 'make -j8' -- ./bench
  stepwatch versus origin/main HEAD --fail-on-regression --pr 17 -- go test -bench .
  stepwatch versus main HEAD --build make --code out/app --budget 0.5% --fail-on-regression

Exit status:
  0    done
  1    there is a regression, and --fail-on-regression was given
  2    an error, such as a side that does not build
  130  interrupted";

pub const BISECT_EXAMPLES: &str = "\
Examples:
  stepwatch bisect --good v1.4 --bad main --build 'make -j8' -- ./bench
  stepwatch bisect --good v1.4 --bad main --benchmark BenchmarkLex -- go test -bench {filter}
  stepwatch bisect --incident 7

Both commands run at the root of each commit's worktree. Exit status 125 skips a commit.
Run the same again to go on after Ctrl-C or a spent budget.";

pub const WORK_EXAMPLES: &str = "\
Examples:
  stepwatch work --config os=linux && stepwatch file
  stepwatch work --every 5m
  stepwatch work --list

The commands come from `[lab]` in stepwatch.toml.";

#[derive(Debug, Args)]
pub struct VersusArguments {
    /// The branch that the change is for; its merge base with HEAD is built
    #[arg(value_name = "BASE", value_parser = text)]
    base_revision: String,

    /// The change
    #[arg(value_name = "HEAD", value_parser = text)]
    head_revision: String,

    /// Build BASE itself, not the merge base
    #[arg(long)]
    direct: bool,

    /// If only the base cannot be built or measured, say so and succeed
    #[arg(long)]
    allow_no_base: bool,

    /// Run each side this often [default: as often as the verdicts need]
    #[arg(long, value_name = "N", value_parser = at_least_one(), conflicts_with = "max_runs")]
    runs: Option<usize>,

    /// Compare the code in this file or folder of each worktree, in place of the settings' sets (repeatable)
    #[arg(long, value_name = "PATH")]
    code: Vec<PathBuf>,

    /// How much the code of each set may grow, such as 200 (bytes), 4KiB or 0.5% [default: the set's, else 0]
    #[arg(long, value_name = "AMOUNT")]
    budget: Option<Budget>,

    /// Keep the logs, listings and full reports here [default: beside the worktrees]
    #[arg(long, value_name = "DIR")]
    artifacts: Option<PathBuf>,

    #[command(flatten)]
    pub output: OutputArguments,

    #[command(flatten)]
    pub commands: CommandArguments,

    #[command(flatten)]
    judging: JudgingArguments,

    #[command(flatten)]
    pub pull_request: PullRequestArguments,
}

#[derive(Debug, Args)]
pub struct BisectArguments {
    /// A revision without the change
    #[arg(long, value_name = "REV", value_parser = text, required_unless_present = "incident")]
    good: Option<String>,

    /// A revision with it
    #[arg(long, value_name = "REV", value_parser = text, required_unless_present = "incident")]
    bad: Option<String>,

    /// Take the commits, the benchmark and the config from this incident, and store the result in it
    #[arg(long, value_name = "ID", conflicts_with_all = ["good", "bad", "improvement"])]
    pub incident: Option<u32>,

    /// The benchmark to follow [default: the only one that the command reports, else its wall time]
    #[arg(long, value_name = "NAME", value_parser = text, conflicts_with = "wall")]
    benchmark: Option<String>,

    /// Its metric [default: time]
    #[arg(long, value_name = "NAME", value_parser = text)]
    metric: Option<String>,

    /// Find the commit that made it better
    #[arg(long)]
    improvement: bool,

    /// The least change worth finding [default: 2%, or 0.1% of an exact count]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    threshold: Option<f64>,

    /// Start again, although an unfinished search could go on
    #[arg(long)]
    fresh: bool,

    /// Exit with status 1 if the regression reproduces
    #[arg(long, conflicts_with = "improvement")]
    pub fail_on_regression: bool,

    #[command(flatten)]
    pub commands: CommandArguments,
}

#[derive(Debug, Args)]
pub struct WorkArguments {
    /// Only list the jobs
    #[arg(long, conflicts_with_all = ["once", "every"])]
    pub list: bool,

    /// Stop after one job
    #[arg(long)]
    pub once: bool,

    /// Keep going, and look for new jobs this often
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub every: Option<Duration>,

    /// Start no further job after this long
    #[arg(long, value_name = "TIME", value_parser = parse_duration, conflicts_with = "every")]
    pub stop_after: Option<Duration>,

    /// Try the jobs that have failed again
    #[arg(long)]
    pub retry: bool,

    #[command(flatten)]
    pub machine: MachineArguments,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Building and measuring")]
pub struct CommandArguments {
    /// A shell command that builds a commit, at the root of its worktree
    #[arg(long, value_name = "COMMAND", value_parser = command)]
    build: Option<CommandLine>,

    /// One that gets a finished build instead
    #[arg(long, value_name = "COMMAND", value_parser = command, conflicts_with = "build")]
    fetch: Option<CommandLine>,

    /// The file or folder that the command writes its results to [default: what it prints]
    #[arg(long, value_name = "PATH")]
    results: Option<PathBuf>,

    /// Measure the command's wall time, whatever it reports
    #[arg(long, conflicts_with = "results")]
    wall: bool,

    /// Unmeasured runs of each build [default: 1 for versus, 0 for bisect]
    #[arg(long, value_name = "N")]
    warmup: Option<usize>,

    /// A run that takes longer fails
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,

    /// Sets the order of the runs [default: follows from the commits]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    #[command(flatten)]
    machine: MachineArguments,

    /// The program to measure, with its arguments [default: the settings' `lab.measure`]
    #[arg(last = true, value_name = "COMMAND", help_heading = "Arguments")]
    command: Vec<String>,
}

#[derive(Debug, Args)]
pub struct MachineArguments {
    /// This machine's config, such as os=linux (repeatable)
    #[arg(long, value_name = "KEY=VALUE", value_parser = label)]
    config: Vec<(String, String)>,

    /// Stop after this long, such as 30m, and say what is known
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    max_time: Option<Duration>,

    /// Likewise after this many runs [default: 200 for versus, else 1000]
    #[arg(long, value_name = "N", value_parser = at_least_one())]
    max_runs: Option<usize>,

    /// Where the worktrees go [default: the user's cache folder]
    #[arg(long, value_name = "DIR")]
    work_dir: Option<PathBuf>,

    /// The most that they may take together [default: 20GB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    disk: Option<u64>,

    /// Leave the builds for later commands
    #[arg(long)]
    keep_builds: bool,
}

fn at_least_one() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1_000_000)
}

pub(super) fn command(line: &str) -> Result<CommandLine, &'static str> {
    text(line).map(|_| CommandLine::Shell(line.into()))
}

/// What follows `--`. One word with spaces in it is a shell line.
pub(super) fn command_of_words(words: &[String]) -> Option<CommandLine> {
    match words {
        [] => None,
        [line] if line.contains(char::is_whitespace) => Some(CommandLine::Shell(line.clone())),
        words => Some(CommandLine::Words(words.into())),
    }
}

impl MachineArguments {
    /// The settings, with the flags in place of theirs.
    pub fn over(&self, mut lab: LabSettings) -> anyhow::Result<LabSettings> {
        lab.config.extend(labels("--config", &self.config)?);
        Ok(LabSettings {
            max_time: self.max_time.or(lab.max_time),
            max_runs: self.max_runs.or(lab.max_runs),
            work_dir: self.work_dir.clone().or(lab.work_dir),
            disk: self.disk.or(lab.disk),
            keep_builds: self.keep_builds || lab.keep_builds,
            ..lab
        })
    }
}

impl CommandArguments {
    pub fn over(&self, lab: &LabSettings) -> anyhow::Result<LabSettings> {
        let mut lab = self.machine.over(lab.clone())?;
        if let Some(command) = command_of_words(&self.command) {
            lab.replace_measure(command);
        }
        if self.build.is_some() || self.fetch.is_some() {
            (lab.build, lab.fetch) = (self.build.clone(), self.fetch.clone());
        }
        Ok(LabSettings {
            wall: self.wall || lab.wall && self.results.is_none(),
            results: self.results.clone().or(lab.results),
            warmup: self.warmup.or(lab.warmup),
            timeout: self.timeout.or(lab.timeout),
            ..lab
        })
    }
}

impl VersusArguments {
    /// A pull request's head has no payload yet, so it is built where the settings say how.
    pub fn lab(&self, settings: &LabSettings) -> anyhow::Result<LabSettings> {
        let lab = self.commands.over(settings)?;
        Ok(LabSettings { fetch: lab.fetch.filter(|_| lab.build.is_none()), ..lab })
    }

    pub fn options(&self, sets: &[CodeSettings]) -> VersusOptions {
        let of_path = |path: &PathBuf| CodeSettings {
            name: path.display().to_string(),
            path: Some(path.clone()),
            ..CodeSettings::default()
        };
        let mut code: Vec<_> =
            if self.code.is_empty() { sets.into() } else { self.code.iter().map(of_path).collect() };
        code.iter_mut().for_each(|set| set.budget = self.budget.or(set.budget));
        VersusOptions {
            code,
            artifacts: self.artifacts.clone(),
            base: self.base_revision.clone(),
            head: self.head_revision.clone(),
            is_direct: self.direct,
            allows_no_base: self.allow_no_base,
            runs: self.runs,
            seed: self.commands.seed,
            judging: self.judging.options(),
        }
    }
}

impl BisectArguments {
    pub fn question(&self, lab: &LabSettings) -> Question {
        let (names, metric) = (self.benchmark.iter().cloned().collect(), self.metric.clone());
        Question {
            good: self.good.clone().unwrap_or_default(),
            bad: self.bad.clone().unwrap_or_default(),
            gauge: Gauge { names, is_typed: true, metric, config: lab.config.clone() },
            is_improvement: self.improvement,
            goes_up: None,
            threshold: self.threshold,
            seed: self.commands.seed,
            is_fresh: self.fresh,
            only_ends: false,
        }
    }
}
