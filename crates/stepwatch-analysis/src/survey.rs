//! What is known of every series of a lane without its values.

use std::borrow::Cow;
use std::collections::BTreeSet;

use stepwatch_model::{CommitIndex, Series};

use crate::coverage::Coverage;

pub(crate) struct Survey<'a> {
    /// The heads, sorted by key.
    pub series: &'a [&'a Series],
    /// Every commit that the lane measured, ascending.
    pub commits: Vec<CommitIndex>,
    /// One for each series.
    pub outlines: Vec<Outline>,
}

#[derive(Clone, Default)]
pub(crate) struct Outline {
    /// Empty for a series with no samples.
    pub coverage: Coverage,
    /// See [`Timeline::scales_with_machine`](crate::timeline::Timeline::scales_with_machine).
    pub scales_with_machine: bool,
}

impl Survey<'_> {
    pub fn commits_of(&self, series: usize) -> Cow<'_, [CommitIndex]> {
        self.outlines[series].coverage.commits(&self.commits)
    }
}

/// The commits that are in any of the ascending `lists`, ascending.
pub(crate) fn union<'a>(lists: impl Iterator<Item = &'a [CommitIndex]> + Clone) -> Vec<CommitIndex> {
    /// Beyond this many commits for each that is listed, sorting is faster than marking.
    const SPARSE: usize = 16;
    let first = lists.clone().filter_map(<[_]>::first).min().map_or(0, |commit| commit.get());
    let end = lists.clone().filter_map(<[_]>::last).max().map_or(0, |commit| commit.get() + 1);
    if end - first > SPARSE * lists.clone().map(<[_]>::len).sum::<usize>() {
        return lists.flatten().copied().collect::<BTreeSet<_>>().into_iter().collect();
    }
    let mut is_listed = vec![false; end - first];
    lists.flatten().for_each(|commit| is_listed[commit.get() - first] = true);
    let listed = (first..end).zip(is_listed).filter(|&(_, is_listed)| is_listed);
    listed.map(|(commit, _)| CommitIndex(commit as u32)).collect()
}
