//! A history as results: the newest commit of each series.

use std::sync::Arc;

use foldhash::HashMap;
use stepwatch_model::{History, Labels, Series};

use super::{Metric, Sink};
use crate::collect::{Collector, NUMBERED_ROW, Run};
use crate::message::counted;
use crate::{Place, ReadError, Reading};

pub(crate) fn add(mut collector: Collector, sink: &mut Sink) -> Result<(), ReadError> {
    let (runs, unmeasured) = (collector.runs_by_facts(), std::mem::take(&mut collector.unmeasured));
    let has_numbered_rows = collector.numbered_rows > 0;
    let Reading { history, notes } = collector.finish();
    if history.series.is_empty() {
        return Ok(());
    }
    sink.notes.extend(notes);
    sink.start_file("");
    let facts: Vec<_> = history.facts.iter().cloned().map(Arc::new).collect();
    let mut with_older_commits = 0;
    let same_but_for_branch = |a: &Series, b: &Series| {
        (&a.key.benchmark, &a.key.metric, &a.key.config) == (&b.key.benchmark, &b.key.metric, &b.key.config)
    };
    for branches in history.series.chunk_by(same_but_for_branch) {
        for series in branches {
            let first = first_of_newest(&history, series, has_numbered_rows);
            with_older_commits += u64::from(first > 0);
            // A branch is named only to keep series apart, so that two branches' tables can be compared.
            let mut config = series.key.config.clone();
            config.extend(
                series
                    .key
                    .branch
                    .clone()
                    .filter(|_| branches.len() > 1)
                    .map(|branch| ("branch".into(), branch)),
            );
            add_series(series, first, &config, (&facts, &runs), sink);
        }
    }
    for it in unmeasured {
        let benchmark = sink.benchmark_in(&it.benchmark, &it.config);
        sink.unmeasured(benchmark, it.outcome, "");
    }
    if with_older_commits > 0 {
        let benchmarks = counted(with_older_commits, "measurement");
        sink.notes
            .push(Place::default().note(format!(
                "used only the newest commit of {benchmarks} that the input has a history of"
            )));
    }
    sink.finish_file()
}

/// Where the newest commit's samples start. Rows without any commit or time all count.
fn first_of_newest(history: &History, series: &Series, has_numbered_rows: bool) -> usize {
    let commits = &series.samples.commits;
    match commits.last() {
        Some(&newest) if !(has_numbered_rows && history.commits.id(newest).starts_with(NUMBERED_ROW)) => {
            commits.partition_point(|&commit| commit < newest)
        }
        _ => 0,
    }
}

fn add_series(
    series: &Series,
    first: usize,
    config: &Labels,
    (facts, runs): (&[Arc<Labels>], &[Run]),
    sink: &mut Sink,
) {
    let benchmark = sink.benchmark_in(&series.key.benchmark, config);
    let metric = Metric {
        exact: series.exact,
        ..Metric::in_base_unit(&series.key.metric, series.unit.clone()).better(series.better)
    };
    // Each process, as its facts and its values.
    let mut processes: Vec<(usize, Vec<f64>)> = Vec::new();
    let mut process_of_run = HashMap::default();
    for (sample, &value) in series.samples.values.iter().enumerate().skip(first) {
        let index = series.samples.facts.get(sample).map_or(0, |facts| facts.0 as usize);
        let next = processes.len();
        let process = runs[index].id.map_or(next, |run| *process_of_run.entry(run).or_insert(next));
        match processes.get_mut(process) {
            Some((_, values)) => values.push(value),
            None => processes.push((index, vec![value])),
        }
    }
    for (index, values) in processes {
        sink.next_process();
        sink.set_facts(&facts[index]);
        match values[..] {
            [value] if runs[index].is_estimate => sink.estimate(benchmark, &metric, value),
            _ => sink.samples(benchmark, &metric, values),
        }
    }
}
