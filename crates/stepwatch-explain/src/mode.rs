//! A mode's center, spread and share.

use crate::modes::LEAST_RUNS;
use crate::sorted::{correlation, moments, quantile, sorted, within_fences};

/// The Gaussian's quantile for a 95% interval.
const Z: f64 = 1.96;
/// The standard errors by which runs must stay in their mode to have streaks.
const STREAK_SURENESS: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mode {
    /// The median.
    pub center: f64,
    /// The standard deviation, without the outliers.
    pub spread: f64,
    /// Of the observations, each of which belongs to a mode.
    pub share: f64,
    /// Wilson's 95% interval, widened where runs come in streaks.
    pub share_interval: [f64; 2],
    pub count: usize,
    pub outliers: usize,
}

impl Mode {
    /// There is none around zero.
    pub fn relative_spread(&self) -> Option<f64> {
        Some(self.spread / self.center.abs()).filter(|spread| *spread < 10.0)
    }
}

/// The modes that `labels` name, and whether they come in streaks.
pub(crate) fn describe(
    values: &[f64],
    labels: &[usize],
    tick: Option<f64>,
    is_ordered: bool,
) -> (Vec<Mode>, bool) {
    let count = values.len() as f64;
    let places: Vec<f64> = labels.iter().map(|&label| label as f64).collect();
    let stickiness = correlation(&places, &places[1..]);
    let has_streaks = is_ordered && stickiness * count.sqrt() >= STREAK_SURENESS;
    let independent =
        if has_streaks { (count * (1.0 - stickiness) / (1.0 + stickiness)).max(2.0) } else { count };
    let mode = |mode: usize| {
        let members = sorted(values.iter().zip(labels).filter(|it| *it.1 == mode).map(|it| *it.0));
        let share = members.len() as f64 / count;
        // Among a few values nothing shows which are the usual ones.
        let kept = if members.len() < LEAST_RUNS {
            &members
        } else {
            within_fences(&members, tick.unwrap_or(0.0) / 2.0)
        };
        Mode {
            center: quantile(&members, 0.5),
            spread: moments(kept).1,
            share,
            share_interval: wilson(share, independent),
            count: members.len(),
            outliers: members.len() - kept.len(),
        }
    };
    ((0..=labels.iter().copied().max().unwrap_or(0)).map(mode).collect(), has_streaks)
}

fn wilson(share: f64, count: f64) -> [f64; 2] {
    let pull = Z * Z / count;
    let reach = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
    [-reach, reach].map(|reach| ((share + pull / 2.0 + reach) / (1.0 + pull)).clamp(0.0, 1.0))
}
