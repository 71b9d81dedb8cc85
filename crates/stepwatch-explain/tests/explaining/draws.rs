//! Seeded draws, and runs made of them.

use std::sync::Arc;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use stepwatch_explain::{Explanation, Metric, Questions, Run, Runs, explain};

pub type Random = rand_pcg::Pcg64Mcg;

/// `EXPLAIN_TRIALS` multiplies the trials, and `EXPLAIN_SEED` gives other draws.
fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// The share of trials in which each of the answers was true.
pub fn rates<const N: usize>(trials: u64, trial: impl Fn(&mut Random) -> [bool; N] + Sync) -> [f64; N] {
    let (trials, seed) = (trials * setting("EXPLAIN_TRIALS", 1), setting("EXPLAIN_SEED", 0));
    let answers: Vec<_> =
        (0..trials).into_par_iter().map(|at| trial(&mut Random::seed_from_u64(seed << 32 | at))).collect();
    std::array::from_fn(|at| answers.iter().filter(|it| it[at]).count() as f64 / trials as f64)
}

pub fn seeded() -> Random {
    Random::seed_from_u64(1)
}

pub fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

pub fn noisy(random: &mut Random, level: f64, spread: f64) -> f64 {
    level * (1.0 + spread * normal(random))
}

/// The mode of each run, shuffled, with exactly so many runs in each.
pub fn dealt(random: &mut Random, counts: &[usize]) -> Vec<usize> {
    let mut modes: Vec<_> = counts.iter().enumerate().flat_map(|(mode, &count)| vec![mode; count]).collect();
    modes.shuffle(random);
    modes
}

/// Each run is slow with a chance of 40%.
pub fn tossed(random: &mut Random, count: usize) -> Vec<usize> {
    (0..count).map(|_| usize::from(random.random_bool(0.4))).collect()
}

pub fn metric(name: &str, values: &[f64]) -> Metric {
    Metric { name: name.into(), samples: values.iter().copied().enumerate().collect(), ..Metric::default() }
}

/// A process for each value.
pub fn runs(values: &[f64]) -> Runs {
    let runs = vec![Run::default(); values.len()];
    Runs { is_ordered: true, runs, metrics: vec![metric("time", values)], ..Runs::default() }
}

pub fn add_fact<T: ToString>(runs: &mut Runs, name: &str, mut value: impl FnMut(usize) -> T) {
    for (at, run) in runs.runs.iter_mut().enumerate() {
        Arc::make_mut(&mut run.facts).insert(name.into(), value(at).to_string());
    }
}

pub fn explained(runs: &Runs) -> Explanation {
    explain(runs, 0, &Questions::default())
}
