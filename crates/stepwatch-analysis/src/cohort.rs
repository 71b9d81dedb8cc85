//! Series that are measured in the same runs, and so can speak for one another.

use std::collections::BTreeMap;

use rayon::prelude::*;
use stepwatch_model::{CommitIndex, benchmark_group};

use crate::timeline::Timeline;

/// Fewer series than this can agree by chance.
pub(crate) const LEAST_MEMBERS: usize = 4;

pub(crate) struct Cohort {
    /// Places in the history's series, ascending.
    pub members: Vec<usize>,
    /// The commits at which enough of the members were measured.
    pub runs: Vec<CommitIndex>,
}

impl Cohort {
    /// A cohort for each config of each branch that has enough noisy series.
    pub fn by_config(timelines: &[Timeline]) -> Vec<Self> {
        let noisy = (0..timelines.len()).filter(|&series| !timelines[series].series.exact);
        Self::split(noisy, timelines, |timeline| (&timeline.series.key.branch, &timeline.series.key.config))
    }

    /// A cohort for each large enough benchmark group, unless that is the whole of this one.
    pub fn by_group(&self, timelines: &[Timeline]) -> Vec<Self> {
        let members = self.members.iter().copied();
        let mut groups =
            Self::split(members, timelines, |timeline| benchmark_group(&timeline.series.key.benchmark));
        groups.retain(|group| group.members.len() < self.members.len());
        groups
    }

    fn split<'a, Key: Ord>(
        series: impl Iterator<Item = usize>,
        timelines: &[Timeline<'a>],
        key: impl Fn(&Timeline<'a>) -> Key,
    ) -> Vec<Self> {
        let mut parts: BTreeMap<Key, Vec<usize>> = BTreeMap::new();
        series.for_each(|series| parts.entry(key(&timelines[series])).or_default().push(series));
        let parts: Vec<_> = parts.into_values().filter(|members| members.len() >= LEAST_MEMBERS).collect();
        let cohorts =
            parts.into_par_iter().map(|members| Self { runs: shared_commits(&members, timelines), members });
        cohorts.filter(|cohort| !cohort.runs.is_empty()).collect()
    }
}

fn shared_commits(members: &[usize], timelines: &[Timeline]) -> Vec<CommitIndex> {
    let commits = || members.iter().map(|&member| &*timelines[member].commits);
    let first = commits().filter_map(<[_]>::first).min().map_or(0, |commit| commit.get());
    let end = commits().filter_map(<[_]>::last).max().map_or(0, |commit| commit.get() + 1);
    let mut counts = vec![0_u8; end - first];
    for commit in commits().flatten() {
        let count = &mut counts[commit.get() - first];
        *count = count.saturating_add(1);
    }
    let shared = counts.iter().enumerate().filter(|&(_, &count)| usize::from(count) >= LEAST_MEMBERS);
    shared.map(|(offset, _)| CommitIndex((first + offset) as u32)).collect()
}

/// Each of `runs` that the series was measured in, as its place there and the series' point.
pub(crate) fn points_in<'a>(
    timeline: &'a Timeline,
    runs: &'a [CommitIndex],
) -> impl Iterator<Item = (usize, usize)> + 'a {
    let points = timeline.points_across(runs);
    let mut run = timeline.commits.get(points.start).map_or(0, |first| runs.partition_point(|it| it < first));
    points.filter_map(move |point| {
        while runs[run] < timeline.commits[point] {
            run += 1;
        }
        (runs[run] == timeline.commits[point]).then_some((run, point))
    })
}
