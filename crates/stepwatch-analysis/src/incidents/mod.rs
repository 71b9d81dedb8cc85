//! Gathers actionable changes into incidents, and follows each to its recovery.

mod cluster;

use std::collections::BTreeMap;

use stepwatch_model::{
    Change, ChangeKind, CommitIndex, CommitRange, Incident, IncidentId, IncidentState, Series,
};

use crate::checks::Judged;
use crate::coverage::Coverage;

/// What grouping knows of a series.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub series: &'a Series,
    /// Where it was measured, if it has an actionable change.
    pub coverage: &'a Coverage,
    pub lane_commits: &'a [CommitIndex],
}

impl Subject<'_> {
    /// The first point at `commit` or after it.
    fn point_from(&self, commit: CommitIndex) -> usize {
        self.coverage.count_within(0..self.lane_commits.partition_point(|&earlier| earlier < commit))
    }

    /// From the last point before `commit` to the next.
    fn gap_at(&self, commit: CommitIndex) -> CommitRange {
        let (point, last) = (self.point_from(commit), self.coverage.len() - 1);
        let at = |point: usize| self.lane_commits[self.coverage.place_of(point.min(last))];
        CommitRange { last_good: at(point.saturating_sub(1)), first_bad: at(point) }
    }
}

/// `judged` is ordered by series, and in time within each.
pub(crate) fn group(judged: Vec<Judged>, subjects: &[Subject]) -> (Vec<Change>, Vec<Incident>) {
    let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, Judged { change, is_recovery, .. }) in judged.iter().enumerate() {
        if change.actionable() && (!is_recovery || overshoots(index, &judged)) {
            let branch = &subjects[change.series].series.key.branch;
            alike.entry((branch, change.direction, is_long_drift(change, subjects))).or_default().push(index);
        }
    }
    let mut clusters = Vec::new();
    for (family, ((_, _, drifts), changes)) in alike.into_iter().enumerate() {
        let found = if drifts {
            cluster::drifts(&changes, &judged)
        } else {
            cluster::steps(&changes, &judged, subjects)
        };
        clusters.extend(found.into_iter().map(|cluster| ((!drifts).then_some(family), cluster)));
    }
    // A recovery may join an improvement that other series show, but it opens none.
    clusters.retain(|(_, it)| it.changes.iter().any(|&change| !judged[change].is_recovery));
    clusters
        .sort_by_key(|(_, it)| (it.range.first_bad, it.range.last_good, it.changes.iter().min().copied()));

    let (mut changes, recovers): (Vec<Change>, Vec<Vec<usize>>) =
        judged.into_iter().map(|judged| (judged.change, judged.recovers)).unzip();
    let mut incidents = Vec::with_capacity(clusters.len());
    let mut families = Vec::with_capacity(clusters.len());
    for (number, (family, mut cluster)) in (1..).zip(clusters) {
        let id = IncidentId(number);
        cluster
            .changes
            .sort_by(|&a, &b| changes[b].magnitude().total_cmp(&changes[a].magnitude()).then(a.cmp(&b)));
        cluster.changes.iter().for_each(|&change| changes[change].incident = Some(id));
        families.push(family);
        incidents.push(Incident {
            id,
            direction: changes[cluster.changes[0]].direction,
            state: IncidentState::Open,
            range: cluster.range,
            changes: cluster.changes,
            recoveries: Vec::new(),
            fixed_by: None,
            related: Vec::new(),
        });
    }
    follow_recoveries(&mut changes, &recovers, &mut incidents);
    link_related(&mut incidents, &families);
    (changes, incidents)
}

/// A short drift may be a noisy step, and joins the steps that it overlaps.
fn is_long_drift(change: &Change, subjects: &[Subject]) -> bool {
    const LONGEST_NOISY_STEP: usize = 24;
    let point = |commit| subjects[change.series].point_from(commit);
    change.kind == ChangeKind::Drift
        && point(change.range.first_bad) - point(change.range.last_good) > LONGEST_NOISY_STEP
}

/// Whether a recovery is far larger than the regressions that it undoes.
fn overshoots(recovery: usize, judged: &[Judged]) -> bool {
    let undone = judged[recovery].recovers.iter().map(|back| judged[recovery - back].change.magnitude());
    judged[recovery].change.magnitude() > 2.0 * undone.sum::<f64>()
}

fn follow_recoveries(changes: &mut [Change], recovers: &[Vec<usize>], incidents: &mut [Incident]) {
    for (recovery, places_back) in recovers.iter().enumerate() {
        for id in
            places_back.iter().rev().filter_map(|back| changes[recovery - back].incident).collect::<Vec<_>>()
        {
            incidents[id.0 as usize - 1].recoveries.push(recovery);
            changes[recovery].incident.get_or_insert(id);
        }
    }
    for incident in
        incidents.iter_mut().filter(|incident| incident.recoveries.len() == incident.changes.len())
    {
        let recoveries = || incident.recoveries.iter().map(|&recovery| &changes[recovery]);
        // Configs that measure different commits narrow a fix as they narrow a cause.
        let ends = || {
            recoveries().map(|it| match it.kind {
                ChangeKind::Drift => (CommitIndex(it.range.first_bad.0 - 1), it.range.first_bad),
                _ => (it.previous_commit, it.commit),
            })
        };
        let last_away = ends().map(|(away, _)| away).max();
        incident.fixed_by = ends().map(|(_, back)| back).filter(|&back| Some(back) > last_away).min();
        incident.state = IncidentState::Fixed;
    }
}

/// Links incidents of one branch and direction whose ranges overlap. They are ordered by the ends
/// of their ranges; a drift, which overlaps too much to mean anything, has no family.
fn link_related(incidents: &mut [Incident], families: &[Option<usize>]) {
    /// A reader gains nothing from more, and a history of unrelated series would have millions.
    const MOST_RELATED: usize = 20;
    for later in (0..incidents.len()).filter(|&later| families[later].is_some()) {
        for earlier in (0..later).rev() {
            let full = |at: usize| incidents[at].related.len() >= MOST_RELATED;
            if incidents[earlier].range.first_bad <= incidents[later].range.last_good || full(later) {
                break;
            }
            if families[earlier] == families[later] && !full(earlier) {
                let ids = (incidents[earlier].id, incidents[later].id);
                incidents[earlier].related.push(ids.1);
                incidents[later].related.push(ids.0);
            }
        }
    }
    incidents.iter_mut().for_each(|incident| incident.related.sort());
}
