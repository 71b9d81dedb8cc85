//! The findings of each lane: from the cache where nothing changed, else from the samples and memos.

use sha2::{Digest, Sha256};
use stepwatch_analysis::{ChangedMemos, FINGERPRINT, LaneFindings, analyze_lane};
use stepwatch_model::{CommitIndex, DECLARED_MACHINE, Series};
use stepwatch_store::{AnalysedLane, Bucket, StoreError, Transaction};

use super::source::{Heads, Source};
use super::{Numbering, place_in};
use crate::Settings;
use crate::stored::branches::is_pull_request;
use crate::stored::view::{Lane, View};

pub(crate) struct LaneResult<'a> {
    pub lane: &'a Lane,
    pub heads: Heads,
    /// Numbered by the lane's own commits.
    findings: LaneFindings,
    /// The ranks of the oldest and the newest commit that an earlier analysis saw.
    pub analysed_before: Option<[CommitIndex; 2]>,
    /// What to store, unless the cache had it.
    fresh: Option<(AnalysedLane, ChangedMemos)>,
}

/// Pull requests are left out.
pub(crate) fn analyse_lanes<'a>(
    store: &Transaction,
    view: &'a View,
    settings: &Settings,
) -> Result<Vec<LaneResult<'a>>, StoreError> {
    let lanes = view.lanes.iter().filter(|lane| !lane.id.branch.as_deref().is_some_and(is_pull_request));
    lanes.map(|lane| LaneResult::of(store, view, lane, settings)).collect()
}

/// What the last analysis stored, whatever its settings were. The view is [`View::as_analysed`]. A lane whose runs
/// or names have been edited since is left out.
pub(crate) fn stored_lanes<'a>(
    store: &Transaction,
    view: &'a View,
) -> Result<Vec<LaneResult<'a>>, StoreError> {
    view.lanes.iter().filter_map(|lane| LaneResult::stored(store, view, lane).transpose()).collect()
}

impl<'a> LaneResult<'a> {
    fn stored(store: &Transaction, view: &View, lane: &'a Lane) -> Result<Option<Self>, StoreError> {
        let Some(stored) = store.analysed_lane(&lane.id)? else { return Ok(None) };
        let findings = LaneFindings::from_bytes(&stored.findings);
        let fits =
            |it: &LaneFindings| stored.fingerprint.starts_with(&layout(view, lane, it.summaries().len()));
        let Some(findings) = findings.filter(fits) else { return Ok(None) };
        let heads = Heads::of(store, view, lane, findings.summaries().len())?;
        Ok(Some(Self { lane, heads, findings, analysed_before: ranks_of(&stored, view), fresh: None }))
    }

    pub fn of(
        store: &Transaction,
        view: &View,
        lane: &'a Lane,
        settings: &Settings,
    ) -> Result<Self, StoreError> {
        let (heads, commits) = (Heads::of(store, view, lane, usize::MAX)?, lane.commits());
        let fingerprint = [layout(view, lane, heads.series.len()), method(settings)].concat();
        let stored = store.analysed_lane(&lane.id)?;
        let analysed_before = stored.as_ref().and_then(|stored| ranks_of(stored, view));
        let cached = stored.filter(|stored| stored.fingerprint == fingerprint);
        if let Some(findings) = cached.and_then(|cached| LaneFindings::from_bytes(&cached.findings)) {
            return Ok(Self { lane, heads, findings, analysed_before, fresh: None });
        }
        let source =
            Source::new(store, (lane, &heads), &settings.analysis.machine, |rank| place_in(&commits, rank))?;
        let (findings, memos) = analyze_lane(&source, &settings.analysis, settings.rules)?;
        let commits = [commits[0], commits[commits.len() - 1]].map(|rank| view.lineage.id(rank));
        let analysed = AnalysedLane { commits, fingerprint, findings: findings.to_bytes() };
        Ok(Self { lane, heads, findings, analysed_before, fresh: Some((analysed, memos)) })
    }

    pub fn save(&mut self, store: &Transaction) -> Result<(), StoreError> {
        let Some((analysed, memos)) = self.fresh.take() else { return Ok(()) };
        store.set_analysed_lane(&self.lane.id, &analysed)?;
        memos
            .into_iter()
            .try_for_each(|(batch, memo)| store.set_memo(&self.lane.id, Bucket(batch as u32), &memo))
    }

    /// In the lane's own numbering.
    pub fn own_findings(&self) -> &LaneFindings {
        &self.findings
    }

    pub fn findings_in(&self, numbering: &Numbering) -> LaneFindings {
        renumbered(self.findings.clone(), self.lane, numbering)
    }

    /// The lane's series, and its findings in that numbering.
    pub fn into_parts(self, numbering: &Numbering) -> (Vec<Series>, LaneFindings) {
        (self.heads.series, renumbered(self.findings, self.lane, numbering))
    }

    /// The same in the lane's own numbering.
    pub fn into_own_parts(self) -> (Vec<Series>, LaneFindings) {
        (self.heads.series, self.findings)
    }

    /// For those that go on using this one.
    pub fn copy(&self) -> Self {
        Self { heads: self.heads.clone(), findings: self.findings.clone(), fresh: None, ..*self }
    }
}

fn renumbered(mut findings: LaneFindings, lane: &Lane, numbering: &Numbering) -> LaneFindings {
    let indexes: Vec<_> = lane.commits().into_iter().map(|rank| numbering.index(rank)).collect();
    findings.map_commits(|own| indexes[own.get()]);
    findings
}

fn ranks_of(stored: &AnalysedLane, view: &View) -> Option<[CommitIndex; 2]> {
    let [first, last] = stored.commits.map(|commit| view.lineage.rank(commit));
    Some([first?, last?])
}

/// Stands for how a lane is analysed.
fn method(settings: &Settings) -> Vec<u8> {
    Sha256::digest(format!("{:?}", (FINGERPRINT, settings.rules, settings.analysis.fingerprint()))).to_vec()
}

/// Stands for what is analysed. A run's samples never change, so its id stands for them.
fn layout(view: &View, lane: &Lane, series: usize) -> Vec<u8> {
    let mut hasher = Sha256::new();
    hasher.update(format!("{:?}", (&view.renames, series)));
    for same_commit in lane.runs.chunk_by(|a, b| a.0 == b.0) {
        hasher.update(same_commit.len().to_le_bytes());
        for (_, run) in same_commit {
            let machine = run.facts.get(DECLARED_MACHINE).map_or("", String::as_str);
            hasher.update([run.id.0, machine.len() as i64].map(i64::to_le_bytes).as_flattened());
            hasher.update(machine);
        }
    }
    hasher.finalize().to_vec()
}
