//! The description of the machine that precedes the console table and the CSV.

use crate::harnesses::cells::lines_from;
use crate::results::{Sink, fact};

/// Whether the line is the `Run on (8 X 2445.4 MHz CPU s)` that every process prints.
pub(super) fn starts_process(line: &str) -> bool {
    line.starts_with("Run on (")
}

/// Records what a line says of the machine.
pub(super) fn record(line: &str, sink: &mut Sink) {
    if let Some((count, rest)) = line.strip_prefix("Run on (").and_then(|rest| rest.split_once(" X ")) {
        sink.fact(fact::CPU_COUNT, count);
        sink.fact("cpu_mhz", rest.split_once(" MHz").map_or("", |(speed, _)| speed));
    } else if line.starts_with("***WARNING*** Library was built as DEBUG") {
        sink.fact("library_build_type", "debug");
    } else if line.starts_with("***WARNING*** CPU scaling is enabled") {
        sink.fact("cpu_scaling_enabled", "true");
    }
}

/// Records the last description in a text.
pub(super) fn record_last(text: &str, sink: &mut Sink) {
    if let Some(start) = memchr::memmem::rfind(text.as_bytes(), b"Run on (") {
        lines_from(text, start).for_each(|(_, line)| record(line, sink));
    }
}
