//! Lets series that are measured together speak for one another: many moving a little at one commit
//! is evidence that one alone is not, and settles a position that one alone leaves in doubt.
//!
//! Only sums and counts for each run pass between series.

use std::collections::BTreeMap;

use rayon::prelude::*;
use stepwatch_model::{Adjustment, Better, CommitIndex};
use stepwatch_stats::{Sensitivity, Shift, ShiftKind, confirm_step, find_shifts, locate_step};

use crate::cohort::{Cohort, points_in};
use crate::detect::{Detected, Found, LEAST_SIZE, is_near, sensitivity};
use crate::settings::DEFAULT_THRESHOLD;
use crate::sides::SIDE_POINTS;
use crate::survey::Survey;
use crate::timeline::Timeline;

/// The evidence, in nats, that a step of the cohort's mean needs before its members are asked.
const LEAST_COHORT_EVIDENCE: f32 = 10.0;
/// A shared step must show in this many series, and in one in [`CONFIRMING_SHARE`] of the cohort.
const LEAST_CONFIRMING: usize = 3;
const CONFIRMING_SHARE: usize = 12;
/// The lane's commits on each side that show how many shifts chance brings to one.
const BACKGROUND: usize = 24;
/// Positions at most this many nats less likely than the best are worth naming as suspects.
pub(crate) const PLAUSIBLE: f32 = 4.0;

/// The lane's benchmark groups and then the whole of it, which is the order that they are heard in.
pub(crate) struct Neighbours {
    cohorts: Vec<Cohort>,
    /// For each series, its places in `cohorts`.
    cohorts_of_series: Vec<Vec<usize>>,
}

/// For each cohort, the steps of its mean residual, which its members may have missed alone.
pub(crate) struct SharedSteps<'a> {
    neighbours: &'a Neighbours,
    steps: Vec<Vec<SharedStep>>,
}

struct SharedStep {
    commit: CommitIndex,
    /// The first and the last run between the steps around it.
    runs: [CommitIndex; 2],
    /// The first and the last commit that it may be at.
    doubt: [CommitIndex; 2],
    is_worse: bool,
}

/// A shared step that one series shows too.
pub(crate) struct Confirmation {
    cohort: usize,
    step: usize,
    series: usize,
    found: Found,
}

/// For each cohort, how many of its series shift at each commit.
pub(crate) struct AllCrowds<'a> {
    neighbours: &'a Neighbours,
    crowds: Vec<Crowds>,
}

impl Neighbours {
    pub fn new(config: Option<Cohort>, survey: &Survey) -> Self {
        let mut cohorts = config.as_ref().map_or(Vec::new(), |config| config.by_group(survey));
        cohorts.extend(config);
        let mut cohorts_of_series = vec![Vec::new(); survey.series.len()];
        for (place, cohort) in cohorts.iter().enumerate() {
            cohort.members.iter().for_each(|&member| cohorts_of_series[member].push(place));
        }
        Self { cohorts, cohorts_of_series }
    }

    /// Uses up the residuals.
    pub fn shared_steps(&self, survey: &Survey, detected: &mut [Detected]) -> SharedSteps<'_> {
        let steps = self.cohorts.par_iter().map(|cohort| steps_of_mean(cohort, survey, detected)).collect();
        detected.iter_mut().for_each(|detected| detected.residuals = Vec::new());
        SharedSteps { neighbours: self, steps }
    }

    pub fn crowds(&self, survey: &Survey, detected: &[Detected]) -> AllCrowds<'_> {
        let crowds = self.cohorts.par_iter().map(|cohort| Crowds::count(cohort, survey, detected)).collect();
        AllCrowds { neighbours: self, crowds }
    }
}

impl SharedSteps<'_> {
    pub fn concern(&self, series: usize) -> bool {
        self.neighbours.cohorts_of_series[series].iter().any(|&cohort| !self.steps[cohort].is_empty())
    }

    /// Those that the series shows too.
    pub fn ask(&self, series: usize, timeline: &Timeline, own: &Detected) -> Vec<Confirmation> {
        let mut confirmations = Vec::new();
        for &cohort in &self.neighbours.cohorts_of_series[series] {
            for (step, shared) in self.steps[cohort].iter().enumerate() {
                let found = confirm(timeline, own, &shared.runs, shared.commit, 0.0)
                    .filter(|found| (found.shift.size * timeline.worse() > 0.0) == shared.is_worse);
                confirmations.extend(found.map(|found| {
                    let [first, last] = shared.doubt.map(|commit| timeline.point_from(commit));
                    Confirmation {
                        cohort,
                        step,
                        series,
                        found: Found { also_possible: Some(first..=last), ..found },
                    }
                }));
            }
        }
        confirmations
    }

    /// Gives each step that enough series confirm to those series.
    pub fn settle(&self, mut confirmations: Vec<Confirmation>, detected: &mut [Detected]) {
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        confirmations.iter().for_each(|it| *counts.entry((it.cohort, it.step)).or_default() += 1);
        confirmations.sort_unstable_by_key(|it| (it.cohort, it.step));
        for Confirmation { cohort, step, series, found } in confirmations {
            let (count, members) = (counts[&(cohort, step)], self.neighbours.cohorts[cohort].members.len());
            if count >= LEAST_CONFIRMING.max(members / CONFIRMING_SHARE) {
                add(Found { companions: count - 1, ..found }, &mut detected[series]);
            }
        }
    }
}

impl AllCrowds<'_> {
    fn of(&self, series: usize) -> impl Iterator<Item = &Crowds> {
        self.neighbours.cohorts_of_series[series].iter().map(|&cohort| &self.crowds[cohort])
    }

    /// Whether a series with no shift of its own may gain one.
    pub fn concern(&self, series: usize) -> bool {
        self.of(series).any(|crowds| !crowds.large.is_empty())
    }

    /// Adds the clear steps, too short to stand alone, at commits where a good part of a cohort
    /// steps, and then settles the positions that are in doubt.
    pub fn join(&self, series: usize, timeline: &Timeline, detected: &mut Detected) {
        let crowds: Vec<&Crowds> = self.of(series).collect();
        let mut stragglers = Vec::new();
        for crowds in &crowds {
            for &(commit, companions) in &crowds.large {
                let step = confirm(timeline, detected, &crowds.runs, commit, 3.0);
                stragglers.extend(step.map(|step| Found { companions, ..step }));
            }
        }
        stragglers.into_iter().for_each(|found| add(found, detected));
        (0..detected.found.len()).for_each(|index| join_crowd(detected, index, timeline, &crowds));
    }
}

/// Adds a step, unless the series has one there already.
fn add(found: Found, Detected { found: own, .. }: &mut Detected) {
    if own.iter().all(|own| !is_near(&own.shift, found.shift.at)) {
        own.insert(own.partition_point(|own| own.shift.at < found.shift.at), found);
    }
}

fn steps_of_mean(cohort: &Cohort, survey: &Survey, detected: &[Detected]) -> Vec<SharedStep> {
    let runs = cohort.runs.commits(&survey.commits);
    let mut sums = vec![(0_i32, 0_u32); runs.len()];
    for &member in &cohort.members {
        let (commits, residuals) = (survey.commits_of(member), &detected[member].residuals);
        let worse = if survey.series[member].better == Better::Lower { 1 } else { -1 };
        for (run, point) in points_in(&commits, &runs) {
            sums[run] = (sums[run].0 + worse * i32::from(residuals[point]), sums[run].1 + 1);
        }
    }
    // Any positive level will do; the search is told to mind no least size.
    let mean: Vec<f64> =
        sums.iter().map(|&(sum, count)| 4096.0 + f64::from(sum) / f64::from(count)).collect();
    let steps = find_shifts(&mean, Sensitivity::ANY_SIZE).shifts;
    let describe = |(index, step): (usize, &Shift)| {
        let start = index.checked_sub(1).map_or(0, |before| steps[before].at);
        let end = steps.get(index + 1).map_or(runs.len(), |next| next.at);
        let doubt = step.profile.within(PLAUSIBLE);
        (step.kind == ShiftKind::Step && step.evidence >= LEAST_COHORT_EVIDENCE).then(|| SharedStep {
            commit: runs[step.at],
            runs: [runs[start], runs[end - 1]],
            doubt: [runs[*doubt.start()], runs[*doubt.end()]],
            is_worse: step.size > 0.0,
        })
    };
    steps.iter().enumerate().filter_map(describe).collect()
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
    /// The count at each commit that has any, and the sum of those around it.
    counts: BTreeMap<CommitIndex, (usize, usize)>,
    /// The commits at which a good part of the cohort steps, with their counts.
    large: Vec<(CommitIndex, usize)>,
    /// The cohort's first and last run.
    runs: [CommitIndex; 2],
    members: usize,
}

impl Crowds {
    fn count(cohort: &Cohort, survey: &Survey, detected: &[Detected]) -> Self {
        // By place among the lane's commits, so that those of other lanes make no difference.
        let mut by_place: BTreeMap<usize, usize> = BTreeMap::new();
        for &member in &cohort.members {
            for found in detected[member].found.iter().filter(|found| found.shift.kind == ShiftKind::Step) {
                *by_place.entry(survey.outlines[member].coverage.place_of(found.shift.at)).or_default() += 1;
            }
        }
        let with_background = |(&place, &count): (&usize, &usize)| {
            let around = by_place.range(place.saturating_sub(BACKGROUND)..=place + BACKGROUND);
            (survey.commits[place], (count, around.map(|(_, count)| count).sum::<usize>() - count))
        };
        let counts: BTreeMap<_, _> = by_place.iter().map(with_background).collect();
        let members = cohort.members.len();
        let large = counts.iter().map(|(&commit, &(count, _))| (commit, count));
        let large = large.filter(|&(_, count)| count >= LEAST_CONFIRMING.max(members / 5)).collect();
        let span = cohort.runs.span();
        Self { counts, large, runs: [span.start, span.end - 1].map(|place| survey.commits[place]), members }
    }

    /// How many other series shift at `commit`, and the nats that this lends to a shift there, if
    /// they are far more than at the commits around it. `own` is where the asking series' shift is.
    fn at(&self, commit: CommitIndex, own: CommitIndex) -> Option<(usize, f32)> {
        let &(count, elsewhere) = self.counts.get(&commit)?;
        let count = count - usize::from(commit == own);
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
