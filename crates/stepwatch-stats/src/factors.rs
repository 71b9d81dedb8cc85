//! What the benchmarks of each run do together: a stand-in for a machine that nobody recorded.
//!
//! A factor model, fitted on a panel of series. Its loadings come from the moves between runs, in
//! which a lasting change counts once and a machine drawn at random counts at every run. Its scores
//! come from each series' distance from its own level, so that a step stays in the series.
//!
//! Values are logarithms, one for each run, and NaN where a series was not measured.

use nalgebra::{DMatrix, DVector};

use crate::robust::{dot, mean, median, quantile};
use crate::{Sensitivity, find_shifts};

/// A pool of five machines has four factors.
const MOST_FACTORS: usize = 4;
/// Each factor needs this many series, or one series' own changes would pass for the machine's.
const SERIES_PER_FACTOR: usize = 4;
const LEAST_RUNS: usize = 16;
/// Taking the factors out must leave at most this much of a series' noise.
const MOST_NOISE_LEFT: f32 = 0.75;
/// Levels and scores are each fitted given the other, this many times.
const ROUNDS: usize = 3;
const LEAST_NOISE: f32 = 1e-4;

#[derive(Debug, Clone)]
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
        for _ in 0..ROUNDS {
            let residuals: Vec<Vec<f32>> = (panel.iter().zip(&loadings))
                .map(|(series, loading)| residuals(series, &factors.effect(loading), sensitivity))
                .collect();
            factors = Self::score(&residuals, &loadings);
            factors.scores.iter_mut().for_each(|scores| leave_lasting_shifts_out(scores));
            loadings = panel.iter().map(|series| factors.load(&moves(series))).collect();
        }
        Some(factors)
    }

    /// What the runs add to this series, if that is a good part of its noise.
    pub fn effect_on(&self, series: &[f32]) -> Option<Vec<f32>> {
        let moves = moves(series);
        if moves.len() < LEAST_RUNS {
            return None;
        }
        let loading = self.load(&moves);
        (loading.noise < MOST_NOISE_LEFT * typical_size(moves.iter().map(|it| it.size)))
            .then(|| self.effect(&loading))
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
        let (weights, noise) =
            robust_regression(&columns, &moves.iter().map(|it| it.size).collect::<Vec<_>>());
        Loading { weights, noise }
    }

    fn score(residuals: &[Vec<f32>], loadings: &[Loading]) -> Self {
        // No series may weigh so much that the factors become its own.
        let least_noise = median(loadings.iter().map(|loading| loading.noise)).max(LEAST_NOISE);
        let mut scores = vec![Vec::new(); loadings[0].weights.len()];
        for run in 0..residuals[0].len() {
            let measured = || residuals.iter().zip(loadings).filter(|(series, _)| !series[run].is_nan());
            let weighted = |value: f32, loading: &Loading| value / loading.noise.max(least_noise);
            let column = |factor: usize| measured().map(|(_, it)| weighted(it.weights[factor], it)).collect();
            let columns: Vec<Vec<f32>> = (0..scores.len()).map(column).collect();
            let targets: Vec<f32> = measured().map(|(series, it)| weighted(series[run], it)).collect();
            let enough = targets.len() >= SERIES_PER_FACTOR * scores.len();
            let fitted =
                if enough { robust_regression(&columns, &targets).0 } else { vec![0.0; scores.len()] };
            scores.iter_mut().zip(fitted).for_each(|(scores, score)| scores.push(score));
        }
        Self { scores }
    }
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

/// First loadings, from the principal components of the moves that stand above chance.
fn principal_loadings(panel: &[Vec<f32>]) -> Option<Vec<Loading>> {
    let runs = panel.first()?.len();
    if runs < LEAST_RUNS {
        return None;
    }
    let standardise = |series: &Vec<f32>| {
        let moves = moves(series);
        let reach = 1.5 * typical_size(moves.iter().map(|it| it.size));
        let mut row = vec![0.0; runs];
        moves.iter().for_each(|it| row[it.to] = it.size.clamp(-reach, reach));
        let length = dot(&row, &row).sqrt().max(f32::MIN_POSITIVE);
        row.iter_mut().for_each(|size| *size /= length);
        (row, length / (moves.len().max(1) as f32).sqrt())
    };
    let (rows, sizes): (Vec<Vec<f32>>, Vec<f32>) = panel.iter().map(standardise).unzip();
    let eigen = DMatrix::from_fn(rows.len(), rows.len(), |a, b| dot(&rows[a], &rows[b])).symmetric_eigen();
    let mut components: Vec<usize> = (0..rows.len()).collect();
    components.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));

    // The largest eigenvalue that unrelated series reach (Marchenko and Pastur, 1967), where
    // neighbouring moves share a point and so count as two thirds of one.
    let chance = (1.0 + (1.5 * rows.len() as f32 / runs as f32).sqrt()).powi(2);
    let mut unexplained = rows.len() as f32;
    components.truncate(MOST_FACTORS.min(rows.len() / SERIES_PER_FACTOR));
    let stands_out = |(rank, &component): (usize, &usize)| {
        let typical = unexplained / (rows.len() - rank) as f32;
        unexplained -= eigen.eigenvalues[component];
        // About how many series the component draws on.
        let breadth =
            eigen.eigenvectors.column(component).iter().map(|weight| weight.powi(4)).sum::<f32>().recip();
        eigen.eigenvalues[component] > 1.3 * chance * typical && breadth > 0.85 * SERIES_PER_FACTOR as f32
    };
    let count = components.iter().enumerate().map(stands_out).take_while(|&stands| stands).count();
    let loading = |(series, size): (usize, &f32)| {
        let weight = |&it: &usize| size * eigen.eigenvectors[(series, it)] * eigen.eigenvalues[it].sqrt();
        Loading { weights: components[..count].iter().map(weight).collect(), noise: *size }
    };
    (count > 0).then(|| sizes.iter().enumerate().map(loading).collect())
}

/// The bounds of the segments between the shifts of `logarithms`.
fn segment_bounds(logarithms: &[f32], sensitivity: Sensitivity) -> Vec<usize> {
    let values: Vec<f64> = logarithms.iter().map(|&value| f64::from(value).exp()).collect();
    let cuts = find_shifts(&values, sensitivity).shifts.into_iter().map(|shift| shift.at);
    [0].into_iter().chain(cuts).chain([values.len()]).collect()
}

/// A series' distances from its levels, which are found once `effect` is taken out.
fn residuals(series: &[f32], effect: &[f32], sensitivity: Sensitivity) -> Vec<f32> {
    let runs = measured_runs(series);
    let adjusted: Vec<f32> = runs.iter().map(|&run| series[run] - effect[run]).collect();
    let mut residuals = series.to_vec();
    for pair in segment_bounds(&adjusted, sensitivity).windows(2) {
        let level = robust_level(&adjusted[pair[0]..pair[1]]);
        runs[pair[0]..pair[1]].iter().for_each(|&run| residuals[run] -= level);
    }
    residuals
}

/// A median would jump between machines as their shares vary, so this is a mean without spikes.
fn robust_level(values: &[f32]) -> f32 {
    let center = median(values.iter().copied());
    let reach = 2.0 * typical_size(values.iter().map(|value| value - center));
    mean(values.iter().map(|value| value.clamp(center - reach, center + reach)))
}

/// Centres the scores between their own shifts. What lasts is not a machine drawn at random, and
/// may be a regression that slows every benchmark.
fn leave_lasting_shifts_out(scores: &mut [f32]) {
    let size = 100.0 * typical_size(scores.iter().copied()).max(f32::MIN_POSITIVE);
    let scaled: Vec<f32> = scores.iter().map(|score| (score / size).clamp(-1.0, 1.0)).collect();
    for pair in segment_bounds(&scaled, Sensitivity::ANY_SIZE).windows(2) {
        let level = robust_level(&scores[pair[0]..pair[1]]);
        scores[pair[0]..pair[1]].iter_mut().for_each(|score| *score -= level);
    }
}

/// Least squares through the origin, reweighted so that outliers count little: the weights of the
/// columns, and the typical size of the errors.
fn robust_regression(columns: &[Vec<f32>], targets: &[f32]) -> (Vec<f32>, f32) {
    let count = columns.len();
    let mut trust = vec![1.0; targets.len()];
    let mut fit = (vec![0.0; count], 0.0);
    for _ in 0..3 {
        let trusted: Vec<Vec<f32>> = columns
            .iter()
            .map(|column| column.iter().zip(&trust).map(|(x, trust)| x * trust).collect())
            .collect();
        // A slight ridge keeps factors that nearly coincide solvable.
        let ridge = |a: usize, b: usize| if a == b { 1.001 } else { 1.0 };
        let normal = DMatrix::from_fn(count, count, |a, b| dot(&trusted[a], &columns[b]) * ridge(a, b));
        let products = DVector::from_fn(count, |a, _| dot(&trusted[a], targets));
        let weights =
            normal.cholesky().map_or(vec![0.0; count], |it| it.solve(&products).as_slice().to_vec());
        let mut errors = targets.to_vec();
        for (column, weight) in columns.iter().zip(&weights) {
            errors.iter_mut().zip(column).for_each(|(error, x)| *error -= weight * x);
        }
        let noise = typical_size(errors.iter().copied());
        let per_reach = (1.5 * noise).max(1e-9).recip();
        trust
            .iter_mut()
            .zip(&errors)
            .for_each(|(trust, error)| *trust = (1.0 + (error * per_reach).powi(2)).recip());
        fit = (weights, noise);
    }
    fit
}
