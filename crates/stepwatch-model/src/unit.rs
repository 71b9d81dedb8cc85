//! Base units, and how a value is shown to a person.

use std::sync::Arc;

/// A series' unit. Readers convert to these on the way in; only display picks another scale.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Unit {
    /// The input named none, and values are as given.
    #[default]
    Unspecified,
    Nanoseconds,
    Bytes,
    BytesPerSecond,
    /// A rate of the named thing, such as `ops`.
    PerSecond(Arc<str>),
    /// Any other unit, as the input spelled it.
    Other(Arc<str>),
}

impl Unit {
    /// The unit of stored values, as JSON gives it.
    pub fn symbol(&self) -> String {
        match self {
            Self::Unspecified => String::new(),
            Self::Nanoseconds => "ns".into(),
            Self::Bytes => "B".into(),
            Self::BytesPerSecond => "B/s".into(),
            Self::PerSecond(what) => format!("{what}/s"),
            Self::Other(unit) => unit.to_string(),
        }
    }

    /// The multiple that suits a value, as its size and its symbol: `(1000.0, "µs")`.
    pub fn multiple(&self, value: f64) -> (f64, String) {
        let among = |step: f64, symbols: &[&str]| {
            let power =
                (1..symbols.len()).take_while(|&power| value.abs() >= step.powi(power as i32)).count();
            (step.powi(power as i32), symbols[power].to_owned())
        };
        match self {
            Self::Nanoseconds => among(1000.0, &["ns", "µs", "ms", "s"]),
            Self::Bytes => among(1024.0, &["B", "KiB", "MiB", "GiB", "TiB"]),
            Self::BytesPerSecond => among(1024.0, &["B/s", "KiB/s", "MiB/s", "GiB/s", "TiB/s"]),
            Self::Unspecified | Self::PerSecond(_) | Self::Other(_) => (1.0, self.symbol()),
        }
    }

    /// The value to four digits, in the multiple that suits it: `27.12 µs`, `1.5 MiB`.
    pub fn format(&self, value: f64) -> String {
        let (size, symbol) = self.multiple(value);
        let number = format_number(value / size);
        if symbol.is_empty() { number } else { format!("{number} {symbol}") }
    }
}

/// A number to four significant digits, without trailing zeros: `0.0123`, `27.1`, `52340`, `1.235M`.
pub fn format_number(value: f64) -> String {
    let magnitude = value.abs();
    if magnitude == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e15).contains(&magnitude) {
        return format!("{value:.3e}");
    }
    let (scale, suffix) = [(1e12, "T"), (1e9, "G"), (1e6, "M")]
        .into_iter()
        .find(|&(scale, _)| magnitude >= scale)
        .unwrap_or((1.0, ""));
    let decimals = (3.0 - (magnitude / scale).log10().floor()).max(0.0) as usize;
    let digits = format!("{:.decimals$}", value / scale);
    let digits = if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{digits}{suffix}")
}

/// A fraction as a percentage, with more decimals the smaller it is: `0.42%`, `12.3%`, `250%`.
pub fn format_percent(fraction: f64) -> String {
    let percent = fraction * 100.0;
    match percent.abs() {
        size if size >= 1e6 => format!("{}%", format_number(percent)),
        size if size >= 100.0 || size == 0.0 => format!("{percent:.0}%"),
        size if size >= 1.0 => format!("{percent:.1}%"),
        _ => format!("{percent:.2}%"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_shown_in_the_multiple_that_suits_them() {
        for (unit, value, shown) in [
            (Unit::Nanoseconds, 27.1234, "27.12 ns"),
            (Unit::Nanoseconds, 13_940.0, "13.94 µs"),
            (Unit::Nanoseconds, 25e12, "25000 s"),
            (Unit::Nanoseconds, -1500.0, "-1.5 µs"),
            (Unit::Bytes, 1_572_864.0, "1.5 MiB"),
            (Unit::PerSecond("ops".into()), 1_431_759.0, "1.432M ops/s"),
            (Unit::Unspecified, 0.0, "0"),
            (Unit::Unspecified, 100.0, "100"),
            (Unit::Unspecified, 0.012_34, "0.01234"),
            (Unit::Unspecified, 2.5e-9, "2.500e-9"),
        ] {
            assert_eq!(unit.format(value), shown);
        }
    }

    #[test]
    fn small_percentages_keep_their_digits() {
        assert_eq!([0.0042, -0.123, 2.5, 0.0].map(format_percent), ["0.42%", "-12.3%", "250%", "0%"]);
    }
}
