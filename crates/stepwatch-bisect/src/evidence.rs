//! The odds that one block gives against two commits being alike: a permutation e-value.
//!
//! If they are alike, every way of dealing the block's scores to the two is as likely as the real one,
//! because their order was drawn at random. So any rating of the real deal, divided by the mean rating of
//! all deals, is 1 on average, whatever the noise and however the machine drifts. By Ville's inequality a
//! product of such odds ever reaches N with a probability of at most 1/N, however often it is looked at.
//! A rating that suits the noise only makes the odds grow faster.

use crate::fit::Round;
use crate::noise::Law;

/// The odds at which two commits differ.
pub const PROOF: f64 = 100.0;

/// The stake that stays on plain ranks, in case the laws are wrong.
const ON_RANKS: f64 = 0.08;
/// A commit may hold only a part of the step. Each progress has its weight.
const PARTS: [(f64, f64); 3] = [(1.0, 0.6), (0.6, 0.25), (0.35, 0.15)];

/// `laws` must not have been fitted to this round.
pub(crate) fn odds(round: &Round, laws: &[(Law, f64)]) -> f64 {
    if laws.is_empty() {
        return by_ranks(round);
    }
    // A law that has the bad end the better so far is no guide.
    let by_each = |(law, weight): &(Law, f64)| {
        weight * if law.size() > 0.0 { by_law(round, &law.widened()) } else { by_ranks(round) }
    };
    ON_RANKS * by_ranks(round) + (1.0 - ON_RANKS) * laws.iter().map(by_each).sum::<f64>()
}

/// Rates a deal by the sum of the bad commit's ranks, from gently to all but only a perfect separation.
fn by_ranks(round: &Round) -> f64 {
    const SLOPES: [(f64, f64); 4] = [(0.0, 0.1), (0.25, 0.15), (0.6, 0.2), (3.0, 0.55)];
    let scores = round.concat();
    let rank = |&own: &f64| {
        scores.iter().map(|&it| f64::from(i8::from(it < own) - i8::from(it > own))).sum::<f64>() / 2.0
    };
    let ranks: Vec<f64> = scores.iter().map(rank).collect();
    let at_slope = |(slope, weight): (f64, f64)| {
        let ratings: Vec<[f64; 2]> = ranks.iter().map(|rank| [1.0, (slope * rank).exp()]).collect();
        let [real, mean] = deals(&ratings, round[0].len());
        weight * real / mean
    };
    SLOPES.into_iter().map(at_slope).sum()
}

/// Rates a deal by its likelihood, over the levels that the machine may have had.
fn by_law(round: &Round, law: &Law) -> f64 {
    let scores = round.concat();
    let (mut real, mut mean, mut ratings) = (0.0, 0.0, Vec::new());
    for (level, prior) in law.drifted_levels(scores.iter().copied()) {
        for (progress, weight) in PARTS {
            ratings.clear();
            ratings.extend(
                scores
                    .iter()
                    .map(|score| [0.0, progress].map(|it| law.density(score - level, it) * law.spread)),
            );
            let rated = deals(&ratings, round[0].len());
            real += prior * weight * rated[0];
            mean += prior * weight * rated[1];
        }
    }
    if mean > 0.0 { real / mean } else { 1.0 }
}

/// The rating of the real deal, in which the first `good` runs are the good commit's, and the mean rating of
/// all deals. Each run has a factor for being good and one for being bad.
fn deals(ratings: &[[f64; 2]], good: usize) -> [f64; 2] {
    let real = ratings.iter().enumerate().map(|(place, it)| it[usize::from(place >= good)]).product();
    // The sum over the deals so far, by how many runs they give the good commit.
    let mut sums = vec![0.0; good + 1];
    sums[0] = 1.0;
    for [as_good, as_bad] in ratings {
        for count in (0..=good).rev() {
            sums[count] =
                sums[count] * as_bad + count.checked_sub(1).map_or(0.0, |less| sums[less] * as_good);
        }
    }
    let count: f64 = (0..good).map(|taken| (ratings.len() - taken) as f64 / (taken + 1) as f64).product();
    [real, sums[good] / count]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::fit;

    #[test]
    fn the_odds_average_one_over_all_deals_whatever_the_law() {
        let scores = [0.0, 0.01, 0.01, 0.12, 0.35, 0.44];
        let earlier = [[vec![0.0, 0.02, 0.33, 0.35], vec![0.1, 0.11, 0.44, 0.09]]];
        for laws in [Vec::new(), fit(&earlier, 0.001, None)] {
            let deal = |mask: u32| {
                [0, 1].map(|side| (0..6).filter(|at| mask >> at & 1 == side).map(|at| scores[at]).collect())
            };
            let all: Vec<f64> = (0..64_u32)
                .filter(|mask| mask.count_ones() == 3)
                .map(|mask| odds(&deal(mask), &laws))
                .collect();
            assert!((all.iter().sum::<f64>() / 20.0 - 1.0).abs() < 1e-9, "{all:?}");
            assert!(all.iter().any(|&odds| odds > 3.0), "{all:?}");
        }
    }
}
