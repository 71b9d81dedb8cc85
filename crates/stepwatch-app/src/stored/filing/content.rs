//! What an incident's issue should say.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_forge::{Forge, ForgeKind};
use stepwatch_git::looks_like_hash;
use stepwatch_model::{CommitIndex, IncidentId, IncidentState, TrackedIncident};
use stepwatch_report::{Case, IssueBody, IssueOptions, Origin};

use super::codeowners::{self, Dialect};
use super::marker::{Claim, Claims, Subject, commit_key, hash};
use super::routing::Routing;
use crate::settings::is_account;
use crate::stored::report::Reporter;
use crate::stored::{Cases, IncidentReport, Result};

/// The series that an incident's marker names. A rebuilt store needs to find only one of them.
const CLAIMED_SERIES: usize = 200;
/// The forge is asked for the pull requests of no more suspects than this.
const MOST_LOOKUPS: usize = 5;
/// A longer page loads slowly, wherever it is allowed.
const MOST_BYTES: usize = 200_000;

pub(super) struct Writer<'a> {
    reporter: Reporter<'a>,
    pub cases: &'a Cases,
    forge: &'a dyn Forge,
    /// The measured repository, if it is on this forge.
    source: Option<String>,
    claims: &'a Claims,
    /// The rank of each branch's newest measured commit.
    newest: BTreeMap<&'a Option<String>, CommitIndex>,
}

impl<'a> Writer<'a> {
    pub fn new(reporter: Reporter<'a>, cases: &'a Cases, claims: &'a Claims, forge: &'a dyn Forge) -> Self {
        let api = &forge.destination().api;
        let root = api
            .rsplit_once("/api/")
            .map_or_else(|| api.replacen("://api.", "://", 1), |(root, _)| root.into());
        let source = cases
            .source_url
            .as_ref()
            .and_then(|url| url.strip_prefix(&format!("{root}/")))
            .map(str::to_owned);
        let by_branch = reporter.view.commits_by_branch().into_iter();
        let newest = by_branch.filter_map(|(branch, ranks)| Some((branch, *ranks.last()?))).collect();
        Self { reporter, cases, forge, source, claims, newest }
    }

    /// The newest commit of the incident's branch, as a marker names it.
    pub fn through(&self, case: &Case) -> String {
        let newest = self.newest.get(&case.incident.branch);
        newest.map(|&rank| commit_key(&self.reporter.view.lineage.commit(rank).name)).unwrap_or_default()
    }

    pub fn has_reached(&self, case: &Case, through: &str) -> bool {
        let newest = self.newest.get(&case.incident.branch).copied();
        through.is_empty() || self.claims.rank(through).is_some_and(|rank| Some(rank) <= newest)
    }

    pub fn title(&self, case: &Case) -> String {
        case.issue_title(&self.cases.commits).chars().take(self.forge.limits().title).collect()
    }

    pub fn routing(&self, case: &Case) -> Routing {
        Routing::of(&case.incident, self.reporter.settings, self.forge.limits().label)
    }

    pub fn common_labels(&self) -> &[String] {
        &self.reporter.settings.issues.labels
    }

    pub fn subject(&self, case: &Case) -> Subject {
        Subject::of(&case.incident, |commit| self.reporter.followed.numbering.rank(commit))
    }

    pub fn claim(&self, subject: &Subject, most_series: Option<usize>) -> Claim {
        subject.claim(&self.reporter.view.lineage, most_series.unwrap_or(CLAIMED_SERIES))
    }

    /// The bytes that a body leaves for stepwatch's text. A character is at least one.
    pub fn room(&self, other_bytes: usize) -> usize {
        /// For the marker to grow in.
        const SLACK: usize = 500;
        self.forge.limits().body.min(MOST_BYTES).saturating_sub(other_bytes + SLACK)
    }

    /// Stands for what is worth an edit. One more point in a graph is not.
    pub fn facts(&self, case: &Case, numbers: &BTreeMap<IncidentId, u64>) -> Result<String> {
        let (incident, commits) = (&case.incident, &self.cases.commits);
        let members: BTreeSet<_> = (incident.members.iter())
            .map(|it| {
                (
                    &it.series,
                    it.recovered_at.map(|commit| commits.id(commit)),
                    it.verdict.map(|it| it.as_str()),
                )
            })
            .collect();

        let others = incident.related.iter().chain(&incident.earlier).chain(&incident.merged_into);
        let artifacts: Vec<_> = self
            .reporter
            .artifacts(case)?
            .into_iter()
            .map(|row| (row.name, row.sides.map(|it| it.is_some())))
            .collect();
        Ok(hash(&format!(
            "{:?}",
            (
                (incident.state.as_str(), incident.fixed_by.map(|commit| commits.id(commit))),
                [incident.range.last_good, incident.range.first_bad].map(|commit| commits.id(commit)),
                (members, rough_size(incident)),
                (&incident.cause, &case.benchmarks_edit, case.suspect_count, artifacts),
                (findings(case), incident.members.iter().any(|member| member.bisection().is_some())),
                others.filter_map(|id| numbers.get(id)).collect::<Vec<_>>(),
                self.routing(case).owners,
            )
        )))
    }

    pub fn report(&self, case: &Case) -> Result<IncidentReport> {
        let mut case = case.clone();
        if let Some(source) = self.source.as_ref().filter(|_| case.suspect_count <= MOST_LOOKUPS) {
            for suspect in
                case.suspects.iter_mut().filter(|it| it.pull_request.is_none() && looks_like_hash(&it.id))
            {
                suspect.pull_request =
                    self.forge.pull_requests_of(source, &suspect.id)?.first().map(|it| it.number);
            }
        }
        case.origins = self.origins(&case)?;
        let Cases { commits, source_url, .. } = self.cases;
        let cases = Cases {
            commits: commits.clone(),
            cases: vec![case],
            source_url: source_url.clone(),
            notes: Vec::new(),
        };
        Ok(self.reporter.report(cases)?)
    }

    /// The authors of the commits that measuring has proven, and of no others.
    fn origins(&self, case: &Case) -> Result<Vec<Origin>> {
        let Some(source) = &self.source else { return Ok(Vec::new()) };
        let origin = |commit: &str| {
            let author =
                self.forge.commit(source, commit)?.and_then(|it| it.author).filter(|it| is_account(it));
            let pull_request = self.forge.pull_requests_of(source, commit)?.first().map(|it| it.number);
            Ok(Origin { commit: commit.into(), author, pull_request })
        };
        case.incident.culprits().iter().filter_map(|(culprit, _)| culprit.commit()).map(origin).collect()
    }

    pub fn text(
        &self,
        report: &IncidentReport,
        numbers: &BTreeMap<IncidentId, u64>,
        [graph, listing]: [Option<&str>; 2],
        most_bytes: usize,
    ) -> Result<IssueBody> {
        let case = report.case();
        let owners: Vec<String> = self.owners(case)?.into_iter().collect();
        let issues = &self.reporter.settings.issues;
        let [full_report, served_graph] = [&issues.report_url, &issues.graph_url].map(|template| {
            template.as_ref().map(|url| url.replace("{incident}", &case.incident.id.to_string()))
        });
        let options = IssueOptions {
            most_bytes,
            graph: graph.or(served_graph.as_deref()),
            listing,
            full_report: full_report.as_deref(),
            numbers,
            owners: &owners,
        };
        Ok(report.for_issue().issue_body(case, &options))
    }

    /// Whether the body leaves out changes that no published report has.
    pub fn needs_listing(&self, body: &IssueBody) -> bool {
        body.is_cut && self.reporter.settings.issues.report_url.is_none()
    }

    /// Those of its areas, else those of the files that its culprit or cause changed. A suspect's files name nobody.
    fn owners(&self, case: &Case) -> Result<BTreeSet<String>> {
        let Routing { owners, assignees, .. } = self.routing(case);
        let cause =
            case.incident.culprit().or(case.incident.cause.as_deref()).filter(|cause| looks_like_hash(cause));
        let (Some(source), Some(cause), true) =
            (&self.source, cause, owners.is_empty() && assignees.is_empty())
        else {
            return Ok(owners);
        };
        let Some(commit) = self.forge.commit(source, cause)? else { return Ok(owners) };
        let dialect = if self.forge.destination().kind == ForgeKind::Gitea {
            Dialect::Expressions
        } else {
            Dialect::Globs
        };
        for place in codeowners::PLACES {
            if let Some(rules) = self.forge.file(source, place)? {
                let dialect = if place.starts_with(".github/") { Dialect::Globs } else { dialect };
                return Ok(codeowners::owners(&rules, dialect, &commit.files));
            }
        }
        Ok(owners)
    }
}

/// An incident's state as far as a comment is concerned, in the words of [`Marker::told`](super::marker::Marker).
pub(super) fn standing(case: &Case) -> String {
    match (case.incident.state, case.recovered()) {
        (IncidentState::Open, back @ 1..) => format!("partly{back}"),
        (state, _) => state.as_str().into(),
    }
}

/// How many series were back, if the standing is an open one.
pub(super) fn recovered_in(standing: &str) -> Option<usize> {
    if standing == IncidentState::Open.as_str() {
        Some(0)
    } else {
        standing.strip_prefix("partly")?.parse().ok()
    }
}

/// Stands for what measuring has shown, as far as a comment is concerned. It is empty until that is something.
pub(super) fn findings(case: &Case) -> String {
    let culprits: Vec<_> =
        case.incident.culprits().into_iter().map(|(culprit, _)| &culprit.commits).collect();
    match (culprits.is_empty(), case.incident.is_confirmed()) {
        (false, _) => format!("culprit-{}", hash(&format!("{culprits:?}"))),
        (true, true) => "confirmed".into(),
        (true, false) => String::new(),
    }
}

/// That of an open incident's largest change, in steps of 2%.
pub(super) fn rough_size(incident: &TrackedIncident) -> Option<f64> {
    let ratio = incident.members[0].ratio.filter(|_| incident.state == IncidentState::Open);
    ratio.map(|ratio| (ratio.abs().ln() * 50.0).round())
}
