//! A run as JSON.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use stepwatch_model::{Better, Labels, Outcome, Unit, Unmeasured};

use crate::engine::{Failure, Reading, Role, Run, Slot};

#[derive(Serialize, Deserialize)]
pub(super) struct Line {
    cell: usize,
    round: usize,
    nanoseconds: u64,
    readings: Vec<ReadingLine>,
    failure: Option<Failure>,
    unmeasured: Vec<UnmeasuredLine>,
    facts: Labels,
    silence: Option<String>,
}

/// The benchmark, its config, whether it failed, and why.
#[derive(Serialize, Deserialize)]
pub(super) struct UnmeasuredLine(String, Labels, bool, Option<String>);

/// Benchmark, metric, config, unit, whether higher is better, whether it is exact, role and values.
#[derive(Serialize, Deserialize)]
struct ReadingLine(String, String, Labels, #[serde(with = "UnitName")] Unit, bool, bool, Role, Vec<f64>);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Unit")]
enum UnitName {
    Unspecified,
    Nanoseconds,
    Bytes,
    BytesPerSecond,
    PerSecond(Arc<str>),
    Other(Arc<str>),
}

impl From<Run> for Line {
    fn from(run: Run) -> Self {
        let reading = |it: Reading| {
            ReadingLine(
                it.benchmark,
                it.metric,
                it.config,
                it.unit,
                it.better == Better::Higher,
                it.exact,
                it.role,
                it.values,
            )
        };
        Self {
            cell: run.slot.cell,
            round: run.slot.round,
            nanoseconds: run.took.as_nanos() as u64,
            failure: run.outcome.as_ref().err().cloned(),
            readings: run.outcome.into_iter().flatten().map(reading).collect(),
            unmeasured: run.unmeasured.into_iter().map(Into::into).collect(),
            facts: run.facts,
            silence: run.silence,
        }
    }
}

impl Line {
    /// There is none if a reading has lost its values.
    pub fn into_run(self, number: usize) -> Option<Run> {
        let reading = |ReadingLine(benchmark, metric, config, unit, is_higher, exact, role, values)| {
            let better = if is_higher { Better::Higher } else { Better::Lower };
            Reading { benchmark, metric, config, unit, better, exact, values, role }
        };
        let is_sound = self.readings.iter().all(|it| !it.7.is_empty());
        is_sound.then(|| Run {
            slot: Slot { cell: self.cell, round: self.round, number: Some(number) },
            took: Duration::from_nanos(self.nanoseconds),
            outcome: self.failure.map_or_else(|| Ok(self.readings.into_iter().map(reading).collect()), Err),
            unmeasured: self.unmeasured.into_iter().map(Into::into).collect(),
            facts: self.facts,
            silence: self.silence,
        })
    }
}

impl From<Unmeasured> for UnmeasuredLine {
    fn from(it: Unmeasured) -> Self {
        Self(it.benchmark, it.config, it.outcome == Outcome::Failed, it.reason)
    }
}

impl From<UnmeasuredLine> for Unmeasured {
    fn from(UnmeasuredLine(benchmark, config, has_failed, reason): UnmeasuredLine) -> Self {
        Self {
            benchmark,
            config,
            outcome: if has_failed { Outcome::Failed } else { Outcome::Skipped },
            reason,
        }
    }
}
