//! Whether a variant fails more often than the base.

use stepwatch_model::comparison::FALSE_ALARM_RATE;
use stepwatch_model::{Outcome, Unmeasured};
use stepwatch_stats::samples::fisher_exact;

use super::log::TRIES;
use super::{Plan, Run};

/// A benchmark that failed in a greater share of a variant's runs than of the base's.
pub(super) struct Excess {
    /// The base comes first, here and in the counts.
    pub cells: [usize; 2],
    /// The variant's first.
    pub failure: Unmeasured,
    /// Whole runs failed, not one benchmark of a harness.
    pub is_of_process: bool,
    failed: [usize; 2],
    runs: [usize; 2],
    /// The greatest p-value that proves it.
    level: f64,
}

pub(super) fn excesses(plan: &Plan, runs: &[&Run], variant: usize, risk_share: f64) -> Vec<Excess> {
    let mut by_cell = vec![Vec::new(); plan.cells.len()];
    runs.iter().for_each(|&run| by_cell[run.slot.cell].push(run));
    let mut all = Vec::new();
    for rivals in plan.rivals() {
        let cell_of = |variant| rivals.iter().copied().find(|&cell| plan.cells[cell].variant == variant);
        let (Some(base), Some(diff)) = (cell_of(0), cell_of(variant)) else { continue };
        let (cells, mut own) = ([base, diff], Vec::<Excess>::new());
        let runs = cells.map(|cell| by_cell[cell].len());
        for (side, run) in
            [1, 0].into_iter().flat_map(|side| by_cell[cells[side]].iter().map(move |it| (side, it)))
        {
            let is_of_process = run.outcome.is_err();
            for failure in failures(plan, run) {
                let key = (is_of_process, &failure.benchmark, &failure.config);
                let place = own
                    .iter()
                    .position(|it| (it.is_of_process, &it.failure.benchmark, &it.failure.config) == key);
                let place = place.unwrap_or_else(|| {
                    own.push(Excess { cells, failure, is_of_process, failed: [0; 2], runs, level: 0.0 });
                    own.len() - 1
                });
                own[place].failed[side] += 1;
            }
        }
        all.append(&mut own);
    }
    // Only a benchmark that failed on either side can raise a false alarm.
    let level = FALSE_ALARM_RATE * risk_share / all.len() as f64;
    all.retain(|it| it.failed[1] * it.runs[0] > it.failed[0] * it.runs[1]);
    all.into_iter().map(|it| Excess { level, ..it }).collect()
}

fn failures(plan: &Plan, run: &Run) -> Vec<Unmeasured> {
    match &run.outcome {
        Ok(_) => run.unmeasured.iter().filter(|it| it.outcome == Outcome::Failed).cloned().collect(),
        Err(failure) => vec![plan.cells[run.slot.cell].as_failed(&failure.reason)],
    }
}

impl Excess {
    /// A few runs prove nothing by any test, yet must not pass a variant that hardly ever works.
    pub fn is_clear(&self) -> bool {
        let ([base_failed, failed], [_, runs]) = (self.failed, self.runs);
        let mostly_fails = base_failed == 0 && failed >= TRIES && 2 * failed > runs;
        failed == runs || mostly_fails || self.is_proven(self.failed, self.runs)
    }

    /// If both sides went on failing as they have.
    pub fn would_be_clear_after(&self, runs: usize) -> bool {
        self.is_proven([0, 1].map(|side| self.failed[side] * runs / self.runs[side]), [runs; 2])
    }

    fn is_proven(&self, failed: [usize; 2], runs: [usize; 2]) -> bool {
        fisher_exact([0, 1].map(|side| [failed[side], runs[side].saturating_sub(failed[side])])) <= self.level
    }

    pub fn described(self) -> Unmeasured {
        let ([base_failed, failed], [base_runs, runs]) = (self.failed, self.runs);
        if failed == runs {
            return self.failure;
        }
        let first = self.failure.reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        let reason =
            format!("failed in {failed} of {runs} runs, and the base in {base_failed} of {base_runs}{first}");
        Unmeasured { reason: Some(reason), ..self.failure }
    }
}
