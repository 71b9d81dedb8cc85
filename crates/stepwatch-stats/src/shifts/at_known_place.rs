//! Tests of a step whose place is suggested by other series. With no search to pay for, far less
//! evidence will do.

use std::ops::Range;

use super::judge::memory_of_strays;
use super::window::Window;
use super::{MARGIN, Profile, Sensitivity, Shift, ShiftKind};
use crate::Scale;
use crate::rank::Ranked;
use crate::robust::{inflation, lag_correlation, spread};

/// The rank sum's least size, in standard deviations: one quiet series in a hundred reaches it.
const LEAST_RANK_SUM: f32 = 2.33;
const LEAST_POINTS: usize = 3;

/// The step at `at`, if the few dozen `values` show one there of at least `least_size` and
/// `least_clarity` times their noise.
pub fn confirm_step(values: &[f64], at: usize, least_size: f32, least_clarity: f32) -> Option<Shift> {
    if at < LEAST_POINTS || at + LEAST_POINTS > values.len() {
        return None;
    }
    let mut scaled = Scale::of(values).apply_all(values);
    let sides = Ranked::new(&scaled).sides(0..scaled.len(), at);
    let levels = sides.medians();
    scaled.iter_mut().enumerate().for_each(|(point, value)| *value -= levels[usize::from(point >= at)]);
    let (noise, size) = (spread(&scaled, 0.0), levels[1] - levels[0]);
    // Correlation can bring the sides' ranks apart. Only a stay in a mode moves a level by several times the noise.
    let memory = if size.abs() < 4.0 * noise {
        scaled.iter_mut().for_each(|error| *error = error.clamp(-2.0 * noise, 2.0 * noise));
        lag_correlation(&scaled)
    } else {
        let is_stray =
            |(point, error): (usize, &f32)| if point < at { error / size > 0.5 } else { error / size < -0.5 };
        let strays: Vec<bool> = scaled.iter().enumerate().map(is_stray).collect();
        memory_of_strays(&strays)
    };
    let rank_sum = sides.rank_sum() * size.signum() / inflation(memory).sqrt();
    (rank_sum >= LEAST_RANK_SUM && size.abs() >= least_size.max(least_clarity * noise)).then(|| Shift {
        at,
        kind: ShiftKind::Step,
        size,
        evidence: rank_sum * rank_sum / 2.0,
        modes: None,
        profile: Profile::certain(at),
    })
}

/// How likely each position is for a step that is known to lie near `at`, inside `stretch`.
pub fn locate_step(values: &[f64], stretch: Range<usize>, at: usize, sensitivity: Sensitivity) -> Profile {
    let near = stretch.start.max(at.saturating_sub(MARGIN))..stretch.end.min(at + MARGIN);
    let scaled = Scale::of(&values[near.clone()]).apply_all(&values[near.clone()]);
    let window = Window::fit(&scaled, sensitivity);
    window.locate(0..scaled.len(), at - near.start).moved(near.start)
}
