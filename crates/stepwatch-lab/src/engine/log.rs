//! The runs so far, and which of them count.

use std::collections::HashSet;
use std::time::Duration;

use super::{Plan, Run};

/// A cell that fails this often before it ever succeeds is given up.
pub(super) const TRIES: usize = 3;

/// Of one cell.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub runs: usize,
    successes: usize,
    /// With warm-ups, as is `timed`.
    pub took: Duration,
    pub timed: u32,
    /// It or a rival has reported results.
    owes_results: bool,
}

#[derive(Default)]
pub(super) struct Log {
    pub runs: Vec<Run>,
    pub tallies: Vec<Tally>,
    /// Runs that were set aside keep their numbers, since their files do.
    pub last_number: usize,
    /// A run that had passed for a success has turned out to be none.
    pub is_revised: bool,
    /// The cells that never succeeded in an earlier attempt, and start afresh.
    pub retried: Vec<usize>,
}

impl Log {
    pub fn new(plan: &Plan, earlier: Vec<Run>) -> Self {
        let mut log = Self { tallies: vec![Tally::default(); plan.cells.len()], ..Self::default() };
        for run in last_tries(earlier) {
            let run = log.judge(plan, run);
            log.add(run);
        }
        for (cell, tally) in log.tallies.iter_mut().enumerate() {
            if tally.runs > 0 && tally.successes == 0 {
                *tally = Tally { owes_results: tally.owes_results, ..Tally::default() };
                log.retried.push(cell);
            }
        }
        log.runs.retain(|run| log.tallies[run.slot.cell].runs > 0);
        log
    }

    /// Fails each run that reported no results where a rival did, whichever of them came first.
    pub fn judge(&mut self, plan: &Plan, mut run: Run) -> Run {
        let cell = run.slot.cell;
        if self.tallies[cell].owes_results {
            run.fail_if_silent();
        } else if run.outcome.is_ok() && run.silence.is_none() {
            for (tally, other) in self.tallies.iter_mut().zip(&plan.cells) {
                tally.owes_results |= other.is_rival_of(&plan.cells[cell]);
            }
            for earlier in &mut self.runs {
                let tally = &mut self.tallies[earlier.slot.cell];
                if tally.owes_results && earlier.fail_if_silent() {
                    tally.successes -= 1;
                    self.is_revised = true;
                }
            }
        }
        run
    }

    pub fn add(&mut self, run: Run) {
        let tally = &mut self.tallies[run.slot.cell];
        tally.took += run.took;
        tally.timed += 1;
        if let Some(number) = run.slot.number {
            tally.runs += 1;
            tally.successes += usize::from(run.outcome.is_ok());
            self.last_number = number;
            self.runs.push(run);
        }
    }
}

/// Without the runs of a cell that came before it last started afresh.
fn last_tries(mut runs: Vec<Run>) -> impl Iterator<Item = Run> {
    let mut started = HashSet::new();
    runs.reverse();
    runs.retain(|run| {
        let is_older = started.contains(&run.slot.cell);
        started.extend((run.slot.round == 0).then_some(run.slot.cell));
        !is_older
    });
    runs.into_iter().rev()
}

impl Tally {
    pub fn mean(&self) -> Option<Duration> {
        self.took.checked_div(self.timed)
    }

    pub fn is_hopeless(&self) -> bool {
        self.successes == 0 && self.runs >= TRIES
    }
}
