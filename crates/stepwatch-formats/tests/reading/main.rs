//! Reading, from the outside: files go in, and a history or a message comes out.

mod asv;
mod columns;
mod commits;
mod github_action_benchmark;
mod inputs;
mod properties;
mod values;

use std::fs;
use std::path::PathBuf;

use stepwatch_formats::{ReadError, ReadOptions, Reading, read_history};
use tempfile::TempDir;

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

fn read_files(files: &[(&str, &[u8])], options: &ReadOptions) -> Result<Reading, ReadError> {
    let folder = folder_with(files);
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    read_history(&paths, options)
}

fn read_with(content: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Reading, ReadError> {
    read_files(&[("input", content.as_ref())], options)
}

#[track_caller]
fn read(content: impl AsRef<[u8]>) -> Reading {
    read_with(content, &ReadOptions::default()).unwrap()
}

#[track_caller]
fn assert_rejected(content: impl AsRef<[u8]>, line: Option<u64>, says: &str) {
    let error = read_with(content, &ReadOptions::default()).unwrap_err();
    assert!(error.place.line == line && error.message.contains(says), "{error}");
}

#[track_caller]
fn assert_noted(reading: &Reading, says: &str) {
    assert!(reading.notes.iter().any(|note| note.message.contains(says)), "{:?}", reading.notes);
}

/// A line for each series, such as `parse time os=linux ns: c1=5 c2=6`, without what is default.
fn show(reading: &Reading) -> Vec<String> {
    let history = &reading.history;
    let show_series = |series: &stepwatch_model::Series| {
        let key = &series.key;
        let mut words = vec![key.benchmark.clone(), key.metric.clone()];
        words.extend(key.config.iter().map(|(key, value)| format!("{key}={value}")));
        words.extend(key.branch.iter().map(|branch| format!("@{branch}")));
        words.extend(Some(series.unit.symbol()).filter(|unit| !unit.is_empty()));
        words.extend((series.better.as_str() == "higher").then(|| "higher".into()));
        words.extend(series.exact.then(|| "exact".into()));
        let samples = series.samples.commits.iter().zip(&series.samples.values);
        let samples: Vec<_> =
            samples.map(|(&commit, value)| format!("{}={value}", history.commits.id(commit))).collect();
        format!("{}: {}", words.join(" "), samples.join(" "))
    };
    history.series.iter().map(show_series).collect()
}

fn commit_ids(reading: &Reading) -> Vec<&str> {
    let commits = &reading.history.commits;
    commits.indexes().map(|commit| commits.id(commit)).collect()
}

fn commit_times(reading: &Reading) -> Vec<String> {
    let commits = &reading.history.commits;
    commits
        .indexes()
        .map(|commit| commits.time(commit).map_or(String::new(), |time| time.to_string()))
        .collect()
}

/// The facts of each sample of the first series.
fn facts(reading: &Reading) -> Vec<String> {
    let series = &reading.history.series[0];
    let show_facts = |sample| {
        let facts = reading.history.facts_of(series, sample).iter();
        facts.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ")
    };
    (0..series.samples.values.len()).map(show_facts).collect()
}
