//! The inbox, and one incident.

use serde::Serialize;
use stepwatch_model::{IncidentId, Labels};
use stepwatch_report::code::shown::{ShownArtifact, ShownDiff};
use stepwatch_report::{Case, Suspect};
use utoipa::ToSchema;

use super::{Written, written};
use crate::json::case::{ArtifactJson, CaseJson};
use crate::stored::{Browser, Cases, IncidentFilter, Outline, Result};
use crate::wire::{ListedJob, Paging};

/// As many as a list shows of each incident.
const OUTLINED_SERIES: usize = 3;

#[derive(Serialize, ToSchema)]
pub struct IncidentPage<'a> {
    incident: CaseJson<'a>,
    /// Its series are those of `incident`, in the same order.
    outline: Outline,
    /// Oldest first. Of a very wide range, only the first.
    suspects: Vec<SuspectJson<'a>>,
    suspect_count: usize,
    /// Otherwise the suspects are only the measured commits.
    knows_unmeasured: bool,
    /// The confirmation or bisection that it waits for.
    job: Option<ListedJob>,
    artifacts: Vec<ArtifactJson<'a>>,
    /// The command that runs its largest change, if the settings have one.
    repro: Option<String>,
    links: Vec<NamedLink>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Suspect)]
struct SuspectJson<'a> {
    commit: &'a str,
    time: Option<String>,
    subject: Option<&'a str>,
    pull_request: Option<u64>,
}

#[derive(Serialize, ToSchema)]
struct NamedLink {
    name: String,
    url: String,
}

#[derive(Serialize, ToSchema)]
pub struct CodePage {
    artifacts: Vec<CodeArtifact>,
}

#[derive(Serialize, ToSchema)]
struct CodeArtifact {
    title: String,
    summary: String,
    diffs: Vec<CodeDiff>,
}

#[derive(Serialize, ToSchema)]
struct CodeDiff {
    method: String,
    sizes: String,
    /// The baseline beside the compared code. A line starts with `-`, `+`, `@` or a space.
    rows: Vec<[String; 2]>,
    rows_left_out: usize,
}

/// The incidents that changed.
#[derive(Serialize, ToSchema)]
pub struct Triaged<'a> {
    incidents: Vec<CaseJson<'a>>,
    outlines: Vec<Outline>,
}

pub fn triaged(Cases { cases, commits, .. }: &Cases) -> Result<Written> {
    written(&Triaged {
        incidents: cases.iter().map(|case| CaseJson::new(case, commits)).collect(),
        outlines: cases.iter().map(|case| Outline::of(case, commits, OUTLINED_SERIES)).collect(),
    })
}

fn suspect(Suspect { id, time, subject, pull_request }: &Suspect) -> SuspectJson<'_> {
    let time = time.map(|time| time.to_string());
    SuspectJson { commit: id, time, subject: subject.as_deref(), pull_request: *pull_request }
}

impl Browser<'_> {
    pub fn inbox_json(
        &self,
        (filter, config): (&IncidentFilter, &Labels),
        most_series: Option<usize>,
        paging: Paging,
    ) -> Result<Written> {
        let docket = self.docket()?;
        let outline = |case| Outline::of(case, &docket.cases.commits, most_series.unwrap_or(OUTLINED_SERIES));
        written(&paging.page(docket.matching(filter, config)?).map(outline))
    }

    /// By id, so that a new one moves no other to another page.
    pub fn incidents_json(
        &self,
        (filter, config): (&IncidentFilter, &Labels),
        paging: Paging,
    ) -> Result<Written> {
        let docket = self.docket()?;
        let mut cases: Vec<&Case> = docket.matching(filter, config)?;
        cases.sort_by_key(|case| case.incident.id);
        written(&paging.page(cases).map(|case| CaseJson::new(case, &docket.cases.commits)))
    }

    pub fn incident_json(&self, id: IncidentId) -> Result<Written> {
        let (docket, artifacts) = (self.docket()?, self.artifacts(id)?);
        let (case, commits) = (docket.case(id)?, &docket.cases.commits);
        let largest = &case.incident.members[0].series;
        let (repro, links) =
            self.settings.report.repro_and_links(largest, (commits, case.incident.range), id);
        written(&IncidentPage {
            incident: CaseJson::new(case, commits),
            outline: Outline::of(case, commits, usize::MAX),
            suspects: case.suspects.iter().map(suspect).collect(),
            suspect_count: case.suspect_count,
            knows_unmeasured: case.knows_unmeasured,
            job: self.jobs(&Labels::new())?.into_iter().find(|job| job.incident == id.0),
            artifacts: artifacts.iter().map(Into::into).collect(),
            repro,
            links: links.into_iter().map(|(name, url)| NamedLink { name, url }).collect(),
        })
    }

    pub fn code_json(&self, id: IncidentId) -> Result<Written> {
        let diff = |ShownDiff { method, sizes, rows, left_out }| CodeDiff {
            method: method.into(),
            sizes,
            rows: rows.into_iter().map(|row: [&str; 2]| row.map(Into::into)).collect(),
            rows_left_out: left_out,
        };
        let rows = self.code(id)?;
        let artifacts = rows.iter().map(ShownArtifact::of).map(|ShownArtifact { title, summary, diffs }| {
            CodeArtifact { title, summary, diffs: diffs.into_iter().map(diff).collect() }
        });
        written(&CodePage { artifacts: artifacts.collect() })
    }
}
