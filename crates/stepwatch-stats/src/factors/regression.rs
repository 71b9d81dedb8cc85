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

/// Fits through the origin, reweighting with Cauchy's function.
pub(super) fn robust_regression(columns: &[Vec<f32>], targets: &[f32]) -> Fit {
    let count = columns.len();
    let mut trust = vec![1.0; targets.len()];
    let mut fit = Fit { weights: Vec::new(), errors: Vec::new(), noise: 0.0 };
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
        fit = Fit { weights, errors, noise };
    }
    fit
}
