//! What a value measures, and the names that all harnesses share.

use std::sync::Arc;

use stepwatch_model::{Better, Unit};

use crate::text::is_among;
pub(crate) use crate::units::TIME;
use crate::units::{Scale, better_by_unit, canonical_metric};

pub(crate) const CPU_TIME: &str = "cpu_time";
pub(crate) const BYTES_PER_SECOND: &str = "bytes_per_second";
pub(crate) const ITEMS_PER_SECOND: &str = "items_per_second";
pub(crate) const ALLOCATED_BYTES: &str = "allocated_bytes";
pub(crate) const ALLOCATIONS: &str = "allocations";
pub(crate) const PEAK_MEMORY: &str = "peak_memory";

/// Words for what nobody wants more of.
const COSTS: &str = "miss misses error errors failure fault faults loss drop alloc allocation collision";

/// Looking a unit up takes a while, so a reader makes each metric once where it can.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Metric {
    pub name: Arc<str>,
    pub scale: Scale,
    pub better: Better,
    pub exact: bool,
}

impl Metric {
    /// The unit is as the harness spells it: `ms/op`, `MiB/s`, `widgets`, or empty. It gives the
    /// better direction too.
    pub fn new(name: &str, unit: &str) -> Self {
        Self::with_scale(&canonical_metric(name), Scale::of(unit))
    }

    /// A metric that only its unit describes: `ns/op` is `time`, and `ops/s` is `ops_per_second`.
    pub fn of_unit(unit: &str) -> Self {
        let scale = Scale::of(unit);
        Self::with_scale(&scale.metric(), scale)
    }

    /// For a measure that a user named and that has no unit. The name is all there is to go by.
    pub fn by_name(name: &str) -> Self {
        let lower = name.to_lowercase();
        if let Some((_, scale)) = spelled_rate(name).filter(|(_, scale)| scale.factor != 1.0) {
            return Self::with_scale(&canonical_metric(name), scale);
        }
        if let Some(thing) = counted_per_second(&lower) {
            let unit = if thing == "bytes" { Unit::BytesPerSecond } else { Unit::PerSecond(thing.into()) };
            return Self::in_base_unit(&canonical_metric(name), unit);
        }
        let is_gain = has_word(
            &lower,
            "throughput bandwidth rate flops gflops mflops qps fps ipc speedup score accuracy hits",
        ) && !has_word(&lower, COSTS);
        Self::new(name, "").better(if is_gain { Better::Higher } else { Better::Lower })
    }

    /// For values that are in a base unit already.
    pub fn in_base_unit(name: &str, unit: Unit) -> Self {
        Self::with_scale(name, Scale { unit, factor: 1.0 })
    }

    fn with_scale(name: &str, scale: Scale) -> Self {
        Self { name: name.into(), better: better_by_unit(&scale.unit), scale, exact: false }
    }

    pub fn better(self, better: Better) -> Self {
        Self { better, ..self }
    }

    /// A count that has no noise.
    pub fn exact(self) -> Self {
        Self { exact: true, ..self }
    }
}

/// Whether a name spells a rate of work, as `Requests/sec` and `fps` do and `errors_per_sec` does not.
pub(crate) fn spells_rate(name: &str) -> bool {
    let lower = name.to_lowercase();
    let last_word = lower.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_rate = counted_per_second(&lower).is_some()
        || is_among(last_word, "flops kflops mflops gflops tflops fps rps qps iops");
    is_rate && !has_word(&lower, COSTS)
}

/// The rate that a name ends with, as a unit and its scale: `GB/s`, `read_MiB_per_second`, `Requests/sec`, `GFLOPS`.
pub(crate) fn spelled_rate(name: &str) -> Option<(String, Scale)> {
    let counted = counted_per_second(&name.to_ascii_lowercase()).map(|thing| &name[..thing.len()]);
    let word = counted.unwrap_or(name).rsplit(|c: char| !c.is_alphanumeric()).next()?;
    let unit = if counted.is_some() { format!("{word}/s") } else { word.into() };
    let scale = Scale::known(&unit)?;
    // A lone `k` or `M` is more likely what is counted than a multiple.
    (matches!(scale.unit, Unit::BytesPerSecond | Unit::PerSecond(_)) && word.len() > 1)
        .then_some((unit, scale))
}

/// The `bytes` of `bytes_per_second`.
fn counted_per_second(lower: &str) -> Option<&str> {
    let endings = ["_per_second", "_per_sec", "-per-second", " per second", "/second", "/sec", "/s"];
    endings.iter().find_map(|end| lower.strip_suffix(end))
}

fn has_word(name: &str, list: &str) -> bool {
    name.split(|c: char| !c.is_alphanumeric()).any(|word| is_among(word, list))
}
