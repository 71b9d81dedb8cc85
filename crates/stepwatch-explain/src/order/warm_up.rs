//! First runs that are worse than all that follow.

use stepwatch_model::median;

use crate::sorted::{robust_spread, sorted};

/// A run this many spreads worse than the second half is still cold.
const COLD: f64 = 2.5;
/// A first run this far out is named on its own, though it could be a spike.
const FAR_OUT: f64 = 8.0;
/// The most chance that the cold runs came first by luck.
const RISK: f64 = 0.003;

/// How many of the runs are warm-up. `costs` are on a scale where more is worse.
pub(super) fn length(costs: &[f64]) -> usize {
    let count = costs.len();
    let later = sorted(costs[count / 2..].iter().copied());
    let (level, spread) = (median(&later), robust_spread(&later));
    let is_cold = |cost: &&f64| **cost > level + COLD * spread;
    let (streak, cold) = (costs.iter().take_while(is_cold).count(), costs.iter().filter(is_cold).count());
    if streak == 0 || streak > count * 2 / 5 || cold - streak > streak / 2 + count / 20 + 1 {
        return 0;
    }
    let excess = |costs: &[f64]| median(costs) - level;
    let third = streak.div_ceil(3);
    let decays = excess(&costs[..third]) >= 2.5 * excess(&costs[streak - third..streak]);
    // A drift goes on after the streak as it did within it.
    let levels_off = excess(&costs[streak..2 * streak.max(2)]) < 0.35 * excess(&costs[..streak]);
    let by_luck: f64 = (0..streak).map(|at| (cold - at) as f64 / (count - at) as f64).product();
    let stands_alone = costs.iter().filter(|&&cost| cost - level > excess(&costs[..streak]) / 2.0).count()
        <= streak
        && excess(&costs[..streak]) > FAR_OUT * spread;
    if !(levels_off && (decays || streak <= count / 4) && (by_luck <= RISK || stands_alone)) {
        return 0;
    }
    // What is left of a decay would pass for a drift.
    let is_lukewarm = |at: &usize| decays && excess(&costs[*at..count.min(at + 5)]) > spread;
    (streak..count / 2).find(|at| !is_lukewarm(at)).unwrap_or(count / 2)
}
