//! How much better two bells fit the values than one plateau does.
//!
//! A valley and the distance between two bumps say nothing of the outer flanks. Those of two modes fall off as
//! gently as the inner ones, where a flat density ends at an edge.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::bumps::without_far_ends;
use crate::sorted::moments;

/// How many evenly spaced places may end the plateau.
const PLACES: usize = 12;
const ROUNDS: usize = 6;

/// In nats. Each shape is fitted to the values and to their logarithms, and keeps its better fit.
pub(super) fn advantage_of_two(sorted: &[f64], cut: usize) -> f64 {
    let [low, high] = without_far_ends(sorted, cut);
    let (values, cut) = ([low, high].concat(), low.len());
    let (least, range) = (values[0], values[values.len() - 1] - values[0]);
    // Each scale with the logarithm of its slope over all values, which makes the likelihoods comparable.
    let mut scales = vec![(Vec::from_iter(values.iter().map(|it| (it - least) / range)), 0.0)];
    if least > 0.0 {
        let slope = values.iter().map(|it| (range / it).ln()).sum();
        scales.push((values.iter().map(|it| (it / least).ln()).collect(), slope));
    }
    let best = |fit: &dyn Fn(&[f64]) -> f64| {
        scales.iter().map(|(values, slope)| fit(values) + slope).fold(f64::NEG_INFINITY, f64::max)
    };
    best(&|values| two_bells(values, cut)) - best(&plateau)
}

/// The log-likelihood of two Gaussians of one spread, fitted by expectation and maximisation from the cut.
fn two_bells(sorted: &[f64], cut: usize) -> f64 {
    let (count, mean) = (sorted.len() as f64, moments(sorted).0);
    let mut upper: Vec<f64> = (0..sorted.len()).map(|at| f64::from(at >= cut)).collect();
    let mut likelihood = f64::NEG_INFINITY;
    for _ in 0..ROUNDS {
        let average = |term: &dyn Fn(f64, f64) -> f64| {
            sorted.iter().zip(&upper).map(|(&value, &weight)| term(value, weight)).sum::<f64>() / count
        };
        let share = average(&|_, weight| weight);
        let high = average(&|value, weight| weight * value) / share;
        let low = (mean - share * high) / (1.0 - share);
        let variance = average(&|value, weight| {
            weight * (value - high).powi(2) + (1.0 - weight) * (value - low).powi(2)
        });
        likelihood = -count / 2.0 * (TAU * variance).ln();
        for (value, weight) in sorted.iter().zip(&mut upper) {
            let bell = |center: f64| (-(value - center).powi(2) / (2.0 * variance)).exp();
            let (above, below) = (share * bell(high), (1.0 - share) * bell(low));
            *weight = above / (above + below);
            likelihood += (above + below).ln();
        }
    }
    likelihood
}

/// The log-likelihood of a flat top with half a Gaussian on each side. That may be uniform, normal or skewed.
fn plateau(sorted: &[f64]) -> f64 {
    let (count, last) = (sorted.len() as f64, sorted.len() - 1);
    // At the best fit, a flank's area is this times the cube root of the whole area.
    let flank = |values: &[f64], edge: f64| {
        (FRAC_PI_2 * values.iter().map(|it| (it - edge).powi(2)).sum::<f64>() / count).cbrt()
    };
    let edges = (0..=PLACES).map(|step| last * step / PLACES);
    let edges: Vec<_> = edges
        .map(|at| (sorted[at], flank(&sorted[..at], sorted[at]), flank(&sorted[at..], sorted[at])))
        .collect();
    let mut best = f64::NEG_INFINITY;
    for (at, &(start, below, _)) in edges.iter().enumerate() {
        for &(end, _, above) in &edges[at..] {
            let top = end - start;
            let area =
                (0..ROUNDS).fold(sorted[last] - sorted[0], |area, _| top + (below + above) * area.cbrt());
            best = best.max(-count * (area.ln() + (1.0 - top / area) / 2.0));
        }
    }
    best
}
