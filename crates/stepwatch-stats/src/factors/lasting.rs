//! Keeps lasting changes out of the factors. What lasts is not a machine drawn at random, and may
//! be a regression that slows every benchmark.

use std::ops::Range;

use super::variation::Variation;
use super::{Loading, RunFactors, fit_run, measured_runs, typical_size};
use crate::robust::{mean, median};
use crate::{Sensitivity, find_shifts};

/// Under the machines' noise, series place one shared step this far apart.
const DOUBT: usize = 20;
/// How many runs on each side of a shared step set its levels.
const REACH: usize = 80;

fn cuts_of(logarithms: &[f32], sensitivity: Sensitivity) -> Vec<usize> {
    let values: Vec<f64> = logarithms.iter().map(|&value| f64::from(value).exp()).collect();
    find_shifts(&values, sensitivity).shifts.into_iter().map(|shift| shift.at).collect()
}

/// A median would jump between machines as their shares vary, so this is a mean without spikes.
fn level_of(values: &[f32]) -> f32 {
    let measured = || values.iter().copied().filter(|value| !value.is_nan());
    let center = median(measured());
    let reach = 2.0 * typical_size(measured().map(|value| value - center));
    mean(measured().map(|value| value.clamp(center - reach, center + reach)))
}

/// `values` less the level that `adjusted` has between each two of the ascending `cuts`.
fn less_levels(values: &[f32], adjusted: &[f32], cuts: &[usize]) -> Vec<f32> {
    let mut residuals = values.to_vec();
    for pair in [&[0], cuts, &[values.len()]].concat().windows(2) {
        let level = level_of(&adjusted[pair[0]..pair[1]]);
        residuals[pair[0]..pair[1]].iter_mut().for_each(|value| *value -= level);
    }
    residuals
}

/// The panel, as far as the factors found so far explain it.
pub(super) struct Panel<'a> {
    series: &'a [Vec<f32>],
    factors: &'a RunFactors,
    loadings: &'a [Loading],
    adjusted: Vec<Vec<f32>>,
}

impl<'a> Panel<'a> {
    pub fn new(series: &'a [Vec<f32>], factors: &'a RunFactors, loadings: &'a [Loading]) -> Self {
        let adjust = |(series, loading): (&Vec<f32>, &Loading)| {
            series.iter().zip(factors.effect(loading)).map(|(value, effect)| value - effect).collect()
        };
        Self { series, factors, loadings, adjusted: series.iter().zip(loadings).map(adjust).collect() }
    }

    /// The runs at which each series shifts.
    pub fn cuts(&self, sensitivity: Sensitivity) -> Vec<Vec<usize>> {
        let own_cuts = |adjusted: &Vec<f32>| {
            let runs = measured_runs(adjusted);
            let measured: Vec<f32> = runs.iter().map(|&run| adjusted[run]).collect();
            prominent(&measured, cuts_of(&measured, sensitivity)).into_iter().map(|cut| runs[cut]).collect()
        };
        let mut cuts: Vec<Vec<usize>> = self.adjusted.iter().map(own_cuts).collect();
        self.align(&mut cuts);
        cuts
    }

    /// Each series' distances from its own levels.
    pub fn residuals(&self, cuts: &[Vec<usize>]) -> Vec<Vec<f32>> {
        let rows = self.series.iter().zip(&self.adjusted).zip(cuts);
        rows.map(|((series, adjusted), cuts)| less_levels(series, adjusted, cuts)).collect()
    }

    /// Moves the cuts of a step that most series share to the one place that suits them all, or
    /// drops them.
    fn align(&self, cuts: &mut [Vec<usize>]) {
        let mut all: Vec<usize> = cuts.concat();
        all.sort_unstable();
        // One series cannot step twice at one place, so these are each a single shared step.
        let crowds = all.chunk_by(|a, b| b - a <= DOUBT / 4).filter(|crowd| {
            let span = crowd[0]..=crowd[crowd.len() - 1];
            let own = cuts.iter().map(|cuts| cuts.iter().filter(|cut| span.contains(cut)).count());
            2 * crowd.len() > cuts.len() && 4 * own.filter(|&count| count > 1).count() < crowd.len()
        });
        let crowds: Vec<&[usize]> = crowds.collect();
        let middles: Vec<usize> = crowds.iter().map(|crowd| crowd[crowd.len() / 2]).collect();
        let mut start = 0;
        for (index, (crowd, &middle)) in crowds.iter().zip(&middles).enumerate() {
            let end = crowds.get(index + 1).map_or(self.series[0].len(), |next| next[0]);
            let stretch = start.max(middle.saturating_sub(REACH))..end.min(middle + REACH);
            let at = self.place(stretch.clone(), middle);
            let is_real = self.is_real(stretch, at);
            let replaced = crowd[0].min(at)..=crowd[crowd.len() - 1].max(at);
            for cuts in cuts.iter_mut() {
                cuts.retain(|cut| !replaced.contains(cut));
                if is_real {
                    cuts.insert(cuts.partition_point(|&cut| cut < at), at);
                }
            }
            start = at;
        }
    }

    /// Each series' adjusted level on each side of `cut`.
    fn levels(&self, stretch: Range<usize>, cut: usize) -> [Vec<f32>; 2] {
        [stretch.start..cut, cut..stretch.end]
            .map(|side| self.adjusted.iter().map(|adjusted| level_of(&adjusted[side.clone()])).collect())
    }

    /// Whether a shared step is more than a lucky draw of machines. Once a few series have taken one
    /// for a step, it is left out of the factors and shows in all, so it must not vouch for itself:
    /// it has to stand out of the measured noise, or be unlike any machine.
    fn is_real(&self, stretch: Range<usize>, cut: usize) -> bool {
        let [before, after] = self.levels(stretch.clone(), cut);
        let steps = || after.iter().zip(&before).map(|(after, before)| after - before);
        let runs = [cut - stretch.start, stretch.end - cut];
        let prominence =
            |(step, series): (f32, &Vec<f32>)| step.signum() * Variation::of(series).prominence(step, runs);
        // A step's standard error in typical moves, which are two standard deviations of a point.
        let error = (1.0 / runs[0] as f32 + 1.0 / runs[1] as f32).sqrt() / 2.0;
        let unexplained = fit_run(steps(), self.loadings, &[])
            .map_or(0.0, |fit| median(fit.errors.iter().map(|it| it.abs())));
        median(steps().zip(self.series).map(prominence)).abs() > 1.0 || unexplained > 2.5 * error
    }

    /// The likeliest place of a shared step near `near`. Each run speaks for the side whose levels
    /// leave it looking like a machine seen in other runs.
    fn place(&self, stretch: Range<usize>, near: usize) -> usize {
        let levels = self.levels(stretch.clone(), near);
        let widths: Vec<f32> = self
            .factors
            .scores
            .iter()
            .map(|scores| 0.08 * typical_size(scores.iter().copied()) + 1e-9)
            .collect();
        let tried = stretch.start.max(near.saturating_sub(DOUBT))..stretch.end.min(near + DOUBT);
        let log_likelihood = |run: usize, levels: &[f32]| {
            let residuals = self.series.iter().zip(levels).map(|(series, level)| series[run] - level);
            let Some(fit) = fit_run(residuals, self.loadings, &[]) else { return 0.0 };
            let likeness = |other: usize| {
                let factors = self.factors.scores.iter().zip(&fit.weights).zip(&widths);
                let distance: f32 =
                    factors.map(|((scores, own), width)| ((scores[other] - own) / width).powi(2)).sum();
                (1.0 + distance / 5.0).powi(-3)
            };
            let others = (0..self.series[0].len()).filter(|other| !tried.contains(other));
            // Errors are in typical moves, which are two standard deviations of a point.
            let unexplained: f32 = fit.errors.iter().map(|error| 3.0 * (0.8 * error * error).ln_1p()).sum();
            (mean(others.map(likeness)) + 1e-4).ln() - unexplained
        };
        let (mut total, mut best) = (0.0, (f32::MIN, near));
        for run in tried.start..tried.end - 1 {
            total += log_likelihood(run, &levels[0]) - log_likelihood(run, &levels[1]);
            // With nothing to choose between places, the series' own stands.
            let score = total - 0.01 * near.abs_diff(run + 1) as f32;
            if score > best.0 {
                best = (score, run + 1);
            }
        }
        best.1
    }
}

/// Centres the factors between the shifts of their effect on the average series, which single series
/// may be too noisy to show. A shift that slows some series and speeds others as a machine does is
/// left to the machine.
pub(super) fn centered(factors: &RunFactors, loadings: &[Loading]) -> RunFactors {
    let average = |factor: usize| mean(loadings.iter().map(|loading| loading.weights[factor]));
    let effect =
        factors.effect(&Loading { weights: (0..factors.scores.len()).map(average).collect(), noise: 0.0 });
    let size = 100.0 * typical_size(effect.iter().copied()).max(f32::MIN_POSITIVE);
    let scaled: Vec<f32> = effect.iter().map(|effect| (effect / size).clamp(-1.0, 1.0)).collect();
    let cuts = prominent(&effect, cuts_of(&scaled, Sensitivity::ANY_SIZE));
    RunFactors { scores: factors.scores.iter().map(|scores| less_levels(scores, scores, &cuts)).collect() }
}

/// Those of the `cuts` that stand out of the values' own variation. Any other is a stay on one
/// machine or a change of the mix, and left in the series would pass for a change of the code.
fn prominent(values: &[f32], mut cuts: Vec<usize>) -> Vec<usize> {
    if cuts.is_empty() {
        return cuts;
    }
    let variation = Variation::of(values);
    loop {
        let bounds = [&[0], &cuts[..], &[values.len()]].concat();
        let levels: Vec<f32> = bounds.windows(2).map(|pair| level_of(&values[pair[0]..pair[1]])).collect();
        let prominence = |cut: usize| {
            let runs = [bounds[cut + 1] - bounds[cut], bounds[cut + 2] - bounds[cut + 1]];
            variation.prominence(levels[cut + 1] - levels[cut], runs)
        };
        match (0..cuts.len()).min_by(|&a, &b| prominence(a).total_cmp(&prominence(b))) {
            Some(weakest) if prominence(weakest) < 1.0 => cuts.remove(weakest),
            _ => return cuts,
        };
    }
}
