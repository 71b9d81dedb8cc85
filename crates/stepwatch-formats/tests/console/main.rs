//! The readers of console output, from the outside: a log in, one line for each measurement out.

mod benchmark_js;
mod cargo;
mod catch2;
mod error_bars;
mod go;
mod hyperfine;
mod jmh;
mod logs;
mod perf;
mod properties;
mod pyperf;
mod pytest_benchmark;
mod vitest;

use stepwatch_formats::{ReadError, ReadOptions, ResultsReading, read_results};
use stepwatch_model::{Better, Measurement};

const GO: &str = include_str!("fixtures/go.txt");
const GO_JSON: &str = include_str!("fixtures/go.jsonl");
const CARGO_BENCH: &str = include_str!("fixtures/cargo_bench.txt");
const CATCH2: &str = include_str!("fixtures/catch2.txt");
const CATCH2_XML: &str = include_str!("fixtures/catch2.xml");
const BENCHMARK_JS: &str = include_str!("fixtures/benchmark_js.txt");
const PERF: &str = include_str!("fixtures/perf.txt");
const PERF_CSV: &str = include_str!("fixtures/perf.csv");
const PERF_JSON: &str = include_str!("fixtures/perf.jsonl");
const JMH: &str = include_str!("fixtures/jmh.txt");
const PYTEST: &str = include_str!("fixtures/pytest_benchmark.txt");
const PYPERF: &str = include_str!("fixtures/pyperf.txt");
const HYPERFINE: &str = include_str!("fixtures/hyperfine.txt");
const VITEST: &str = include_str!("fixtures/vitest.txt");

const FIXTURES: [&str; 14] = [
    GO,
    GO_JSON,
    CARGO_BENCH,
    CATCH2,
    CATCH2_XML,
    BENCHMARK_JS,
    PERF,
    PERF_CSV,
    PERF_JSON,
    JMH,
    PYTEST,
    PYPERF,
    HYPERFINE,
    VITEST,
];

fn try_read(log: impl AsRef<[u8]>) -> Result<ResultsReading, ReadError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    read_results(&[file.path().into()], &ReadOptions::default())
}

#[track_caller]
fn read(log: impl AsRef<[u8]>) -> ResultsReading {
    try_read(log).unwrap()
}

/// `BENCHMARK [CONFIG] | METRIC | SAMPLES UNIT`, with `;` between processes, and then the unmeasured.
#[track_caller]
fn lines(log: impl AsRef<[u8]>) -> Vec<String> {
    let results = read(log).results;
    let unmeasured = results.unmeasured.iter().map(|benchmark| {
        let reason = benchmark.reason.as_deref().unwrap_or("-");
        format!("{} | {} | {reason}", benchmark.benchmark, benchmark.outcome.as_str())
    });
    results.measurements.iter().map(describe).chain(unmeasured).collect()
}

fn describe(measurement: &Measurement) -> String {
    let config: String = measurement.config.iter().map(|(key, value)| format!(" [{key}={value}]")).collect();
    let processes = measurement.processes.iter().map(|process| {
        process
            .values
            .iter()
            .map(|value| ((value * 1e4).round() / 1e4).to_string())
            .collect::<Vec<_>>()
            .join(" ")
    });
    format!(
        "{}{config} | {} | {} {}{}{}",
        measurement.benchmark,
        measurement.metric,
        processes.collect::<Vec<_>>().join("; "),
        measurement.unit.symbol(),
        if measurement.better == Better::Higher { " higher" } else { "" },
        if measurement.exact { " exact" } else { "" },
    )
}

#[track_caller]
fn notes(log: &str) -> String {
    read(log).notes.iter().map(|note| format!("{}\n", note.message)).collect()
}

/// Cuts the log right after the first `end`, and expects an error on that line or up to two above.
#[track_caller]
fn assert_cut_short(log: &str, end: &str) {
    let cut = &log[..log.find(end).unwrap() + end.len()];
    let error = try_read(cut).expect_err(end);
    let last_line = cut.lines().count() as u64;
    assert!(error.message.contains("cut short"), "{end}: {error}");
    assert!(
        error.place.line.is_some_and(|line| line <= last_line && line + 2 >= last_line),
        "{end}: {error}"
    );
}
