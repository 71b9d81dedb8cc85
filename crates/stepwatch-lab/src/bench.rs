//! Runs a cell as a real process, and turns all that it leaves into readings.

mod artifacts;
mod events;
mod harness;
mod job;
mod load;
mod usage;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub(crate) use artifacts::remove;
pub use artifacts::{artifact_name, last_words};
pub use job::{Job, Output};
use stepwatch_model::Better;
pub use usage::PROCESS_METRICS;

use self::artifacts::Artifacts;
use crate::engine::{Bench, Failure, Plan, Reading, Role, Run, Slot};
use crate::process::{self, Ending, Interrupt, Launch, ProcessError, Usage};
use crate::warnings::Warning;

/// Stepwatch grows with each run. Over more than these, the cost of showing small peaks would pass for a drift.
const MOST_RUNS_WITH_SMALL_PEAKS: usize = 2000;

#[derive(Debug, thiserror::Error)]
pub enum BenchError {
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("cannot write in {}: {cause}", folder.display())]
    Folder { folder: PathBuf, cause: io::Error },
}

pub struct Processes<'a> {
    plan: &'a Plan,
    /// One for each cell.
    jobs: &'a [Job],
    artifacts: Artifacts,
    interrupt: &'a Interrupt,
    load: load::Load,
    /// For each cell, whether it prints results. There is no answer until it has run, or a rival has printed some.
    prints_results: Vec<Option<bool>>,
    shows_small_peaks: bool,
    warnings: Vec<Warning>,
}

impl<'a> Processes<'a> {
    /// Each run's output is kept in `folder`, which must exist.
    pub fn new(
        plan: &'a Plan,
        jobs: &'a [Job],
        folder: &Path,
        interrupt: &'a Interrupt,
    ) -> Result<Self, BenchError> {
        let unusable = |cause| BenchError::Folder { folder: folder.into(), cause };
        let artifacts = Artifacts::new(std::path::absolute(folder).map_err(unusable)?);
        artifacts.clear_current().map_err(unusable)?;
        jobs.iter().filter_map(|job| job.launch.cpus.as_ref()).try_for_each(process::check_pinning)?;
        let (load, prints_results) = (load::Load::start(), vec![None; jobs.len()]);
        let most_runs: usize = plan.cells.iter().map(|cell| plan.runs_of(cell).most()).sum();
        let shows_small_peaks = most_runs <= MOST_RUNS_WITH_SMALL_PEAKS;
        Ok(Self {
            plan,
            jobs,
            artifacts,
            interrupt,
            load,
            prints_results,
            shows_small_peaks,
            warnings: Vec::new(),
        })
    }

    /// From now on a finished run's files go to this folder, which must exist. What a process sees stays the same.
    pub fn keep_in(&mut self, folder: &Path) {
        self.artifacts.keep_in(folder);
    }

    /// What was noticed during the runs.
    pub fn into_warnings(mut self) -> Vec<Warning> {
        self.warnings.extend(self.load.warning());
        let _ = self.artifacts.clear_current();
        self.warnings
    }

    /// Only the first of each kind is kept.
    fn warn(&mut self, warning: Warning) {
        if !self
            .warnings
            .iter()
            .any(|known| std::mem::discriminant(known) == std::mem::discriminant(&warning))
        {
            self.warnings.push(warning);
        }
    }

    fn readings(
        &mut self,
        run: &mut Run,
        usage: &Usage,
        stamp: harness::Stamp,
    ) -> Result<Vec<Reading>, String> {
        let (place, job) = (run.slot.cell, &self.jobs[run.slot.cell]);
        let cell = &self.plan.cells[place];
        let results = harness::read(job, &self.artifacts, stamp, self.prints_results[place] == Some(false))?;
        if results.is_none() {
            self.prints_results[place].get_or_insert(false);
            run.silence = Some(self.artifacts.last_words());
        } else if self.prints_results[place] != Some(true) {
            let rivals =
                self.prints_results.iter_mut().zip(&self.plan.cells).filter(|it| it.1.is_rival_of(cell));
            rivals.for_each(|(prints, _)| *prints = Some(true));
        }
        let reported = harness::readings(results.unwrap_or_default(), job, cell, run)?;

        let mut readings = usage::readings(usage, cell);
        run.facts.extend(usage::facts(usage));
        // A harness chooses how long it runs, so its process says nothing of the code's speed.
        if reported.iter().any(|it| it.role == Role::Decides) {
            readings.iter_mut().for_each(usage::demote);
        }
        readings.retain(|own| !reported.iter().any(|it| it.is_of_same_series(own)));
        readings.extend(reported);
        let streamed = events::readings(self, run);
        let is_new = |it: &&Reading| !readings.iter().any(|known| known.is_of_same_series(it));
        readings.extend(streamed.iter().filter(is_new).cloned().collect::<Vec<_>>());

        for reading in readings.iter_mut().filter(|it| job.higher_is_better.contains(&it.metric)) {
            reading.better = Better::Higher;
        }
        if let Some(least) = job.least_time.filter(|&least| usage.wall < least) {
            self.warn(Warning::TooShort { cell: self.plan.name_of(place), took: usage.wall, least });
        }
        Ok(readings)
    }
}

impl Bench for Processes<'_> {
    type Error = BenchError;

    fn run(&mut self, slot: Slot) -> Result<Option<Run>, BenchError> {
        let (started, job) = (Instant::now(), &self.jobs[slot.cell]);
        let unusable = |it: &Artifacts, cause| BenchError::Folder { folder: it.folder().into(), cause };
        if job.has_fresh_folder {
            self.artifacts.make_fresh_folder().map_err(|cause| unusable(&self.artifacts, cause))?;
        }
        let stamp = harness::Stamp::of(job);
        let launch =
            Launch { shows_small_peak: self.shows_small_peaks, ..job.launch_in(self.artifacts.folder()) };
        let (ending, usage) = match process::run(&launch, self.interrupt) {
            Ok(finished) => (Ok(finished.ending), finished.usage),
            Err(ProcessError::Start { program, cause }) => {
                (Err(format!("could not start `{program}`: {cause}")), Usage::default())
            }
            Err(error) => return Err(error.into()),
        };
        if ending == Ok(Ending::Interrupted) {
            return Ok(None);
        }
        self.load.count_own(&usage);
        let mut run = Run {
            slot,
            took: usage.wall,
            outcome: Ok(Vec::new()),
            unmeasured: Vec::new(),
            facts: <_>::default(),
            silence: None,
        };
        let others =
            events::gather(job, &self.artifacts).map_err(|cause| unusable(&self.artifacts, cause))?;
        if others > 0 {
            self.warn(Warning::SeveralTraces { cell: self.plan.name_of(slot.cell) });
        }
        let readings = match &ending {
            Ok(ending) if ending.is_success() => self.readings(&mut run, &usage, stamp),
            Ok(ending) => Err(ending.to_string()),
            Err(reason) => Err(reason.clone()),
        };
        run.outcome = readings.map_err(|reason| Failure {
            reason,
            exit_code: ending.as_ref().ok().and_then(|it| it.exit_code()),
            timed_out: matches!(ending, Ok(Ending::TimedOut(_))),
            last_words: self.artifacts.last_words(),
        });
        self.artifacts.keep(&run, job, &usage.threads).map_err(|cause| unusable(&self.artifacts, cause))?;
        Ok(Some(Run { took: started.elapsed(), ..run }))
    }
}
