//! Splits a step that is really two, a few points apart. So few points can never pass as a level of
//! their own, but spikes would not agree with one another, nor lie between the two levels.

use std::ops::Range;

use super::{Profile, Shift};

/// The points of a landing lie this many times the noise from both levels.
const CLEAR: f32 = 8.0;
const POINTS: Range<usize> = 2..4;

/// The two steps that `shift` stands for, or itself. It moves `values[stretch]` between `levels`,
/// and neither part may be under `least_size`.
pub(super) fn split_at_landing(
    shift: Shift,
    values: &[f32],
    stretch: Range<usize>,
    levels: [f32; 2],
    noise: f32,
    least_size: f32,
) -> Vec<Shift> {
    let margin = least_size.max(CLEAR * noise);
    let between = levels[0].min(levels[1]) + margin..levels[0].max(levels[1]) - margin;
    let is_between = |point: &usize| between.contains(&values[*point]);
    let start = shift.at - (stretch.start + 1..shift.at).rev().take_while(is_between).count();
    let end = shift.at + (shift.at..stretch.end - 1).take_while(is_between).count();
    let landing = &values[start..end];
    if !POINTS.contains(&landing.len())
        || landing.iter().any(|value| (value - landing[0]).abs() > 4.0 * noise)
    {
        return vec![shift];
    }
    let step = |at: usize, size: f32| Shift { at, size, profile: Profile::certain(at), ..shift.clone() };
    vec![step(start, landing[0] - levels[0]), step(end, levels[1] - landing[0])]
}
