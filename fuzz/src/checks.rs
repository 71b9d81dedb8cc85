//! What must hold of whatever a parser gives: the promises of its types, and that its users can work with it.

use std::cmp::Reverse;
use std::io;

use serde::Serialize;
use stepwatch_app::pull_request::SavedResult;
use stepwatch_app::{CompareOptions, Detection, Input, Settings, Sides, json};
use stepwatch_formats::ReadError;
use stepwatch_model::{History, Measurement, Results};

use crate::scratch::Scratch;

pub fn placed(error: ReadError) -> ReadError {
    assert!(!error.place.file.is_empty() && error.place.line != Some(0), "{error:?} has no place");
    error
}

pub fn finite(values: &[f64]) {
    assert!(!values.is_empty() && values.iter().all(|value| value.is_finite()), "{values:?}");
}

pub fn printable(object: &impl Serialize) {
    serde_json::to_writer(io::sink(), object).unwrap();
}

/// It is analysed and reported, as by `detect`.
pub fn history(history: History, settings: &Settings) {
    for series in &history.series {
        let samples = &series.samples;
        finite(&samples.values);
        assert!(samples.commits.len() == samples.values.len() && samples.commits.is_sorted());
        assert!(samples.facts.is_empty() || samples.facts.len() == samples.values.len());
        assert!(samples.facts.iter().all(|facts| (facts.0 as usize) < history.facts.len()));
    }
    assert!(history.series.is_sorted_by(|a, b| a.key < b.key), "a series is out of order, or there twice");

    let mut input = Input::default();
    input.history = history;
    let detection = Detection::new(input, settings, None);
    printable(&json::detection(&detection));
    let report = detection.report(None);
    detection.findings.incidents.iter().for_each(|incident| drop(report.markdown(incident)));
    report.write_html(&mut io::sink()).unwrap();
}

/// They are compared with smaller ones, as by `compare --save`, and `post` takes that file.
pub fn results(mut results: Results) {
    for measurement in &results.measurements {
        assert!(!measurement.processes.is_empty());
        for process in &measurement.processes {
            finite(&process.values);
            let is_sound = |error: f64| process.is_estimate && error.is_finite() && error > 0.0;
            assert!(process.standard_error.is_none_or(is_sound), "{process:?}");
        }
    }
    // Comparing takes far longer than reading, so only those with the most extreme values go on.
    let extremity = |it: &Measurement| it.samples().map(|value| value.abs().ln().abs() as u32).max();
    results.measurements.sort_by_cached_key(|it| Reverse(extremity(it)));
    results.measurements.truncate(2);

    let mut smaller = results.clone();
    let processes = smaller.measurements.iter_mut().flat_map(|it| &mut it.processes);
    processes.flat_map(|it| &mut it.values).for_each(|value| *value /= 2.0);
    let sides = Sides { results: [smaller, results], ..Sides::default() };
    if let Ok(table) = sides.compare(&Settings::default(), &CompareOptions::default()) {
        postable(&json::comparison(&table, &[]));
    }
}

pub fn postable(result: &impl Serialize) {
    let (scratch, text) = (Scratch::new(), serde_json::to_string(result).unwrap());
    if let Err(error) = SavedResult::read(&scratch.write("result.json", &text), None, None) {
        panic!("`post` refuses what stepwatch saved: {error}\n{text}");
    }
}
