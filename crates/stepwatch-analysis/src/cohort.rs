//! Series that are measured in the same runs, and so can speak for one another.

use std::collections::BTreeMap;

use rayon::prelude::*;
use stepwatch_model::{CommitIndex, benchmark_group};

use crate::coverage::Coverage;
use crate::survey::Survey;
use crate::timeline::points_across;

/// Fewer series than this can agree by chance.
pub(crate) const LEAST_MEMBERS: usize = 4;

pub(crate) struct Cohort {
    /// Places in the lane's series, ascending.
    pub members: Vec<usize>,
    /// The commits at which enough of the members were measured. Never empty.
    pub runs: Coverage,
}

impl Cohort {
    /// The lane's noisy series, if there are enough.
    pub fn of_lane(survey: &Survey) -> Option<Self> {
        let is_noisy = |&it: &usize| !survey.series[it].exact && !survey.outlines[it].coverage.is_empty();
        Self::new((0..survey.series.len()).filter(is_noisy).collect(), survey)
    }

    /// A cohort for each large enough benchmark group, unless that is the whole of this one.
    pub fn by_group(&self, survey: &Survey) -> Vec<Self> {
        let mut groups: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for &member in &self.members {
            groups.entry(benchmark_group(&survey.series[member].key.benchmark)).or_default().push(member);
        }
        let parts = groups.into_par_iter().filter(|(_, members)| members.len() < self.members.len());
        parts.filter_map(|(_, members)| Self::new(members, survey)).collect()
    }

    fn new(members: Vec<usize>, survey: &Survey) -> Option<Self> {
        if members.len() < LEAST_MEMBERS {
            return None;
        }
        let coverages = members.iter().map(|&member| &survey.outlines[member].coverage);
        let runs = Coverage::shared(coverages, LEAST_MEMBERS as u8);
        (!runs.is_empty()).then_some(Self { members, runs })
    }
}

/// Each of `runs` that is among a series' `commits`, as its place there and the series' point.
pub(crate) fn points_in<'a>(
    commits: &'a [CommitIndex],
    runs: &'a [CommitIndex],
) -> impl Iterator<Item = (usize, usize)> + 'a {
    let points = points_across(commits, runs);
    let mut run = commits.get(points.start).map_or(0, |first| runs.partition_point(|it| it < first));
    points.filter_map(move |point| {
        while runs[run] < commits[point] {
            run += 1;
        }
        (runs[run] == commits[point]).then_some((run, point))
    })
}
