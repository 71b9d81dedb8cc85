//! How much is done, and how long the rest will take.

use std::time::Duration;

use super::Rounds;
use crate::engine::Progress;

impl Rounds<'_> {
    pub(super) fn progress(&self) -> Progress {
        let (took, timed) = self
            .log
            .tallies
            .iter()
            .fold((Duration::ZERO, 0), |(took, timed), it| (took + it.took, timed + it.timed));
        let typical = took.checked_div(timed);
        let (mut to_come, mut seconds, mut may_end_early) = (0, 0.0, false);
        for (cell, tally) in self.log.tallies.iter().enumerate().filter(|&(cell, _)| self.is_due(cell)) {
            let runs = self.plan.runs_of(&self.plan.cells[cell]);
            let count = runs.most().saturating_sub(tally.runs.max(self.round));
            to_come += count;
            seconds += count as f64 * tally.mean().or(typical).unwrap_or_default().as_secs_f64();
            may_end_early |= !runs.is_fixed();
        }
        let allowed =
            self.plan.schedule.budget.map_or(Duration::MAX, |budget| budget.saturating_sub(self.spent));
        let left = typical.and(Duration::try_from_secs_f64(seconds).ok()).map(|left| left.min(allowed));
        Progress { done: self.log.runs.len(), total: self.log.runs.len() + to_come, left, may_end_early }
    }
}
