//! Finds where a segment's noise or modes change while its level holds.
//!
//! Sorts the values into a few bins and scans for the split at which the bins' shares differ
//! most, by the G-test.

use std::sync::LazyLock;

use super::{LEAST_EVIDENCE, Profile, Shift, ShiftKind};
use crate::find_modes;
use crate::rank::MOST_VALUES;
use crate::robust::{clipped_mean, inflation, lag_correlation, mean, median, quantile};

/// The bins end at these quantiles. The outer ones are narrow, since noise shows in the tails.
const EDGES: [f32; 5] = [0.08, 0.27, 0.5, 0.73, 0.92];
const BINS: usize = EDGES.len() + 1;
/// A shape is only known from many points.
const LEAST_POINTS: usize = 24;
/// What a split of unchanged values gains by chance, in nats, with all the bins and with three.
const CHANCE_GAINS: [f32; 2] = [7.0, 3.0];
/// Noise and modes must differ by this many times the least size of a shift of level.
const VISIBLE: f32 = 3.0;

static N_LN_N: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=MOST_VALUES).map(|count| count as f32 * (count.max(1) as f32).ln()).collect());

pub(super) fn find_reshapings(values: &[f32], least_size: f32) -> Vec<Shift> {
    let Some(shift) = strongest_reshaping(values, least_size) else { return Vec::new() };
    let at = shift.at;
    let mut shifts = find_reshapings(&values[..at], least_size);
    shifts.push(shift);
    shifts.extend(find_reshapings(&values[at..], least_size).into_iter().map(|later| later.moved(at)));
    shifts
}

fn strongest_reshaping(values: &[f32], least_size: f32) -> Option<Shift> {
    if values.len() < 2 * LEAST_POINTS {
        return None;
    }
    let bins = binned(values);
    // With fewer bins, chance gains less, so noise is also sought by distance from the middle alone.
    let by_distance: Vec<u8> = bins.iter().map(|&bin| bin.min(EDGES.len() as u8 - bin)).collect();
    let splits = [(bins, CHANCE_GAINS[0]), (by_distance, CHANCE_GAINS[1])];
    let (evidence, profile) = splits
        .iter()
        .filter_map(|(bins, by_chance)| best_split(bins, *by_chance))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    let at = profile.best();
    let size = visible_difference([&values[..at], &values[at..]], least_size)?;
    Some(Shift { at, kind: ShiftKind::Shape, size, evidence, modes: None, profile })
}

/// The evidence for the best split, less the nats that so many bins gain `by_chance`, and its place.
fn best_split(bins: &[u8], by_chance: f32) -> Option<(f32, Profile)> {
    let least_gain = LEAST_EVIDENCE + by_chance;
    // Most segments have nothing to find, and a coarse scan shows it.
    if split_gains(bins, 8).into_iter().all(|gain| gain < least_gain - 3.0) {
        return None;
    }
    let gains = split_gains(bins, 1);
    let profile = Profile::new(LEAST_POINTS, &gains[LEAST_POINTS - 1..=bins.len() - LEAST_POINTS - 1]);
    let at = profile.best();
    let gain = gains[at - 1] / inflation(greatest_stickiness(bins, at));
    // A split that would rather lie nearer an end belongs to something too brief to have a shape.
    let is_best = gains.iter().all(|&other| other <= gains[at - 1] + 1.0);
    (is_best && gain >= least_gain).then_some((gain - by_chance, profile))
}

fn binned(values: &[f32]) -> Vec<u8> {
    let mut sample: Vec<f32> = values.iter().copied().step_by(values.len() / 48).collect();
    sample.sort_unstable_by(f32::total_cmp);
    let mut places = EDGES.map(|edge| (edge * sample.len() as f32) as usize);
    // Modes are best told apart by an edge in the gap between them.
    let gap = |at: usize| sample[at + 1] - sample[at];
    let inner = places[0]..places[EDGES.len() - 1];
    let range = sample[inner.end] - sample[inner.start];
    let mut edges = places.map(|at| sample[at]);
    for at in inner.filter(|&at| gap(at) > range / 4.0) {
        let nearest = (0..EDGES.len()).min_by_key(|&edge| places[edge].abs_diff(at)).unwrap_or(0);
        (places[nearest], edges[nearest]) = (at, sample[at] + gap(at) / 2.0);
    }
    values.iter().map(|value| edges.iter().map(|edge| u8::from(value > edge)).sum()).collect()
}

/// The log-likelihood gained by splitting after every `stride`-th value.
fn split_gains(bins: &[u8], stride: usize) -> Vec<f32> {
    let n_ln_n = N_LN_N.as_slice();
    let fit = |counts: &[usize; BINS]| {
        counts.iter().map(|&count| n_ln_n[count]).sum::<f32>() - n_ln_n[counts.iter().sum::<usize>()]
    };
    let (mut before, mut after) = ([0; BINS], [0; BINS]);
    bins.iter().for_each(|&bin| after[usize::from(bin)] += 1);
    let unsplit = fit(&after);
    let gain_after = |chunk: &[u8]| {
        for &bin in chunk {
            before[usize::from(bin)] += 1;
            after[usize::from(bin)] -= 1;
        }
        fit(&before) + fit(&after) - unsplit
    };
    bins[..bins.len() - 1].chunks(stride).map(gain_after).collect()
}

/// The greatest correlation, over the edges, between being above one and the next point being so,
/// within the two sides of `cut`.
fn greatest_stickiness(bins: &[u8], cut: usize) -> f32 {
    let above = |edge: u8| {
        let centered = |side: &[u8]| {
            let share = mean(side.iter().map(|&bin| f32::from(bin > edge)));
            side.iter().map(|&bin| f32::from(bin > edge) - share).collect::<Vec<_>>()
        };
        lag_correlation(&[centered(&bins[..cut]), centered(&bins[cut..])].concat())
    };
    (0..EDGES.len() as u8).map(above).fold(0.0, f32::max)
}

/// How far the mean moved, if the noise doubled or halved, or modes moved the mean.
fn visible_difference(sides: [&[f32]; 2], least_size: f32) -> Option<f32> {
    let widths = |tail: f32| {
        let [a, b] = sides
            .map(|side| quantile(side.iter().copied(), 1.0 - tail) - quantile(side.iter().copied(), tail));
        (a.min(b), a.max(b))
    };
    let ((narrow, wide), (inner_narrow, inner_wide)) = (widths(0.1), widths(0.25));
    let [before, after] = sides.map(|side| clipped_mean(side, median(side.iter().copied()), wide));
    // A few more spikes widen the deciles, but not the quartiles.
    let noise_changed =
        wide > 2.0 * narrow && inner_wide > 1.5 * inner_narrow && inner_wide > VISIBLE * least_size;
    let modes_changed = (after - before).abs() > VISIBLE * least_size
        && sides.iter().any(|side| find_modes(side, least_size).len() > 1);
    (noise_changed || modes_changed).then_some(after - before)
}
