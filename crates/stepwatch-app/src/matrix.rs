//! Runs a benchfile: builds, measures, keeps each run on disk, and sums up.

mod account;
mod findings;

use std::path::{Path, PathBuf};

pub use findings::Findings;
use stepwatch_formats::ReadError;
use stepwatch_lab::bench::{BenchError, Processes, last_words};
use stepwatch_lab::benchfile::{Benchfile, Build, Overrides};
use stepwatch_lab::engine::{self, Bench, Observer, Run, Slot};
use stepwatch_lab::process::{self, Ending, Interrupt, Launch, ProcessError};
use stepwatch_lab::record::{Record, RecordError, Start, folder_of};
use stepwatch_lab::warnings::Warning;

use crate::Settings;
use crate::stored::ingest::machine;

#[derive(Debug, thiserror::Error)]
pub enum MatrixError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error(transparent)]
    Bench(#[from] BenchError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("{step} {ending}; its output is in {}{last_words}", log.display())]
    Build { step: String, ending: Ending, log: PathBuf, last_words: String },
}

pub struct Matrix {
    pub benchfile: Benchfile,
}

/// A matrix whose place on disk is ready.
pub struct Attempt<'a> {
    benchfile: &'a Benchfile,
    path: &'a Path,
    record: Record<'a>,
    earlier: Vec<Run>,
}

impl Matrix {
    pub fn read(file: &Path, overrides: &Overrides, settings: &Settings) -> Result<Self, MatrixError> {
        let mut benchfile = Benchfile::read(file)?;
        benchfile.apply(overrides);
        benchfile.plan.settings = settings.analysis.clone();
        if !process::CAN_SAMPLE_THREADS && benchfile.jobs.iter().any(|job| job.launch.samples_threads) {
            benchfile.notes.push("only Linux gives the times of threads".into());
        }
        Ok(Self { benchfile })
    }

    /// Worth knowing before the runs, and again after them.
    pub fn governor_warning(&self) -> Option<Warning> {
        Warning::of_governor(self.benchfile.jobs[0].launch.cpus.as_ref())
    }

    /// Checks all that can be checked before anything is built, timed or replaced.
    pub fn prepare<'a>(&'a self, path: &'a Path, start: Start) -> Result<Attempt<'a>, MatrixError> {
        let benchfile = &self.benchfile;
        if let Some(missing) = benchfile.missing.first() {
            return Err(missing.clone().into());
        }
        benchfile
            .jobs
            .iter()
            .filter_map(|job| job.launch.cpus.as_ref())
            .try_for_each(process::check_pinning)?;
        let facts = machine::facts();
        let fingerprint =
            format!("{} {}", benchfile.fingerprint(), facts.get("cpu").map_or("", String::as_str));
        let (record, earlier) = Record::open(path, start, &benchfile.plan, &fingerprint, facts)?;
        Ok(Attempt { benchfile, path, record, earlier })
    }
}

impl<'a> Attempt<'a> {
    /// `announce` is told of each step. An interrupt only ends them.
    pub fn build(&self, interrupt: &Interrupt, mut announce: impl FnMut(&str)) -> Result<(), MatrixError> {
        for (place, Build { variant, launch }) in self.benchfile.builds.iter().enumerate() {
            let step = variant.as_ref().map_or("the build".into(), |name| format!("the build of {name}"));
            announce(&format!("running {step}"));
            let log = self.record.files().join(format!("build-{}.output", place + 1));
            let launch = Launch { stdout: Some(log.clone()), stderr: Some(log.clone()), ..launch.clone() };
            let ending = process::run(&launch, interrupt)?.ending;
            if !ending.is_success() && ending != Ending::Interrupted {
                let last_words = last_words(&log).lines().map(|line| format!("\n  | {line}")).collect();
                return Err(MatrixError::Build { step, ending, log, last_words });
            }
        }
        Ok(())
    }

    pub fn measure(
        self,
        interrupt: &Interrupt,
        observer: &mut dyn Observer,
    ) -> Result<Findings<'a>, MatrixError> {
        let Self { benchfile: Benchfile { plan, jobs, .. }, path, record, earlier } = self;
        let processes = Processes::new(plan, jobs, &folder_of(path), interrupt)?;
        let mut bench = Recorded { processes, record };
        let measured = engine::measure(plan, earlier, &mut bench, observer)?;
        let warnings = bench.processes.into_warnings();
        let files = bench.record.finish(&measured)?;
        Ok(Findings::new(self.benchfile, path, files, measured, warnings))
    }
}

struct Recorded<'a> {
    processes: Processes<'a>,
    record: Record<'a>,
}

impl Bench for Recorded<'_> {
    type Error = MatrixError;

    fn run(&mut self, slot: Slot) -> Result<Option<Run>, MatrixError> {
        self.processes.keep_in(self.record.files());
        Ok(self.processes.run(slot)?)
    }

    fn keep(&mut self, runs: &[Run], is_revised: bool) -> Result<(), MatrixError> {
        Ok(self.record.add(runs, is_revised)?)
    }
}
