//! How two sets of samples differ: by a shift, or by their mix of the same modes.
//!
//! Values are on a scale where a difference is a relative change, such as logarithms. Pairs are
//! always `[base, diff]`.

mod estimate;
mod fisher;
mod fit;
mod holm;
mod mix;
mod partition;
mod trimmed;

pub use estimate::Estimate;
pub use fisher::fisher_exact;
pub use holm::holm;
pub use mix::{Mix, SharedMode};
pub use trimmed::trimmed_mean;

use self::fit::{Fit, Sides};

#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    /// How far the diff lies above the base, within modes and without spikes.
    pub shift: Estimate,
    /// The chance of such a shift between samples of one source. It exceeds the estimate's own
    /// where other modes would explain the samples nearly as well without any shift.
    pub p_value: f64,
    /// Where there are several modes.
    pub mix: Option<Mix>,
}

/// There is none without a sample on each side and a third to show the noise.
pub fn difference(base: &[f64], diff: &[f64]) -> Option<Difference> {
    if base.is_empty() || diff.is_empty() || base.len() + diff.len() < 3 {
        return None;
    }
    let sides = Sides::new(base, diff);
    let pooled = sides.fit_at(0.0);
    let unshifted_cost = pooled.cost_without_shift();
    let shifted = sides.best_fit(&pooled);
    let fit = if is_another_mix(&pooled, &shifted) { pooled } else { shifted };
    let shift = fit.estimate();

    // The t-test asks how much worse these very modes fit without the shift. But had nothing
    // changed, the modes might lie elsewhere, so what the best of those gains is taken off.
    let discount = (fit.cost_without_shift() - unshifted_cost).max(0.0);
    let p_value = shift.discounted_p_value(discount);
    let whole = || sides.as_one_mode().estimate();
    Some(Difference { shift, p_value, mix: Mix::of(&fit, whole) })
}

/// Whether the same modes in other shares explain the samples better than a shift does. A side
/// must visit two of them, since any shift could be called a move from one mode to another.
fn is_another_mix(pooled: &Fit, shifted: &Fit) -> bool {
    let visits_two = |side: usize| pooled.groups.iter().filter(|group| group.counts[side] >= 2).count() >= 2;
    (visits_two(0) || visits_two(1))
        && pooled.has_shared_group()
        && pooled.cost() - mix::gain_of_own_shares(pooled) < shifted.cost()
}
