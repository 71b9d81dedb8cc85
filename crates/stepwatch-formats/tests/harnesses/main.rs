//! Reading results, from the outside: a harness's files go in, and measurements or a message come out.

mod benchmarkdotnet;
mod criterion;
mod documents;
mod google_benchmark;
mod histories;
mod inputs;
mod properties;

use std::fs;
use std::path::{Path, PathBuf};

use stepwatch_formats::{ReadError, ReadOptions, ResultsReading, read_results};
use stepwatch_model::{Better, Labels, Measurement, Process};
use tempfile::TempDir;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/harnesses/fixtures")
}

fn fixture(name: &str) -> String {
    fs::read_to_string(fixtures().join(name)).unwrap()
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

fn read_files(files: &[(&str, &str)]) -> Result<ResultsReading, ReadError> {
    let folder = folder_with(files);
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    read_results(&paths, &ReadOptions::default())
}

fn read_folder(files: &[(&str, &str)]) -> Result<ResultsReading, ReadError> {
    read_results(&[folder_with(files).path().into()], &ReadOptions::default())
}

#[track_caller]
fn read(content: &str) -> ResultsReading {
    read_files(&[("input", content)]).unwrap()
}

#[track_caller]
fn assert_rejected(content: &str, line: Option<u64>, says: &str) {
    let error = read_files(&[("input", content)]).unwrap_err();
    assert!(error.place.line == line && error.message.contains(says), "{error}");
}

#[track_caller]
fn assert_noted(reading: &ResultsReading, says: &str) {
    assert!(reading.notes.iter().any(|note| note.message.contains(says)), "{:?}", reading.notes);
}

fn labels(labels: &Labels) -> String {
    labels.iter().map(|(key, value)| format!(" {key}={value}")).collect()
}

/// A line for each measurement, such as `parse os=linux, time ns: 5 6 | ~7`, where `|` parts processes and
/// `~` marks an estimate. Then a line for each benchmark that has no value.
fn show(reading: &ResultsReading) -> Vec<String> {
    let process = |process: &Process| {
        let values: Vec<_> = process.values.iter().map(|&value| (value as f32).to_string()).collect();
        format!("{}{}", if process.is_estimate { "~" } else { "" }, values.join(" "))
    };
    let measurement = |it: &Measurement| {
        let metric = format!("{} {}", it.metric, it.unit.symbol());
        let higher = if it.better == Better::Higher { " higher" } else { "" };
        let processes: Vec<_> = it.processes.iter().map(process).collect();
        format!(
            "{}{}, {}{higher}: {}",
            it.benchmark,
            labels(&it.config),
            metric.trim(),
            processes.join(" | ")
        )
    };
    let unmeasured = reading.results.unmeasured.iter().map(|it| {
        let reason = it.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("{}{} {}{reason}", it.benchmark, labels(&it.config), it.outcome.as_str())
    });
    reading.results.measurements.iter().map(measurement).chain(unmeasured).collect()
}

/// The facts of a measurement's first process.
fn facts(reading: &ResultsReading, measurement: usize) -> String {
    labels(&reading.results.measurements[measurement].processes[0].facts).trim().into()
}
