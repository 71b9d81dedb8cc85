//! Noise that wanders: each run starts from where the last one was. Left alone, it draws steps and slopes.

use super::Trend;
use crate::sorted::{correlation, quantile, ranks, sorted, within_fences};

/// The standard errors by which runs must follow their neighbours to be said to wander.
const SURENESS: f64 = 2.5;
/// Less than this changes no advice.
const LEAST_CORRELATION: f64 = 0.3;
/// The nats by which trends must fit better than wandering does.
const NEEDED: f64 = 5.0;

/// The rank correlation of each value with the next, where it is beyond chance.
pub(crate) fn wander(values: &[f64]) -> Option<f64> {
    let ranks = ranks(values);
    Some(correlation(&ranks, ranks.get(1..)?))
        .filter(|&it| it >= LEAST_CORRELATION && it * (values.len() as f64).sqrt() >= SURENESS)
}

/// Whether values follow the trends more closely than wandering alone would make them: a likelihood ratio of two
/// autoregressions. `moves` are what the trends add to each value, and `rest` is what is left.
pub(super) fn are_beyond_wander(trends: &[Trend], moves: &[f64], rest: &[f64]) -> bool {
    let count = rest.len();
    // A spike would pass for a huge stride.
    let ascending = sorted(rest.iter().copied());
    let (kept, center) = (within_fences(&ascending, 0.0), quantile(&ascending, 0.5));
    let tame = |rest: f64| if (kept[0]..=kept[kept.len() - 1]).contains(&rest) { rest - center } else { 0.0 };
    let values: Vec<f64> = rest.iter().zip(moves).map(|(&rest, moved)| tame(rest) + moved).collect();

    let mut best = [f64::NEG_INFINITY; 2];
    for memory in (0..25).map(|step| 0.04 * f64::from(step)) {
        let first = (1.0 - memory * memory).sqrt();
        let strides = |values: &[f64]| -> Vec<f64> {
            [first * values[0]]
                .into_iter()
                .chain(values.windows(2).map(|it| it[1] - memory * it[0]))
                .collect()
        };
        let level = strides(&vec![1.0; count]);
        let alone = without(&strides(&values), &level);
        let with_trends = without(&alone, &without(&strides(moves), &level));
        for (best, strides) in best.iter_mut().zip([alone, with_trends]) {
            *best = best.max(first.ln() - count as f64 / 2.0 * dot(&strides, &strides).ln());
        }
    }
    // A place that was searched for fits by luck more easily.
    let places = trends.iter().filter(|trend| trend.span != (0..count)).count();
    let needed = NEEDED + places as f64 * (count as f64).ln();
    best[1] >= best[0] + needed
}

/// What a multiple of `shape` leaves of the values.
fn without(values: &[f64], shape: &[f64]) -> Vec<f64> {
    let factor = dot(values, shape) / dot(shape, shape).max(f64::MIN_POSITIVE);
    values.iter().zip(shape).map(|(value, shape)| value - factor * shape).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
