//! The object that `detect` prints.

use serde::Serialize;
use stepwatch_model::{Labels, Rules};

use super::change::ChangeJson;
use super::incident::IncidentJson;
use super::{Streamed, commit_time};
use crate::Detection;
use crate::suspects::Suspects;

#[derive(Serialize)]
struct DetectionJson<'a, Changes, Incidents, BadRuns> {
    rules: &'static str,
    source_url: Option<&'a str>,
    summary: SummaryJson,
    changes: Changes,
    incidents: Incidents,
    bad_runs: BadRuns,
    notes: &'a [String],
}

#[derive(Serialize)]
struct SummaryJson {
    series: usize,
    commits: usize,
    points: usize,
    changes: usize,
    actionable_changes: usize,
    incidents: usize,
    open_regressions: usize,
}

#[derive(Serialize)]
struct BadRunJson<'a> {
    commit: &'a str,
    time: Option<String>,
    config: &'a Labels,
    times_worse: f64,
    series_count: usize,
}

pub fn detection(detection: &Detection) -> impl Serialize {
    let Detection { input, findings, .. } = detection;
    let history = &input.history;
    DetectionJson {
        rules: match findings.rules {
            Rules::Default => "default",
            Rules::Autofiler => "autofiler",
        },
        source_url: input.source_url.as_deref(),
        summary: SummaryJson {
            series: history.series.len(),
            commits: history.commits.len(),
            points: history.series.iter().map(|series| series.points().count()).sum(),
            changes: findings.changes.len(),
            actionable_changes: findings.changes.iter().filter(|change| change.actionable()).count(),
            incidents: findings.incidents.len(),
            open_regressions: detection.open_regressions(),
        },
        changes: Streamed(|| findings.changes.iter().map(|change| ChangeJson::new(history, change))),
        incidents: Streamed(move || {
            let suspects = Suspects::new(input);
            findings.incidents.iter().map(move |incident| IncidentJson::new(detection, &suspects, incident))
        }),
        bad_runs: Streamed(|| {
            findings.bad_runs.iter().map(|run| BadRunJson {
                commit: history.commits.id(run.commit),
                time: commit_time(&history.commits, run.commit),
                config: &run.config,
                times_worse: run.ratio,
                series_count: run.series,
            })
        }),
        notes: &input.notes,
    }
}
