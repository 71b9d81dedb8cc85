//! Columns of numbers as short strings, which `assets/data.js` unpacks when a graph is drawn.
//!
//! An integer is stored as its difference from the one before, with the sign in the lowest bit, five
//! bits to a character and a sixth that says more follow. A point takes two or three characters.

use serde::Serialize;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Each value is its integer times ten to the `exponent`.
#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Values {
    exponent: i32,
    packed: String,
}

/// Keeps four digits of the smallest value and of the spread, and every digit of a count.
pub(super) fn values(values: &[f64], exact: bool) -> Values {
    let (mut low, mut high, mut smallest) = (f64::MAX, f64::MIN, f64::MAX);
    for &value in values.iter().filter(|value| value.is_finite()) {
        (low, high) = (low.min(value), high.max(value));
        smallest = if value == 0.0 { smallest } else { smallest.min(value.abs()) };
    }
    let decade = |value: f64| value.log10().floor().clamp(-280.0, 308.0) as i32;
    let wanted = decade(if high > low { smallest.min(high - low) } else { smallest }) - 3;
    let is_whole = values.iter().all(|value| value.fract() == 0.0);
    let wanted = match (is_whole, exact) {
        (true, true) => 0,
        (true, false) => wanted.max(0),
        (false, _) => wanted,
    };
    // A script's numbers hold fifteen digits.
    let exponent = wanted.max(decade(low.abs().max(high.abs())) - 14);
    let step = 10f64.powi(exponent);
    let integer = |value: &f64| if value.is_finite() { (value / step).round() as i64 } else { 0 };
    let mut packed = String::with_capacity(3 * values.len());
    differences(values.iter().map(integer)).for_each(|difference| push(&mut packed, difference));
    Values { exponent, packed }
}

/// For integers that mostly advance evenly: pairs of a difference and how often it repeats.
pub(super) fn runs(integers: impl Iterator<Item = i64>) -> String {
    let mut packed = String::new();
    let mut differences = differences(integers).peekable();
    while let Some(difference) = differences.next() {
        let mut repeats = 1;
        while differences.next_if_eq(&difference).is_some() {
            repeats += 1;
        }
        push(&mut packed, difference);
        push(&mut packed, repeats);
    }
    packed
}

fn differences(integers: impl Iterator<Item = i64>) -> impl Iterator<Item = i64> {
    integers.scan(0, |previous, integer| Some(integer - std::mem::replace(previous, integer)))
}

fn push(packed: &mut String, integer: i64) {
    let mut rest = integer.unsigned_abs() << 1 | u64::from(integer < 0);
    while rest >= 32 {
        packed.push(char::from(DIGITS[32 + (rest % 32) as usize]));
        rest /= 32;
    }
    packed.push(char::from(DIGITS[rest as usize]));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn integers(packed: &str) -> Vec<i64> {
        let digits: Vec<_> =
            packed.bytes().map(|it| DIGITS.iter().position(|&digit| digit == it).unwrap()).collect();
        let integer = |digits: &[usize]| {
            let bits = digits.iter().rev().fold(0, |bits, &digit| bits * 32 + digit as i64 % 32);
            if bits % 2 == 1 { -(bits / 2) } else { bits / 2 }
        };
        digits.split_inclusive(|&digit| digit < 32).map(integer).collect()
    }

    fn round_trip(original: &[f64], exact: bool) -> Vec<f64> {
        let Values { exponent, packed } = values(original, exact);
        let sums = integers(&packed).into_iter().scan(0, |sum, difference| {
            *sum += difference;
            Some(*sum)
        });
        sums.map(|sum| format!("{sum}e{exponent}").parse().unwrap()).collect()
    }

    #[test]
    fn a_spike_costs_the_other_values_no_digits() {
        assert_eq!(round_trip(&[27.1234, 9e7, -30.5, 0.0], false), [27.12, 9e7, -30.5, 0.0]);
    }

    #[test]
    fn counts_and_very_quiet_series_keep_their_differences() {
        let counts = [1_234_567_891.0, 2_234_567_892.0];
        assert_eq!(round_trip(&counts, true), counts);
        assert_eq!(round_trip(&[1000.0001, 1000.0002], false), [1000.0001, 1000.0002]);
    }

    #[test]
    fn extreme_values_stay_finite() {
        assert_eq!(round_trip(&[1e300, -1e300, 1e-300], false), [1e300, -1e300, 0.0]);
        assert_eq!(round_trip(&[0.0, 0.0], false), [0.0, 0.0]);
    }

    #[test]
    fn evenly_spaced_commits_take_one_pair() {
        assert_eq!(integers(&runs((0..1000).map(|index| 7 + 3 * index))), [7, 1, 3, 999]);
    }
}
