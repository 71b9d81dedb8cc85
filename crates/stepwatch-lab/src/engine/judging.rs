//! From runs to results, and from results to verdicts.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use stepwatch_analysis::{CompareError, CompareOptions, compare};
use stepwatch_model::comparison::{ComparisonTable, Verdict};
use stepwatch_model::{Measurement, Outcome, Process, Results, Unmeasured};

use super::looks::is_settled;
use super::{Plan, Reading, Role, Run};

/// One variant against the base.
#[derive(Debug, Clone)]
pub struct Contest {
    pub variant: usize,
    /// Judged at the share of the risk that is left to one look at one variant.
    pub table: Result<ComparisonTable, CompareError>,
}

/// A bound counts only where one of these variants has a true value to set beside it.
pub(super) fn results<const N: usize>(
    plan: &Plan,
    runs: &[&Run],
    variants: [usize; N],
    is_wanted: impl Fn(&Reading) -> bool,
) -> [Results; N] {
    let mut runs = runs.to_vec();
    runs.retain(|run| variants.contains(&plan.cells[run.slot.cell].variant));
    // Tables follow the plan, not the shuffle.
    runs.sort_by_key(|run| run.slot.cell);
    let readings = runs.iter().flat_map(|run| run.outcome.iter().flatten());
    let known: HashSet<_> =
        readings.filter(|it| it.role != Role::Bound && is_wanted(it)).map(Reading::series).collect();
    let mut all = vec![Results::default(); plan.variants.len()];
    let (mut places, no_facts) = (HashMap::new(), Arc::default());
    for runs in runs.chunk_by(|a, b| a.slot.cell == b.slot.cell) {
        let cell = &plan.cells[runs[0].slot.cell];
        let Results { measurements, unmeasured } = &mut all[cell.variant];
        for reading in runs.iter().flat_map(|run| run.outcome.iter().flatten()) {
            if !known.contains(&reading.series()) {
                continue;
            }
            let place = *places.entry((cell.variant, reading.series())).or_insert_with(|| {
                let Reading { benchmark, metric, config, unit, better, exact, .. } = reading.clone();
                measurements.push(Measurement {
                    benchmark,
                    metric,
                    config,
                    unit,
                    better,
                    exact,
                    processes: vec![],
                });
                measurements.len() - 1
            });
            let process = Process {
                values: reading.values.clone(),
                is_estimate: false,
                standard_error: None,
                facts: Arc::clone(&no_facts),
            };
            measurements[place].processes.push(process);
        }
        for it in runs.iter().flat_map(|run| &run.unmeasured) {
            if !unmeasured
                .iter()
                .any(|other| (&other.benchmark, &other.config) == (&it.benchmark, &it.config))
            {
                unmeasured.push(it.clone());
            }
        }
        if let (Err(failure), true) = (&runs[0].outcome, runs.iter().all(|run| run.outcome.is_err())) {
            unmeasured.push(Unmeasured {
                benchmark: cell.benchmark.clone(),
                config: cell.config.clone(),
                outcome: Outcome::Failed,
                reason: Some(failure.reason.clone()),
            });
        }
    }
    variants.map(|variant| std::mem::take(&mut all[variant]))
}

pub(super) fn contests(plan: &Plan, runs: &[&Run]) -> Vec<Contest> {
    if plan.variants.len() < 2 {
        return Vec::new();
    }
    let decides = |it: &Reading| {
        it.role == Role::Decides
            || !plan.options.metrics.is_empty()
            || plan.also_deciding.contains(&it.metric)
    };
    let tables = plan.looks().len().max(1) * (plan.variants.len() - 1);
    let options = CompareOptions { risk_share: Some(1.0 / tables as f64), ..plan.options.clone() };
    let contest = |variant| {
        let [base, diff] = results(plan, runs, [0, variant], decides);
        Contest { variant, table: compare(&base, &diff, &plan.settings, &options) }
    };
    (1..plan.variants.len()).map(contest).collect()
}

/// For each cell, whether it measures something whose verdict is open.
pub(super) fn open_cells(plan: &Plan, runs: &[&Run], is_last_look: bool) -> Vec<bool> {
    let contests = contests(plan, runs);
    let mut open = HashSet::new();
    for Contest { variant, table } in &contests {
        for it in table.iter().flat_map(|table| &table.comparisons) {
            let is_open = if is_last_look { it.verdict == Verdict::Inconclusive } else { !is_settled(it) };
            if is_open {
                open.extend([0, *variant].map(|side| (side, it.benchmark.as_str(), &it.config)));
            }
        }
    }
    let mut cells = vec![false; plan.cells.len()];
    for run in runs {
        let variant = plan.cells[run.slot.cell].variant;
        let mut readings = run.outcome.iter().flatten();
        cells[run.slot.cell] |=
            readings.any(|it| open.contains(&(variant, it.benchmark.as_str(), &it.config)));
    }
    cells
}
