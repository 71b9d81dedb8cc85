//! The order of runs, and when they end.

mod progress;

use std::collections::HashSet;
use std::time::Duration;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use super::log::Log;
use super::{Bench, Observer, Plan, Run, Slot, Stop, judging};

pub(super) struct Rounds<'a> {
    plan: &'a Plan,
    log: &'a mut Log,
    /// The cells and rounds of an earlier attempt.
    earlier: HashSet<(usize, usize)>,
    /// For each cell, as is `is_settled`.
    is_warm: Vec<bool>,
    is_settled: Vec<bool>,
    round: usize,
    /// In this attempt.
    spent: Duration,
}

impl<'a> Rounds<'a> {
    pub fn new(plan: &'a Plan, log: &'a mut Log) -> Self {
        let earlier = log.runs.iter().map(|run| (run.slot.cell, run.slot.round)).collect();
        let (is_warm, is_settled) = (vec![false; plan.cells.len()], vec![false; plan.cells.len()]);
        Self { plan, log, earlier, is_warm, is_settled, round: 0, spent: Duration::ZERO }
    }

    pub fn play<B: Bench>(&mut self, bench: &mut B, observer: &mut dyn Observer) -> Result<Stop, B::Error> {
        let (looks, rivals) = (self.plan.looks(), self.plan.rivals());
        let mut stop = Stop::Completed;
        while (0..self.plan.cells.len()).any(|cell| self.is_due(cell)) {
            let mut order = self.order(&rivals);
            order.retain(|&cell| self.is_due(cell) && !self.earlier.contains(&(cell, self.round)));
            if self.would_overrun(&order) {
                return Ok(Stop::Budget);
            }
            if !self.warm_up(&order, bench, observer)? {
                return Ok(Stop::Interrupted);
            }
            for cell in order {
                let slot = Slot { cell, round: self.round, number: Some(self.log.last_number + 1) };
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
        let is_over = self.is_settled[cell] || self.log.tallies[cell].is_hopeless();
        self.round < self.plan.runs_of(&self.plan.cells[cell]).most() && !is_over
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
        let round: Duration = order.iter().filter_map(|&cell| self.log.tallies[cell].mean()).sum();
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
        cold.retain(|&cell| !std::mem::replace(&mut self.is_warm[cell], true));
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
        let run = self.log.judge(self.plan, run);
        observer.finished(self.plan, &run);
        let succeeded = run.outcome.is_ok();
        self.spent += run.took;
        self.log.add(run);
        if slot.number.is_some() {
            bench.keep(&self.log.runs, std::mem::take(&mut self.log.is_revised))?;
        }
        Ok(Some(succeeded))
    }

    /// Rests the cells that are settled, and says why the runs end if they end here.
    fn look(&mut self, is_last: bool) -> Stop {
        super::run::fill_absent_counts(self.plan, &mut self.log.runs);
        // A resumed attempt must see at each look what the first one saw.
        let so_far: Vec<&Run> = self.log.runs.iter().filter(|run| run.slot.round < self.round).collect();
        let open = judging::open_cells(self.plan, &so_far, is_last);
        let mut stop = Stop::Decided;
        for ((is_settled, cell), is_open) in self.is_settled.iter_mut().zip(&self.plan.cells).zip(open) {
            if !self.plan.runs_of(cell).is_fixed() {
                *is_settled = !is_open;
                stop = if is_open { Stop::MostRuns } else { stop };
            }
        }
        stop
    }
}
