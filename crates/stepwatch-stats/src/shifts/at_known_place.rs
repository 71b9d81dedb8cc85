//! Tests of a step whose place is suggested by other series. With no search to pay for, far less
//! evidence will do.

use std::ops::Range;

use super::window::Window;
use super::{MARGIN, Profile, Sensitivity, Shift, ShiftKind};
use crate::Scale;
use crate::rank::Ranked;
use crate::robust::{inflation, lag_correlation, spread};

/// The rank sum's least size, in standard deviations: one quiet series in a hundred reaches it.
const LEAST_RANK_SUM: f32 = 2.33;
const LEAST_POINTS: usize = 3;

fn near(stretch: Range<usize>, at: usize) -> Range<usize> {
    stretch.start.max(at.saturating_sub(MARGIN))..stretch.end.min(at + MARGIN)
}

/// The step at `at`, if the values in `stretch` show one there of at least `least_size`.
pub fn confirm_step(values: &[f64], stretch: Range<usize>, at: usize, least_size: f32) -> Option<Shift> {
    let near = near(stretch, at);
    if at < near.start + LEAST_POINTS || at + LEAST_POINTS > near.end {
        return None;
    }
    let cut = at - near.start;
    let mut scaled = Scale::of(&values[near.clone()]).apply_all(&values[near]);
    let sides = Ranked::new(&scaled).sides(0..scaled.len(), cut);
    let levels = sides.medians();
    scaled.iter_mut().enumerate().for_each(|(point, value)| *value -= levels[usize::from(point >= cut)]);
    let reach = 2.0 * spread(&scaled, 0.0);
    scaled.iter_mut().for_each(|error| *error = error.clamp(-reach, reach));
    let size = levels[1] - levels[0];
    let rank_sum = sides.rank_sum() * size.signum() / inflation(lag_correlation(&scaled)).sqrt();
    (rank_sum >= LEAST_RANK_SUM && size.abs() >= least_size).then(|| Shift {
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
    let near = near(stretch, at);
    let scaled = Scale::of(&values[near.clone()]).apply_all(&values[near.clone()]);
    let window = Window::fit(&scaled, sensitivity);
    window.locate(0..scaled.len(), at - near.start).moved(near.start)
}
