//! Picks the one number that a search follows from all that a run reported.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use stepwatch_lab::engine::{Reading, Role};
use stepwatch_model::phrases::first_few;
use stepwatch_model::{Better, Labels, Unit};
use stepwatch_store::{read_unit, write_unit};

use super::selection::is_short_for;

/// The benchmark that a process's own metrics are filed under.
pub(super) const WHOLE_COMMAND: &str = "command";
const TIME: &str = "time";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Gauge {
    /// The benchmark, then any names that it had before. With none, it is the only one that the command
    /// reports, or else the command itself.
    pub names: Vec<String>,
    /// A person typed the name, and may have left out a package or parameters.
    pub is_typed: bool,
    /// By default `time`, or the benchmark's first.
    pub metric: Option<String>,
    /// A reading that has one of these keys must agree on it.
    pub config: Labels,
}

/// What was measured.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gauged {
    /// There is none for the command as a whole.
    pub benchmark: Option<String>,
    pub metric: String,
    unit: String,
    pub higher_is_better: bool,
    pub exact: bool,
}

impl Gauged {
    pub(super) fn of(reading: &Reading) -> Self {
        Self {
            benchmark: Some(reading.benchmark.clone()).filter(|name| name != WHOLE_COMMAND),
            metric: reading.metric.clone(),
            unit: write_unit(&reading.unit),
            higher_is_better: reading.better == Better::Higher,
            exact: reading.exact,
        }
    }

    pub fn unit(&self) -> Unit {
        read_unit(&self.unit).unwrap_or_default()
    }

    /// `parse`, `parse (allocations)`, `the command's time`.
    pub fn name(&self) -> String {
        match (&self.benchmark, self.metric.as_str()) {
            (None, metric) => format!("the command's {metric}"),
            (Some(benchmark), TIME) => benchmark.clone(),
            (Some(benchmark), metric) => format!("{benchmark} ({metric})"),
        }
    }
}

impl Gauge {
    /// The benchmarks that the program itself reported.
    pub(super) fn reported(readings: &[Reading]) -> BTreeSet<&str> {
        let deciding = readings.iter().filter(|it| it.role == Role::Decides);
        deciding.map(|it| it.benchmark.as_str()).filter(|&name| name != WHOLE_COMMAND).collect()
    }

    /// `settled` is what earlier runs were read for, which holds for all. An error completes "the run ...".
    pub(super) fn read<'a>(
        &self,
        readings: &'a [Reading],
        settled: Option<&Gauged>,
        is_wall: bool,
    ) -> Result<&'a Reading, String> {
        let reported = Self::reported(readings);
        let names: Vec<&str> = match (&self.names[..], settled) {
            _ if is_wall => vec![WHOLE_COMMAND],
            (names, Some(settled)) if names.is_empty() || self.is_typed => {
                vec![settled.benchmark.as_deref().unwrap_or(WHOLE_COMMAND)]
            }
            ([typed], None) if self.is_typed && !reported.contains(&**typed) => {
                vec![meant(typed, &reported)?]
            }
            ([], None) if reported.len() == 1 => reported.iter().copied().collect(),
            ([], None) => vec![WHOLE_COMMAND],
            (names, _) => names.iter().map(String::as_str).collect(),
        };
        let agrees =
            |it: &Reading| it.config.iter().all(|(key, own)| self.config.get(key).is_none_or(|it| it == own));
        let named: Vec<&Reading> = readings
            .iter()
            .filter(|it| names.contains(&it.benchmark.as_str()) && it.role != Role::Bound)
            .collect();
        let Some(first) = named.iter().find(|it| agrees(it)) else {
            return Err(match (named.first(), reported.is_empty()) {
                (Some(other), _) => {
                    format!("reported `{}` only for another config: {}", names[0], listed_config(other))
                }
                (None, true) => format!(
                    "reported nothing in a format that stepwatch reads, so no `{}`; --wall takes its wall time",
                    names[0]
                ),
                (None, false) => format!("did not report `{}`, only {}", names[0], listed(reported)),
            });
        };
        let default = if named.iter().any(|it| it.metric == TIME) { TIME } else { &first.metric };
        let metric = self.metric.as_deref().or(settled.map(|it| it.metric.as_str())).unwrap_or(default);
        match named.iter().copied().filter(|it| it.metric == metric && agrees(it)).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => Err(format!(
                "reported no `{metric}` for `{}`, only {}",
                names[0],
                listed(named.iter().map(|it| it.metric.as_str()).collect())
            )),
            [one, other, ..] => Err(format!(
                "reported `{}` both for {} and for {}; --config picks one",
                names[0],
                listed_config(one),
                listed_config(other)
            )),
        }
    }
}

/// The one reported benchmark that a typed name is short for, or the name itself if there is none.
fn meant<'a>(typed: &'a str, reported: &BTreeSet<&'a str>) -> Result<&'a str, String> {
    let fitting: BTreeSet<&str> = reported.iter().copied().filter(|name| is_short_for(typed, name)).collect();
    if fitting.len() > 1 {
        return Err(format!("reported {}, which `{typed}` all fits; name one in full", listed(fitting)));
    }
    Ok(fitting.first().unwrap_or(&typed))
}

fn listed_config(reading: &Reading) -> String {
    stepwatch_report::wording::labels(&reading.config)
}

pub(super) fn listed(names: BTreeSet<&str>) -> String {
    first_few(names, 8, |name| format!("`{name}`"))
}
