//! One entry of `incidents`.

use std::collections::BTreeSet;

use serde::Serialize;
use stepwatch_model::{Commits, Incident, Labels};
use stepwatch_report::Case;
use utoipa::ToSchema;

use super::commit_time;
use crate::Detection;
use crate::suspects::Suspects;

#[derive(Serialize, ToSchema)]
#[schema(as = DetectedIncident)]
pub(super) struct IncidentJson<'a> {
    id: u32,
    title: String,
    direction: &'static str,
    state: &'static str,
    branch: Option<&'a str>,
    last_good: &'a str,
    first_bad: &'a str,
    time: Option<String>,
    commit_count: Option<u32>,
    suspects: Option<Vec<&'a str>>,
    /// Only measuring a commit against its parent names one, and detection measures nothing.
    culprit: Option<&'a str>,
    fixed_by: Option<&'a str>,
    benchmarks: BTreeSet<&'a str>,
    #[schema(value_type = Vec<BTreeMap<String, String>>)]
    configs: BTreeSet<&'a Labels>,
    series_count: usize,
    recovered_series_count: usize,
    related: Vec<u32>,
    historical: bool,
}

impl<'a> IncidentJson<'a> {
    pub(super) fn stored(case: &'a Case, commits: &'a Commits) -> Self {
        let incident = &case.incident;
        let keys = || incident.members.iter().map(|member| &member.series);
        let suspects = case.suspects.iter().map(|suspect| suspect.id.as_str());
        Self {
            id: incident.id.0,
            title: format!("[Perf] {}", case.headline(commits)),
            direction: incident.direction.as_str(),
            state: incident.state.as_str(),
            branch: incident.branch.as_deref(),
            last_good: commits.id(incident.range.last_good),
            first_bad: commits.id(incident.range.first_bad),
            time: commit_time(commits, incident.range.first_bad),
            commit_count: case.knows_unmeasured.then_some(case.suspect_count as u32),
            suspects: (case.suspects.len() == case.suspect_count).then(|| suspects.collect()),
            culprit: incident.culprit(),
            fixed_by: incident.fixed_by.map(|commit| commits.id(commit)),
            benchmarks: keys().map(|key| key.benchmark.as_str()).collect(),
            configs: keys().map(|key| &key.config).collect(),
            series_count: incident.members.len(),
            recovered_series_count: case.recovered(),
            related: incident.related.iter().map(|related| related.0).collect(),
            historical: incident.historical,
        }
    }

    pub(super) fn new(detection: &'a Detection, suspects: &Suspects<'a>, incident: &'a Incident) -> Self {
        let history = &detection.input.history;
        let series_of = |&change: &usize| detection.findings.changes[change].series;
        let keys = || incident.changes.iter().map(|change| &history.series[series_of(change)].key);
        let branch = keys().next().and_then(|key| key.branch.as_deref());
        Self {
            id: incident.id.0,
            title: detection.report(None).title(incident),
            direction: incident.direction.as_str(),
            state: incident.state.as_str(),
            branch,
            last_good: history.commits.id(incident.range.last_good),
            first_bad: history.commits.id(incident.range.first_bad),
            time: commit_time(&history.commits, incident.range.first_bad),
            commit_count: history.commits.count_in_git(incident.range),
            suspects: suspects.list(incident.range, branch),
            culprit: None,
            fixed_by: incident.fixed_by.map(|commit| history.commits.id(commit)),
            benchmarks: keys().map(|key| key.benchmark.as_str()).collect(),
            configs: keys().map(|key| &key.config).collect(),
            series_count: incident.changes.len(),
            recovered_series_count: incident.recoveries.iter().map(series_of).collect::<BTreeSet<_>>().len(),
            related: incident.related.iter().map(|related| related.0).collect(),
            historical: false,
        }
    }
}
