//! Adjusted p-values for a few runs, by shuffling their modes (Westfall and Young 1993).
//!
//! Holm's adjustment takes each column for a new chance to be fooled. Counters are often near copies of each
//! other, and with five runs in each mode it would dismiss them all.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::Trial;
use super::association::{Column, rough_p_value};

/// With more, a perfect split survives Holm's adjustment for hundreds of columns.
pub(super) const MOST_RUNS: usize = 20;
const SHUFFLES: usize = 1000;

/// For each trial, how often the best of them all does as well by chance.
pub(super) fn adjusted(labels: &[usize], trials: &[&Trial]) -> Vec<f64> {
    let test = |trial: &Trial, labels: &[usize]| {
        let labels: Vec<usize> = trial.present.iter().map(|&at| labels[at]).collect();
        rough_p_value(&Column::of_classes(&labels), &trial.column)
    };
    let (mut shuffled, mut random) = (labels.to_vec(), Pcg64Mcg::seed_from_u64(0));
    let best = |_| {
        shuffled.shuffle(&mut random);
        trials.iter().map(|trial| test(trial, &shuffled)).fold(1.0, f64::min)
    };
    let by_chance: Vec<f64> = (0..SHUFFLES).map(best).collect();
    let as_good = |p_value: f64| by_chance.iter().filter(|&&it| it <= p_value * (1.0 + 1e-9)).count();
    trials.iter().map(|trial| (as_good(test(trial, labels)) + 1) as f64 / (SHUFFLES + 1) as f64).collect()
}
