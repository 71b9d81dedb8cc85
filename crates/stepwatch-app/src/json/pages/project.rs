//! A project as a whole: its overview, its commits, a search of its benchmarks, and its health.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stepwatch_model::{Direction, IncidentState, format_percent};
use stepwatch_report::wording::{self, count};
use stepwatch_store::StoredCommit;
use utoipa::ToSchema;

use super::{Written, written};
use crate::json::change::{ModeJson, modes};
use crate::stored::browse::{Entry, Words};
use crate::stored::{Browser, Noisy, Result, Silent};
use crate::wire::Paging;

#[derive(Serialize, ToSchema)]
#[schema(as = Overview)]
pub struct OverviewJson<'a> {
    /// Whether the changes and incidents take in every upload so far.
    analysed: bool,
    series: usize,
    runs: usize,
    last_upload: Option<String>,
    /// Historical ones do not count.
    open_regressions: usize,
    incidents: usize,
    configs: Vec<BTreeMap<String, String>>,
    /// All but the main one.
    branches: Vec<String>,
    source_url: Option<&'a str>,
    links: Option<SourceLinks>,
    /// What a person should know of its history, such as gaps in the ancestry.
    notes: Vec<String>,
    /// Whether the caller may.
    may_triage: bool,
}

/// Addresses in the measured repository, to be completed.
#[derive(Serialize, ToSchema)]
struct SourceLinks {
    /// With a commit.
    commit: String,
    /// With `OLD...NEW`.
    compare: String,
    /// With a number.
    pull_request: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = MeasuredCommit)]
pub struct CommitJson<'a> {
    commit: &'a str,
    time: Option<String>,
    subject: Option<&'a str>,
    branch: Option<&'a str>,
}

#[derive(Serialize, ToSchema)]
pub struct SearchHit<'a> {
    benchmark: &'a str,
    metric: &'a str,
    unit: String,
    #[schema(value_type = Vec<BTreeMap<String, String>>)]
    configs: Vec<&'a BTreeMap<String, String>>,
    open_regressions: Vec<u32>,
}

#[derive(Debug, Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum HealthList {
    Noisiest,
    Bimodal,
    Quiet,
}

#[derive(Default, Serialize, ToSchema)]
pub struct HealthRow<'a> {
    /// Null where a whole config has gone quiet.
    benchmark: Option<&'a str>,
    metric: Option<&'a str>,
    config: BTreeMap<String, String>,
    branch: Option<&'a str>,
    /// The row's finding in words.
    summary: String,
    noise: Option<f64>,
    modes: Vec<ModeJson>,
    last_commit: Option<&'a str>,
    last_time: Option<String>,
    missed_commits: Option<usize>,
}

impl<'a> From<&'a Noisy> for HealthRow<'a> {
    fn from(it: &'a Noisy) -> Self {
        let noise = format!("±{}", format_percent(it.spread()));
        Self {
            benchmark: Some(&it.series.benchmark),
            metric: Some(&it.series.metric),
            config: it.series.config.clone(),
            branch: it.series.branch.as_deref(),
            summary: if it.modes.len() > 1 {
                format!("{noise}: {}", wording::modes(&it.modes, &it.unit))
            } else {
                noise
            },
            noise: Some(it.spread()),
            modes: modes(&it.modes),
            ..Self::default()
        }
    }
}

impl<'a> From<&'a Silent> for HealthRow<'a> {
    fn from(it: &'a Silent) -> Self {
        Self {
            benchmark: it.series.as_ref().map(|(benchmark, _)| benchmark.as_str()),
            metric: it.series.as_ref().map(|(_, metric)| metric.as_str()),
            config: it.config.clone(),
            branch: it.branch.as_deref(),
            summary: format!("missed {}", count(it.missed, "commit")),
            last_commit: Some(&it.last_commit),
            last_time: it.last_time.map(|time| time.to_string()),
            missed_commits: Some(it.missed),
            ..Self::default()
        }
    }
}

impl Browser<'_> {
    pub fn overview_json(&self, may_triage: bool) -> Result<Written> {
        let (overview, docket) = (self.overview(), self.docket()?);
        let prefixes = self.source_url().and_then(|url| self.settings.report.source_prefixes(url));
        written(&OverviewJson {
            analysed: self.is_analysed(),
            series: self.index()?.entries.iter().map(|entry| entry.configs.len()).sum(),
            runs: overview.runs,
            last_upload: overview.last_upload.map(|time| time.to_string()),
            open_regressions: docket.cases.open_regressions(),
            incidents: docket.cases.cases.len(),
            configs: overview.configs,
            branches: overview.branches,
            source_url: self.source_url(),
            links: prefixes.map(|[commit, compare, pull_request]| SourceLinks {
                commit,
                compare,
                pull_request,
            }),
            notes: self.notes_on_history(),
            may_triage,
        })
    }

    pub fn commits_json(&self, text: Option<&str>, paging: Paging) -> Result<Written> {
        let words = Words::of(text);
        let fits = |&(StoredCommit { name, subject, .. }, branch): &(&StoredCommit, Option<&str>)| {
            let parts = [Some(name.as_str()), subject.as_deref(), branch];
            words.are_in(|word| parts.iter().flatten().any(|part| part.to_lowercase().contains(word)))
        };
        written(&paging.page(self.commits().into_iter().filter(fits)).map(|(commit, branch)| CommitJson {
            commit: &commit.name,
            time: commit.time.map(|time| time.to_string()),
            subject: commit.subject.as_deref(),
            branch,
        }))
    }

    pub fn search_json(&self, text: Option<&str>, paging: Paging) -> Result<Written> {
        let (index, docket) = (self.index()?, self.docket()?);
        let open_regressions = |entry: &Entry| {
            let own =
                docket.of_benchmark(&entry.benchmark).filter(|(_, it)| it.series.metric == entry.metric);
            let incidents = own.filter(|(_, it)| it.recovered_at.is_none()).map(|(case, _)| &case.incident);
            let open = incidents
                .filter(|it| (it.state, it.direction) == (IncidentState::Open, Direction::Regression));
            let mut ids: Vec<_> = open.map(|it| it.id.0).collect();
            ids.dedup();
            ids
        };
        written(&paging.page(index.search(text)).map(|entry| SearchHit {
            benchmark: &entry.benchmark,
            metric: &entry.metric,
            unit: entry.unit.symbol(),
            configs: entry.configs.iter().map(|&place| &index.configs[place]).collect(),
            open_regressions: open_regressions(entry),
        }))
    }

    pub fn health_json(&self, list: HealthList, paging: Paging) -> Result<Written> {
        let health = self.health()?;
        written(&match list {
            HealthList::Noisiest => paging.page(&health.noisy).map(HealthRow::from),
            HealthList::Bimodal => {
                paging.page(health.noisy.iter().filter(|it| it.modes.len() > 1)).map(HealthRow::from)
            }
            HealthList::Quiet => paging.page(&health.silent).map(HealthRow::from),
        })
    }
}
