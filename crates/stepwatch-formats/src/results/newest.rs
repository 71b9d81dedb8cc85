//! A history as results: the newest commit of each series.

use std::sync::Arc;

use stepwatch_model::{History, Measurement, Process};

pub(crate) fn measurements(history: &History, all_rows: bool) -> Vec<Measurement> {
    let facts: Vec<_> = history.facts.iter().cloned().map(Arc::new).collect();
    let series = history.series.iter().map(|series| {
        let samples = &series.samples;
        let newest = (0..samples.values.len())
            .filter(|&sample| all_rows || samples.commits.get(sample) == samples.commits.last());
        let processes = newest.map(|sample| Process {
            values: vec![samples.values[sample]],
            is_estimate: false,
            facts: facts[samples.facts.get(sample).map_or(0, |facts| facts.0 as usize)].clone(),
        });
        Measurement {
            benchmark: series.key.benchmark.clone(),
            metric: series.key.metric.clone(),
            config: series.key.config.clone(),
            unit: series.unit.clone(),
            better: series.better,
            exact: series.exact,
            processes: processes.collect(),
        }
    });
    series.collect()
}
