//! The order of commits: by time, and where that does not decide, by row.
//!
//! "By row" is more than first appearance. Each series lists only the commits that it measured, so
//! the series' lists are merged into an order that agrees with all of them.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use foldhash::{HashMap, HashSet};
use stepwatch_model::{CommitIndex, Series};

use super::NO_TIME;
use crate::date::Micros;
use crate::interner::Interner;
use crate::{Note, Place};

/// Every commit, oldest first. The series' samples are in the order of their rows.
pub(super) fn commit_order(
    ids: &Interner,
    times: &[Micros],
    series: &[Series],
    notes: &mut Vec<Note>,
) -> Vec<CommitIndex> {
    let has_times = times.iter().any(|&time| time != NO_TIME);
    let times = if has_times { with_gaps_filled(times, series) } else { Cow::Borrowed(times) };
    let mut order: Vec<_> = (0..times.len() as u32).map(CommitIndex).collect();
    let numbers = if has_times { None } else { ids.iter().map(build_number).collect::<Option<Vec<_>>>() };
    match &numbers {
        Some(numbers) => order.sort_unstable_by_key(|&commit| (numbers[commit.get()], commit)),
        None => order.sort_unstable_by_key(|&commit| (times[commit.get()], commit)),
    }
    if order.windows(2).any(|pair| times[pair[0].get()] == times[pair[1].get()]) {
        order = agree_with_rows(order, &times, series);
    }
    if !has_times && numbers.is_none() && interleave_configs(&mut order, series) {
        notes.push(Place::default().note(
            "the configs share no commits and the commits have no times, so each config's commits were spread \
             evenly among the others'; add a `time` column to order them for certain",
        ));
    }
    order
}

/// The number in `1234`, `r1234` or `row 1234`, but not in what may be a hash.
fn build_number(id: &str) -> Option<u64> {
    let digits = id.trim_start_matches(|c: char| !c.is_ascii_digit());
    let may_be_hash =
        id.len() >= 7 && digits.len() < id.len() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    if may_be_hash { None } else { digits.parse().ok() }
}

/// A commit without a time sorts with the one before it in its series, or else the one after.
fn with_gaps_filled<'a>(times: &'a [Micros], series: &[Series]) -> Cow<'a, [Micros]> {
    let mut times = Cow::Borrowed(times);
    if times.contains(&NO_TIME) {
        let times = times.to_mut();
        for commits in series.iter().map(|series| &series.samples.commits) {
            let mut known = commits.iter().map(|commit| times[commit.get()]).filter(|&time| time != NO_TIME);
            let mut latest = known.next().unwrap_or(NO_TIME);
            for commit in commits {
                let time = &mut times[commit.get()];
                if *time == NO_TIME {
                    *time = latest;
                }
                latest = *time;
            }
        }
    }
    times
}

/// Each commit's place in an order.
fn ranks(order: &[CommitIndex]) -> Vec<u32> {
    let mut ranks = vec![0; order.len()];
    for (rank, commit) in order.iter().enumerate() {
        ranks[commit.get()] = rank as u32;
    }
    ranks
}

/// Calls `visit` with each two commits of equal time that a series lists one after the other.
/// A commit counts where the series first lists it: a later row is a repeated run.
fn for_each_tie(times: &[Micros], series: &[Series], mut visit: impl FnMut(CommitIndex, CommitIndex)) {
    let mut last_listed_by = vec![u32::MAX; times.len()];
    for (index, series) in (0..).zip(series) {
        let mut previous: Option<CommitIndex> = None;
        for &commit in &series.samples.commits {
            if std::mem::replace(&mut last_listed_by[commit.get()], index) != index
                && let Some(previous) = previous.replace(commit)
                && times[previous.get()] == times[commit.get()]
            {
                visit(previous, commit);
            }
        }
    }
}

/// Kahn's topological sort, keeping as close to `order` as the series allow.
fn agree_with_rows(order: Vec<CommitIndex>, times: &[Micros], series: &[Series]) -> Vec<CommitIndex> {
    let ranks = ranks(&order);
    let mut agrees = true;
    for_each_tie(times, series, |before, after| agrees &= ranks[before.get()] < ranks[after.get()]);
    if agrees {
        return order;
    }

    let mut edges = HashSet::default();
    for_each_tie(times, series, |before, after| {
        edges.insert((ranks[before.get()], ranks[after.get()]));
    });
    let mut waits_for = vec![0_u32; order.len()];
    for &(_, after) in &edges {
        waits_for[after as usize] += 1;
    }
    let edges: BTreeSet<_> = edges.into_iter().collect();

    let mut sorted = Vec::with_capacity(order.len());
    let mut placed = vec![false; order.len()];
    let mut start = 0;
    for tied in order.chunk_by(|a, b| times[a.get()] == times[b.get()]) {
        let mut unplaced = start..start + tied.len() as u32;
        start = unplaced.end;
        let mut ready: BinaryHeap<_> =
            unplaced.clone().filter(|&rank| waits_for[rank as usize] == 0).map(Reverse).collect();
        // When nothing is ready the series contradict each other, and the first commit left goes next.
        while let Some(rank) = ready.pop().map(|Reverse(rank)| rank).or_else(|| unplaced.next()) {
            if std::mem::replace(&mut placed[rank as usize], true) {
                continue;
            }
            sorted.push(order[rank as usize]);
            for &(_, after) in edges.range((rank, 0)..=(rank, u32::MAX)) {
                waits_for[after as usize] -= 1;
                if waits_for[after as usize] == 0 {
                    ready.push(Reverse(after));
                }
            }
        }
    }
    sorted
}

/// A table that lists one config after another, each at commits of its own, falls into stretches
/// that no series crosses. They ran side by side, so this spreads them evenly through each other.
/// Returns whether it did.
fn interleave_configs(order: &mut Vec<CommitIndex>, series: &[Series]) -> bool {
    let ranks = ranks(order);
    let mut spans: Vec<_> = series
        .iter()
        .map(|series| {
            let ranks = series.samples.commits.iter().map(|commit| ranks[commit.get()] as usize);
            (ranks.clone().min().unwrap_or(0), ranks.max().unwrap_or(0), &series.key)
        })
        .collect();
    spans.sort_unstable_by_key(|&(first, ..)| first);

    let mut starts = vec![0];
    let mut reach = spans.first().map_or(0, |&(_, last, _)| last);
    let mut stretch_of = HashMap::default();
    let mut side_by_side = false;
    for (first, last, key) in spans {
        if first > reach {
            starts.push(first);
        }
        reach = reach.max(last);
        let stretch = stretch_of.entry((&key.benchmark, &key.metric, &key.branch)).or_insert(starts.len());
        side_by_side |= *stretch != starts.len();
    }
    if !side_by_side {
        return false;
    }

    starts.push(order.len());
    let mut spread: Vec<_> = starts
        .windows(2)
        .flat_map(|bounds| {
            let stretch = &order[bounds[0]..bounds[1]];
            stretch.iter().enumerate().map(|(at, &commit)| (at as f64 / stretch.len() as f64, commit))
        })
        .collect();
    spread.sort_by(|a, b| a.0.total_cmp(&b.0));
    *order = spread.into_iter().map(|(_, commit)| commit).collect();
    true
}
