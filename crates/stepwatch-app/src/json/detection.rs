//! The object that `detect` prints.

use serde::Serialize;
use stepwatch_model::{Findings, History, Labels, Rules};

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
    let incidents = Streamed(move || {
        let suspects = Suspects::new(input);
        findings.incidents.iter().map(move |incident| IncidentJson::new(detection, &suspects, incident))
    });
    let counts = [findings.incidents.len(), detection.open_regressions()];
    with_incidents((&input.history, findings), incidents, counts, input.source_url.as_deref(), &input.notes)
}

/// `counts` are those of the incidents and of the open regressions among them.
pub(super) fn with_incidents<'a>(
    (history, findings): (&'a History, &'a Findings),
    incidents: impl Serialize,
    [incident_count, open_regressions]: [usize; 2],
    source_url: Option<&'a str>,
    notes: &'a [String],
) -> impl Serialize {
    DetectionJson {
        rules: match findings.rules {
            Rules::Default => "default",
            Rules::Autofiler => "autofiler",
        },
        source_url,
        summary: SummaryJson {
            series: history.series.len(),
            commits: history.commits.len(),
            points: findings.series.iter().map(|series| series.points).sum(),
            changes: findings.changes.len(),
            actionable_changes: findings.changes.iter().filter(|change| change.actionable()).count(),
            incidents: incident_count,
            open_regressions,
        },
        changes: Streamed(|| findings.changes.iter().map(|change| ChangeJson::new(history, change))),
        incidents,
        bad_runs: Streamed(|| {
            findings.bad_runs.iter().map(|run| BadRunJson {
                commit: history.commits.id(run.commit),
                time: commit_time(&history.commits, run.commit),
                config: &run.config,
                times_worse: run.ratio,
                series_count: run.series,
            })
        }),
        notes,
    }
}
