//! The resolution of a series' values around a change.

use stepwatch_stats::Moments;

use crate::sides::Sides;
use crate::timeline::Timeline;

/// On a level of fewer ticks than this, one more is too coarse a thing to trust.
const FINE_LEVEL: f64 = 8.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Tick {
    /// In the series' unit.
    pub size: f64,
    /// The values flicker between ticks, so their means see between them, and the means moved by
    /// most of a tick.
    pub means_moved: bool,
}

pub(crate) fn tick(timeline: &Timeline, Sides { before, after, .. }: &Sides) -> Option<Tick> {
    if timeline.series.exact {
        return None;
    }
    let values = &timeline.measured[before.points.start..after.points.end];
    let singles: Vec<f32> = values.iter().map(|&value| (value - values[0]) as f32).collect();
    // Two values that alternate are only ticks if they are whole numbers of their difference.
    let is_whole = values.iter().all(|value| value.fract() == 0.0);
    let counts_up_to = |tick: &f64| {
        let is_multiple = |value: &f64| (value / tick - (value / tick).round()).abs() < 0.05;
        // Fractions may have been scaled since they were rounded, by another factor on each side.
        if is_whole {
            values.iter().all(is_multiple)
        } else {
            [values[0], values[values.len() - 1]].iter().any(is_multiple)
        }
    };
    let Some(size) = stepwatch_stats::tick(&singles).map(f64::from).filter(counts_up_to) else {
        // Harnesses print times in whole units, but a count that is whole is not rounded.
        let is_rounded = timeline.series.key.metric == "time" && is_whole;
        return is_rounded.then_some(Tick { size: 1.0, means_moved: false });
    };
    let [from, to] = [before, after].map(|side| {
        let near_level = |value: &f64| value.clamp(side.value - 2.0 * size, side.value + 2.0 * size);
        Moments::of(timeline.measured[side.points.clone()].iter().map(near_level)).mean
    });
    Some(Tick {
        size,
        means_moved: from.abs().min(to.abs()) >= FINE_LEVEL * size && (to - from).abs() >= 0.75 * size,
    })
}
