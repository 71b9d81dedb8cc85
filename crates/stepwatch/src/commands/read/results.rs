//! What a harness measured, for a person.

use std::collections::BTreeSet;
use std::io::{self, Write};

use stepwatch_app::measurement_facts;
use stepwatch_model::phrases::{counted, labels};
use stepwatch_model::{Labels, Measurement, Results, median};

use super::print_table;

pub fn print(out: &mut dyn Write, results: &Results, all_processes: bool) -> io::Result<()> {
    let measurements = &results.measurements;
    let common = common_facts(measurements);
    if !measurements.is_empty() {
        if all_processes {
            print_processes(out, measurements, &common)
        } else {
            print_measurements(out, measurements)
        }?;
    }
    if !results.unmeasured.is_empty() {
        let rows = results.unmeasured.iter().map(|it| {
            [
                it.benchmark.clone(),
                labels(&it.config),
                it.outcome.as_str().into(),
                it.reason.clone().unwrap_or_default(),
            ]
        });
        print_table(out, ["not measured", "config", "outcome", "reason"], rows)?;
    }
    if !common.is_empty() {
        print_table(out, ["fact", "value"], common.into_iter().map(|(key, value)| [key, value]))?;
    }
    if measurements.is_empty() { Ok(()) } else { print_totals(out, results) }
}

fn common_facts(measurements: &[Measurement]) -> Labels {
    let all = measurements.iter().map(measurement_facts);
    let common = all.reduce(|mut common, facts| {
        common.retain(|key, value| facts.get(key) == Some(value));
        common
    });
    common.unwrap_or_default()
}

fn print_measurements(out: &mut dyn Write, measurements: &[Measurement]) -> io::Result<()> {
    let row = |it: &Measurement| {
        let is_estimate = matches!(&it.processes[..], [only] if only.is_estimate);
        [
            it.benchmark.clone(),
            it.metric.to_string(),
            labels(&it.config),
            it.better.as_str().to_owned(),
            if it.exact { "exact" } else { "" }.to_owned(),
            it.unit.format(it.value()),
            sample_count(it.samples().count(), is_estimate),
            it.processes.len().to_string(),
        ]
    };
    let header = ["benchmark", "metric", "config", "better", "exact", "value", "samples", "processes"];
    print_table(out, header, measurements.iter().map(row))
}

fn print_processes(out: &mut dyn Write, measurements: &[Measurement], common: &Labels) -> io::Result<()> {
    let rows = measurements.iter().flat_map(|it| {
        it.processes.iter().zip(1_usize..).map(move |(process, number)| {
            let mut own_facts = Labels::clone(&process.facts);
            own_facts.retain(|key, _| !common.contains_key(key));
            [
                it.benchmark.clone(),
                it.metric.to_string(),
                labels(&it.config),
                number.to_string(),
                it.unit.format(median(&process.values)),
                sample_count(process.values.len(), process.is_estimate),
                labels(&own_facts),
            ]
        })
    });
    print_table(out, ["benchmark", "metric", "config", "process", "value", "samples", "facts"], rows)
}

fn sample_count(count: usize, is_estimate: bool) -> String {
    if is_estimate { "estimate".into() } else { count.to_string() }
}

fn print_totals(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let measurements = &results.measurements;
    let benchmarks: BTreeSet<_> = measurements.iter().map(|it| (&it.benchmark, &it.config)).collect();
    let mut totals = vec![
        counted(benchmarks.len(), "benchmark"),
        counted(measurements.len(), "measurement"),
        counted(measurements.iter().map(|it| it.samples().count()).sum::<usize>(), "sample"),
    ];
    if !results.unmeasured.is_empty() {
        totals.push(format!("{} not measured", results.unmeasured.len()));
    }
    writeln!(out, "{}", totals.join(", "))
}
