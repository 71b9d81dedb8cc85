//! Weights and percentages as integers. Floats go no further than this.

use crate::{Error, ErrorKind};

/// Percentages count in billionths, so that decimal ones are exact and equal shares tie.
const PARTS: f64 = 1e9;

/// Scales all by one power of two, which keeps their ratios, until the largest fills 64 bits.
pub(crate) fn from_floats(weights: &[f64]) -> Result<Vec<u64>, Error> {
    if let Some(index) = weights.iter().position(|weight| !(0.0..=f64::MAX).contains(weight)) {
        let (place, weight) = (index + 1, weights[index]);
        let message = format!("weight number {place} is {weight}; a weight must be finite, and 0 or more");
        return Err(Error::new(ErrorKind::Weight, message));
    }
    let top = weights.iter().map(|&weight| split(weight).1).max().unwrap_or_default();
    let scale = |&weight: &f64| {
        let (mantissa, exponent) = split(weight);
        let scaled = (mantissa << 11).checked_shr(top - exponent).unwrap_or(0);
        scaled.max(u64::from(mantissa > 0))
    };
    Ok(weights.iter().map(scale).collect())
}

/// The 53-bit mantissa and the biased exponent.
fn split(number: f64) -> (u64, u32) {
    let bits = number.abs().to_bits();
    let (fraction, exponent) = (bits & ((1 << 52) - 1), (bits >> 52) as u32);
    if exponent == 0 { (fraction, 1) } else { (fraction | (1 << 52), exponent) }
}

pub(crate) fn from_percentages(percentages: &[f64]) -> Result<Vec<u64>, Error> {
    if let Some(percent) = percentages.iter().find(|percent| !(0.0..=100.0).contains(*percent)) {
        let message = format!("{percent} is no percentage; give a number from 0 to 100");
        return Err(Error::new(ErrorKind::Percentages, message));
    }
    let parts: Vec<u64> = percentages.iter().map(|percent| (percent * PARTS).round() as u64).collect();
    let (sum, whole) = (parts.iter().sum::<u64>(), 100 * PARTS as u64);
    // Each may have been rounded, as thirds are.
    if sum.abs_diff(whole) > parts.len() as u64 {
        let (advice, gap) =
            (if sum < whole { "add" } else { "take off" }, sum.abs_diff(whole) as f64 / PARTS);
        let message = format!("the percentages add up to {}, not 100; {advice} {gap}", sum as f64 / PARTS);
        return Err(Error::new(ErrorKind::Percentages, message));
    }
    Ok(parts)
}
