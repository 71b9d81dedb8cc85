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
mod tails;
mod trimmed;
mod usual;

pub use estimate::Estimate;
pub use fisher::fisher_exact;
pub use holm::holm;
pub use mix::{Mix, SharedMode};
pub use trimmed::trimmed_mean;
pub use usual::Usual;

use self::fit::{Fit, Sides};

/// A shift below this share of another is slight beside it.
const SLIGHT_SHARE: f64 = 1.0 / 3.0;
/// The nats by which a shift must fit better than one in the other direction: twenty to one.
const CLEAR_LEAD: f64 = 3.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    /// How far the diff lies above the base, within modes and without spikes.
    pub shift: Estimate,
    /// The chance of such a shift between samples of one source. It exceeds the estimate's own
    /// where other modes would explain the samples nearly as well without any shift.
    pub p_value: f64,
    /// Where there are several modes.
    pub mix: Option<Mix>,
    /// The smallest step between values if some are equal, else zero.
    pub tick: f64,
}

/// There is none without a sample on each side and a third to show the noise.
pub fn difference(base: &[f64], diff: &[f64]) -> Option<Difference> {
    if base.is_empty() || diff.is_empty() || base.len() + diff.len() < 3 {
        return None;
    }
    let sides = Sides::new(base, diff);
    // Two values are far from Gaussian, and their counts are all that there is to test.
    let least_p_value = sides.two_ticks().map_or(0.0, fisher_exact);
    let pooled = sides.fit_at(0.0);
    let fits = sides.search(&pooled);
    let shifted = fits.iter().min_by(|a, b| a.cost().total_cmp(&b.cost()))?;

    // A far smaller shift, such as the luck of a process, is as good as none. Without it, a side that
    // mostly fell into another mode would be proven to have moved by the whole gap.
    let slight = || fits.iter().filter(|fit| fit.shift().abs() < SLIGHT_SHARE * shifted.shift().abs());
    let remixed = slight().chain([&pooled]).filter(|fit| is_another_mix(fit, shifted));
    let fit = remixed.min_by(|a, b| a.cost().total_cmp(&b.cost())).unwrap_or(shifted);
    if let Some((_, shift)) =
        sides.with_own_spreads().filter(|(cost, _)| *cost < fit.cost().min(shifted.cost()))
    {
        return Some(Difference {
            shift,
            p_value: shift.p_value().max(least_p_value),
            mix: None,
            tick: sides.tick,
        });
    }
    let shift = fit.estimate();

    // The t-test asks how much worse these very modes fit without the shift. But had nothing
    // changed, the modes might lie elsewhere, so what the best of those gains is taken off.
    let schwarz_price = ((base.len() + diff.len()) as f64).ln() / 2.0;
    let rivals = slight().filter(|rival| rival.shift().abs() < SLIGHT_SHARE * shift.value.abs());
    let rivals = rivals.map(|rival| rival.cost_at(rival.shift()) + schwarz_price);
    let discount = (fit.cost_at(0.0) - rivals.fold(pooled.cost_at(0.0), f64::min)).max(0.0);
    // A side that fell into one mode could be either of the other side's, moved up or moved down.
    // Small changes are commoner than large ones, so only a smaller rival casts doubt.
    let is_opposed = |rival: &&Fit| (-1.0..-SLIGHT_SHARE).contains(&(rival.shift() / shift.value));
    let lead = fits.iter().filter(is_opposed).map(|rival| rival.cost() - fit.cost()).fold(f64::MAX, f64::min);
    let doubt = if lead < CLEAR_LEAD { (-lead).exp().min(1.0) } else { 0.0 };
    let p_value = shift.discounted_p_value(discount).max(doubt).max(least_p_value);
    let whole = || sides.as_one_mode().estimate();
    Some(Difference { shift, p_value, mix: Mix::of(fit, whole), tick: sides.tick })
}

/// Whether the same modes in other shares explain the samples better than a shift does. Any shift
/// could be called a move from one mode to another, so two samples must lie in their side's lesser mode.
fn is_another_mix(fit: &Fit, shifted: &Fit) -> bool {
    let visits_two = |side: usize| fit.groups.iter().filter(|group| group.counts[side] >= 2).count() >= 2;
    let are_both_shared =
        fit.groups.iter().filter(|it| it.size() >= 3 && !it.counts.contains(&0)).count() >= 2;
    (visits_two(0) || visits_two(1) || are_both_shared)
        && fit.has_shared_group()
        && fit.cost().min(fit.cost_at(0.0)) - mix::gain_of_own_shares(fit) < shifted.cost()
}
