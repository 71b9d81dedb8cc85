//! How far two commits differ, with modes and drift taken out.

use stepwatch_model::median;
use stepwatch_stats::t_critical;

use crate::fit::Round;
use crate::noise::{Law, Shape};

/// In scores.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Size {
    /// The good commit's.
    pub level: f64,
    pub step: f64,
    /// Half of the step's 95% interval.
    pub margin: f64,
}

impl Size {
    pub fn highest(self) -> f64 {
        self.step + self.margin
    }

    /// Of the scores as they are: the difference of the means within each block, with Student's interval.
    pub fn plain(rounds: &[Round]) -> Self {
        let mean = |scores: &[f64]| scores.iter().sum::<f64>() / scores.len() as f64;
        let (mut sum, mut weights, mut squares, mut freedom) = (0.0, 0.0, 0.0, 0);
        for round @ [good, bad] in rounds.iter().filter(|round| round.iter().all(|side| !side.is_empty())) {
            let weight = (good.len() * bad.len()) as f64 / (good.len() + bad.len()) as f64;
            sum += weight * (mean(bad) - mean(good));
            weights += weight;
            for side in round {
                let center = mean(side);
                squares += side.iter().map(|score| (score - center).powi(2)).sum::<f64>();
                freedom += side.len() - 1;
            }
        }
        let error = (squares / freedom as f64 / weights).sqrt();
        let margin = if freedom > 0 { t_critical(freedom) * error } else { f64::INFINITY };
        let good: Vec<f64> = rounds.iter().flat_map(|[good, _]| good).copied().collect();
        Self { level: mean(&good), step: sum / weights, margin }
    }

    /// After each run has been moved to the commoner mode, and strays have been left out.
    pub fn under(law: &Law, rounds: &[Round]) -> Self {
        if law.shape == Shape::ChangedMix {
            return Self::plain(rounds);
        }
        let own_step = |[good, bad]: &Round| median(bad) - median(good);
        let mut steps: Vec<f64> = (-2..=8).map(|quarters| f64::from(quarters) / 4.0 * law.step).collect();
        steps.push(median(&rounds.iter().map(own_step).collect::<Vec<_>>()));
        let folds = steps.into_iter().map(|step| fold(&Law { step, ..law.widened() }, rounds));
        let best = folds.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(folded, _)| Self::plain(&folded));
        best.filter(|size| size.step.is_finite()).unwrap_or_else(|| Self::plain(rounds))
    }
}

/// Also gives the log-likelihood.
fn fold(law: &Law, rounds: &[Round]) -> (Vec<Round>, f64) {
    let commoner = f64::from(law.shares[0] > 0.5);
    let (mut folded, mut total) = (Vec::new(), 0.0);
    for round in rounds {
        let likelihood = |level: f64| {
            let of_side =
                |side: usize| round[side].iter().map(move |score| law.density(score - level, side as f64));
            of_side(0).chain(of_side(1)).product::<f64>()
        };
        let levels = law.drifted_levels(round.iter().flatten().copied());
        let rated = levels.into_iter().map(|(level, prior)| (level, prior * likelihood(level)));
        let (level, rating) = rated.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((law.level, 0.0));
        total += rating.ln();
        folded.push([0, 1].map(|side| {
            let moved = |&score: &f64| {
                let [lower, upper, stray] = law.parts(score - level, side as f64);
                // Only a clear stray goes, since trimming the tails would narrow the interval.
                (5.0 * (lower + upper) > stray)
                    .then(|| score + (commoner - f64::from(upper > lower)) * law.gap)
            };
            round[side].iter().filter_map(moved).collect()
        }));
    }
    (folded, total)
}
