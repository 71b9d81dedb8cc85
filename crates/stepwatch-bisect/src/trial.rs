//! Takes the runs, and keeps what they gave and cost.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{Bench, Options, Reading, Stop};

/// Runs that were taken together in random order, so that they share the state of the machine. Each is
/// a commit and a score.
pub(crate) type Block = Vec<(usize, f64)>;

pub(crate) struct Trial<'a> {
    pub bench: &'a mut dyn Bench,
    random: Pcg64,
    threshold: Option<f64>,
    /// The first block sets it.
    scale: Option<Scale>,
    pub is_exact: bool,
    pub blocks: Vec<Block>,
    pub built: BTreeSet<usize>,
    pub skipped: BTreeSet<usize>,
    run_seconds: Vec<f64>,
    build_seconds: Vec<f64>,
}

/// Turns values into scores, of which the higher is the worse and a difference is a relative change.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scale {
    sign: f64,
    /// Where values are not all positive, they are divided by this and no logarithm is taken.
    unit: Option<f64>,
}

impl Scale {
    fn new(values: impl Iterator<Item = f64> + Clone, higher_is_bad: bool) -> Self {
        let largest = values.clone().map(f64::abs).fold(0.0, f64::max);
        let unit =
            values.into_iter().any(|value| value <= 0.0).then_some(if largest > 0.0 { largest } else { 1.0 });
        Self { sign: if higher_is_bad { 1.0 } else { -1.0 }, unit }
    }

    fn score(self, value: f64) -> f64 {
        const TINY: f64 = 1e-30;
        self.sign * self.unit.map_or(value.max(TINY).ln(), |unit| value / unit)
    }

    fn value(self, score: f64) -> f64 {
        self.unit.map_or((self.sign * score).exp(), |unit| self.sign * score * unit)
    }
}

impl<'a> Trial<'a> {
    pub fn new(bench: &'a mut dyn Bench, options: &Options) -> Self {
        Self {
            bench,
            random: Pcg64::seed_from_u64(options.seed),
            threshold: options.threshold,
            scale: None,
            is_exact: false,
            blocks: Vec::new(),
            built: BTreeSet::new(),
            skipped: BTreeSet::new(),
            run_seconds: Vec::new(),
            build_seconds: Vec::new(),
        }
    }

    /// Runs each commit so many times. There is no block if one of them had to be skipped.
    pub fn run(&mut self, counts: &[(usize, usize)]) -> Result<Option<&Block>, Stop> {
        let mut order: Vec<usize> =
            counts.iter().flat_map(|&(commit, count)| std::iter::repeat_n(commit, count)).collect();
        order.shuffle(&mut self.random);
        let (mut values, mut is_upward) = (Vec::new(), true);
        for commit in order {
            let Reading::Measured { value, exact, higher_is_bad, run_seconds, build_seconds } =
                self.bench.measure(commit)?
            else {
                self.skipped.insert(commit);
                return Ok(None);
            };
            self.built.insert(commit);
            self.run_seconds.push(run_seconds);
            self.build_seconds.extend(build_seconds);
            (self.is_exact, is_upward) = (exact, higher_is_bad);
            values.push((commit, value));
        }
        let scale = *self.scale.get_or_insert_with(|| Scale::new(values.iter().map(|run| run.1), is_upward));
        self.blocks.push(values.into_iter().map(|(commit, value)| (commit, scale.score(value))).collect());
        Ok(self.blocks.last())
    }

    pub fn new_seed(&mut self) -> u64 {
        self.random.random()
    }

    pub fn value(&self, score: f64) -> f64 {
        self.scale.map_or(score, |scale| scale.value(score))
    }

    pub fn score(&self, value: f64) -> f64 {
        self.scale.map_or(value, |scale| scale.score(value))
    }

    /// The least difference of scores that is worth finding.
    pub fn least(&self) -> f64 {
        /// A threshold of zero would leave the noise without a floor.
        const FINEST: f64 = 1e-9;
        self.threshold.unwrap_or(if self.is_exact { 0.001 } else { 0.02 }).ln_1p().max(FINEST)
    }

    /// What a build costs, in runs.
    pub fn build_cost(&self) -> f64 {
        /// Beyond this, further runs of a built commit would only polish a certainty.
        const DEAREST: f64 = 100.0;
        let mean = |seconds: &[f64]| seconds.iter().sum::<f64>() / seconds.len().max(1) as f64;
        (mean(&self.build_seconds) / mean(&self.run_seconds).max(1e-6)).min(DEAREST)
    }

    /// The nearest commit before this one that is not skipped, or else `floor`.
    pub fn measurable_before(&self, commit: usize, floor: usize) -> usize {
        (floor..commit).rev().find(|earlier| !self.skipped.contains(earlier)).unwrap_or(floor)
    }
}
