//! How far a series' level wanders without any change.

use crate::robust::{clipped_mean, median, quantile, spread_of_moves};

/// Levels are compared over at most this many points, so that real steps touch few of the comparisons.
const MOST_POINTS: usize = 12;
/// Fewer points show too little of the wander.
const LEAST_CONTEXT: usize = 100;
/// A move of this many times the noise, from one point to the next, is no wander.
const SUDDEN: f32 = 4.0;

/// The standard error of a move of `size` at `at` between levels of `points` points each, judged by
/// how the level moves elsewhere in `values`. This sees a memory longer than any one side shows.
pub fn wander(values: &[f32], at: usize, points: usize, size: f32) -> Option<f32> {
    let noise = spread_of_moves(values, 1);
    let nearby =
        spread_of_moves(&values[at.saturating_sub(MOST_POINTS)..values.len().min(at + MOST_POINTS)], 1);
    let is_sudden = |pair: &[f32]| {
        (pair[1] - pair[0]) * size.signum() > (SUDDEN * noise.min(1.5 * nearby)).max(size.abs() / 2.0)
    };
    if values.len() < LEAST_CONTEXT
        || values[at.saturating_sub(2)..values.len().min(at + 2)].windows(2).any(is_sudden)
    {
        return None;
    }
    let width = points.clamp(1, MOST_POINTS);
    let level = |start: usize| {
        let stretch = &values[start..start + width];
        clipped_mean(stretch, median(stretch.iter().copied()), 3.0 * noise)
    };
    let elsewhere = (width..=values.len() - width).step_by(3).filter(|cut| cut.abs_diff(at) >= width);
    let moves: Vec<f32> = elsewhere.map(|cut| level(cut) - level(cut - width)).collect();
    // A wander goes both ways, so a drift or a staircase shows in only one of these.
    let typical = quantile(moves.iter().copied(), 0.8).min(-quantile(moves, 0.2)).max(0.0);
    // Four fifths of a Gaussian lie below 0.84 standard deviations.
    Some(typical / 0.84 * (width as f32 / points as f32).sqrt())
}
