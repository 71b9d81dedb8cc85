//! The object that `read` prints.

use serde::Serialize;
use stepwatch_model::{History, Labels, Measurement, Point, Results, Series};

use super::{SeriesJson, Streamed, commit_time};
use crate::Input;

#[derive(Serialize)]
struct ReadingJson<'a, Measurements> {
    source_url: Option<&'a str>,
    measurements: Measurements,
    unmeasured: Vec<UnmeasuredJson<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
#[serde(untagged)]
enum EntryJson<'a> {
    OfHistory(MeasurementJson<'a>),
    OfHarness(ResultJson<'a>),
}

/// A harness's measurement, with every field that a history's has.
#[derive(Serialize)]
struct ResultJson<'a> {
    #[serde(flatten)]
    series: SeriesJson<'a>,
    exact: bool,
    value: f64,
    samples: Vec<f64>,
    commit: Option<&'a str>,
    time: Option<&'a str>,
    facts: Labels,
    point_count: usize,
    /// The samples are the harness's own summaries.
    estimate: bool,
    process_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    processes: Option<Vec<ProcessJson<'a>>>,
}

#[derive(Serialize)]
struct ProcessJson<'a> {
    samples: &'a [f64],
    estimate: bool,
    standard_error: Option<f64>,
    facts: &'a Labels,
}

#[derive(Serialize)]
struct UnmeasuredJson<'a> {
    benchmark: &'a str,
    config: &'a Labels,
    outcome: &'static str,
    reason: Option<&'a str>,
}

#[derive(Serialize)]
struct MeasurementJson<'a> {
    #[serde(flatten)]
    series: SeriesJson<'a>,
    exact: bool,
    #[serde(flatten)]
    newest: Option<PointJson<'a>>,
    point_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    points: Option<Vec<PointJson<'a>>>,
}

#[derive(Serialize)]
struct PointJson<'a> {
    value: f64,
    samples: &'a [f64],
    commit: &'a str,
    time: Option<String>,
    facts: Labels,
}

/// Each series with its newest point, then each measurement of a harness. `all` adds every other point
/// of the first, and every process of the second.
pub fn reading<'a>(input: &'a Input, results: &'a Results, all: bool) -> impl Serialize {
    let history = &input.history;
    let measurement = move |series| {
        let point_json = |point| PointJson::new(history, series, point);
        MeasurementJson {
            series: SeriesJson::from(series),
            exact: series.exact,
            newest: series.points().last().map(point_json),
            point_count: series.points().count(),
            points: all.then(|| series.points().map(point_json).collect()),
        }
    };
    let entries = move || {
        let of_harness =
            results.measurements.iter().map(move |it| EntryJson::OfHarness(ResultJson::new(it, all)));
        history.series.iter().map(measurement).map(EntryJson::OfHistory).chain(of_harness)
    };
    let unmeasured = results.unmeasured.iter().map(|it| UnmeasuredJson {
        benchmark: &it.benchmark,
        config: &it.config,
        outcome: it.outcome.as_str(),
        reason: it.reason.as_deref(),
    });
    ReadingJson {
        source_url: input.source_url.as_deref(),
        measurements: Streamed(entries),
        unmeasured: unmeasured.collect(),
        notes: &input.notes,
    }
}

impl<'a> PointJson<'a> {
    fn new(history: &'a History, series: &'a Series, point: Point) -> Self {
        Self {
            value: point.value,
            commit: history.commits.id(point.commit),
            time: commit_time(&history.commits, point.commit),
            facts: crate::shared_facts(history, series, &point),
            samples: &series.samples.values[point.samples],
        }
    }
}

impl<'a> ResultJson<'a> {
    fn new(measurement: &'a Measurement, all_processes: bool) -> Self {
        let processes = measurement.processes.iter().map(|process| ProcessJson {
            samples: &process.values,
            estimate: process.is_estimate,
            standard_error: process.standard_error,
            facts: &process.facts,
        });
        Self {
            series: SeriesJson {
                benchmark: &measurement.benchmark,
                metric: &measurement.metric,
                config: &measurement.config,
                branch: None,
                unit: measurement.unit.symbol(),
                better: measurement.better.as_str(),
            },
            exact: measurement.exact,
            value: measurement.value(),
            samples: measurement.samples().collect(),
            commit: None,
            time: None,
            facts: crate::measurement_facts(measurement),
            point_count: 1,
            estimate: measurement.processes.iter().all(|process| process.is_estimate),
            process_count: measurement.processes.len(),
            processes: all_processes.then(|| processes.collect()),
        }
    }
}
