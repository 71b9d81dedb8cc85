//! Numbers as .NET prints them in its invariant culture, so that reports match jit-analyze's.

use stepwatch_codediff::Metric;

use crate::wording::group_digits;

/// `2,000.00 %`. Moving the point rounds the exact ratio, which multiplying by 100 would not.
pub fn percent(ratio: f64) -> String {
    if !ratio.is_finite() {
        return if ratio.is_nan() {
            "0.00 %".into()
        } else {
            format!("{}Infinity", if ratio < 0.0 { "-" } else { "" })
        };
    }
    let digits = format!("{:.4}", ratio.abs()).replace('.', "");
    let (whole, fraction) = digits.split_at(digits.len() - 2);
    let whole = whole.parse().map_or_else(|_| whole.into(), group_digits);
    format!("{}{whole}.{fraction} %", if ratio < 0.0 { "-" } else { "" })
}

pub(super) fn delta(metric: Metric, value: f64) -> String {
    if metric == Metric::PerfScore { format!("{value:.2}") } else { value.to_string() }
}

/// The shortest text that reads back as this value.
pub fn exact(value: f64) -> String {
    let scientific = format!("{value:E}");
    match scientific.split_once("E-") {
        Some((digits, exponent)) if value.abs() < 1e-4 => format!("{digits}E-{exponent:0>2}"),
        _ => (value + 0.0).to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentages_round_the_exact_ratio_and_keep_a_tiny_loss() {
        let ratios = [1.0 / 32.0, 3.0 / 32.0, 3.0 / 800.0, 1.0 / 160.0, 20.0, -1e-6, -1.0, f64::INFINITY];
        let expected =
            ["3.12 %", "9.38 %", "0.37 %", "0.63 %", "2,000.00 %", "-0.00 %", "-100.00 %", "Infinity"];
        assert_eq!(ratios.map(percent), expected);
        assert_eq!([0.0001, -0.000025, 73.5, -0.0].map(exact), ["0.0001", "-2.5E-05", "73.5", "0"]);
    }
}
