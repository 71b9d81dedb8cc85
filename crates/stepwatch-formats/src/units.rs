//! Units as people write them, converted to base units, and the canonical names of metrics.

use stepwatch_model::{Better, Unit};

use crate::text::{clean_name, is_among, keyword};

/// The wall time of one operation.
pub(crate) const TIME: &str = "time";

/// A base unit, and what a value is multiplied by to be in it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Scale {
    pub unit: Unit,
    pub factor: f64,
}

impl Scale {
    /// Any text is a unit; one that is not known stays as it is written.
    pub fn of(text: &str) -> Self {
        Self::known(text).unwrap_or_else(|| {
            let unit = if matches!(text, "" | "-") {
                Unit::Unspecified
            } else {
                Unit::Other(clean_name(text).into())
            };
            Self { unit, factor: 1.0 }
        })
    }

    pub fn known(text: &str) -> Option<Self> {
        let text = text.trim();
        let Some((amount, per)) = text.rsplit_once('/').or_else(|| text.rsplit_once(" per ")) else {
            return Self::amount(text).or_else(|| Self::abbreviated_rate(text));
        };
        let (amount, per) = (amount.trim(), per.trim());
        if is_among(per, "op ops operation iter iteration it call loop run req request") {
            return Self::amount(amount);
        }
        Self::rate(amount, 1e9 / nanoseconds(per)?)
    }

    fn amount(text: &str) -> Option<Self> {
        let (unit, factor) = if let Some(factor) = nanoseconds(text) {
            (Unit::Nanoseconds, factor)
        } else if let Some(factor) = bytes(text) {
            (Unit::Bytes, factor)
        } else if is_among(text, "% count cycles instructions allocs allocations") {
            (Unit::Other(text.to_ascii_lowercase().into()), 1.0)
        } else {
            return None;
        };
        Some(Self { unit, factor })
    }

    fn abbreviated_rate(text: &str) -> Option<Self> {
        match text.to_ascii_lowercase().as_str() {
            "hz" => Self::rate("ops", 1.0),
            "rps" => Self::rate("req", 1.0),
            "qps" => Self::rate("queries", 1.0),
            "tps" => Self::rate("transactions", 1.0),
            "fps" => Self::rate("frames", 1.0),
            "iops" => Self::rate("io", 1.0),
            "flops" => Self::rate("flop", 1.0),
            "kflops" => Self::rate("flop", 1e3),
            "mflops" => Self::rate("flop", 1e6),
            "gflops" => Self::rate("flop", 1e9),
            "tflops" => Self::rate("flop", 1e12),
            _ => {
                let amount = text.strip_suffix("ps").filter(|amount| bytes(amount).is_some())?;
                let counts_bits = amount.ends_with('b');
                Self::rate(amount, if counts_bits { 0.125 } else { 1.0 })
            }
        }
    }

    fn rate(amount: &str, per_second: f64) -> Option<Self> {
        if let Some(factor) = bytes(amount) {
            return Some(Self { unit: Unit::BytesPerSecond, factor: factor * per_second });
        }
        // Time for each second, such as pauses in `ms/s`, is a cost and not a rate of work.
        if nanoseconds(amount).is_some() {
            return None;
        }
        let multiple =
            [("k", 1e3), ("K", 1e3), ("M", 1e6), ("G", 1e9)].into_iter().find_map(|(prefix, factor)| {
                let thing = amount.strip_prefix(prefix)?.trim_start();
                (thing.is_empty() || is_among(thing, "op ops req items elem iter msg flop"))
                    .then_some((thing, factor))
            });
        let (thing, factor) = multiple.unwrap_or((amount, 1.0));
        let thing = clean_name(thing).to_lowercase();
        let thing = match thing.as_str() {
            "" | "1" | "op" | "operations" => "ops",
            "it" | "iters" | "iterations" => "iter",
            "reqs" | "requests" => "req",
            other => other,
        };
        Some(Self { unit: Unit::PerSecond(thing.into()), factor: factor * per_second })
    }

    /// The name for a metric that only its unit describes.
    pub fn metric(&self) -> String {
        match &self.unit {
            Unit::Nanoseconds => TIME.into(),
            Unit::Bytes => "bytes".into(),
            Unit::BytesPerSecond => "bytes_per_second".into(),
            Unit::PerSecond(thing) => format!("{thing}_per_second"),
            Unit::Other(unit) => canonical_metric(unit),
            Unit::Unspecified => "value".into(),
        }
    }
}

/// Rates are better when higher, all else when lower.
pub(crate) fn better_by_unit(unit: &Unit) -> Better {
    if matches!(unit, Unit::BytesPerSecond | Unit::PerSecond(_)) { Better::Higher } else { Better::Lower }
}

/// One spelling for the metrics that reports look for; other names stay as written.
pub(crate) fn canonical_metric(name: &str) -> String {
    let word = keyword(name);
    if name.is_empty() || is_among(&word, "time walltime wallclock wallclocktime") {
        TIME.into()
    } else if is_among(&word, "instructions instructionsu instructionsretired instructioncount instretired") {
        "instructions".into()
    } else {
        clean_name(name)
    }
}

fn nanoseconds(unit: &str) -> Option<f64> {
    const UNITS: [(&str, f64); 7] = [
        ("ns nsec nsecs nanos nanosecond nanoseconds", 1.0),
        ("ms msec msecs millis millisecond milliseconds", 1e6),
        ("us \u{b5}s \u{3bc}s usec usecs \u{b5}sec \u{3bc}sec micros microsecond microseconds", 1e3),
        ("s sec secs second seconds", 1e9),
        ("ps picosecond picoseconds", 1e-3),
        ("min mins minute minutes", 60e9),
        ("h hr hour hours", 3600e9),
    ];
    UNITS.iter().find(|(names, _)| is_among(unit, names)).map(|&(_, factor)| factor)
}

fn bytes(unit: &str) -> Option<f64> {
    const PREFIXES: [(&str, f64); 9] = [
        ("", 1.0),
        ("k kilo", 1e3),
        ("m mega", 1e6),
        ("g giga", 1e9),
        ("t tera", 1e12),
        ("ki kibi", 1024.0),
        ("mi mebi", 1_048_576.0),
        ("gi gibi", 1_073_741_824.0),
        ("ti tebi", 1_099_511_627_776.0),
    ];
    let lower = unit.to_ascii_lowercase();
    let (prefix, size) = [("bytes", 1.0), ("byte", 1.0), ("bits", 0.125), ("bit", 0.125), ("b", 1.0)]
        .into_iter()
        .find_map(|(name, size)| Some((lower.strip_suffix(name)?, size)))?;
    PREFIXES.iter().find(|(names, _)| is_among(prefix, names)).map(|(_, factor)| factor * size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_convert_to_their_base() {
        for (text, symbol, factor) in [
            ("µs", "ns", 1e3),
            ("μs/op", "ns", 1e3),
            ("Seconds", "ns", 1e9),
            ("ns/iter", "ns", 1.0),
            ("KiB", "B", 1024.0),
            ("MB", "B", 1e6),
            ("B/op", "B", 1.0),
            ("MiB/s", "B/s", 1_048_576.0),
            ("Mbps", "B/s", 125e3),
            ("MBps", "B/s", 1e6),
            ("Gbit/s", "B/s", 125e6),
            ("ops/ms", "ops/s", 1e3),
            ("Mops/sec", "ops/s", 1e6),
            ("requests per second", "req/s", 1.0),
            ("Messages/s", "messages/s", 1.0),
            ("GFLOPS", "flop/s", 1e9),
            ("MFlops", "flop/s", 1e6),
            ("FLOPS", "flop/s", 1.0),
            ("QPS", "queries/s", 1.0),
            ("rps", "req/s", 1.0),
            ("IOPS", "io/s", 1.0),
            ("allocs/op", "allocs", 1.0),
            ("ms/s", "ms/s", 1.0),
            ("widgets", "widgets", 1.0),
            ("", "", 1.0),
        ] {
            let scale = Scale::of(text);
            assert_eq!((scale.unit.symbol().as_str(), scale.factor), (symbol, factor), "{text}");
        }
    }

    #[test]
    fn only_rates_are_better_when_higher() {
        let better =
            ["fps", "GB/s", "ms/s", "B", "score"].map(|text| better_by_unit(&Scale::of(text).unit).as_str());
        assert_eq!(better, ["higher", "higher", "lower", "lower", "lower"]);
    }
}
