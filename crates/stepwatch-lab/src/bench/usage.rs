//! What the system counted, as readings.

use std::collections::BTreeMap;
use std::time::Duration;

use stepwatch_formats::clean_text;
use stepwatch_model::Unit;

use crate::engine::{Cell, Reading, Role};
use crate::process::Usage;

/// Only what users feel decides. The rest is lumpy, and follows the machine's load as much as the code.
pub const PROCESS_METRICS: [(&str, Unit, Role); 9] = [
    ("time", Unit::Nanoseconds, Role::Decides),
    ("user_time", Unit::Nanoseconds, Role::Informs),
    ("system_time", Unit::Nanoseconds, Role::Informs),
    ("peak_memory", Unit::Bytes, Role::Decides),
    ("instructions", Unit::Unspecified, Role::Decides),
    ("minor_faults", Unit::Unspecified, Role::Informs),
    ("major_faults", Unit::Unspecified, Role::Informs),
    ("voluntary_switches", Unit::Unspecified, Role::Informs),
    ("involuntary_switches", Unit::Unspecified, Role::Informs),
];

/// For the process around a harness. Its wall time is renamed, so that `time` means only the harness's.
pub(super) fn demote(reading: &mut Reading) {
    if reading.metric == "time" {
        reading.metric = "process_time".into();
    }
    if reading.role == Role::Decides {
        reading.role = Role::Informs;
    }
}

/// A bound is no sample: it follows stepwatch's size, not the program's.
pub(super) fn facts(usage: &Usage) -> Option<(String, String)> {
    usage
        .peak_memory_below
        .map(|bytes| ("peak_memory_below".into(), format!("{} MiB", bytes.div_ceil(1 << 20))))
}

pub(super) fn readings(usage: &Usage, cell: &Cell) -> Vec<Reading> {
    let nanoseconds = |time: Duration| time.as_nanos() as u64;
    let values = [
        Some(nanoseconds(usage.wall)),
        Some(nanoseconds(usage.user)),
        Some(nanoseconds(usage.system)),
        usage.peak_memory.or(usage.peak_memory_below),
        usage.instructions,
        usage.minor_faults,
        usage.major_faults,
        usage.voluntary_switches,
        usage.involuntary_switches,
    ];
    let mut readings = Vec::with_capacity(values.len());
    for ((metric, unit, role), value) in PROCESS_METRICS.into_iter().zip(values) {
        let role = if unit == Unit::Bytes && usage.peak_memory.is_none() { Role::Bound } else { role };
        readings.extend(value.map(|value| Reading::of(cell, metric, unit, value as f64, role)));
    }

    // Threads have new ids in each run, and a pool numbers its names, so only the kinds of thread recur.
    let mut by_name = BTreeMap::<String, Duration>::new();
    for thread in usage.threads.iter().filter(|thread| !(thread.user + thread.system).is_zero()) {
        let kind = thread.name.trim_end_matches(|it: char| it.is_ascii_digit() || " -_#/:".contains(it));
        *by_name.entry(clean_text(kind)).or_default() += thread.user + thread.system;
    }
    let waiting = usage.threads.iter().filter_map(|thread| thread.waiting).reduce(|a, b| a + b);
    let times = by_name.into_iter().map(|(name, time)| (format!("thread_time[{name}]"), time));
    for (metric, time) in times.chain(waiting.map(|time| ("thread_waiting_time".into(), time))) {
        readings.push(Reading::of(cell, &metric, Unit::Nanoseconds, nanoseconds(time) as f64, Role::Sampled));
    }
    readings
}
