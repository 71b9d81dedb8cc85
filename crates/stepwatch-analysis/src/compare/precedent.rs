//! Judges a diff of few processes as further points of the base's series.

use stepwatch_model::comparison::{Evidence, FALSE_ALARM_RATE, LEAST_PAST};
use stepwatch_model::{Process, median};
use stepwatch_stats::robust;
use stepwatch_stats::samples::{Difference, Usual};

use super::axis::Axis;
use super::observed::Observed;
use super::past::{Like, PastPoint, SeriesPast};
use crate::MachineSettings;

/// With this many processes on each side, a comparison shows its own noise.
pub(super) const ENOUGH_PROCESSES: usize = 5;
/// Another machine's level is the median of this many of its latest points.
const LEVEL_POINTS: usize = 9;
/// A series whose noise reaches the threshold more rarely than this takes no share of the risk.
const NEGLIGIBLE: f64 = FALSE_ALARM_RATE * 1e-4;

pub(super) struct Precedent {
    /// How many earlier points count.
    pub points: usize,
    /// There is none from too few points.
    pub usual: Option<Usual>,
    /// The base ran on another machine, and no point on the diff's can stand in for it.
    pub is_across_machines: bool,
    /// The diff departs from the past, but the base or a commit just before it may have done so first.
    pub has_head_start: bool,
}

/// Replaces what the row's own samples say, unless they are enough.
pub(super) fn apply(row: &mut Observed, past: SeriesPast, machine: &MachineSettings) {
    let sides = row.pair.sides;
    let like = Like::new(sides, past, machine);
    let is_one_machine = like.has_base && like.processes.len() == sides[1].processes.len();
    if row.evidence == Evidence::Exact {
        // Many counts are the same on every machine.
        let agrees = |point: &&PastPoint| {
            (point.value - row.medians[0]).abs() <= row.threshold / 4.0 * row.medians[0].abs()
        };
        if is_one_machine || like.points.last().is_some_and(agrees) {
            return;
        }
    } else if is_one_machine && sides.iter().all(|side| side.processes.len() >= ENOUGH_PROCESSES) {
        return;
    }

    let points = like.since_last_change(row.threshold);
    let earlier: Vec<f64> = points.iter().map(|point| point.value).collect();
    let is_across_machines = !like.has_base && earlier.is_empty();
    let base = if like.has_base || is_across_machines { row.medians[0] } else { median(&earlier) };
    let medians = [base, median_of(&like.processes)];
    let (new, noisiness) = as_points(&like.processes, points);
    let axis = Axis::new(base, earlier.iter().chain(&new).copied().chain([medians[1]]));
    *row = Observed::untested(row.pair, medians, axis, Evidence::Past);
    row.counts = [earlier.len(), new.len()];
    let mut precedent =
        Precedent { points: earlier.len(), usual: None, is_across_machines, has_head_start: false };
    if earlier.len() >= LEAST_PAST {
        let usual = Usual::of(earlier.iter().map(|&value| axis.apply(value)).collect());
        let new: Vec<f64> = new.iter().map(|&value| axis.apply(value)).collect();
        precedent.has_head_start = test(row, &like, &usual, &new, noisiness);
        row.is_constant =
            earlier.iter().chain(&medians).all(|&value| value == base) && new.iter().all(|&it| it == new[0]);
        row.could_reach_threshold = usual.may_stray(least_shift(row), NEGLIGIBLE);
        precedent.usual = Some(usual);
    }
    row.precedent = Some(precedent);
}

/// The least that reaches the threshold. A fall by the threshold is the longer way, on logarithms.
pub(super) fn least_shift(row: &Observed) -> f64 {
    row.threshold.ln_1p()
}

fn median_of(processes: &[&Process]) -> f64 {
    median(&processes.iter().flat_map(|process| process.values.iter().copied()).collect::<Vec<_>>())
}

/// The diff as points of as many samples as the past's have, and how much noisier they are where it
/// has too few for one.
fn as_points(processes: &[&Process], past: &[&PastPoint]) -> (Vec<f64>, f64) {
    let usual_samples = robust::median(past.iter().map(|point| point.samples.max(1) as f32));
    let samples = processes.iter().map(|process| process.values.len()).sum::<usize>() as f64;
    let points = if past.is_empty() { 1.0 } else { samples / f64::from(usual_samples) };
    // Harnesses that run for a set time vary in their number of samples.
    let count = ((points + 0.25) as usize).clamp(1, processes.len());
    let part = |at: usize| &processes[at * processes.len() / count..(at + 1) * processes.len() / count];
    ((0..count).map(|at| median_of(part(at))).collect(), points.min(1.0).sqrt().recip())
}

/// Sets the row's difference, and tells whether the base's head start was taken off it.
fn test(row: &mut Observed, like: &Like, usual: &Usual, new: &[f64], noisiness: f64) -> bool {
    let departures = usual.departures(new);
    let mut shift = usual.shift(&departures.iter().map(|it| it.0).collect::<Vec<_>>());
    let (departure, sign) = (shift.value, shift.value.signum());
    let head_start =
        usual.head_start(sign).max(moved_elsewhere(like, sign, usual.spread())).min(departure.abs());
    shift.value -= sign * head_start;
    shift.error *= noisiness;
    let evidence = |&(residual, is_clear): &(f64, bool)| {
        if is_clear { (residual - sign * head_start) / noisiness } else { 0.0 }
    };
    let p_value = usual.p_value(&departures.iter().map(evidence).collect::<Vec<_>>());
    row.spread = usual.spread();
    row.difference = Some(Difference { shift, p_value, mix: usual.mix(new), tick: 0.0 });
    head_start > 0.0 && super::verdict::matters(row, row.axis.change(departure))
}

/// How far the series has gone toward `sign` since this machine last measured it, by the base's own
/// machine. Where that machine is new, it may have gone any distance.
fn moved_elsewhere(like: &Like, sign: f64, spread: f64) -> f64 {
    let Some((base, earlier)) = &like.base_elsewhere else { return 0.0 };
    if earlier.is_empty() {
        return f64::INFINITY;
    }
    let level = median(&earlier[earlier.len().saturating_sub(LEVEL_POINTS)..]);
    let moved = sign * Axis::new(level, [*base].into_iter()).shift_to(*base);
    if moved > spread { moved } else { 0.0 }
}
