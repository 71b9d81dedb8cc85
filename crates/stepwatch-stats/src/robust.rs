//! Estimators that a few wild values do not move. All give 0 for no values.
//!
//! They work in single precision, on values that a [`Scale`](crate::Scale) has brought near zero.

/// A Gaussian's standard deviation over its median absolute deviation.
pub const MAD_TO_SPREAD: f32 = 1.4826;

/// An integer that sorts as the float does. Integers sort and select several times faster.
pub(crate) fn sort_key(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    bits ^ (((bits as i32 >> 31) as u32) | 1 << 31)
}

fn from_sort_key(key: u32) -> f32 {
    f32::from_bits(key ^ (((!key as i32 >> 31) as u32) | 1 << 31))
}

/// In the order of [`f64::total_cmp`], by way of integers.
pub(crate) fn sorted(values: &[f64]) -> Vec<f64> {
    let flip_negative = |bits: i64| bits ^ (bits >> 63 & i64::MAX);
    let mut keys: Vec<i64> = values.iter().map(|value| flip_negative(value.to_bits() as i64)).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| f64::from_bits(flip_negative(key) as u64)).collect()
}

/// With room for all that a filter might let through, so that it never has to grow.
fn sort_keys(values: impl Iterator<Item = f32>) -> Vec<u32> {
    let mut keys = Vec::with_capacity(values.size_hint().1.unwrap_or(0));
    keys.extend(values.map(sort_key));
    keys
}

/// The value that `fraction` of the others lie below, without interpolation.
pub fn quantile(values: impl IntoIterator<Item = f32>, fraction: f32) -> f32 {
    let mut keys = sort_keys(values.into_iter());
    let Some(last) = keys.len().checked_sub(1) else { return 0.0 };
    from_sort_key(*keys.select_nth_unstable((last as f32 * fraction).round() as usize).1)
}

pub fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    let mut keys = sort_keys(values.into_iter());
    let count = keys.len();
    if count == 0 {
        return 0.0;
    }
    let (below, &mut upper, _) = keys.select_nth_unstable(count / 2);
    let lower = if count.is_multiple_of(2) { below.iter().copied().max().unwrap_or(upper) } else { upper };
    from_sort_key(lower).midpoint(from_sort_key(upper))
}

pub(crate) fn median_of_sorted(sorted: &[f32]) -> f32 {
    match sorted.len() {
        0 => 0.0,
        count => sorted[(count - 1) / 2].midpoint(sorted[count / 2]),
    }
}

/// The standard deviation that the median distance from `center` implies.
pub fn spread(values: &[f32], center: f32) -> f32 {
    MAD_TO_SPREAD * median(values.iter().map(|value| (value - center).abs()))
}

/// As [`spread`], in logarithmic time.
pub(crate) fn spread_of_sorted(sorted: &[f32], center: f32) -> f32 {
    // The nearest values are a stretch, which slides right while that brings it nearer.
    let reach_of_nearest = |count: usize| {
        let (mut start, mut latest) = (0, sorted.len() - count);
        while start < latest {
            let middle = start.midpoint(latest);
            if center - sorted[middle] > sorted[middle + count] - center {
                start = middle + 1;
            } else {
                latest = middle;
            }
        }
        (sorted[start] - center).abs().max((sorted[start + count - 1] - center).abs())
    };
    match sorted.len() {
        0 => 0.0,
        count => {
            MAD_TO_SPREAD * reach_of_nearest(count.div_ceil(2)).midpoint(reach_of_nearest(count / 2 + 1))
        }
    }
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) = values.into_iter().fold((0.0, 0_u32), |(sum, count), value| (sum + value, count + 1));
    sum / count.max(1) as f32
}

/// The mean once values are pulled to within `reach` of `center`: nearly as precise as the mean,
/// nearly as robust as the median.
pub fn clipped_mean(values: &[f32], center: f32, reach: f32) -> f32 {
    center + mean(values.iter().map(|value| (value - center).max(-reach).min(reach)))
}

/// The correlation of each value with the next, for values around zero.
pub fn lag_correlation(values: &[f32]) -> f32 {
    let power = dot(values, values);
    if power > 0.0 { dot(values, &values[1..]) / power } else { 0.0 }
}

/// The correlation of each mark with the next.
pub(crate) fn stickiness(marks: &[bool]) -> f32 {
    let share = mean(marks.iter().map(|&mark| f32::from(mark)));
    lag_correlation(&marks.iter().map(|&mark| f32::from(mark) - share).collect::<Vec<_>>())
}

/// By how much correlation inflates the variance of a mean of many points.
pub fn inflation(correlation: f32) -> f32 {
    let correlation = correlation.clamp(0.0, 0.95);
    (1.0 + correlation) / (1.0 - correlation)
}

/// The standard deviation that the moves between points `lag` apart imply. Steps do not disturb it.
pub fn spread_of_moves(values: &[f32], lag: usize) -> f32 {
    // The upper quartile of the distance between two draws of a Gaussian, in standard deviations.
    const UPPER_QUARTILE: f32 = 1.627;
    let later = values.get(lag..).unwrap_or_default();
    quantile(values.iter().zip(later).map(|(a, b)| (a - b).abs()), 0.75) / UPPER_QUARTILE
}

/// The sum of products, over the shorter slice.
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Independent sums, so that the compiler may vectorise without reordering any of them.
    const LANES: usize = 8;
    let count = a.len().min(b.len());
    let ((a_chunks, a_rest), (b_chunks, b_rest)) =
        (a[..count].as_chunks::<LANES>(), b[..count].as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// The median of each value and two neighbours on each side; fewer near the ends.
pub fn running_median(values: &[f32]) -> Vec<f32> {
    let lower = |a: f32, b: f32| if a < b { a } else { b };
    let higher = |a: f32, b: f32| if a < b { b } else { a };
    let of_three = |a, b, c| higher(lower(a, b), lower(higher(a, b), c));
    let mut smooth = values.to_vec();
    if let [a, b, c, ..] = *values {
        smooth[..2].fill(of_three(a, b, c));
    }
    if let [.., a, b, c] = *values {
        smooth[values.len() - 2..].fill(of_three(a, b, c));
    }
    for (middle, five) in smooth.iter_mut().skip(2).zip(values.windows(5)) {
        let low = higher(lower(five[0], five[1]), lower(five[3], five[4]));
        let high = lower(higher(five[0], five[1]), higher(five[3], five[4]));
        *middle = of_three(low, five[2], high);
    }
    smooth
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn medians_and_quantiles_order_negative_values() {
        assert_eq!(median([3.0, -7.0, 0.0, -1.0, 9.0]), 0.0);
        assert_eq!(median([3.0, -7.0, -2.0, -1.0]), -1.5);
        assert_eq!(median([]), 0.0);
        assert_eq!(quantile([4.0, -1.0, 2.0, 3.0, -5.0], 0.25), -1.0);
    }

    #[test]
    fn sorted_values_have_the_same_spread_either_way() {
        let all = [-9.0, -2.5, -2.5, -0.1, 0.0, 0.3, 0.3, 0.3, 1.0, 40.0];
        for chosen in 0..1 << all.len() {
            let sorted: Vec<f32> =
                (0..all.len()).filter(|at| chosen >> at & 1 == 1).map(|at| all[at]).collect();
            for center in [median_of_sorted(&sorted), -20.0, 0.3, 50.0] {
                assert_eq!(spread_of_sorted(&sorted, center), spread(&sorted, center), "{sorted:?} {center}");
            }
        }
    }

    #[test]
    fn the_running_median_drops_two_spikes_and_keeps_a_step() {
        let values = [1.0, 1.0, 9.0, 9.0, 1.0, 1.0, 1.0, 5.0, 5.0, 5.0];
        assert_eq!(running_median(&values), [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 5.0, 5.0, 5.0]);
    }

    #[test]
    fn alternating_values_correlate_negatively() {
        let values: Vec<f32> = (0..20).map(|at| if at % 2 == 0 { 1.0 } else { -1.0 }).collect();
        assert_eq!(lag_correlation(&values), -0.95);
    }
}
