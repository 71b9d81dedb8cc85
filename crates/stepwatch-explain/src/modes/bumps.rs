//! The values on the two sides of a cut, each taken for a bump with a center and a spread.

use statrs::distribution::{Binomial, DiscreteCDF};

use crate::sorted::{moments, within_fences};

/// The halves of a uniform density lie √12 of their spreads apart, and those of any other with one peak
/// lie closer (Ashman's D; a Gaussian's is 2.7).
const UNIFORM_SEPARATION: f64 = 3.464;
/// The variance of the logarithm of that separation, over `1/n₁ + 1/n₂`, as simulated.
const SEPARATION_VARIANCE: f64 = 0.1;
/// A little over the share of runs that may be spikes. A mode must hold more than chance would then give.
const SPIKE_RATE: f64 = 0.035;
/// The same for a group that is far more scattered than its neighbour, as spikes are.
const SCATTERED_SPIKE_RATE: f64 = 0.05;
const SPIKE_RISK: f64 = 0.004;
/// Spikes of varied height do not agree this well: their distance, in their own spreads.
const TIGHT_DISTANCE: f64 = 14.0;

struct Bump {
    count: usize,
    center: f64,
    spread: f64,
}

impl Bump {
    fn of(sorted: &[f64]) -> Self {
        let (center, spread) = moments(sorted);
        Self { count: sorted.len(), center, spread }
    }
}

/// The two sides of a cut. Outliers are set aside at the far ends only: what lies between the bumps counts against them.
pub(super) fn without_far_ends(sorted: &[f64], cut: usize) -> [&[f64]; 2] {
    let (low, high) = sorted.split_at(cut);
    let (least, most) = (within_fences(low, 0.0)[0], within_fences(high, 0.0).last().copied());
    [&low[low.partition_point(|&it| it < least)..], &high[..high.partition_point(|&it| Some(it) <= most)]]
}

pub(super) struct Bumps {
    lesser: Bump,
    greater: Bump,
    /// The values that lie nearer to the lesser, outliers included.
    lesser_count: usize,
    /// The width of the gap at the cut.
    gap: f64,
}

impl Bumps {
    pub fn new(sorted: &[f64], cut: usize) -> Self {
        let ((low, high), kept) = (sorted.split_at(cut), without_far_ends(sorted, cut));
        let mut sides = [(low, kept[0]), (high, kept[1])];
        sides.sort_by_key(|(all, _)| all.len());
        let [lesser, greater] = sides.map(|(_, kept)| Bump::of(kept));
        let is_nearer = |value: &&f64| (*value - lesser.center).abs() < (*value - greater.center).abs();
        let lesser_count = sides[0].0.iter().filter(is_nearer).count().max(1);
        Self { lesser, greater, lesser_count, gap: sorted[cut] - sorted[cut - 1] }
    }

    fn distance(&self) -> f64 {
        (self.lesser.center - self.greater.center).abs()
    }

    /// By how many standard errors they stand further apart than the halves of a uniform density.
    pub fn excess_separation(&self) -> f64 {
        // The wider counts for more, or the tail of a skewed density would stand apart from its narrow peak.
        let spread = self.lesser.spread.powi(4).midpoint(self.greater.spread.powi(4)).powf(0.25);
        let smallness = 1.0 / self.lesser.count as f64 + 1.0 / self.greater.count as f64;
        (self.distance() / spread / UNIFORM_SEPARATION).ln() / (SEPARATION_VARIANCE * smallness).sqrt()
    }

    /// Whether the lesser could be nothing but the spikes of `total` runs.
    pub fn could_be_spikes(&self, total: usize) -> bool {
        let Self { lesser, greater, .. } = self;
        // A few values can agree by luck, so their spread is taken at the most that it could be.
        let widest = lesser.spread * (1.0 + 8.0 / lesser.count as f64);
        let is_alike = lesser.spread <= 3.0 * greater.spread;
        let is_tight = self.distance() >= TIGHT_DISTANCE * widest * if is_alike { 1.0 } else { 3.0 };
        let stands_alone = self.gap >= self.distance() / 3.0;
        if is_tight && stands_alone && lesser.count >= (total / 100).max(4) {
            return false;
        }
        let is_scattered = lesser.spread > 4.0 * greater.spread && self.distance() < 6.0 * lesser.spread;
        let rate = if is_scattered { SCATTERED_SPIKE_RATE } else { SPIKE_RATE };
        Binomial::new(rate, total as u64).is_ok_and(|it| it.sf(self.lesser_count as u64 - 1) > SPIKE_RISK)
    }
}
