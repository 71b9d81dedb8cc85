//! Which process a stored stream of events is of. `events-3` is that of the third process of its benchmark in its
//! run, as the metric with the most processes orders them.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::hash::Hash;

use stepwatch_events::EVENTS_FACT;

pub(super) fn name(place: usize) -> String {
    format!("{EVENTS_FACT}-{}", place + 1)
}

/// The reverse of [`name`].
pub(super) fn place(name: &str) -> Option<usize> {
    name.strip_prefix(EVENTS_FACT)?.strip_prefix('-')?.parse::<usize>().ok()?.checked_sub(1)
}

/// A benchmark's processes in that order, from each metric's name and the process of each of its samples.
pub(super) fn processes<'a, P: Copy + Eq + Hash>(
    metrics: impl IntoIterator<Item = (&'a str, Vec<P>)>,
) -> Vec<P> {
    let distinct = metrics.into_iter().map(|(name, mut processes)| {
        let mut seen = HashSet::new();
        processes.retain(|&process| seen.insert(process));
        (name, processes)
    });
    distinct
        .min_by_key(|(name, processes)| (Reverse(processes.len()), *name))
        .map(|it| it.1)
        .unwrap_or_default()
}
