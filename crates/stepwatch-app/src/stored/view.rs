//! A project's runs in the order of history, without their samples.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use stepwatch_model::{CommitIndex, DECLARED_MACHINE, IncidentId, Labels, Ledger, SeriesKey, has_labels};
use stepwatch_store::{ConfigId, DeclaredMachine, LaneId, Project, Run, RunId, StoreError, Transaction};

use super::branches::{has_no_incidents, left_behind, left_behind_by};
use super::catalog::Catalog;
use super::commits::Lineage;

/// From each former name of a benchmark to its present one.
pub(super) type Renames = BTreeMap<String, String>;

/// The value of the declared machine before the first declaration.
const FIRST_MACHINE: &str = "original";

pub(super) struct View {
    pub project: Project,
    pub lineage: Lineage,
    pub renames: Renames,
    pub issue_urls: BTreeMap<IncidentId, String>,
    /// By config, then by branch.
    pub lanes: Vec<Lane>,
}

/// The runs of one config along one branch.
pub(super) struct Lane {
    pub id: LaneId,
    pub config: Labels,
    /// Each with its commit's rank, in that order and then in the order of upload. Never empty.
    pub runs: Vec<(CommitIndex, Run)>,
}

impl View {
    pub fn open(store: &Transaction) -> Result<Self, StoreError> {
        Self::of(store, store.runs()?)
    }

    /// Without the runs that have come since the last analysis.
    pub fn as_analysed(store: &Transaction) -> Result<Self, StoreError> {
        let (project, mut runs) = (store.project()?, store.runs()?);
        runs.retain(|run| project.analysed_revision >= project.revision || run.id <= project.analysed_run);
        Self::of(store, runs)
    }

    /// `runs` are in the order of upload.
    pub fn of(store: &Transaction, runs: Vec<Run>) -> Result<Self, StoreError> {
        let project = store.project()?;
        let on_main = runs.iter().filter(|run| run.branch.is_none()).map(|run| run.commit).collect();
        let lineage = Lineage::new(store.commits()?, &on_main, project.main_tip);
        let configs: HashMap<ConfigId, Labels> = store.configs()?.into_iter().collect();
        let lacks = |run: &Run| StoreError::Damaged(format!("run {} lacks its commit or config", run.id.0));

        let lost = lost_on_other_branches(&runs, &lineage);
        let mut by_lane: BTreeMap<_, Vec<(CommitIndex, Run)>> = BTreeMap::new();
        for run in runs {
            let (rank, labels) =
                lineage.rank(run.commit).zip(configs.get(&run.config)).ok_or_else(|| lacks(&run))?;
            let is_lost = if run.branch.is_some() { lost.contains(&run.id) } else { lineage.is_aside(rank) };
            let branch = if is_lost { Some(left_behind(run.branch.as_deref())) } else { run.branch.clone() };
            by_lane.entry((labels, branch)).or_default().push((rank, run));
        }
        let declared = store.declared_machines()?;
        let lanes = by_lane.into_iter().map(|((labels, branch), mut runs)| {
            runs.sort_by_key(|(rank, _)| *rank);
            let mut lane =
                Lane { id: LaneId { config: runs[0].1.config, branch }, config: labels.clone(), runs };
            lane.declare_machines(&declared, &lineage);
            lane
        });
        let issue_urls = store.issue_links()?.into_iter().map(|(id, link)| (id, link.url)).collect();
        Ok(Self { lanes: lanes.collect(), project, lineage, renames: store.renames()?, issue_urls })
    }

    pub fn catalog(&self, store: &Transaction, config: ConfigId) -> Result<Catalog, StoreError> {
        Catalog::open(store, config, &self.renames)
    }

    pub fn newest_run(&self) -> RunId {
        self.lanes.iter().flat_map(|lane| &lane.runs).map(|(_, run)| run.id).max().unwrap_or(RunId(0))
    }

    pub fn lane_of(&self, series: &SeriesKey) -> Option<&Lane> {
        let place = self
            .lanes
            .binary_search_by_key(&(&series.config, &series.branch), |it| (&it.config, &it.id.branch));
        place.ok().map(|place| &self.lanes[place])
    }

    /// The ranks at which any config measured each branch, ascending.
    pub fn commits_by_branch(&self) -> BTreeMap<&Option<String>, Vec<CommitIndex>> {
        let mut commits: BTreeMap<_, Vec<CommitIndex>> = BTreeMap::new();
        self.lanes.iter().for_each(|lane| commits.entry(&lane.id.branch).or_default().extend(lane.commits()));
        for ranks in commits.values_mut() {
            ranks.sort_unstable();
            ranks.dedup();
        }
        commits
    }

    /// The ledger, with ranks for its commits.
    pub fn ledger(&self, store: &Transaction) -> Result<Ledger, StoreError> {
        store.ledger(|id| self.lineage.rank(id))
    }

    /// Stores the incidents of `ledger` that differ from those `before`. `rank` undoes any renumbering.
    pub fn save(
        &self,
        store: &Transaction,
        [before, ledger]: [&Ledger; 2],
        rank: impl Fn(CommitIndex) -> CommitIndex,
    ) -> Result<(), StoreError> {
        let mut changed =
            ledger.incidents.iter().filter(|incident| before.get(incident.id) != Some(incident));
        changed.try_for_each(|incident| store.set_incident(incident, |commit| self.lineage.id(rank(commit))))
    }

    pub fn note_if_unanalysed(&self) -> Option<String> {
        (self.project.revision > self.project.analysed_revision).then(|| {
            "the history has changed since it was last analysed; `stepwatch analyze` brings the incidents up to date"
                .into()
        })
    }

    pub fn note_on_gaps(&self) -> Option<String> {
        self.note_on_gaps_with("`stepwatch analyze` in a full clone closes them")
    }

    pub fn note_on_gaps_with(&self, remedy: &str) -> Option<String> {
        let gaps = Some(self.lineage.gaps().count()).filter(|&gaps| gaps > 0)?;
        Some(format!(
            "the main branch's ancestry has {}, as shallow clones leave; across one, commits are ordered by time and \
             unmeasured suspects are unknown. {remedy}",
            stepwatch_report::wording::count(gaps, "gap")
        ))
    }

    /// What a person should know of runs that their branch has left behind.
    pub fn note_on_force_pushes(&self) -> Option<String> {
        let aside = self.lanes.iter().filter_map(|lane| Some((lane, lane.id.branch.as_deref()?)));
        let aside = aside.filter(|(_, branch)| left_behind_by(branch).is_some());
        let runs: Vec<_> =
            aside.flat_map(|(lane, branch)| lane.runs.iter().map(move |(rank, _)| (*rank, branch))).collect();
        let (newest, branch) = runs.iter().max()?;
        Some(format!(
            "their branch's first-parent history no longer holds the commits of {} (a force push, or a merged \
             branch), so they are kept apart: {} is on the branch `{branch}`",
            stepwatch_report::wording::count(runs.len(), "run"),
            stepwatch_model::short_id(&self.lineage.commit(*newest).name),
        ))
    }
}

/// The runs of branches other than main whose commits are known not to lead to the branch's newest.
fn lost_on_other_branches(runs: &[Run], lineage: &Lineage) -> HashSet<RunId> {
    let mut by_branch: HashMap<&str, Vec<(CommitIndex, RunId)>> = HashMap::new();
    for run in runs {
        if let Some(branch) = run.branch.as_deref().filter(|branch| !has_no_incidents(branch)) {
            by_branch.entry(branch).or_default().extend(lineage.rank(run.commit).map(|rank| (rank, run.id)));
        }
    }
    let mut lost = HashSet::new();
    for runs in by_branch.values() {
        let newest = runs.iter().map(|&(rank, _)| rank).max();
        let line: HashSet<_> = newest.into_iter().flat_map(|newest| lineage.ancestors(newest)).collect();
        let forks_off = |rank| !line.contains(&rank) && lineage.ancestors(rank).any(|it| line.contains(&it));
        lost.extend(runs.iter().filter(|&&(rank, _)| forks_off(rank)).map(|&(_, run)| run));
    }
    lost
}

impl Lane {
    /// Gives each run the machine that a person declared for its commit, as a fact.
    fn declare_machines(&mut self, declared: &[DeclaredMachine], lineage: &Lineage) {
        let applies = |it: &&DeclaredMachine| has_labels(&self.config, &it.labels);
        let starts: BTreeMap<_, _> =
            declared.iter().filter(applies).map(|it| (lineage.rank(it.commit), it.name.as_str())).collect();
        for (rank, run) in self.runs.iter_mut().filter(|_| !starts.is_empty()) {
            let name = starts.range(..=Some(*rank)).next_back().map_or(FIRST_MACHINE, |(_, name)| name);
            Arc::make_mut(&mut run.facts).insert(DECLARED_MACHINE.into(), name.into());
        }
    }

    /// The ranks of the measured commits, ascending.
    pub fn commits(&self) -> Vec<CommitIndex> {
        self.runs.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0).collect()
    }

    /// The runs at the last measured commit that is no later than `rank`.
    pub fn runs_up_to(&self, rank: CommitIndex) -> &[(CommitIndex, Run)] {
        let earlier = &self.runs[..self.runs.partition_point(|(it, _)| *it <= rank)];
        earlier.last().map_or(&[], |(last, _)| self.runs_at(*last))
    }

    /// The runs at the first measured commit that is no earlier than `rank`.
    pub fn runs_from(&self, rank: CommitIndex) -> &[(CommitIndex, Run)] {
        let later = self.runs.get(self.runs.partition_point(|(it, _)| *it < rank));
        later.map_or(&[], |(first, _)| self.runs_at(*first))
    }

    pub fn runs_at(&self, rank: CommitIndex) -> &[(CommitIndex, Run)] {
        let from = &self.runs[self.runs.partition_point(|(it, _)| *it < rank)..];
        &from[..from.partition_point(|(it, _)| *it == rank)]
    }

    /// The branches that its runs were stored under, which differ from its own after a force push.
    pub fn stored_branches(&self) -> Vec<Option<&str>> {
        let mut branches: Vec<_> = self.runs.iter().map(|(_, run)| run.branch.as_deref()).collect();
        branches.sort_unstable();
        branches.dedup();
        branches
    }
}
