//! From runs to each variant's results.

use std::collections::HashMap;
use std::sync::Arc;

use stepwatch_model::{Measurement, Process, Results};

use super::{Plan, Reading, Run, measured_series};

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
    let mut known = measured_series(runs.iter().copied());
    let wanted = runs.iter().flat_map(|run| run.readings()).filter(|it| is_wanted(it));
    known = wanted.map(Reading::series).filter(|series| known.contains(series)).collect();
    let mut all = vec![Results::default(); plan.variants.len()];
    let (mut places, no_facts) = (HashMap::new(), Arc::default());
    for runs in runs.chunk_by(|a, b| a.slot.cell == b.slot.cell) {
        let cell = &plan.cells[runs[0].slot.cell];
        let Results { measurements, unmeasured } = &mut all[cell.variant];
        for reading in runs.iter().flat_map(|run| run.readings()) {
            if !known.contains(&reading.series()) {
                continue;
            }
            let place = *places.entry((cell.variant, reading.series())).or_insert_with(|| {
                let Reading { benchmark, metric, config, unit, better, exact, .. } = reading.clone();
                measurements.push(Measurement {
                    benchmark,
                    metric: metric.into(),
                    config: config.into(),
                    unit,
                    better,
                    exact,
                    processes: Default::default(),
                });
                measurements.len() - 1
            });
            let process = Process {
                values: reading.values[..].into(),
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
            unmeasured.push(cell.as_failed(&failure.reason));
        }
    }
    variants.map(|variant| std::mem::take(&mut all[variant]))
}
