//! From results to verdicts.

use std::collections::HashSet;

use stepwatch_analysis::{CompareError, CompareOptions, compare};
use stepwatch_model::Unmeasured;
use stepwatch_model::comparison::{ComparisonTable, Verdict};

use super::failing::{Excess, excesses};
use super::looks::is_settled;
use super::results::results;
use super::{Plan, Reading, Role, Run};

/// One variant against the base.
#[derive(Debug, Clone)]
pub struct Contest {
    pub variant: usize,
    /// Judged at the share of the risk that is left to one look at one variant.
    pub table: Result<ComparisonTable, CompareError>,
    /// The benchmarks that fail clearly more often than in the base. A table has them as newly failed.
    pub broken: Vec<Unmeasured>,
}

fn risk_share(plan: &Plan) -> f64 {
    1.0 / (plan.looks().len().max(1) * (plan.variants.len() - 1)) as f64
}

pub(super) fn contests(plan: &Plan, runs: &[&Run]) -> Vec<Contest> {
    (1..plan.variants.len()).map(|variant| contest(plan, runs, variant)).collect()
}

fn table(plan: &Plan, runs: &[&Run], variant: usize) -> Result<ComparisonTable, CompareError> {
    let decides = |it: &Reading| {
        it.role == Role::Decides
            || !plan.options.metrics.is_empty()
            || plan.also_deciding.contains(&it.metric)
    };
    let options = CompareOptions { risk_share: Some(risk_share(plan)), ..plan.options.clone() };
    let [base, diff] = results(plan, runs, [0, variant], decides);
    compare(&base, &diff, &plan.settings, &options)
}

fn contest(plan: &Plan, runs: &[&Run], variant: usize) -> Contest {
    let mut table = table(plan, runs, variant);
    // The filters may leave out a harness's benchmark, but never the whole process.
    let is_wanted = |it: &Excess| match &table {
        Ok(table) if !it.is_of_process => {
            table.unmeasured[1].iter().any(|kept| kept.benchmark == it.failure.benchmark)
        }
        _ => true,
    };
    let clear = excesses(plan, runs, variant, risk_share(plan)).into_iter().filter(Excess::is_clear);
    let broken: Vec<_> = clear.filter(is_wanted).map(Excess::described).collect();
    if let Ok(ComparisonTable { newly_failed, unmeasured: [_, unmeasured], .. }) = &mut table {
        [newly_failed, unmeasured].into_iter().for_each(|listed| merge(listed, &broken));
    }
    Contest { variant, table, broken }
}

impl Contest {
    /// In place of what the list has of the same benchmarks.
    pub fn add_broken_to(&self, listed: &mut Vec<Unmeasured>) {
        merge(listed, &self.broken);
    }
}

fn merge(listed: &mut Vec<Unmeasured>, broken: &[Unmeasured]) {
    listed
        .retain(|it| !broken.iter().any(|own| (&own.benchmark, &own.config) == (&it.benchmark, &it.config)));
    listed.extend_from_slice(broken);
}

/// For each cell, whether it measures something whose verdict is open.
pub(super) fn open_cells(plan: &Plan, runs: &[&Run], is_last_look: bool) -> Vec<bool> {
    let mut cells = vec![false; plan.cells.len()];
    for variant in 1..plan.variants.len() {
        let table = table(plan, runs, variant);
        let comparisons = table.iter().flat_map(|table| &table.comparisons);
        let open: HashSet<_> = comparisons
            .filter(|it| if is_last_look { it.verdict == Verdict::Inconclusive } else { !is_settled(it) })
            .map(|it| (&it.benchmark, &it.config))
            .collect();
        let mut own = vec![false; plan.cells.len()];
        for run in runs.iter().filter(|run| [0, variant].contains(&plan.cells[run.slot.cell].variant)) {
            own[run.slot.cell] |= run.readings().any(|it| open.contains(&(&it.benchmark, &it.config)));
        }
        let excesses = excesses(plan, runs, variant, risk_share(plan));
        for it in excesses.iter().filter(|it| !is_last_look && !it.is_clear()) {
            let most = plan.runs_of(&plan.cells[it.cells[1]]).most();
            it.cells.into_iter().for_each(|cell| own[cell] |= it.would_be_clear_after(most));
        }
        // The speed of a broken variant is not worth more runs.
        for it in excesses.iter().filter(|it| it.is_of_process && it.is_clear()) {
            it.cells.into_iter().for_each(|cell| own[cell] = false);
        }
        cells.iter_mut().zip(own).for_each(|(cell, is_open)| *cell |= is_open);
    }
    cells
}
