//! How far a series wanders on its own, judged from its moves so that its steps do not count.

use super::{LEAST_NOISE, large_size, moves};
use crate::robust::{inflation, lag_correlation, mean};

/// A step is more than a lucky draw of machines at this many standard errors.
const STANDS_OUT: f32 = 4.0;

pub(super) struct Variation {
    variance: f32,
    /// How many runs count as one, where a machine tends to be kept for the next run.
    inflation: f32,
}

impl Variation {
    pub fn of(series: &[f32]) -> Self {
        let mut sizes: Vec<f32> = moves(series).iter().map(|it| it.size).collect();
        let reach = 1.2 * large_size(sizes.iter().copied());
        sizes.iter_mut().for_each(|size| *size = size.clamp(-reach, reach));
        // Where each point keeps a part of the last, a move is undone by half of the rest. The
        // estimate errs by about 0.1, which is not held against independent runs.
        let kept = (1.0 + 2.0 * lag_correlation(&sizes)).min(0.85);
        let kept = if kept > 0.25 { kept } else { 0.0 };
        let variance = mean(sizes.iter().map(|size| size * size)) / (2.0 * (1.0 - kept));
        Self { variance: variance.max(LEAST_NOISE.powi(2)), inflation: inflation(kept) }
    }

    /// The size of a step between levels of so many runs, over the least that stands out.
    pub fn prominence(&self, step: f32, runs: [usize; 2]) -> f32 {
        let shares = runs.map(|runs| (self.inflation / runs as f32).min(1.0));
        step.abs() / (STANDS_OUT * (self.variance * (shares[0] + shares[1])).sqrt())
    }
}
