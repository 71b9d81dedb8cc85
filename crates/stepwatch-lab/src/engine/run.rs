//! One process, and what came of it.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use stepwatch_events::EVENTS_FACT;
use stepwatch_model::{Better, Labels, Unit, Unmeasured};

use super::{Cell, Plan};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Slot {
    /// A place in [`Plan::cells`](super::Plan::cells).
    pub cell: usize,
    /// From 0. Warm-ups are counted apart.
    pub round: usize,
    /// The place among all measured runs, from 1. A warm-up has none.
    pub number: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub slot: Slot,
    /// With the reading of its output.
    pub took: Duration,
    pub outcome: Result<Vec<Reading>, Failure>,
    /// The benchmarks that a harness named but gave no value for.
    pub unmeasured: Vec<Unmeasured>,
    pub facts: Labels,
    /// Its last words, if it ended well and reported no results. That is a failure once a rival reports some.
    pub silence: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// Completes "the run ...".
    pub reason: String,
    /// There is none if it never started, or did not end by itself.
    pub exit_code: Option<i32>,
    pub timed_out: bool,
    /// The end of what it printed.
    pub last_words: String,
}

/// What one run says of one metric.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    pub benchmark: String,
    pub metric: String,
    pub config: Labels,
    pub unit: Unit,
    pub better: Better,
    pub exact: bool,
    /// Finite, and never empty.
    pub values: Vec<f64>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// It gets a verdict, so it can fail a gate and keep the runs going.
    #[default]
    Decides,
    /// It is recorded to explain the others.
    Informs,
    /// Likewise, and it counts a kind of event: a run whose events lack that kind had none.
    Counts,
    /// Likewise, and any run that lacks it had too little to be seen.
    Sampled,
    /// The true value is at most this. It stands in only where other runs of the benchmark have a true one.
    Bound,
}

/// A benchmark, a metric and a config.
pub type Series<'a> = (&'a str, &'a str, &'a Labels);

impl Run {
    /// A failed run has none.
    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.outcome.iter().flatten()
    }

    /// Returns whether it was silent.
    pub(super) fn fail_if_silent(&mut self) -> bool {
        let Some(last_words) = self.silence.take() else { return false };
        let reason = "reported no results, though other runs did".into();
        self.outcome = Err(Failure { reason, exit_code: Some(0), timed_out: false, last_words });
        true
    }
}

/// The series that have a true value in these runs, and so are those in which a bound stands in.
pub fn measured_series<'a>(runs: impl IntoIterator<Item = &'a Run>) -> HashSet<Series<'a>> {
    runs.into_iter()
        .flat_map(Run::readings)
        .filter(|it| it.role != Role::Bound)
        .map(Reading::series)
        .collect()
}

impl Reading {
    pub fn of(cell: &Cell, metric: &str, unit: Unit, value: f64, role: Role) -> Self {
        let (benchmark, config) = (cell.benchmark.clone(), cell.config.clone());
        Self { benchmark, metric: metric.into(), config, unit, values: vec![value], role, ..Self::default() }
    }

    pub fn series(&self) -> Series<'_> {
        (&self.benchmark, &self.metric, &self.config)
    }

    pub fn is_of_same_series(&self, other: &Self) -> bool {
        self.series() == other.series()
    }
}

/// Gives each run a zero for the kinds of event and of thread that only its benchmark's other runs had.
pub(super) fn fill_absent_counts(plan: &Plan, runs: &mut [Run]) {
    let readings = runs.iter().flat_map(|run| run.readings());
    let counts: BTreeMap<_, _> = readings
        .filter(|it| matches!(it.role, Role::Counts | Role::Sampled))
        .map(|it| (it.series(), it))
        .collect();
    let zeros: Vec<_> = counts.into_values().map(|it| Reading { values: vec![0.0], ..it.clone() }).collect();
    for run in runs {
        let has_events = run.facts.contains_key(EVENTS_FACT);
        let (cell, Ok(readings)) = (&plan.cells[run.slot.cell], &mut run.outcome) else { continue };
        for zero in zeros.iter().filter(|it| it.benchmark == cell.benchmark && it.config == cell.config) {
            if (has_events || zero.role == Role::Sampled)
                && !readings.iter().any(|it| it.is_of_same_series(zero))
            {
                readings.push(zero.clone());
            }
        }
    }
}
