//! Summaries of values that are in ascending order. None takes an empty slice.

/// A Gaussian's standard deviation over its median absolute deviation.
const MAD_TO_SPREAD: f64 = 1.4826;
/// A value this many spreads from the median is an outlier. A Gaussian has one in 16,000.
const FENCE: f64 = 4.0;

pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Interpolates between neighbours, as R's default does.
pub(crate) fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let place = (sorted.len() - 1) as f64 * fraction;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    if below == above { below } else { below * (1.0 - place.fract()) + above * place.fract() }
}

/// The standard deviation that the median distance from the median implies.
pub(crate) fn robust_spread(sorted: &[f64]) -> f64 {
    let center = quantile(sorted, 0.5);
    let mut distances: Vec<f64> = sorted.iter().map(|value| (value - center).abs()).collect();
    MAD_TO_SPREAD * *distances.select_nth_unstable_by(sorted.len() / 2, f64::total_cmp).1
}

/// The mean and the standard deviation.
pub(crate) fn moments(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values[0] + values.iter().map(|value| (value - values[0]) / count).sum::<f64>();
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / (count - 1.0).max(1.0)).sqrt())
}

/// The values that are no outliers. The spread counts as at least `least_spread`.
pub(crate) fn within_fences(sorted: &[f64], least_spread: f64) -> &[f64] {
    // The spread of a few values is often far too low.
    let fence = FENCE * (1.0 + 4.0 / sorted.len() as f64);
    let (center, reach) = (quantile(sorted, 0.5), fence * robust_spread(sorted).max(least_spread));
    let start = sorted.partition_point(|&value| value < center - reach);
    let end = sorted.partition_point(|&value| value <= center + reach);
    if start < end { &sorted[start..end] } else { sorted }
}

/// Ranks from 0, where equal values share their mean rank. `values` may be in any order.
pub(crate) fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut start) = (vec![0.0; values.len()], 0);
    for equal in order.chunk_by(|&a, &b| values[a] == values[b]) {
        equal.iter().for_each(|&at| ranks[at] = start as f64 + (equal.len() - 1) as f64 / 2.0);
        start += equal.len();
    }
    ranks
}

/// Pearson's, over the shorter slice; 0 where either is constant. The values may be in any order.
pub(crate) fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let count = a.len().min(b.len());
    if count < 3 {
        return 0.0;
    }
    let ((mean_a, spread_a), (mean_b, spread_b)) = (moments(&a[..count]), moments(&b[..count]));
    let products: f64 = a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum();
    let correlation = products / (count - 1) as f64 / spread_a / spread_b;
    if correlation.is_finite() { correlation.clamp(-1.0, 1.0) } else { 0.0 }
}
