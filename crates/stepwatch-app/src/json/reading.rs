//! The object that `read` prints.

use serde::Serialize;
use stepwatch_model::{History, Labels, Point, Series};

use super::{SeriesJson, Streamed, commit_time};
use crate::Input;

#[derive(Serialize)]
struct ReadingJson<'a, Measurements> {
    source_url: Option<&'a str>,
    measurements: Measurements,
    notes: &'a [String],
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

/// Each series with its newest point, and with `all_points` every other too.
pub fn reading(input: &Input, all_points: bool) -> impl Serialize {
    let history = &input.history;
    let measurement = move |series| {
        let point_json = |point| PointJson::new(history, series, point);
        MeasurementJson {
            series: SeriesJson::from(series),
            exact: series.exact,
            newest: series.points().last().map(point_json),
            point_count: series.points().count(),
            points: all_points.then(|| series.points().map(point_json).collect()),
        }
    };
    ReadingJson {
        source_url: input.source_url.as_deref(),
        measurements: Streamed(move || history.series.iter().map(measurement)),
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
