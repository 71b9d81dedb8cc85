//! The incidents, each with what the store knows of its commits.

use std::collections::BTreeMap;

use stepwatch_model::{CommitIndex, CommitRange, Commits, Direction, IncidentState, Ledger, TrackedIncident};
use stepwatch_report::{Case, Suspect};
use stepwatch_store::{IfMissing, Run};

use super::analysis::Numbering;
use super::view::View;
use super::{BENCHMARKS_COMMIT, Database, Result};
use crate::Settings;
use crate::suspects::MOST_SUSPECTS;

#[derive(Debug, Default)]
pub struct Cases {
    /// Those that the incidents name, at least.
    pub commits: Commits,
    /// By id.
    pub cases: Vec<Case>,
    pub source_url: Option<String>,
    pub notes: Vec<String>,
}

/// The incidents as the last analysis and any triage since left them.
pub fn incidents(database: &Database, settings: &Settings) -> Result<Cases> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.read()?;
    let view = View::open(&store)?;
    Ok(Cases::stored(&view, view.ledger(&store)?, settings))
}

impl Cases {
    /// The ledger has ranks for its commits.
    pub(super) fn stored(view: &View, mut ledger: Ledger, settings: &Settings) -> Self {
        let numbering = Numbering::new([], &mut ledger);
        Self::new(view, ledger, &numbering, settings, view.note_if_unanalysed().into_iter().collect())
    }

    pub(super) fn new(
        view: &View,
        ledger: Ledger,
        numbering: &Numbering,
        settings: &Settings,
        notes: Vec<String>,
    ) -> Self {
        let measured = view.commits_by_branch();
        let case = |incident: TrackedIncident| {
            let range = incident.range.map(|commit| numbering.rank(commit));
            let in_git = view.lineage.between(range);
            let (suspects, suspect_count) =
                suspects(view, in_git.as_deref(), measured.get(&incident.branch), range);
            let fix = incident.fixed_by.map(|commit| numbering.rank(commit));
            Case {
                before_fix: fix.and_then(|fix| unmeasured_before(view, &incident, fix)).unwrap_or_default(),
                benchmarks_edit: benchmarks_edit(view, &incident, range),
                suspects,
                suspect_count,
                code: Vec::new(),
                knows_unmeasured: in_git.is_some(),
                artifacts: Vec::new(),
                origins: Vec::new(),
                issue_url: view.issue_urls.get(&incident.id).cloned(),
                incident,
            }
        };
        Self {
            commits: view.lineage.select(numbering.ranks()),
            cases: ledger.incidents.into_iter().map(case).collect(),
            source_url: settings.source.url.clone().or_else(|| view.project.repository_url.clone()),
            notes,
        }
    }

    /// The open ones, worst first.
    pub fn open(&self) -> Vec<&Case> {
        let mut open: Vec<_> =
            self.cases.iter().filter(|case| case.incident.state == IncidentState::Open).collect();
        open.sort_by(Case::worst_first);
        open
    }

    /// Historical ones do not count: they would fail every build until somebody triaged years of them.
    pub fn open_regressions(&self) -> usize {
        let incidents = self.cases.iter().map(|case| &case.incident).filter(|it| !it.historical);
        incidents
            .filter(|it| it.direction == Direction::Regression && it.state == IncidentState::Open)
            .count()
    }
}

/// The first suspects, and how many there are.
fn suspects(
    view: &View,
    in_git: Option<&[CommitIndex]>,
    measured: Option<&Vec<CommitIndex>>,
    range: CommitRange,
) -> (Vec<Suspect>, usize) {
    let measured = measured.map_or(&[][..], Vec::as_slice);
    let end_of = |rank| measured.partition_point(|&it| it <= rank);
    let ranks = in_git.unwrap_or_else(|| &measured[end_of(range.last_good)..end_of(range.first_bad)]);
    (ranks.iter().take(MOST_SUSPECTS).map(|&rank| suspect(view, rank)).collect(), ranks.len())
}

fn suspect(view: &View, rank: CommitIndex) -> Suspect {
    let commit = view.lineage.commit(rank);
    Suspect::new(commit.name.clone(), commit.time, commit.subject.clone())
}

/// Back to the last commit that any of the incident's configs measured.
fn unmeasured_before(view: &View, incident: &TrackedIncident, fix: CommitIndex) -> Option<Vec<Suspect>> {
    let earlier = CommitIndex(fix.0.checked_sub(1)?);
    let lanes = incident.members.iter().filter_map(|member| view.lane_of(&member.series));
    let last_good = lanes.filter_map(|lane| Some(lane.runs_up_to(earlier).first()?.0)).max()?;
    let between = view.lineage.between(CommitRange { last_good, first_bad: fix })?;
    Some(between.into_iter().filter(|&rank| rank != fix).map(|rank| suspect(view, rank)).collect())
}

/// The benchmarks' revisions before and after, if every config that recorded them saw them change
/// across the incident. One that stepped without an edit clears the benchmarks.
fn benchmarks_edit(view: &View, incident: &TrackedIncident, range: CommitRange) -> Option<[String; 2]> {
    fn revisions(runs: &[(CommitIndex, Run)]) -> impl DoubleEndedIterator<Item = &String> {
        runs.iter().filter_map(|(_, run)| run.facts.get(BENCHMARKS_COMMIT))
    }
    let lanes: BTreeMap<_, _> = incident.members.iter().map(|it| (&it.series.config, &it.series)).collect();
    let edits: Vec<[&String; 2]> = (lanes.into_values())
        .filter_map(|series| {
            let lane = view.lane_of(series)?;
            Some([
                revisions(lane.runs_up_to(range.last_good)).next()?,
                revisions(lane.runs_from(range.first_bad)).next_back()?,
            ])
        })
        .collect();
    edits
        .first()
        .filter(|_| edits.iter().all(|[before, after]| before != after))
        .map(|edit| edit.map(String::clone))
}
