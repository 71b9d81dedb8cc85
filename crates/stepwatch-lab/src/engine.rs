//! Runs the cells of a matrix fairly: in rounds, each in a shuffled order, until the count is reached or the
//! verdicts are in. [`crate::bench::Processes`] does the running; [`crate::versus`] is the short way in.

mod failing;
mod judging;
mod log;
mod looks;
mod plan;
mod results;
mod rounds;
mod run;

use std::time::Duration;

pub use judging::Contest;
pub use looks::looks;
pub use plan::{Cell, MOST_RUNS, Plan, Runs, Schedule};
pub use run::{Failure, Reading, Role, Run, Series, Slot, measured_series};
use stepwatch_model::Results;

/// What runs a cell once.
pub trait Bench {
    type Error;

    /// `None` is an interrupt. A program that fails is a [`Run`], not an error.
    fn run(&mut self, slot: Slot) -> Result<Option<Run>, Self::Error>;

    /// After each measured run, which is the last of `_runs`. With `_is_revised`, some earlier ones have
    /// turned out to be failures.
    fn keep(&mut self, _runs: &[Run], _is_revised: bool) -> Result<(), Self::Error> {
        Ok(())
    }
}

pub trait Observer {
    fn starting(&mut self, _plan: &Plan, _slot: Slot, _progress: Progress) {}

    /// Warm-ups come here too.
    fn finished(&mut self, _plan: &Plan, _run: &Run) {}
}

impl Observer for () {}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// Without warm-ups, as is `total`.
    pub done: usize,
    pub total: usize,
    /// There is none until something has run.
    pub left: Option<Duration>,
    /// The verdicts may be in sooner.
    pub may_end_early: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The fixed count was run.
    Completed,
    /// No verdict needs more runs.
    Decided,
    /// Some verdict is still open after the most runs allowed.
    MostRuns,
    Budget,
    Interrupted,
}

#[derive(Debug, Clone)]
pub struct Measured {
    /// In the order that they were run, failed ones included and warm-ups not.
    pub runs: Vec<Run>,
    /// For each variant, every metric of its successful runs.
    pub results: Vec<Results>,
    /// Each variant after the first, against the first.
    pub contests: Vec<Contest>,
    pub stop: Stop,
    /// How many of the runs an earlier attempt made.
    pub resumed: usize,
    /// The cells that never succeeded in an earlier attempt. Those failures are not among the runs.
    pub retried: Vec<usize>,
    /// The cells that were run no further, since they only failed.
    pub given_up: Vec<usize>,
}

/// `earlier` are the runs of an interrupted attempt at the same plan. They are kept, and not repeated,
/// except where a cell only failed.
pub fn measure<B: Bench>(
    plan: &Plan,
    earlier: Vec<Run>,
    bench: &mut B,
    observer: &mut dyn Observer,
) -> Result<Measured, B::Error> {
    let mut log = log::Log::new(plan, earlier);
    let resumed = log.runs.len();
    let stop = rounds::Rounds::new(plan, &mut log).play(bench, observer)?;
    let log::Log { mut runs, tallies, retried, .. } = log;
    let given_up = (0..tallies.len()).filter(|&cell| tallies[cell].is_hopeless()).collect();
    run::fill_absent_counts(plan, &mut runs);
    let all: Vec<&Run> = runs.iter().collect();
    let results =
        (0..plan.variants.len()).flat_map(|variant| results::results(plan, &all, [variant], |_| true));
    let (results, contests) = (results.collect(), judging::contests(plan, &all));
    Ok(Measured { runs, results, contests, stop, resumed, retried, given_up })
}

impl Measured {
    pub fn failures(&self) -> impl Iterator<Item = (Slot, &Failure)> {
        self.runs.iter().filter_map(|run| Some((run.slot, run.outcome.as_ref().err()?)))
    }
}

impl Stop {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Decided => "decided",
            Self::MostRuns => "max_runs",
            Self::Budget => "budget",
            Self::Interrupted => "interrupted",
        }
    }
}
