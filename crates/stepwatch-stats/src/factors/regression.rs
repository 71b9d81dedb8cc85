//! Least squares that outliers do not move.

use nalgebra::{DMatrix, DVector};

use super::typical_size;
use crate::robust::dot;

pub(super) struct Fit {
    /// One for each column.
    pub weights: Vec<f32>,
    pub errors: Vec<f32>,
    /// The typical size of the errors.
    pub noise: f32,
}

/// Fits through the origin, reweighting with Cauchy's function. Least squares is a poor start when a
/// third of the targets are outliers, so the one of `starts` that half the targets agree with, to
/// within 1, is used if there is any.
pub(super) fn robust_regression(columns: &[Vec<f32>], targets: &[f32], starts: &[Vec<f32>]) -> Fit {
    let count = columns.len();
    let errors_of = |weights: &[f32]| {
        let mut errors = targets.to_vec();
        for (column, weight) in columns.iter().zip(weights) {
            errors.iter_mut().zip(column).for_each(|(error, x)| *error -= weight * x);
        }
        errors
    };
    let trust_within = |errors: &[f32], reach: f32| -> Vec<f32> {
        errors.iter().map(|error| (1.0 + (error / reach).powi(2)).recip()).collect()
    };
    let agreement = |trust: &Vec<f32>| trust.iter().sum::<f32>();
    let start = (starts.iter().map(|start| trust_within(&errors_of(start), 1.0)))
        .max_by(|a, b| agreement(a).total_cmp(&agreement(b)))
        .filter(|trust| agreement(trust) > 0.4 * targets.len() as f32);
    let has_start = start.is_some();
    let mut trust = start.unwrap_or_else(|| vec![1.0; targets.len()]);
    let mut fit = Fit { weights: Vec::new(), errors: Vec::new(), noise: 0.0 };
    for _ in 0..3 {
        if has_start {
            // Squared, the weights let go of an outlier altogether.
            trust.iter_mut().for_each(|trust| *trust *= *trust);
        }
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
        let errors = errors_of(&weights);
        let noise = typical_size(errors.iter().copied());
        trust = trust_within(&errors, if has_start { 1.5 } else { (1.5 * noise).max(1e-9) });
        fit = Fit { weights, errors, noise };
    }
    fit
}
