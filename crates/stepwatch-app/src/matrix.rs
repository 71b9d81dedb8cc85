//! Runs a benchfile: builds, measures, keeps each run on disk, and sums up.

mod account;

use std::path::{Path, PathBuf};

use stepwatch_formats::ReadError;
use stepwatch_lab::bench::{BenchError, Processes, last_words};
use stepwatch_lab::benchfile::{Benchfile, Build, Overrides};
use stepwatch_lab::engine::{self, Bench, Contest, Measured, Observer, Plan, Run, Slot};
use stepwatch_lab::process::{self, Ending, Interrupt, Launch, ProcessError};
use stepwatch_lab::record::{Record, RecordError, Start};
use stepwatch_lab::scores::Scored;
use stepwatch_lab::summary::Summary;
use stepwatch_lab::warnings::Warning;
use stepwatch_model::Labels;
use stepwatch_model::comparison::{ComparisonTable, Verdict};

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

pub struct Findings<'a> {
    pub plan: &'a Plan,
    /// Of the results table.
    pub path: &'a Path,
    pub measured: Measured,
    /// How many of the runs an earlier attempt made.
    pub resumed: usize,
    /// Every variant against the base. With more than two, a config names the variant.
    pub table: Option<ComparisonTable>,
    pub summaries: Vec<Summary>,
    pub scores: Vec<Scored>,
    pub warnings: Vec<String>,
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
            let log = self.record.folder().join(format!("build-{}.output", place + 1));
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
        let Self { benchfile: Benchfile { plan, jobs, scores, .. }, path, record, earlier } = self;
        let processes = Processes::new(plan, jobs, record.folder(), interrupt)?;
        let (mut bench, resumed) = (Recorded { processes, record }, earlier.len());
        let measured = engine::measure(plan, earlier, &mut bench, observer)?;
        let mut warnings = bench.processes.into_warnings();
        bench.record.finish(&measured.runs)?;

        warnings.extend(Warning::of_failures(plan, &measured));
        let mut warnings: Vec<_> = warnings.iter().map(Warning::to_string).collect();
        for Contest { variant, table } in &measured.contests {
            let against = format!("{} against {}", plan.variants[*variant], plan.variants[0]);
            warnings.extend(table.as_ref().err().map(|error| format!("For {against} there is {error}.")));
        }
        Ok(Findings {
            table: joined(plan, &measured.contests),
            summaries: Summary::all(plan, &measured),
            scores: scores.iter().flat_map(|score| score.apply(plan, &measured.runs)).collect(),
            plan,
            path,
            measured,
            resumed,
            warnings,
        })
    }
}

impl Findings<'_> {
    pub fn has_samples(&self) -> bool {
        !self.summaries.is_empty()
    }

    /// A variant that fails where the base does not has regressed too.
    pub fn has_regression(&self) -> bool {
        let is_measured = |variant: usize| !self.measured.results[variant].measurements.is_empty();
        let is_broken =
            |variant: usize| !is_measured(variant) && !self.measured.results[variant].unmeasured.is_empty();
        self.table.as_ref().is_some_and(|it| it.count(Verdict::Regression) > 0 || !it.newly_failed.is_empty())
            || is_measured(0) && (1..self.plan.variants.len()).any(is_broken)
    }
}

struct Recorded<'a> {
    processes: Processes<'a>,
    record: Record<'a>,
}

impl Bench for Recorded<'_> {
    type Error = MatrixError;

    fn run(&mut self, slot: Slot) -> Result<Option<Run>, MatrixError> {
        let run = self.processes.run(slot)?;
        run.iter().try_for_each(|run| self.record.add(run))?;
        Ok(run)
    }
}

fn joined(plan: &Plan, contests: &[Contest]) -> Option<ComparisonTable> {
    if let [only] = contests {
        return only.table.clone().ok();
    }
    let mut all = ComparisonTable::default();
    for (variant, mut table) in contests.iter().filter_map(|it| Some((it.variant, it.table.clone().ok()?))) {
        let configs = (table.comparisons.iter_mut().map(|it| &mut it.config))
            .chain(table.unpaired.iter_mut().flatten().map(|it| &mut it.config))
            .chain(table.unmeasured[1].iter_mut().chain(&mut table.newly_failed).map(|it| &mut it.config));
        configs.for_each(|config: &mut Labels| {
            _ = config.insert("variant".into(), plan.variants[variant].clone())
        });
        all.comparisons.append(&mut table.comparisons);
        all.newly_failed.append(&mut table.newly_failed);
        [0, 1].into_iter().for_each(|side| all.unpaired[side].append(&mut table.unpaired[side]));
        all.unmeasured[1].append(&mut table.unmeasured[1]);
        all.unmeasured[0] = std::mem::take(&mut table.unmeasured[0]);
        table.notes.retain(|note| !all.notes.contains(note));
        all.notes.append(&mut table.notes);
    }
    Some(all).filter(|all| !all.comparisons.is_empty())
}
