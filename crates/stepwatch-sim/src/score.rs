//! How actionable changes compare with the true ones.

use std::collections::BTreeMap;

use stepwatch_model::{Direction, Findings, benchmark_group};

use crate::Simulated;

/// A change is right when it is this many commits or fewer from a true one in its direction.
const MARGIN: usize = 2;

#[derive(Debug, Clone, Default)]
pub struct Score {
    pub points: usize,
    pub true_steps: usize,
    pub found: usize,
    pub exact: usize,
    /// Actionable changes that match no true one, by benchmark group.
    pub false_changes: BTreeMap<String, usize>,
    /// True changes that were not found, by benchmark group.
    pub missed: BTreeMap<String, usize>,
}

impl Score {
    /// `findings` must come from `simulated.history()`.
    pub fn of(simulated: &Simulated, findings: &Findings) -> Self {
        let mut score = Self::default();
        let mut unclaimed: Vec<_> = simulated.tracks.iter().map(|track| track.steps.clone()).collect();
        let group = |series: usize| benchmark_group(&simulated.tracks[series].benchmark).to_owned();
        for change in findings.changes.iter().filter(|change| change.actionable()) {
            let steps = &mut unclaimed[change.series];
            let matching = steps.iter().position(|step| {
                step.commit.abs_diff(change.commit.get()) <= MARGIN
                    && (step.ratio > 1.0) == (change.direction == Direction::Regression)
            });
            if let Some(at) = matching {
                score.found += 1;
                score.exact += usize::from(steps.remove(at).commit == change.commit.get());
            } else {
                *score.false_changes.entry(group(change.series)).or_default() += 1;
            }
        }
        for (series, steps) in unclaimed.iter().enumerate().filter(|(_, steps)| !steps.is_empty()) {
            *score.missed.entry(group(series)).or_default() += steps.len();
        }
        score.points = simulated.tracks.iter().map(|track| track.values.len()).sum();
        score.true_steps = simulated.tracks.iter().map(|track| track.steps.len()).sum();
        score
    }

    pub fn false_count(&self) -> usize {
        self.false_changes.values().sum()
    }

    pub fn false_per_100k_points(&self) -> f64 {
        self.false_count() as f64 * 1e5 / self.points as f64
    }

    /// A count as a fraction of the true changes.
    pub fn share(&self, count: usize) -> f64 {
        count as f64 / self.true_steps as f64
    }
}
