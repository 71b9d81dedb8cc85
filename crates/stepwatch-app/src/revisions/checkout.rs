//! Measures the checkout as it stands, with the commands that `versus`, `bisect` and `work` use in worktrees.

mod echo;
mod written;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use stepwatch_git::Repository;
use stepwatch_lab::output;
use stepwatch_lab::process::{self, Ending, Interrupt, Launch};
use stepwatch_model::Measurement;

use self::written::Snapshot;
use super::gauge::WHOLE_COMMAND;
use super::recipe::{Told, launch};
use super::{Error, Result};
use crate::stored::{DEFAULT_FOLDER, create_default_folder, hide_from_git};
use crate::{CommandLine, LabSettings, Settings};

/// Fewer processes cannot show how much one differs from the next.
const DEFAULT_RUNS: usize = 3;

/// Who follows the commands as they run.
pub trait Audience: Sync {
    /// A command starts.
    fn starting(&self, what: &str, command: &str);
    /// What it has printed since the last call, on either stream.
    fn printed(&self, bytes: &[u8]);
    /// What the user should know.
    fn note(&self, text: &str);
}

#[derive(Debug, Default)]
pub struct Measured {
    /// A file or folder for each run that gave results.
    pub results: Vec<PathBuf>,
    /// A harness may fail for one benchmark and still report the others, so a run can be in both.
    pub failures: Vec<String>,
    pub is_interrupted: bool,
}

struct Checkout<'a> {
    root: PathBuf,
    commit: String,
    /// Holds the results and logs of the last measuring, and nothing else.
    folder: PathBuf,
    lab: &'a LabSettings,
    interrupt: &'a Interrupt,
    audience: &'a dyn Audience,
}

/// Builds once, and runs the measure command `lab.runs` times.
pub fn measure_checkout(
    settings: &Settings,
    lab: &LabSettings,
    interrupt: &Interrupt,
    audience: &dyn Audience,
) -> Result<Measured> {
    let measure = lab.measure.as_ref().ok_or_else(|| {
        Error::Refused(
            "there is no command to measure; `stepwatch init` finds one, or set `measure` under `[lab]` in \
             stepwatch.toml"
                .into(),
        )
    })?;
    let source = settings.source_folder()?.unwrap_or_else(|| ".".into());
    let repository = Repository::open(&source).map_err(|error| {
        Error::Refused(format!("cannot measure here: {error}; run this in a clone, or set `source.path`"))
    })?;
    let checkout = Checkout {
        root: repository.root()?,
        commit: repository.hash_of("HEAD").unwrap_or_default(),
        folder: Path::new(DEFAULT_FOLDER).join("results"),
        lab,
        interrupt,
        audience,
    };
    checkout.empty_folder().map_err(|cause| checkout.unwritable(&cause))?;
    checkout.build()?;

    let (mut measured, runs) = (Measured::default(), lab.runs.map_or(DEFAULT_RUNS, usize::from));
    for number in 1..=runs {
        let (results, failure) = checkout.measure(measure, (number, runs))?;
        if interrupt.is_set() {
            measured.is_interrupted = true;
            break;
        }
        measured.failures.extend(failure.map(|failure| format!("run {number} {failure}")));
        // The next would most likely fail alike, and as slowly.
        let Some(results) = results else { break };
        measured.results.push(results);
    }
    Ok(measured)
}

impl Checkout<'_> {
    fn empty_folder(&self) -> io::Result<()> {
        create_default_folder()?;
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder)?;
        }
        fs::create_dir(&self.folder)
    }

    fn unwritable(&self, cause: &io::Error) -> Error {
        Error::Refused(format!("cannot write in {}: {cause}", self.folder.display()))
    }

    /// A history must be of the same kind of build as the jobs that confirm its incidents, so a payload comes first.
    fn build(&self) -> Result<()> {
        let Some(command) = self.lab.fetch.as_ref().or(self.lab.build.as_ref()) else { return Ok(()) };
        let log = self.folder.join("build.log");
        match self.run("build", command, [&log, &log], self.lab.build_timeout)?.ending {
            Ending::Exited(0) | Ending::Interrupted => Ok(()),
            ending => Err(Error::Refused(format!("the build {ending}; its output is in {}", log.display()))),
        }
    }

    fn run(
        &self,
        what: &str,
        command: &CommandLine,
        [stdout, stderr]: [&Path; 2],
        time_limit: Option<Duration>,
    ) -> Result<process::Finished> {
        let told = Told { commit: &self.commit, config: &self.lab.config, benchmarks: &[] };
        let (stdout, stderr) = (Some(stdout.to_owned()), Some(stderr.to_owned()));
        let launch = Launch { stdout, stderr, time_limit, ..launch(command, &self.root, &told) };
        let line = if let CommandLine::Shell(line) = command { line } else { &launch.command_line() };
        self.audience.starting(what, line);
        let finished = echo::during(&launch, self.audience, || process::run(&launch, self.interrupt));
        // The commands of `init` make such a folder at the root, which need not be the working folder.
        let _ = hide_from_git(&self.root.join(DEFAULT_FOLDER));
        Ok(finished?)
    }

    /// Gives the run's results, and what went wrong, which completes "the run ...".
    fn measure(
        &self,
        command: &CommandLine,
        (number, runs): (usize, usize),
    ) -> Result<(Option<PathBuf>, Option<String>)> {
        let named = |end: &str| self.folder.join(format!("run-{number}{end}"));
        let place = self.lab.results.as_ref().filter(|_| !self.lab.wall).map(|path| self.root.join(path));
        let before = place.as_deref().map(Snapshot::of);
        let (printed, what) = (named(".txt"), format!("run {number} of {runs}"));
        let finished = self.run(&what, command, [&printed, &named(".log")], self.lab.timeout)?;
        let failure = (!finished.ending.is_success()).then(|| finished.ending.to_string());

        let kept = match before {
            Some(before) => before.copy_news(&named("")).map_err(|cause| self.unwritable(&cause))?,
            None if self.lab.wall && failure.is_some() => None,
            None if self.lab.wall => {
                let (table, wall) = (named(".csv"), finished.usage.wall.as_nanos());
                fs::write(&table, format!("benchmark,value,unit\n{WHOLE_COMMAND},{wall},ns\n"))
                    .map_err(|cause| self.unwritable(&cause))?;
                Some(table)
            }
            None => Some(printed),
        };
        Ok(match self.problem_with(kept.as_deref()) {
            Some(problem) => (None, failure.or(Some(problem))),
            None => (kept, failure),
        })
    }

    fn problem_with(&self, results: Option<&Path>) -> Option<String> {
        let read = match (results, &self.lab.results) {
            (None, place) => return Some(format!("did not write {}", place.as_ref()?.display())),
            (Some(results), None) => output::printed(results),
            (Some(results), Some(_)) => output::written(results).map(Some),
        };
        match read {
            Ok(Some(results)) if !results.measurements.is_empty() => {
                // Harnesses that start several processes give samples. Two summaries are of two benchmarks.
                let is_doubled =
                    |it: &&Measurement| it.processes.iter().filter(|it| it.is_estimate).count() > 1;
                if let Some(Measurement { benchmark, .. }) = results.measurements.iter().find(is_doubled) {
                    self.audience.note(&format!(
                        "one run reports `{benchmark}` more than once, and all count as one benchmark; if they are \
                         not, give them different names"
                    ));
                }
                None
            }
            Ok(Some(_)) => Some("reported only failed or skipped benchmarks".into()),
            Ok(None) => Some(
                "printed no results that stepwatch reads; under `[lab]`, `results` names a file that it \
                 writes, and `wall = true` takes its wall time"
                    .into(),
            ),
            Err(error) => Some(format!("gave broken results: {error}")),
        }
    }
}
