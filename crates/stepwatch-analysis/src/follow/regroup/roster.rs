//! Who is in an incident, and so whom else it takes in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::{Member, SeriesKey, Verdict, benchmark_group};

use crate::follow::case::{Case, Part};
use crate::follow::matching::has_outgrown;
use crate::follow::view::View;

/// A verdict does not reach to a change this many times as large as any that was dismissed.
const OUTSIZED: f64 = 3.0;

/// What a series shares with the nearest member.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kinship {
    Nothing,
    Group,
    Benchmark,
}

pub(super) struct Roster<'a> {
    /// The case's place.
    pub at: usize,
    pub case: &'a Case,
    view: View<'a>,
    /// Each benchmark, with its dismissed members.
    benchmarks: BTreeMap<&'a str, Vec<&'a Member>>,
    groups: BTreeSet<&'a str>,
    largest_dismissed: f64,
    has_exact_count: bool,
}

impl<'a> Roster<'a> {
    pub fn new(at: usize, case: &'a Case, view: View<'a>) -> Self {
        let mut benchmarks: BTreeMap<&str, Vec<&Member>> = BTreeMap::new();
        for member in case.members() {
            benchmarks
                .entry(&member.series.benchmark)
                .or_default()
                .extend(member.is_dismissed().then_some(member));
        }
        let groups = benchmarks.keys().map(|name| benchmark_group(name)).collect();
        let largest_dismissed = benchmarks.values().flatten().map(|it| it.magnitude()).fold(0.0, f64::max);
        let has_exact_count = case.parts.iter().any(|part| is_exact(part, view));
        Self { at, case, view, benchmarks, groups, largest_dismissed, has_exact_count }
    }

    pub fn kinship(&self, key: &SeriesKey) -> Kinship {
        if self.benchmarks.contains_key(key.benchmark.as_str()) {
            Kinship::Benchmark
        } else if self.groups.contains(benchmark_group(&key.benchmark)) {
            Kinship::Group
        } else {
            Kinship::Nothing
        }
    }

    /// The verdict that a newcomer inherits: that on its benchmark, or on the whole incident.
    pub fn dismissal_of(&self, key: &SeriesKey) -> Option<Verdict> {
        self.dismissed(key).first().and_then(|it| it.verdict).or(self.case.incident.state.dismissal())
    }

    /// Whether taking the part in would dismiss no more than the person can have meant to.
    pub fn takes(&self, part: &Part) -> bool {
        let key = &part.member.series;
        let Some((change, verdict)) = part.change.zip(self.dismissal_of(key)) else { return true };
        let is_outsized = part.member.magnitude() > OUTSIZED * self.largest_dismissed;
        let is_no_noise = verdict == Verdict::Noise && is_exact(part, self.view) && !self.has_exact_count;
        let goes_further =
            self.dismissed(key).iter().any(|it| it.series == *key && has_outgrown(it, change, self.view));
        !(is_outsized || is_no_noise || goes_further)
    }

    fn dismissed(&self, key: &SeriesKey) -> &[&'a Member] {
        self.benchmarks.get(key.benchmark.as_str()).map_or(&[], Vec::as_slice)
    }
}

/// The first of the rosters that are most akin to the part.
pub(super) fn closest<'r, 'a>(
    rosters: impl Iterator<Item = &'r Roster<'a>>,
    part: &Part,
) -> Option<&'r Roster<'a>> {
    rosters.min_by_key(|roster| Reverse(roster.kinship(&part.member.series)))
}

fn is_exact(part: &Part, view: View) -> bool {
    part.series.is_some_and(|series| view.history.series[series].exact)
}
