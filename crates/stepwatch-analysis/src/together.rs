//! Lets series that are measured together speak for one another: many moving a little at one commit
//! is evidence that one alone is not, and settles a position that one alone leaves in doubt.
//!
//! Only sums and counts for each run pass between series.

use std::collections::BTreeMap;

use rayon::prelude::*;
use stepwatch_model::{Adjustment, CommitIndex};
use stepwatch_stats::{Sensitivity, ShiftKind, confirm_step, find_shifts, locate_step};

use crate::cohort::{Cohort, points_in};
use crate::detect::{Detected, Found, LEAST_SIZE, is_near, sensitivity};
use crate::settings::DEFAULT_THRESHOLD;
use crate::sides::SIDE_POINTS;
use crate::timeline::Timeline;

/// The evidence, in nats, that a step of the cohort's mean needs before its members are asked.
const LEAST_COHORT_EVIDENCE: f32 = 10.0;
/// A shared step must show in this many series, and in one in [`CONFIRMING_SHARE`] of the cohort.
const LEAST_CONFIRMING: usize = 3;
const CONFIRMING_SHARE: usize = 12;
/// The commits on each side that show how many shifts chance brings to one.
const BACKGROUND: u32 = 24;
/// Positions at most this many nats less likely than the best are worth naming as suspects.
pub(crate) const PLAUSIBLE: f32 = 4.0;

pub(crate) fn use_neighbours(configs: &[Cohort], timelines: &[Timeline], detected: &mut [Detected]) {
    let groups: Vec<Cohort> = configs.iter().flat_map(|config| config.by_group(timelines)).collect();
    let cohorts = || groups.par_iter().chain(configs);

    let shared: Vec<_> =
        cohorts().flat_map_iter(|cohort| shared_steps(cohort, timelines, detected)).collect();
    add(shared, detected);
    detected.iter_mut().for_each(|detected| detected.residuals = Vec::new());

    let crowds: Vec<Crowds> = cohorts().map(|cohort| Crowds::count(cohort, timelines, detected)).collect();
    let stragglers = (groups.iter().chain(configs).zip(&crowds).collect::<Vec<_>>().into_par_iter())
        .flat_map_iter(|(cohort, crowds)| stragglers(cohort, crowds, timelines, detected));
    add(stragglers.collect(), detected);

    let mut crowds_of_series = vec![Vec::new(); timelines.len()];
    for (cohort, crowds) in groups.iter().chain(configs).zip(&crowds) {
        cohort.members.iter().for_each(|&member| crowds_of_series[member].push(crowds));
    }
    (detected, timelines, crowds_of_series).into_par_iter().for_each(|(detected, timeline, crowds)| {
        (0..detected.found.len()).for_each(|index| join_crowd(detected, index, timeline, &crowds));
    });
}

/// Adds steps to the series that have none there yet.
fn add(steps: Vec<(usize, Found)>, detected: &mut [Detected]) {
    for (series, found) in steps {
        let own = &mut detected[series].found;
        if own.iter().all(|own| !is_near(&own.shift, found.shift.at)) {
            own.insert(own.partition_point(|own| own.shift.at < found.shift.at), found);
        }
    }
}

/// The steps that the cohort's members missed alone: those of their mean residual that enough of
/// them confirm.
fn shared_steps(cohort: &Cohort, timelines: &[Timeline], detected: &[Detected]) -> Vec<(usize, Found)> {
    let mut sums = vec![(0_i32, 0_u32); cohort.runs.len()];
    for &member in &cohort.members {
        let (timeline, residuals) = (&timelines[member], &detected[member].residuals);
        let worse = timeline.worse() as i32;
        for (run, point) in points_in(timeline, &cohort.runs) {
            sums[run] = (sums[run].0 + worse * i32::from(residuals[point]), sums[run].1 + 1);
        }
    }
    // Any positive level will do; the search is told to mind no least size.
    let mean: Vec<f64> =
        sums.iter().map(|&(sum, count)| 4096.0 + f64::from(sum) / f64::from(count)).collect();
    let steps = find_shifts(&mean, Sensitivity::ANY_SIZE).shifts;
    let mut found = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        if step.kind != ShiftKind::Step || step.evidence < LEAST_COHORT_EVIDENCE {
            continue;
        }
        let start = index.checked_sub(1).map_or(0, |before| steps[before].at);
        let runs = &cohort.runs[start..steps.get(index + 1).map_or(cohort.runs.len(), |next| next.at)];
        let ask = |&member: &usize| {
            let timeline = &timelines[member];
            let mut found = confirm(timeline, &detected[member], runs, cohort.runs[step.at], 0.0)
                .filter(|found| (found.shift.size * timeline.worse() > 0.0) == (step.size > 0.0))?;
            let doubt = step.profile.within(PLAUSIBLE);
            let [first, last] =
                [doubt.start(), doubt.end()].map(|&run| timeline.point_from(cohort.runs[run]));
            found.also_possible = Some(first..=last);
            Some((member, found))
        };
        let mut confirmed: Vec<(usize, Found)> = cohort.members.iter().filter_map(ask).collect();
        let count = confirmed.len();
        if count >= LEAST_CONFIRMING.max(cohort.members.len() / CONFIRMING_SHARE) {
            confirmed.iter_mut().for_each(|(_, found)| found.companions = count - 1);
            found.append(&mut confirmed);
        }
    }
    found
}

/// The clear steps, too short to stand alone, at commits where a good part of the cohort steps.
fn stragglers(
    cohort: &Cohort,
    crowds: &Crowds,
    timelines: &[Timeline],
    detected: &[Detected],
) -> Vec<(usize, Found)> {
    let mut found = Vec::new();
    for (&commit, &count) in
        crowds.counts.iter().filter(|&(_, &count)| count >= LEAST_CONFIRMING.max(crowds.members / 5))
    {
        for &member in &cohort.members {
            let step = confirm(&timelines[member], &detected[member], &cohort.runs, commit, 3.0);
            found.extend(step.map(|step| (member, Found { companions: count, ..step })));
        }
    }
    found
}

/// The series' step at `commit`, judged within `runs` and between its own shifts.
fn confirm(
    timeline: &Timeline,
    own: &Detected,
    runs: &[CommitIndex],
    commit: CommitIndex,
    least_clarity: f32,
) -> Option<Found> {
    let at = timeline.point_from(commit);
    if own.found.iter().any(|found| is_near(&found.shift, at)) {
        return None;
    }
    let mut stretch = timeline.points_across(runs);
    for span in own.found.iter().map(|found| found.shift.span()) {
        stretch = if span.end < at {
            stretch.start.max(span.end)..stretch.end
        } else {
            stretch.start..stretch.end.min(span.start)
        };
    }
    let start = stretch.start.max(at.saturating_sub(SIDE_POINTS));
    let near: Vec<f64> =
        (start..stretch.end.min(at + SIDE_POINTS)).map(|point| timeline.value(point)).collect();
    confirm_step(&near, at.checked_sub(start)?, LEAST_SIZE, least_clarity)
        .map(|shift| shift.moved(start).into())
}

/// How many of a cohort's series shift at each commit.
struct Crowds {
    counts: BTreeMap<CommitIndex, usize>,
    members: usize,
}

impl Crowds {
    fn count(cohort: &Cohort, timelines: &[Timeline], detected: &[Detected]) -> Self {
        let mut counts = BTreeMap::new();
        for &member in &cohort.members {
            for found in detected[member].found.iter().filter(|found| found.shift.kind == ShiftKind::Step) {
                *counts.entry(timelines[member].commits[found.shift.at]).or_default() += 1;
            }
        }
        Self { counts, members: cohort.members.len() }
    }

    /// How many other series shift at `commit`, and the nats that this lends to a shift there, if
    /// they are far more than at the commits around it. `own` is where the asking series' shift is.
    fn at(&self, commit: CommitIndex, own: CommitIndex) -> Option<(usize, f32)> {
        let count = self.counts.get(&commit)? - usize::from(commit == own);
        let around = CommitIndex(commit.0.saturating_sub(BACKGROUND))
            ..=CommitIndex(commit.0.saturating_add(BACKGROUND));
        let elsewhere: usize =
            self.counts.range(around).filter(|&(&at, _)| at != commit).map(|(_, count)| count).sum();
        let background = (elsewhere as f32 + 0.5) / (2 * BACKGROUND) as f32;
        (count as f32 >= 1.9 + 6.0 * background).then(|| (count, (count as f32 / background).ln()))
    }
}

/// Moves a shift whose position is in doubt to where many others are, and counts them.
fn join_crowd(detected: &mut Detected, index: usize, timeline: &Timeline, crowds: &[&Crowds]) {
    let around = detected.around(index, timeline.len());
    let found = &mut detected.found[index];
    if found.shift.kind != ShiftKind::Step {
        return;
    }
    let own = timeline.commits[found.shift.at];
    let at = |point: usize| {
        crowds.iter().filter_map(move |it| Some((it.at(timeline.commits[point], own)?, it.members)))
    };
    let profile =
        found.shift.profile.supported(|point| at(point).map(|((_, nats), _)| nats).fold(0.0, f32::max));
    if profile.best() > around.start && profile.best() < around.end {
        (found.shift.at, found.shift.profile) = (profile.best(), profile);
    }
    found.companions = at(found.shift.at).map(|((count, _), _)| count).fold(found.companions, usize::max);

    // Where most series step together, taking out what they do together makes the step look sharp
    // wherever it was first placed. Only the measured values know how sure that place is.
    let by_neighbours =
        timeline.adjusted.as_ref().is_some_and(|adjusted| adjusted.by == Adjustment::Neighbours);
    let widespread = crowds.last().is_some_and(|config| 2 * (found.companions + 1) > config.members);
    if by_neighbours && widespread {
        found.also_possible = Some(
            locate_step(&timeline.measured, around, found.shift.at, sensitivity(DEFAULT_THRESHOLD))
                .within(PLAUSIBLE),
        );
    }
}
