//! The order of runs, and when they end.

use std::collections::HashSet;
use std::time::Duration;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use super::{Bench, Observer, Plan, Progress, Run, Slot, Stop, judging};

/// A cell that fails this often before it ever succeeds is given up.
const TRIES: usize = 3;

#[derive(Clone, Default)]
struct Tally {
    runs: usize,
    successes: usize,
    /// With warm-ups, as is `timed`.
    took: Duration,
    timed: u32,
    is_warm: bool,
    is_settled: bool,
}

pub(super) struct Rounds<'a> {
    plan: &'a Plan,
    runs: Vec<Run>,
    tallies: Vec<Tally>,
    /// The cells and rounds of an earlier attempt.
    earlier: HashSet<(usize, usize)>,
    round: usize,
    /// In this attempt.
    spent: Duration,
}

impl<'a> Rounds<'a> {
    pub fn new(plan: &'a Plan, earlier: Vec<Run>) -> Self {
        let mut rounds = Self {
            plan,
            runs: Vec::new(),
            tallies: vec![Tally::default(); plan.cells.len()],
            earlier: earlier.iter().map(|run| (run.slot.cell, run.slot.round)).collect(),
            round: 0,
            spent: Duration::ZERO,
        };
        earlier.into_iter().for_each(|run| rounds.record(run));
        rounds
    }

    pub fn into_runs(self) -> Vec<Run> {
        self.runs
    }

    pub fn play<B: Bench>(&mut self, bench: &mut B, observer: &mut dyn Observer) -> Result<Stop, B::Error> {
        let (looks, rivals) = (self.plan.looks(), self.plan.rivals());
        let mut stop = Stop::Completed;
        while (0..self.tallies.len()).any(|cell| self.is_due(cell)) {
            let mut order = self.order(&rivals);
            order.retain(|&cell| self.is_due(cell) && !self.earlier.contains(&(cell, self.round)));
            if self.would_overrun(&order) {
                return Ok(Stop::Budget);
            }
            if !self.warm_up(&order, bench, observer)? {
                return Ok(Stop::Interrupted);
            }
            for cell in order {
                let slot = Slot { cell, round: self.round, number: Some(self.runs.len() + 1) };
                if self.run(slot, bench, observer)?.is_none() {
                    return Ok(Stop::Interrupted);
                }
            }
            self.round += 1;
            if looks.contains(&self.round) {
                stop = self.look(looks.last() == Some(&self.round));
            }
        }
        Ok(stop)
    }

    fn is_due(&self, cell: usize) -> bool {
        let tally = &self.tallies[cell];
        let is_hopeless = tally.successes == 0 && tally.runs >= TRIES;
        self.round < self.plan.runs_of(&self.plan.cells[cell]).most() && !tally.is_settled && !is_hopeless
    }

    /// Rivals stay next to each other, so that they meet the machine in the same mood.
    fn order(&self, rivals: &[Vec<usize>]) -> Vec<usize> {
        let seed = self.plan.schedule.seed ^ (self.round as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (random, mut rivals) = (&mut Pcg64::seed_from_u64(seed), rivals.to_vec());
        rivals.shuffle(random);
        rivals.iter_mut().for_each(|cells| cells.shuffle(random));
        rivals.concat()
    }

    /// An attempt's first round always runs.
    fn would_overrun(&self, order: &[usize]) -> bool {
        let round: Duration = order.iter().filter_map(|&cell| self.tallies[cell].mean()).sum();
        !self.spent.is_zero() && self.plan.schedule.budget.is_some_and(|budget| self.spent + round > budget)
    }

    /// Returns false if it was interrupted.
    fn warm_up<B: Bench>(
        &mut self,
        order: &[usize],
        bench: &mut B,
        observer: &mut dyn Observer,
    ) -> Result<bool, B::Error> {
        let mut cold = order.to_vec();
        cold.retain(|&cell| !std::mem::replace(&mut self.tallies[cell].is_warm, true));
        for round in 0..self.plan.schedule.warmup {
            for cell in std::mem::take(&mut cold) {
                match self.run(Slot { cell, round, number: None }, bench, observer)? {
                    Some(succeeded) => cold.extend(succeeded.then_some(cell)),
                    None => return Ok(false),
                }
            }
        }
        Ok(true)
    }

    /// Returns whether it succeeded, unless it was interrupted.
    fn run<B: Bench>(
        &mut self,
        slot: Slot,
        bench: &mut B,
        observer: &mut dyn Observer,
    ) -> Result<Option<bool>, B::Error> {
        observer.starting(self.plan, slot, self.progress());
        let Some(run) = bench.run(slot)? else { return Ok(None) };
        observer.finished(self.plan, &run);
        let succeeded = run.outcome.is_ok();
        self.spent += run.took;
        self.record(run);
        Ok(Some(succeeded))
    }

    fn record(&mut self, run: Run) {
        let tally = &mut self.tallies[run.slot.cell];
        tally.took += run.took;
        tally.timed += 1;
        if run.slot.number.is_some() {
            tally.runs += 1;
            tally.successes += usize::from(run.outcome.is_ok());
            self.runs.push(run);
        }
    }

    /// Rests the cells that are settled, and says why the runs end if they end here.
    fn look(&mut self, is_last: bool) -> Stop {
        super::run::fill_absent_counts(self.plan, &mut self.runs);
        // A resumed attempt must see at each look what the first one saw.
        let so_far: Vec<&Run> = self.runs.iter().filter(|run| run.slot.round < self.round).collect();
        let open = judging::open_cells(self.plan, &so_far, is_last);
        let mut stop = Stop::Decided;
        for ((tally, cell), is_open) in self.tallies.iter_mut().zip(&self.plan.cells).zip(open) {
            if !self.plan.runs_of(cell).is_fixed() {
                tally.is_settled = !is_open;
                stop = if is_open { Stop::MostRuns } else { stop };
            }
        }
        stop
    }

    fn progress(&self) -> Progress {
        let (took, timed) = self
            .tallies
            .iter()
            .fold((Duration::ZERO, 0), |(took, timed), it| (took + it.took, timed + it.timed));
        let typical = took.checked_div(timed);
        let (mut to_come, mut seconds, mut may_end_early) = (0, 0.0, false);
        for (cell, tally) in self.tallies.iter().enumerate().filter(|&(cell, _)| self.is_due(cell)) {
            let runs = self.plan.runs_of(&self.plan.cells[cell]);
            let count = runs.most().saturating_sub(tally.runs.max(self.round));
            to_come += count;
            seconds += count as f64 * tally.mean().or(typical).unwrap_or_default().as_secs_f64();
            may_end_early |= !runs.is_fixed();
        }
        let allowed =
            self.plan.schedule.budget.map_or(Duration::MAX, |budget| budget.saturating_sub(self.spent));
        let left = typical.and(Duration::try_from_secs_f64(seconds).ok()).map(|left| left.min(allowed));
        Progress { done: self.runs.len(), total: self.runs.len() + to_come, left, may_end_early }
    }
}

impl Tally {
    fn mean(&self) -> Option<Duration> {
        self.took.checked_div(self.timed)
    }
}
