//! The levels that a set of values falls into.
//!
//! Splits by Otsu's threshold (1979) and keeps a split only where the two parts stand clear of one
//! another. Any unimodal sample splits somewhere: a Gaussian into parts 2.7 of their spreads
//! apart, a uniform one into parts 3.5 apart.

use crate::robust::{median_of_sorted, spread_of_sorted};

const LEAST_SEPARATION: f32 = 4.5;
const LEAST_SHARE: f32 = 0.1;
const LEAST_POINTS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cluster {
    pub center: f32,
    pub spread: f32,
    pub share: f32,
}

/// The modes, ascending; a single one where nothing separates. Modes lie more than `least_gap` apart.
pub fn find_modes(values: &[f32], least_gap: f32) -> Vec<Cluster> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    modes_of_sorted(&sorted, least_gap)
}

pub(crate) fn modes_of_sorted(sorted: &[f32], least_gap: f32) -> Vec<Cluster> {
    let least_points = LEAST_POINTS.max((LEAST_SHARE * sorted.len() as f32).ceil() as usize);
    let mut modes = Vec::new();
    collect(sorted, least_points, least_gap, &mut modes);
    modes.iter_mut().for_each(|mode| mode.share /= sorted.len().max(1) as f32);
    modes
}

fn describe(sorted: &[f32]) -> Cluster {
    let center = median_of_sorted(sorted);
    Cluster { center, spread: spread_of_sorted(sorted, center), share: sorted.len() as f32 }
}

fn collect(sorted: &[f32], least_points: usize, least_gap: f32, modes: &mut Vec<Cluster>) {
    if has_room_for_two(sorted, least_points, least_gap)
        && let Some(at) = otsu_split(sorted, least_points)
    {
        let first_low = modes.len();
        collect(&sorted[..at], least_points, least_gap, modes);
        let first_high = modes.len();
        collect(&sorted[at..], least_points, least_gap, modes);
        let (low, high) = (modes[first_high - 1], modes[first_high]);
        // A handful of points can look tight by luck, so small parts must stand further off.
        let separation = LEAST_SEPARATION * (1.0 + 3.0 / low.share.min(high.share));
        let gap = high.center - low.center;
        if gap > least_gap && gap > separation * low.spread.midpoint(high.spread) {
            return;
        }
        modes.truncate(first_low);
    }
    modes.push(describe(sorted));
}

/// No mode's center lies further out than the median of the outermost values.
fn has_room_for_two(sorted: &[f32], least_points: usize, least_gap: f32) -> bool {
    let (count, outer) = (sorted.len(), (least_points - 1) / 2);
    count >= 2 * least_points && sorted[count - 1 - outer] - sorted[outer] > least_gap
}

/// The split with the most variance between its parts, once the outermost values are pulled in.
fn otsu_split(sorted: &[f32], least_points: usize) -> Option<usize> {
    let count = sorted.len();
    let (low, high) = (sorted[least_points / 2], sorted[count - 1 - least_points / 2]);
    let pulled_in = |at: usize| sorted[at].clamp(low, high) - low;
    let total: f32 = (0..count).map(pulled_in).sum();
    let mut below = 0.0;
    let mut best = (0.0, None);
    for at in 1..=count - least_points {
        below += pulled_in(at - 1);
        let between = (total * at as f32 / count as f32 - below).powi(2) / (at * (count - at)) as f32;
        if at >= least_points && sorted[at - 1] < sorted[at] && between > best.0 {
            best = (between, Some(at));
        }
    }
    best.1
}
