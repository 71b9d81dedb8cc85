//! The 20% trimmed mean, with the standard error of Tukey and McLaughlin (1963).

use super::Estimate;
use crate::Moments;

/// Unlike a median it does not leap when the shares of two modes pass one half. One value has no
/// error, and no values give zero.
pub fn trimmed_mean(values: &[f64]) -> Estimate {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let cut = sorted.len() / 5;
    let kept = &sorted[cut..sorted.len() - cut];
    let (Some(&low), Some(&high)) = (kept.first(), kept.last()) else {
        return Estimate { value: 0.0, error: 0.0, freedom: 1.0 };
    };
    let winsorised = Moments::of(sorted.iter().map(|value| value.max(low).min(high)));
    Estimate {
        value: kept.iter().sum::<f64>() / kept.len() as f64,
        error: (winsorised.variance * sorted.len() as f64).sqrt() / kept.len() as f64,
        freedom: (kept.len() - 1).max(1) as f64,
    }
}
