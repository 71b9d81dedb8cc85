//! The value axis: which values it spans, and how they are labelled.

use stepwatch_model::Unit;

use crate::excerpt::sorted;

/// The share of values at either end that may count as spikes.
const SPIKES: f64 = 0.04;

/// The lowest and highest value to make room for. A far spike is left out, since it would flatten
/// the change; the levels never are.
pub(crate) fn extent(values: impl IntoIterator<Item = f64>, levels: [f64; 2]) -> [f64; 2] {
    let values = sorted(values);
    let cut = (values.len() as f64 * SPIKES).round() as usize;
    let bounds = |values: &mut dyn Iterator<Item = f64>| {
        values.chain(levels).fold([f64::MAX, f64::MIN], |[low, high], it| [low.min(it), high.max(it)])
    };
    let [low, high] = bounds(&mut values[cut..values.len() - cut].iter().copied());
    let reach = (high - low) / 2.0;
    bounds(&mut values.iter().copied().filter(|value| (low - reach..=high + reach).contains(value)))
}

#[derive(Debug)]
pub(crate) struct Axis {
    pub low: f64,
    pub high: f64,
    /// What values are divided by for display.
    divisor: f64,
    /// The power of ten that the unit's own multiples leave over, such as `M` or `e-6`.
    pub suffix: String,
    /// May be users' text.
    pub symbol: String,
}

impl Axis {
    pub fn new([low, high]: [f64; 2], unit: &Unit) -> Self {
        let largest = low.abs().max(high.abs());
        let (multiple, symbol) = unit.multiple(largest);
        let shown = largest / multiple;
        let is_readable = shown == 0.0 || (0.01..1e5).contains(&shown);
        let power = if is_readable { 0 } else { (shown.log10() / 3.0).floor().max(-100.0) as i32 * 3 };
        let suffix = match power {
            0 => String::new(),
            3 => "k".into(),
            6 => "M".into(),
            9 => "G".into(),
            12 => "T".into(),
            _ => format!("e{power}"),
        };
        Self { low, high, divisor: multiple * 10f64.powi(power), suffix, symbol }
    }

    /// The axis with a margin at both ends, so that no point sits on the frame.
    pub fn padded(mut self) -> Self {
        let span = self.high / 2.0 - self.low / 2.0;
        let margin = if span > 0.0 { span * 0.16 } else { self.high.abs().max(self.divisor) * 0.05 };
        (self.low, self.high) = ((self.low - margin).max(f64::MIN), (self.high + margin).min(f64::MAX));
        self
    }

    /// From 0 at the bottom to 1 at the top. Halving first keeps the widest span finite.
    pub fn fraction(&self, value: f64) -> f64 {
        let fraction = (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0);
        if fraction.is_nan() { 0.5 } else { fraction.clamp(0.0, 1.0) }
    }

    fn span(&self) -> f64 {
        self.high / self.divisor - self.low / self.divisor
    }

    /// The value as a bare number, precise enough to tell `steps` places along the axis apart.
    pub fn number(&self, value: f64, steps: f64) -> String {
        let decimals = if self.span() > 0.0 { -(self.span() / steps).log10().floor() } else { 2.0 };
        format!("{:.*}", decimals.clamp(0.0, 12.0) as usize, value / self.divisor)
    }

    /// A few round values, each with its label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let rough = self.span() / 6.0;
        let decade = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|it| it * decade).into_iter().find(|&step| step >= rough);
        let step = step.unwrap_or(10.0 * decade);
        let decimals = (-step.log10().floor()).clamp(0.0, 12.0) as usize;
        let first = (self.low / self.divisor / step).ceil();
        (0..=6)
            // Adding zero turns a negative zero into a plain one.
            .map(|index| (first + f64::from(index)) * step + 0.0)
            .take_while(|tick| tick * self.divisor <= self.high)
            .map(|tick| (tick * self.divisor, format!("{tick:.decimals$}{}", self.suffix)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_spike_is_left_out_and_a_short_level_is_not() {
        let values = [10.0; 60].into_iter().chain([9.5, 500.0, 12.0]);
        assert_eq!(extent(values, [10.0, 12.0]), [9.5, 12.0]);
    }

    #[test]
    fn ticks_are_round_in_the_multiple_shown() {
        for (extent, unit, expected) in [
            ([26_400.0, 31_900.0], Unit::Nanoseconds, vec!["27", "28", "29", "30", "31"]),
            ([1000.0, 4200.0], Unit::Bytes, vec!["1", "2", "3", "4"]),
            ([1.0001e9, 1.0009e9], Unit::Unspecified, vec!["1.0002G", "1.0004G", "1.0006G", "1.0008G"]),
            ([-0.3, 1.2], Unit::Unspecified, vec!["0.0", "0.5", "1.0"]),
        ] {
            let labels: Vec<_> = Axis::new(extent, &unit).ticks().into_iter().map(|tick| tick.1).collect();
            assert_eq!(labels, expected);
        }
    }
}
