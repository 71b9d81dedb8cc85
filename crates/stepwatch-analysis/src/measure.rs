//! Turns a shift into a change, with the numbers that the checks need.

use std::ops::RangeInclusive;

use stepwatch_model::{Change, ChangeKind, CommitRange, Direction, Unit};
use stepwatch_stats::robust::{inflation, lag_correlation, median};
use stepwatch_stats::{Moments, TTest, t_critical, wander};

use crate::detect::Found;
use crate::edge::{Edge, edge};
use crate::machine::{MachineVerdict, Machines};
use crate::sides::{Sample, Sides};
use crate::ticks::{Tick, tick};
use crate::timeline::Timeline;
use crate::together::PLAUSIBLE;

/// The points before a change that the window check looks at.
pub(crate) const WINDOW_POINTS: usize = 30;
/// The points on each side of a change that show how far the series wanders.
const WANDER_POINTS: usize = 160;
/// A median's standard error over a mean's, for Gaussian noise.
const MEDIAN_ERROR: f32 = 1.2533;

pub(crate) struct Measured {
    pub change: Change,
    /// Every commit that the cause cannot be ruled out of; at least the change's own range.
    pub possible: CommitRange,
    /// In nats. Infinite for a count with no noise.
    pub evidence: f32,
    pub companions: usize,
    /// How many points are at the new level, the first included.
    pub held: usize,
    /// The median of the points just before, whatever their levels.
    pub window_median: f64,
    pub window_points: usize,
    /// The smallest difference that the series' values can show, if that is noticeable.
    pub tick: Option<Tick>,
    /// On the scale of relative changes, with spikes pulled in.
    pub t_test: TTest,
    pub edge: Edge,
    pub machine: MachineVerdict,
    /// Where two modes moved together: the low and the high one before, then those after.
    pub modes: Option<[[f64; 2]; 2]>,
    /// How many listed changes it is the sum of, if any.
    pub parts: usize,
}

pub(crate) fn measure_all(
    series: usize,
    timeline: &Timeline,
    values: &[f64],
    found: &[Found],
    machines: &Machines,
) -> Vec<Measured> {
    let measure = |(index, Found { shift, companions, also_possible }): (usize, &Found)| {
        let start = index.checked_sub(1).map_or(0, |before| found[before].shift.span().end.min(shift.at - 1));
        let end =
            found.get(index + 1).map_or(values.len(), |after| after.shift.span().start.max(shift.at + 1));
        let sides = Sides::of(shift, values, start..end);
        let positions = |nats: f32| {
            let own = if shift.span().is_empty() {
                shift.profile.within(nats)
            } else {
                shift.span().start..=shift.span().end
            };
            let also = also_possible.clone().unwrap_or(shift.at..=shift.at);
            *own.start().min(also.start()).min(&shift.at)..=*own.end().max(also.end()).max(&shift.at)
        };
        let mut measured =
            Measured::new(series, timeline, values, &sides, shift.span().start.max(1), positions(PLAUSIBLE));
        measured.modes = shift.modes.filter(|_| sides.folded);
        let Change { before, after, kind, .. } = &measured.change;
        // The fit has already allowed for two modes; only a brief stay could be a third.
        let is_settled = sides.folded && before.points.len().min(after.points.len()) >= WINDOW_POINTS;
        if matches!(kind, ChangeKind::Step | ChangeKind::Modes) && !is_settled && shift.evidence.is_finite() {
            let levels = levels_of_flip(&sides, measured.modes, shift.size > 0.0, values);
            measured.edge = edge(values, start..end, shift.at, levels);
        }
        let points = [before.points.clone(), after.points.clone()];
        // A machine's speed cannot move a size that never varies.
        let is_fixed_size = timeline.series.unit == Unit::Bytes && before.noise.max(after.noise) == 0.0;
        if !timeline.series.exact && !is_fixed_size {
            measured.machine = machines.verdict(timeline, points, before.value, after.value);
        }
        measured.change.edge = measured.edge.is_flip;
        if let MachineVerdict::Explained(machine) = &measured.machine {
            measured.change.machine = Some(machine.clone());
        }
        let possible = timeline.range_of(positions(f32::MAX));
        Measured {
            possible,
            evidence: shift.evidence.min(evidence_against_wander(&sides, values, shift.at)),
            companions: *companions,
            ..measured
        }
    };
    let measured = found.iter().enumerate().map(measure);
    measured
        .filter(|it| it.change.kind == ChangeKind::Noise || it.change.before.value != it.change.after.value)
        .collect()
}

impl Measured {
    /// As a fraction of the level before.
    pub fn size(&self) -> f64 {
        relative_size(self.change.before.value, self.change.after.value)
    }

    /// Leaves out of the window the points before `start`.
    pub fn start_window_at(&mut self, start: usize, timeline: &Timeline) {
        let points = start..self.change.point;
        if (1..self.window_points).contains(&points.len()) && self.modes.is_none() {
            let values: Vec<f64> = points.map(|point| timeline.value(point)).collect();
            (self.window_median, self.window_points) = (stepwatch_model::median(&values), values.len());
        }
    }

    /// What the two sides alone tell. `positions` are those that the change may have.
    pub fn new(
        series: usize,
        timeline: &Timeline,
        values: &[f64],
        sides: &Sides,
        point: usize,
        positions: RangeInclusive<usize>,
    ) -> Self {
        let (before, after) = (sides.before.describe(sides.scale), sides.after.describe(sides.scale));
        let noise = pooled(sides, |side| side.noise);
        let grain = if sides.kind == ChangeKind::Modes { pooled(sides, Sample::grain) } else { noise };
        let tick = tick(timeline, sides);
        // Rounding hides up to half a tick, however many points agree.
        let rounding =
            tick.map_or(0.0, |tick| (tick.size / 2.0 / after.value.abs().max(before.value.abs())) as f32);
        let direction = match sides.kind {
            ChangeKind::Noise if after.noise > before.noise => Direction::Regression,
            ChangeKind::Noise => Direction::Improvement,
            _ => Direction::of(after.value > before.value, timeline.series.better),
        };
        let ratio = Some(after.value / before.value).filter(|ratio| ratio.is_finite() && *ratio >= 0.0);
        let range = timeline.range_of(positions);
        let window = &values[point.saturating_sub(WINDOW_POINTS)..point];
        let change = Change {
            series,
            kind: sides.kind,
            direction,
            point,
            commit: timeline.commits[point],
            previous_commit: timeline.commits[point - 1],
            range,
            ratio,
            interval: ratio.map(|ratio| interval(sides, noise, rounding, ratio)),
            quality: f64::from((grain.max(rounding / 3_f32.sqrt()) / sides.size().abs()).min(1000.0)),
            before,
            after,
            edge: false,
            machine: None,
            reverted_at: None,
            reverts: None,
            checks: Vec::new(),
            incident: None,
        };
        Self {
            possible: range,
            evidence: 0.0,
            companions: 0,
            held: held(sides, values, tick.map(|tick| tick.size)),
            window_median: if sides.folded { sides.before.value } else { stepwatch_model::median(window) },
            window_points: window.len(),
            tick,
            t_test: TTest::new(moments(&sides.before, noise), moments(&sides.after, noise)),
            edge: Edge::default(),
            machine: MachineVerdict::Unrecorded,
            modes: None,
            parts: 0,
            change,
        }
    }
}

/// The two levels that the shift would be a flip between. A step of about the gap moves one mode onto the
/// other's place, and only the mode in front shows that it is more than a flip.
fn levels_of_flip(sides: &Sides, modes: Option<[[f64; 2]; 2]>, rises: bool, values: &[f64]) -> [f64; 2] {
    const LEAST_IN_FRONT: usize = 2;
    if let Some([from, to]) = modes {
        let front = usize::from(rises);
        let is_in_front = |value: &&f64| (*value - to[front]).abs() < (to[front] - from[front]).abs() / 3.0;
        if values[sides.after.points.clone()].iter().filter(is_in_front).count() >= LEAST_IN_FRONT {
            return [from[front], to[front]];
        }
    }
    [&sides.before, &sides.after].map(|side| sides.scale.undo(median(side.scaled.iter().copied())))
}

/// The most evidence, in nats, that a step or a drift can claim beside the series' other moves.
fn evidence_against_wander(sides: &Sides, values: &[f64], at: usize) -> f32 {
    if sides.folded || !matches!(sides.kind, ChangeKind::Step | ChangeKind::Drift) {
        return f32::INFINITY;
    }
    let start = at.saturating_sub(WANDER_POINTS);
    let context = sides.scale.apply_all(&values[start..values.len().min(at + WANDER_POINTS)]);
    let counts = [&sides.before, &sides.after].map(|side| side.points.len());
    let points = 2 * counts[0] * counts[1] / (counts[0] + counts[1]);
    let error = wander(&context, at - start, points, sides.size()).filter(|&error| error > 0.0);
    error.map_or(f32::INFINITY, |error| (sides.size() / error).powi(2) / 2.0)
}

fn pooled(sides: &Sides, noise: impl Fn(&Sample) -> f32) -> f32 {
    let both = [&sides.before, &sides.after];
    let squares: f32 = both.iter().map(|side| side.scaled.len() as f32 * noise(side).powi(2)).sum();
    (squares / both.iter().map(|side| side.scaled.len() as f32).sum::<f32>()).sqrt()
}

/// The side's distances from its level, with spikes pulled in to three times the noise.
fn errors(side: &Sample, noise: f32) -> impl Iterator<Item = f32> + Clone {
    let reach = 3.0 * side.noise.max(noise);
    side.scaled.iter().map(move |value| (value - side.level).clamp(-reach, reach))
}

fn moments(side: &Sample, noise: f32) -> Moments {
    Moments::of(errors(side, noise).map(|error| f64::from(side.level + error)))
}

/// From the standard errors of the two levels, widened for correlation between points.
fn interval(sides: &Sides, noise: f32, rounding: f32, ratio: f64) -> [f64; 2] {
    // The pooled noise counts as this many points, which steadies a short side's own.
    const PRIOR_POINTS: f32 = 8.0;
    let both = [&sides.before, &sides.after];
    let errors: Vec<f32> = both.iter().flat_map(|side| errors(side, noise)).collect();
    let variance_of_level = |side: &&Sample| {
        let count = side.scaled.len() as f32;
        (count * side.noise.powi(2) + PRIOR_POINTS * noise.powi(2)) / (count + PRIOR_POINTS) / count
    };
    let variance = both.iter().map(variance_of_level).sum::<f32>() * inflation(lag_correlation(&errors));
    // The median distance uses its points about a third as well as a standard deviation does.
    let reach = t_critical((errors.len() / 3).max(1)) as f32 * MEDIAN_ERROR * variance.sqrt();
    let reach = reach.hypot(rounding);
    let moved = |by: f32| {
        (sides.scale.undo(sides.after.level + by) - sides.scale.undo(sides.after.level)) / sides.before.value
    };
    let ends = [ratio + moved(-reach), ratio + moved(reach)];
    [ends[0].min(ends[1]), ends[0].max(ends[1])]
}

/// How many points are at the new level.
fn held(sides: &Sides, values: &[f64], tick: Option<f64>) -> usize {
    let Sides { before, after, .. } = sides;
    let is_beyond = |&&value: &&f64| (value - before.value) / (after.value - before.value) > 0.5;
    // A further change that does not undo this one leaves it holding.
    let later = values[after.points.end..].iter().take(WINDOW_POINTS).take_while(is_beyond).count();
    let later = if after.scaled.len() < WINDOW_POINTS { later } else { 0 };
    if sides.kind != ChangeKind::Step {
        let on_the_way =
            values[before.points.end..after.points.start].iter().rev().take_while(is_beyond).count();
        return on_the_way + after.scaled.len() + later;
    }
    // A few spikes in a row are all far from the old level, but not near one another. In a series
    // that has had none, a noisier new level is the likelier story.
    let size = sides.size().abs();
    let has_spikes =
        before.scaled.iter().any(|value| (value - before.level).abs() > (4.0 * before.noise).max(size / 4.0));
    let two_ticks = tick.map_or(0.0, |tick| 2.2 * tick / before.value.abs().max(tick)) as f32;
    let tolerance = (3.0 * before.noise).max(size * if has_spikes { 0.2 } else { 0.5 }).max(two_ticks);
    later + after.scaled.iter().filter(|&value| (value - after.level).abs() <= tolerance).count()
}

/// The distance between two levels as a fraction of the first; infinite from zero.
pub(crate) fn relative_size(from: f64, to: f64) -> f64 {
    if from == to { 0.0 } else { ((to - from) / from).abs() }
}
