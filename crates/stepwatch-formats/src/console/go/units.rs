//! Go names a metric by its unit alone.

use foldhash::HashMap;
use stepwatch_model::{Better, Unit};

use crate::console::scan::{self, Metrics};
use crate::results::Metric;
use crate::results::metric::{ALLOCATED_BYTES, ALLOCATIONS, BYTES_PER_SECOND, TIME};
use crate::units::Scale;

const STANDARD: [(&str, &str); 6] = [
    ("ns/op", TIME),
    ("sec/op", TIME),
    ("MB/s", BYTES_PER_SECOND),
    ("B/op", ALLOCATED_BYTES),
    ("allocs/op", ALLOCATIONS),
    ("instructions/op", "instructions"),
];

#[derive(Default)]
pub(super) struct Units<'a> {
    metrics: Metrics,
    /// From lines such as `Unit hit-ratio better=higher assume=exact`, which hold for the whole file.
    declared: HashMap<&'a str, Declaration>,
}

#[derive(Default)]
struct Declaration {
    better: Option<Better>,
    is_exact: Option<bool>,
}

impl<'a> Units<'a> {
    pub fn declared_in(output: &'a str) -> Self {
        let mut units = Self::default();
        let later = memchr::memmem::find_iter(output.as_bytes(), b"\nUnit ").map(|at| at + 1);
        for start in output.starts_with("Unit ").then_some(0).into_iter().chain(later) {
            let line = scan::lines(&output[start..]).next().unwrap_or_default();
            let mut words = line.split_ascii_whitespace().skip(1);
            let declaration = units.declared.entry(words.next().unwrap_or_default()).or_default();
            for setting in words {
                match setting {
                    "better=higher" => declaration.better = Some(Better::Higher),
                    "better=lower" => declaration.better = Some(Better::Lower),
                    "assume=exact" => declaration.is_exact = Some(true),
                    "assume=nothing" => declaration.is_exact = Some(false),
                    _ => {}
                }
            }
        }
        units
    }

    pub fn metric(&mut self, unit: &str) -> &Metric {
        self.metrics.get(unit, || {
            let mut metric = undeclared_metric(unit);
            if let Some(declaration) = self.declared.get(unit) {
                metric.better = declaration.better.unwrap_or(metric.better);
                metric.exact = declaration.is_exact.unwrap_or(metric.exact);
            }
            metric
        })
    }

    /// Whether this is only the start of a unit that is standard or has been seen.
    pub fn is_incomplete(&self, unit: &str) -> bool {
        let known = || STANDARD.iter().map(|&(unit, _)| unit).chain(self.metrics.spellings());
        known().all(|known| known != unit) && known().any(|known| known.starts_with(unit))
    }
}

fn undeclared_metric(unit: &str) -> Metric {
    if let Some((_, name)) = STANDARD.iter().find(|(standard, _)| *standard == unit) {
        return Metric { exact: *name == ALLOCATIONS, ..Metric::new(name, unit) };
    }
    // By convention a custom unit ends with what it is measured in: `p99-ns`, `peak-RSS-bytes`.
    let measured_in = unit.rsplit('-').next().filter(|&end| Scale::known(end).is_some()).unwrap_or(unit);
    let metric = Metric::of_unit(measured_in);
    let is_plain_rate = measured_in == unit && matches!(metric.scale.unit, Unit::PerSecond(_));
    if is_plain_rate { metric } else { Metric { name: unit.into(), ..metric } }
}
