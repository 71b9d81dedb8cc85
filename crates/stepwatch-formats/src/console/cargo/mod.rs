//! The harnesses that `cargo bench` runs. One log may hold all of them, each in targets of its own.

pub(super) mod criterion;
pub(super) mod divan;
pub(super) mod iai;
pub(super) mod iai_json;
mod iai_metrics;
pub(super) mod libtest;
mod rows;
mod targets;

use super::scan;

/// The message of a panic, which newer versions of Rust put on the line after its place.
fn panic_message<'a>(log: &'a str, line: &'a str) -> Option<&'a str> {
    let (thread, place) = scan::split_once(line, " panicked at ")?;
    if !thread.contains("thread '") {
        return None;
    }
    let next_line = scan::lines(&log[scan::offset(log, line)..]).nth(1);
    Some(next_line.filter(|_| place.trim_ascii_end().ends_with(':')).unwrap_or(place))
}

/// Why a benchmark's process ended early, if this line says that it did.
fn death<'a>(log: &'a str, line: &'a str) -> Option<&'a str> {
    let is_fatal = line.starts_with("error: bench failed") || line.starts_with("fatal runtime error");
    if is_fatal { Some(line) } else { panic_message(log, line) }
}
