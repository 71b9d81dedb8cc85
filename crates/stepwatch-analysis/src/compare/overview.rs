//! What is said of a table as a whole.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::comparison::{Comparison, GeometricMean, MachineDifference};
use stepwatch_model::{Outcome, Unmeasured};

use super::observed::Observed;
use crate::MachineSettings;

pub(super) fn geometric_means(comparisons: &[Comparison]) -> Vec<GeometricMean> {
    let mut logs: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    let comparable = comparisons.iter().filter(|it| !it.is_across_machines());
    for comparison in comparable.filter(|it| it.medians.iter().all(|&median| median > 0.0)) {
        let [base, diff] = comparison.medians;
        logs.entry(&comparison.metric).or_default().push(diff.ln() - base.ln());
    }
    let mean = |(metric, logs): (&str, Vec<f64>)| GeometricMean {
        metric: metric.into(),
        ratio: (logs.iter().sum::<f64>() / logs.len() as f64).exp().min(f64::MAX),
        comparisons: logs.len(),
    };
    let mut means: Vec<_> = logs.into_iter().map(mean).collect();
    means.sort_by_key(|mean| mean.metric != "time");
    means
}

pub(super) fn newly_failed([base, diff]: &[Vec<Unmeasured>; 2]) -> Vec<Unmeasured> {
    let has_failed = |it: &&Unmeasured| it.outcome == Outcome::Failed;
    let before: BTreeSet<_> = base.iter().filter(has_failed).map(|it| (&it.benchmark, &it.config)).collect();
    diff.iter()
        .filter(has_failed)
        .filter(|it| !before.contains(&(&it.benchmark, &it.config)))
        .cloned()
        .collect()
}

/// A row that is judged against its past stays on one machine.
pub(super) fn machine_differences(rows: &[Observed], machine: &MachineSettings) -> Vec<MachineDifference> {
    let difference = |fact: &String| {
        let values = [0, 1].map(|side| {
            let direct = rows.iter().filter(|row| row.precedent.is_none());
            let processes = direct.flat_map(|row| &row.pair.sides[side].processes);
            let values: BTreeSet<&String> = processes.filter_map(|process| process.facts.get(fact)).collect();
            values.into_iter().cloned().collect::<Vec<_>>()
        });
        let differs = values[0] != values[1] && values.iter().all(|side| !side.is_empty());
        differs.then(|| MachineDifference { fact: fact.clone(), values })
    };
    machine.facts.iter().filter_map(difference).collect()
}
