//! What the benchmarks of each run do together: a stand-in for a machine that nobody recorded.
//!
//! A factor model, fitted on a panel of series. Its loadings come from the moves between runs, in
//! which a lasting change counts once and a machine drawn at random counts at every run. Its scores
//! come from each series' distance from its own level, so that a step stays in the series.
//!
//! Values are logarithms, one for each run, and NaN where a series was not measured.

mod components;
mod lasting;
mod regression;
mod variation;

use components::principal_loadings;
use lasting::Panel;
use regression::{Fit, robust_regression};
use serde::{Deserialize, Serialize};

use crate::Sensitivity;
use crate::robust::{median, quantile};

/// Each factor needs this many series, or one series' own changes would pass for the machine's.
const SERIES_PER_FACTOR: usize = 4;
const LEAST_RUNS: usize = 16;
/// Taking the factors out must leave at most this much of a series' noise.
const MOST_NOISE_LEFT: f32 = 0.75;
/// Levels and scores are each fitted given the other, until the cuts stand still.
const MOST_ROUNDS: usize = 5;
const LEAST_NOISE: f32 = 1e-4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunFactors {
    /// For each factor, its score in each run.
    scores: Vec<Vec<f32>>,
}

/// How one series follows the factors.
struct Loading {
    weights: Vec<f32>,
    /// The size of the moves that the factors leave unexplained.
    noise: f32,
}

impl RunFactors {
    /// The factors of a panel of equally long series, if they move together at all.
    pub fn fit(panel: &[Vec<f32>], sensitivity: Sensitivity) -> Option<Self> {
        let mut loadings = principal_loadings(panel)?;
        let count = loadings[0].weights.len();
        let mut factors = Self { scores: vec![vec![0.0; panel[0].len()]; count] };
        let mut last_cuts = Vec::new();
        for round in 0..MOST_ROUNDS {
            let explained = Panel::new(panel, &factors, &loadings);
            // The first scores may hold some series' own steps, which would then show in all the
            // others and never leave. So the second round keeps the first one's cuts.
            let cuts = if round == 1 { last_cuts.clone() } else { explained.cuts(sensitivity) };
            if round > 1 && cuts == last_cuts {
                break;
            }
            factors = Self::score(
                &explained.residuals(&cuts),
                &loadings,
                if round == 0 { Vec::new() } else { factors.examples() },
            );
            loadings = panel.iter().map(|series| factors.load(&moves(series))).collect();
            last_cuts = cuts;
        }
        Some(factors)
    }

    /// What the runs add to this series, if that is a good part of its noise.
    pub fn effect_on(&self, series: &[f32]) -> Option<Vec<f32>> {
        let moves = moves(series);
        if moves.len() < LEAST_RUNS {
            return None;
        }
        let effect = self.effect(&self.load(&moves));
        let left = || moves.iter().map(|it| it.size - (effect[it.to] - effect[it.from]));
        let measured = || moves.iter().map(|it| it.size);
        let helps = typical_size(left()) < MOST_NOISE_LEFT * typical_size(measured())
            || large_size(left()) < MOST_NOISE_LEFT.powi(2) * large_size(measured());
        helps.then(|| where_it_helps(&effect, &moves))
    }

    fn effect(&self, loading: &Loading) -> Vec<f32> {
        let mut effect = vec![0.0; self.scores[0].len()];
        for (scores, weight) in self.scores.iter().zip(&loading.weights) {
            effect.iter_mut().zip(scores).for_each(|(effect, score)| *effect += weight * score);
        }
        effect
    }

    fn load(&self, moves: &[Move]) -> Loading {
        let columns: Vec<Vec<f32>> = self
            .scores
            .iter()
            .map(|scores| moves.iter().map(|it| scores[it.to] - scores[it.from]).collect())
            .collect();
        let Fit { weights, noise, .. } =
            robust_regression(&columns, &moves.iter().map(|it| it.size).collect::<Vec<_>>(), &[]);
        Loading { weights, noise }
    }

    /// The scores of a few runs, among which every common machine should be.
    fn examples(&self) -> Vec<Vec<f32>> {
        const EXAMPLES: usize = 24;
        let runs = self.scores[0].len();
        let of_run = |run: usize| self.scores.iter().map(|scores| scores[run]).collect();
        (0..runs).step_by(runs.div_ceil(EXAMPLES)).map(of_run).collect()
    }

    fn score(residuals: &[Vec<f32>], loadings: &[Loading], examples: Vec<Vec<f32>>) -> Self {
        let mut scores = vec![Vec::new(); loadings[0].weights.len()];
        for run in 0..residuals[0].len() {
            let fit = fit_run(residuals.iter().map(|series| series[run]), loadings, &examples);
            for (factor, scores) in scores.iter_mut().enumerate() {
                scores.push(fit.as_ref().map_or(0.0, |fit| fit.weights[factor]));
            }
        }
        lasting::centered(&Self { scores }, loadings)
    }
}

/// The factors' scores in one run, from each series' residual in it, if enough were measured.
/// Starting from the likeliest of the `examples` keeps a few series' own step out of them.
fn fit_run(residuals: impl Iterator<Item = f32>, loadings: &[Loading], examples: &[Vec<f32>]) -> Option<Fit> {
    // No series may weigh so much that the factors become its own.
    let least_noise = median(loadings.iter().map(|loading| loading.noise)).max(LEAST_NOISE);
    let mut columns = vec![Vec::with_capacity(loadings.len()); loadings[0].weights.len()];
    let mut targets = Vec::with_capacity(loadings.len());
    for (residual, loading) in residuals.zip(loadings).filter(|(residual, _)| !residual.is_nan()) {
        let noise = loading.noise.max(least_noise);
        targets.push(residual / noise);
        columns.iter_mut().zip(&loading.weights).for_each(|(column, weight)| column.push(weight / noise));
    }
    (targets.len() >= SERIES_PER_FACTOR * columns.len())
        .then(|| robust_regression(&columns, &targets, examples))
}

/// The effect, less the stretches in which it would only add noise: a series can stop following the
/// factors when its job moves to other machines.
fn where_it_helps(effect: &[f32], moves: &[Move]) -> Vec<f32> {
    const REACH: usize = 8;
    // Each move's size as measured, and with the effect taken out.
    let sizes: Vec<[f32; 2]> =
        moves.iter().map(|it| [it.size, it.size - (effect[it.to] - effect[it.from])].map(f32::abs)).collect();
    let mut kept = effect.to_vec();
    for (index, it) in moves.iter().enumerate() {
        let near = &sizes[index.saturating_sub(REACH)..sizes.len().min(index + REACH + 1)];
        let harmed = near.iter().filter(|[measured, left]| *left > 2.0 * measured).count();
        let [measured, left] = [0, 1].map(|which| near.iter().map(|sizes| sizes[which]).sum::<f32>());
        if left > 2.0 * measured || 3 * harmed > 2 * near.len() {
            kept[it.to] = 0.0;
        }
    }
    kept
}

/// A series' move from one of its runs to its next.
struct Move {
    from: usize,
    to: usize,
    size: f32,
}

fn measured_runs(series: &[f32]) -> Vec<usize> {
    (0..series.len()).filter(|&run| !series[run].is_nan()).collect()
}

fn moves(series: &[f32]) -> Vec<Move> {
    let between =
        |pair: &[usize]| Move { from: pair[0], to: pair[1], size: series[pair[1]] - series[pair[0]] };
    measured_runs(series).windows(2).map(between).collect()
}

/// High enough a quantile to see a machine that comes up in one run of ten.
fn typical_size(values: impl Iterator<Item = f32>) -> f32 {
    quantile(values.map(f32::abs), 0.85)
}

/// The same for machines that are kept for several runs, and so make fewer moves. Two moves alone
/// never count, since in a short history they are as likely a regression and its revert.
fn large_size(values: impl Iterator<Item = f32>) -> f32 {
    let sizes: Vec<f32> = values.map(f32::abs).collect();
    let below_two_largest = 1.0 - 2.5 / sizes.len().max(3) as f32;
    quantile(sizes, below_two_largest.min(0.96))
}
