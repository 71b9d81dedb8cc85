//! The objects that `analyze`, `incidents`, `triage` and `report` print.

use serde::Serialize;
use stepwatch_model::{Commits, Event, Labels, Member};
use stepwatch_report::{ArtifactLink, ArtifactRow, Case, CodeRow};
use utoipa::ToSchema;

use super::Streamed;
use super::bisection::{CulpritJson, TrialJson};
use super::detection::with_incidents;
use super::incident::IncidentJson;
use crate::stored::{Analysis, Cases, IncidentReport};

/// An incident as `detect` gives it, and what following it adds.
#[derive(Serialize, ToSchema)]
#[schema(as = Incident)]
pub struct CaseJson<'a> {
    #[serde(flatten)]
    incident: IncidentJson<'a>,
    /// Why it was withdrawn.
    reason: Option<&'a str>,
    merged_into: Option<u32>,
    cause: Option<&'a str>,
    confirmed: bool,
    culprits: Vec<CulpritJson<'a>>,
    earlier: Option<u32>,
    /// The address of its issue.
    issue: Option<&'a str>,
    benchmarks_suspect: Option<RevisionsJson<'a>>,
    series: Vec<MemberJson<'a>>,
    events: Vec<EventJson<'a>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Revisions)]
struct RevisionsJson<'a> {
    last_good: &'a str,
    first_bad: &'a str,
}

#[derive(Serialize, ToSchema)]
#[schema(as = IncidentSeries)]
struct MemberJson<'a> {
    benchmark: &'a str,
    metric: &'a str,
    #[schema(value_type = BTreeMap<String, String>)]
    config: &'a Labels,
    unit: String,
    last_good: &'a str,
    first_bad: &'a str,
    before: f64,
    after: f64,
    ratio: Option<f64>,
    fixed_by: Option<&'a str>,
    triage: Option<&'static str>,
    trial: Option<TrialJson>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Event)]
struct EventJson<'a> {
    time: String,
    kind: &'static str,
    detail: &'a str,
    note: Option<&'a str>,
}

impl<'a> CaseJson<'a> {
    pub(super) fn new(case: &'a Case, commits: &'a Commits) -> Self {
        let incident = &case.incident;
        let member = |member: &'a Member| MemberJson {
            benchmark: &member.series.benchmark,
            metric: &member.series.metric,
            config: &member.series.config,
            unit: member.unit.symbol(),
            last_good: commits.id(member.range.last_good),
            first_bad: commits.id(member.range.first_bad),
            before: member.before,
            after: member.after,
            ratio: member.ratio,
            fixed_by: member.recovered_at.map(|commit| commits.id(commit)),
            triage: member.verdict.map(|verdict| verdict.as_str()),
            trial: member.last_word().map(Into::into),
        };
        let edit = case.benchmarks_edit.as_ref();
        Self {
            incident: IncidentJson::stored(case, commits),
            reason: incident.withdrawal.as_deref(),
            merged_into: incident.merged_into.map(|id| id.0),
            cause: incident.cause.as_deref(),
            confirmed: incident.is_confirmed(),
            culprits: incident.culprits().into_iter().map(|(culprit, _)| culprit.into()).collect(),
            earlier: incident.earlier.map(|id| id.0),
            issue: case.issue_url.as_deref(),
            benchmarks_suspect: edit.map(|[last_good, first_bad]| RevisionsJson { last_good, first_bad }),
            series: incident.members.iter().map(member).collect(),
            events: incident.events.iter().map(EventJson::from).collect(),
        }
    }
}

impl<'a> From<&'a Event> for EventJson<'a> {
    fn from(event: &'a Event) -> Self {
        let time = event.at.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        Self { time, kind: event.kind.as_str(), detail: &event.detail, note: event.note.as_deref() }
    }
}

fn list(cases: &Cases) -> impl Serialize {
    Streamed(|| cases.cases.iter().map(|case| CaseJson::new(case, &cases.commits)))
}

pub fn incidents(cases: &Cases) -> impl Serialize {
    #[derive(Serialize)]
    struct IncidentsJson<'a, Incidents> {
        incidents: Incidents,
        notes: &'a [String],
    }
    IncidentsJson { incidents: list(cases), notes: &cases.notes }
}

pub fn analysis(analysis: &Analysis) -> impl Serialize {
    #[derive(Serialize)]
    struct AnalysisJson<'a, Findings> {
        #[serde(flatten)]
        findings: Findings,
        news: Vec<NewsJson<'a>>,
        waiting: Vec<WaitingJson<'a>>,
    }
    #[derive(Serialize)]
    struct NewsJson<'a> {
        incident: u32,
        #[serde(flatten)]
        event: EventJson<'a>,
    }
    #[derive(Serialize)]
    struct WaitingJson<'a> {
        /// Places in `changes`.
        changes: &'a [usize],
        reason: &'a str,
    }
    let Analysis { history, findings, cases, news, .. } = analysis;
    let counts = [cases.cases.len(), cases.open_regressions()];
    AnalysisJson {
        findings: with_incidents(
            (history, findings),
            list(cases),
            counts,
            cases.source_url.as_deref(),
            &cases.notes,
        ),
        news: news
            .events
            .iter()
            .map(|(id, event)| NewsJson { incident: id.0, event: event.into() })
            .collect(),
        waiting: news
            .waiting
            .iter()
            .map(|it| WaitingJson { changes: &it.changes, reason: &it.reason })
            .collect(),
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Report)]
pub struct ReportJson<'a> {
    incident: CaseJson<'a>,
    artifacts: Vec<ArtifactJson<'a>>,
    code: Vec<CodeJson<'a>>,
    markdown: String,
    notes: &'a [String],
}

#[derive(Serialize, ToSchema)]
#[schema(as = Artifact)]
pub(super) struct ArtifactJson<'a> {
    name: &'a str,
    benchmark: Option<&'a str>,
    #[schema(value_type = BTreeMap<String, String>)]
    config: &'a Labels,
    baseline: Option<LinkJson<'a>>,
    compare: Option<LinkJson<'a>>,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[schema(as = ArtifactLink)]
enum LinkJson<'a> {
    Address { url: &'a str },
    Stored { id: i64, file: &'a str, size: u64 },
}

/// Unless it has an `error`, it also has all that `codediff --json` prints.
#[derive(Serialize, ToSchema)]
#[schema(as = ComparedCode)]
struct CodeJson<'a> {
    name: &'a str,
    benchmark: Option<&'a str>,
    #[schema(value_type = BTreeMap<String, String>)]
    config: &'a Labels,
    error: Option<&'a String>,
    #[serde(flatten)]
    #[schema(value_type = Object)]
    summary: Option<&'a stepwatch_codediff::Summary>,
}

impl<'a> From<&'a ArtifactRow> for ArtifactJson<'a> {
    fn from(ArtifactRow { name, benchmark, config, sides }: &'a ArtifactRow) -> Self {
        let [baseline, compare] = sides.each_ref().map(|side| {
            side.as_ref().map(|link| match link {
                ArtifactLink::Address(url) => LinkJson::Address { url },
                ArtifactLink::Stored { id, name, size, .. } => {
                    LinkJson::Stored { id: *id, file: name, size: *size }
                }
            })
        });
        Self { name, benchmark: benchmark.as_deref(), config, baseline, compare }
    }
}

pub fn report(report: &IncidentReport) -> ReportJson<'_> {
    let code = report.case().code.iter().map(|CodeRow { name, benchmark, config, outcome }| {
        let (error, summary) = (outcome.as_ref().err(), outcome.as_ref().ok());
        CodeJson { name, benchmark: benchmark.as_deref(), config, error, summary }
    });
    ReportJson {
        incident: CaseJson::new(report.case(), &report.cases.commits),
        artifacts: report.case().artifacts.iter().map(Into::into).collect(),
        code: code.collect(),
        markdown: report.markdown(),
        notes: &report.cases.notes,
    }
}
