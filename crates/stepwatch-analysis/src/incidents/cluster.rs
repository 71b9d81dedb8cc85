//! Decides which changes of one branch and direction share a cause.
//!
//! Changes join in widening circles. Those of one benchmark, and then those of one benchmark group,
//! join wherever their ranges overlap, and narrow one another. Those of different groups join only
//! where their ranges agree: a wide range that merely contains a narrow one proves nothing.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::{CommitIndex, CommitRange, benchmark_group};

use super::Subject;
use crate::checks::Judged;

/// A lone change joins this many of its group wherever their commit cannot be ruled out for it.
const CROWD: usize = 3;

pub(super) struct Cluster {
    pub changes: Vec<usize>,
    pub range: CommitRange,
    series: BTreeSet<usize>,
}

impl Cluster {
    fn of(change: usize, judged: &[Judged]) -> Self {
        let found = &judged[change].change;
        Self { changes: vec![change], range: found.range, series: BTreeSet::from([found.series]) }
    }
}

pub(super) fn steps(changes: &[usize], judged: &[Judged], subjects: &[Subject]) -> Vec<Cluster> {
    let subject = |change: usize| &subjects[judged[change].change.series];
    let benchmark = |cluster: &Cluster| subject(cluster.changes[0]).series.key.benchmark.as_str();
    let overlap = |host: &Cluster, guest: &Cluster| host.range.intersection(guest.range);
    let own_range = |cluster: &Cluster| cluster.range;

    let clusters = changes.iter().map(|&change| Cluster::of(change, judged)).collect();
    let clusters = within(clusters, benchmark, |same| merge(same, own_range, overlap));
    let clusters = within(
        clusters,
        |cluster| benchmark_group(benchmark(cluster)),
        |same| {
            let possible = |cluster: &Cluster| match cluster.changes[..] {
                [only] => judged[only].possible,
                _ => cluster.range,
            };
            let absorb = |host: &Cluster, guest: &Cluster| {
                let fits = host.changes.len() >= CROWD && guest.changes.len() == 1;
                (fits && host.range.intersection(possible(guest)).is_some()).then_some(host.range)
            };
            merge(merge(same, own_range, overlap), possible, absorb)
        },
    );

    let agree = |host: &Cluster, guest: &Cluster| {
        let shared = host.range.intersection(guest.range)?;
        // How finely the guest's series were measured there, and where their changes best fit.
        let gaps = guest.changes.iter().map(|&change| subject(change).gap_at(shared.first_bad));
        let finest = gaps.reduce(|a, b| a.intersection(b).unwrap_or(a))?;
        let fits_best = guest.changes.iter().any(|&change| {
            let change = &judged[change].change;
            CommitRange { last_good: change.previous_commit, first_bad: change.commit }
                .intersection(shared)
                .is_some()
        });
        let as_fine = host.range.intersection(finest) == Some(finest);
        (as_fine && (fits_best || guest.range.width() <= 3 * finest.width())).then_some(shared)
    };
    merge(clusters, own_range, agree)
}

/// Drifts join where they share most of their spans.
pub(super) fn drifts(changes: &[usize], judged: &[Judged]) -> Vec<Cluster> {
    let mostly_shared = |host: &Cluster, guest: &Cluster| {
        let shared = host.range.intersection(guest.range)?;
        let last_good = host.range.last_good.min(guest.range.last_good);
        let whole = CommitRange { last_good, first_bad: host.range.first_bad.max(guest.range.first_bad) };
        (2 * shared.width() >= whole.width()).then_some(whole)
    };
    merge(changes.iter().map(|&change| Cluster::of(change, judged)).collect(), |it| it.range, mostly_shared)
}

/// Applies `merge` to each set of clusters that share a key.
fn within<Key: Ord>(
    clusters: Vec<Cluster>,
    key: impl Fn(&Cluster) -> Key,
    merge: impl Fn(Vec<Cluster>) -> Vec<Cluster>,
) -> Vec<Cluster> {
    let mut sets: BTreeMap<Key, Vec<Cluster>> = BTreeMap::new();
    clusters.into_iter().for_each(|cluster| sets.entry(key(&cluster)).or_default().push(cluster));
    sets.into_values().flat_map(merge).collect()
}

/// Offers each cluster, the narrowest first, to those before it that lie within its `reach`. It
/// joins the largest that takes it; `join` gives their common range, or refuses.
fn merge(
    mut clusters: Vec<Cluster>,
    reach: impl Fn(&Cluster) -> CommitRange,
    join: impl Fn(&Cluster, &Cluster) -> Option<CommitRange>,
) -> Vec<Cluster> {
    clusters.sort_by_cached_key(|it| {
        (reach(it).width(), std::cmp::Reverse(it.changes.len()), reach(it).first_bad)
    });
    let mut hosts: Vec<Cluster> = Vec::new();
    let mut by_start: BTreeSet<(CommitIndex, usize)> = BTreeSet::new();
    for mut guest in clusters {
        let range = reach(&guest);
        // No host began wider than the guest, which bounds how early one that overlaps can start.
        let earliest = CommitIndex(range.last_good.0.saturating_sub(range.width()));
        let offers = by_start.range((earliest, 0)..(range.first_bad, 0)).filter_map(|&(_, host)| {
            let joined = join(&hosts[host], &guest)?;
            guest.series.iter().all(|series| !hosts[host].series.contains(series)).then_some((host, joined))
        });
        if let Some((host, joined)) = offers.max_by_key(|&(host, _)| hosts[host].changes.len()) {
            hosts[host].range = joined;
            hosts[host].changes.append(&mut guest.changes);
            hosts[host].series.extend(guest.series);
        } else {
            by_start.insert((range.last_good, hosts.len()));
            hosts.push(guest);
        }
    }
    hosts
}
