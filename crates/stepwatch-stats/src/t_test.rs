//! The two-sample t-test, as .NET's performance autofiler computes it: Welch's statistic, which
//! does not pool the variances, against the critical value for pooled degrees of freedom.

use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, StudentsT};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments {
    pub mean: f64,
    /// The sample variance, with `count - 1` below the line; 0 for one value.
    pub variance: f64,
    pub count: usize,
}

impl Moments {
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let count = values.clone().count();
        let sum = values.clone().sum::<f64>();
        let mean = if sum.is_finite() {
            sum / count.max(1) as f64
        } else {
            values.clone().map(|value| value / count as f64).sum()
        };
        let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count.max(2) - 1) as f64;
        Self { mean, variance, count }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TTest {
    /// Negative when the later mean is higher; infinite when the means differ and nothing varies.
    pub t: f64,
    /// The size that `t` exceeds, either way, in one of twenty tests of unchanged values.
    pub critical: f64,
    /// (before - after) / before.
    pub relative: f64,
    pub freedom: usize,
}

impl TTest {
    pub fn new(before: Moments, after: Moments) -> Self {
        let difference = before.mean - after.mean;
        let error = (before.variance / before.count as f64 + after.variance / after.count as f64).sqrt();
        let freedom = (before.count + after.count).saturating_sub(2).max(1);
        let over = |below: f64| Some(difference / below).filter(|ratio| !ratio.is_nan()).unwrap_or(0.0);
        Self { t: over(error), critical: t_critical(freedom), relative: over(before.mean.abs()), freedom }
    }
}

/// The 97.5% quantile of Student's t.
pub fn t_critical(freedom: usize) -> f64 {
    // The inverse takes tens of microseconds, and each change needs it.
    static KNOWN: [OnceLock<f64>; 256] = [const { OnceLock::new() }; 256];
    let compute = || StudentsT::new(0.0, 1.0, freedom as f64).map_or(f64::INFINITY, |t| t.inverse_cdf(0.975));
    KNOWN.get(freedom).map_or_else(compute, |known| *known.get_or_init(compute))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_scipy() {
        // scipy.stats.ttest_ind(before, after, equal_var=False).statistic and t.ppf(0.975, 7).
        let before = Moments::of([10.1, 9.8, 10.3, 10.0, 9.9].into_iter());
        let after = Moments::of([11.2, 11.9, 11.4, 11.0].into_iter());
        let test = TTest::new(before, after);
        assert!((test.t + 6.409527567012669).abs() < 1e-10, "{}", test.t);
        assert!((test.critical - 2.364624251592784).abs() < 1e-10, "{}", test.critical);
        assert!((test.relative + 1.355 / 10.02).abs() < 1e-12);
    }

    #[test]
    fn constant_sides_differ_surely_or_not_at_all() {
        let constant = |value| Moments::of([value; 4].into_iter());
        assert_eq!(TTest::new(constant(1.0), constant(2.0)).t, f64::NEG_INFINITY);
        assert_eq!(TTest::new(constant(0.0), constant(0.0)).t, 0.0);
    }
}
