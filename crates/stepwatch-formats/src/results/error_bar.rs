//! Turns the error bars that harnesses print into the standard error of an estimate.
//!
//! Each is NaN where its input cannot say, and the sink keeps only what is finite and positive.

use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// How much more the median of normal samples varies than their mean: √(π/2).
const MEDIAN_TO_MEAN: f64 = 1.253_314;

/// The interquartile range of a normal distribution, in standard deviations.
const QUARTILE_RANGE: f64 = 1.348_980;

/// Beyond this many samples Student's quantiles are within 1% of their limit.
const MANY: usize = 400;

#[derive(Clone, Copy)]
pub(crate) enum Level {
    P95,
    P999,
}

impl Level {
    /// Half of a confidence interval from `count` samples, in standard errors.
    fn quantile(self, count: f64) -> f64 {
        static KNOWN: [[OnceLock<f64>; MANY + 1]; 2] = [const { [const { OnceLock::new() }; MANY + 1] }; 2];
        let count = (count as usize).min(MANY);
        *KNOWN[self as usize][count].get_or_init(|| {
            let upper = match self {
                Self::P95 => 0.975,
                Self::P999 => 0.9995,
            };
            StudentsT::new(0.0, 1.0, count as f64 - 1.0)
                .map_or(f64::NAN, |student| student.inverse_cdf(upper))
        })
    }
}

pub(crate) fn of_mean(deviation: f64, count: f64) -> f64 {
    if count >= 2.0 { deviation / count.sqrt() } else { f64::NAN }
}

pub(crate) fn of_median(deviation: f64, count: f64) -> f64 {
    MEDIAN_TO_MEAN * of_mean(deviation, count)
}

/// Outliers move neither a median nor quartiles. Those coincide where a timer is coarse, though.
pub(crate) fn of_median_by_quartiles(range: f64, deviation: f64, count: f64) -> f64 {
    of_median(if range > 0.0 { range / QUARTILE_RANGE } else { deviation }, count)
}

/// From half of Student's confidence interval.
pub(crate) fn of_margin(margin: f64, level: Level, count: f64) -> f64 {
    margin / level.quantile(count)
}

/// From half of a 95% interval that is bootstrapped, or of no stated kind.
pub(crate) fn of_usual_margin(margin: f64) -> f64 {
    margin / 1.959_964
}

/// The number of samples at which a deviation gives this margin.
pub(crate) fn count_behind(margin: f64, level: Level, deviation: f64) -> f64 {
    // Squared, which saves the roots.
    let ratio = |count: usize| level.quantile(count as f64).powi(2) / count as f64;
    let wanted = (margin / deviation).powi(2);
    // Student's interval is the normal one of a few samples less.
    let at_least = (level.quantile(MANY as f64).powi(2) / wanted) as usize;
    let mut low = at_least.clamp(2, MANY - 1);
    let mut high = (low + 8).min(MANY);
    while high - low > 1 {
        let middle = (low + high) / 2;
        *(if ratio(middle) > wanted { &mut low } else { &mut high }) = middle;
    }
    (if ratio(low) * ratio(high) > wanted * wanted { high } else { low }) as f64
}

/// Adds the error of rounding the estimate to the digits that were printed, where those are few.
pub(crate) fn with_rounding(error: f64, printed: &str) -> f64 {
    // Three digits after a comma may be thousands, and then the rounding is slight anyway.
    let decimals = printed.bytes().rev().position(|byte| matches!(byte, b'.' | b',')).unwrap_or(0);
    let step = [1.0, 0.1, 0.01, 0.001, 0.0001].get(decimals).copied().unwrap_or(0.0);
    (error * error + step * step / 12.0).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_agree_with_the_tables() {
        for (level, count, quantile) in
            [(Level::P95, 10.0, 2.262), (Level::P999, 2.0, 636.619), (Level::P999, 15.0, 4.140)]
        {
            assert!((level.quantile(count) - quantile).abs() < 1e-3, "{count}");
        }
        assert!([0.0, 1.0, f64::NAN].iter().all(|&count| Level::P95.quantile(count).is_nan()));
    }

    #[test]
    fn a_margin_and_a_deviation_show_their_count() {
        for count in [2.0_f64, 3.0, 15.0, 100.0] {
            assert_eq!(count_behind(Level::P999.quantile(count) / count.sqrt(), Level::P999, 1.0), count);
        }
    }
}
