//! Finds where a segment's noise or modes change while its level holds.
//!
//! Sorts the values into a few bins and scans for the split at which the bins' shares differ
//! most, by the G-test.

use std::sync::LazyLock;

use super::{Profile, Shift, ShiftKind};
use crate::rank::MOST_VALUES;
use crate::robust::{clipped_mean, inflation, lag_correlation, mean, median, quantile};
use crate::{find_modes, tune};

/// The bins end at these quantiles. The outer ones are narrow, since noise shows in the tails.
const EDGES: [f32; 5] = [0.08, 0.27, 0.5, 0.73, 0.92];
const BINS: usize = EDGES.len() + 1;
/// A shape is only known from many points.
const LEAST_POINTS: usize = 24;
/// The distance between a Gaussian's outer deciles, in standard deviations.
const DECILE_RANGE: f32 = 2.563;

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
    let least_evidence = tune(22, 16.0);
    if values.len() < 2 * LEAST_POINTS {
        return None;
    }
    let bins = binned(values);
    // Most segments have nothing to find, and a coarse scan shows it.
    if split_gains(&bins, 8).into_iter().all(|gain| gain < least_evidence - 3.0) {
        return None;
    }
    let gains = split_gains(&bins, 1);
    let profile = Profile::new(1, &gains);
    let at = profile.best();
    if at.min(values.len() - at) < LEAST_POINTS {
        return None;
    }
    let inflation = inflation(stickiness(&bins[..at]).max(stickiness(&bins[at..])));
    let evidence = gains[at - 1] / inflation;
    if evidence < least_evidence {
        return None;
    }
    let size = visible_difference([&values[..at], &values[at..]], least_size)?;
    // Five free shares make as much evidence by chance as this.
    let evidence = evidence - 6.0;
    Some(Shift { at, kind: ShiftKind::Shape, size, evidence, modes: None, profile })
}

fn binned(values: &[f32]) -> Vec<u8> {
    let mut sample: Vec<f32> = values.iter().copied().step_by(values.len() / 48).collect();
    sample.sort_unstable_by(f32::total_cmp);
    let edges = EDGES.map(|edge| sample[(edge * sample.len() as f32) as usize]);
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

/// The greatest correlation, over the edges, between being above one and the next point being so.
fn stickiness(bins: &[u8]) -> f32 {
    let above = |edge: u8| {
        let share = mean(bins.iter().map(|&bin| f32::from(bin > edge)));
        lag_correlation(&bins.iter().map(|&bin| f32::from(bin > edge) - share).collect::<Vec<_>>())
    };
    (0..EDGES.len() as u8).map(above).fold(0.0, f32::max)
}

/// How far the mean moved, if the noise doubled or halved, or modes moved the mean.
fn visible_difference(sides: [&[f32]; 2], least_size: f32) -> Option<f32> {
    let widths = sides.map(|side| quantile(side.iter().copied(), 0.9) - quantile(side.iter().copied(), 0.1));
    let (narrow, wide) = (widths[0].min(widths[1]), widths[0].max(widths[1]));
    let [before, after] = sides.map(|side| clipped_mean(side, median(side.iter().copied()), wide));
    let noise_changed = wide > 2.0 * narrow && wide / DECILE_RANGE > tune(23, 2.0) * least_size;
    let modes_changed = (after - before).abs() > 3.0 * least_size
        && sides.iter().any(|side| find_modes(side, least_size).len() > 1);
    (noise_changed || modes_changed).then_some(after - before)
}
