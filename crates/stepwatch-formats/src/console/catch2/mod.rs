//! Catch2, versions 2 and 3. A benchmark's name is `test case/section/benchmark` in both reporters.

pub(super) mod console;
mod wrapping;
pub(super) mod xml;

/// Far above any real heading. Every name repeats it, which would else take quadratic memory.
const MAX_HEADING_BYTES: usize = 2048;

const HEADING_TOO_LONG: &str =
    "the names of this test case and its sections are longer than 2 KiB; shorten them";

/// Catch2's deviation divides by the number of samples, not by one less.
fn standard_error(deviation: f64, samples: f64) -> f64 {
    if samples >= 2.0 { deviation / (samples - 1.0).sqrt() } else { f64::NAN }
}

fn full_name(heading: &str, benchmark: &str) -> String {
    if heading.is_empty() { benchmark.into() } else { [heading, "/", benchmark].concat() }
}
