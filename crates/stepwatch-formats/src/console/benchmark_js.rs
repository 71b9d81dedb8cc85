//! benchmark.js: `NAME x 1,431,759 ops/sec ±0.74% (93 runs sampled)`.

use stepwatch_model::Outcome;

use super::scan::{self, grouped_number, last_word};
use crate::ReadError;
use crate::message::quoted;
use crate::results::error_bar::{self, Level};
use crate::results::{ByBenchmark, Harness, Metric, Shape, Sink};

pub(super) const CONSOLE: Harness =
    Harness { name: "benchmark-js", shape: Shape::Log { markers: &[UNIT], read } };

const UNIT: &str = " ops/sec";

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let rate = Metric::of_unit("ops/s");
    let mut seen = ByBenchmark::default();
    let mut first_repeat = None;
    // A failure looks like any other message, so it counts only in an unbroken run of lines with a result.
    let (mut failures, mut is_in_suite) = (Vec::new(), false);
    for line in scan::lines(log) {
        let ends_suite = line.starts_with("Fastest is");
        let is_cut = is_in_suite && !ends_suite && scan::is_unterminated(log, line);
        if let Some((name, value, spread)) = result(line) {
            if scan::is_last(log, spread) && !spread.contains(')') && (is_cut || spread.contains('±')) {
                return Err(scan::cut_short(sink, scan::line_number(log, line), name));
            }
            report(&mut failures, sink);
            let benchmark = sink.benchmark(name);
            if seen.insert(benchmark, ()).is_some() {
                first_repeat.get_or_insert(name);
            }
            sink.next_process();
            sink.estimate(benchmark, &rate, value);
            sink.standard_error(value * relative_error(spread).unwrap_or(f64::NAN));
            is_in_suite = true;
        } else if let Some((name, _)) =
            line.rsplit_once(" x ").filter(|(_, rest)| is_cut && starts_rate(rest))
        {
            return Err(scan::cut_short(sink, scan::line_number(log, line), name));
        } else if let Some(failure) = failure(line) {
            failures.push(failure);
        } else {
            if !ends_suite {
                failures.retain(|failure| is_in_suite && failure.is_certain);
            }
            failures.iter_mut().for_each(|failure| failure.is_certain = true);
            report(&mut failures, sink);
            is_in_suite = false;
        }
    }
    if is_in_suite {
        report(&mut failures, sink);
    }
    if let Some(name) = first_repeat {
        let message = format!(
            "{} comes again here and is read as another run of it; if it is another suite's, rename it",
            quoted(name)
        );
        sink.note(Some(scan::line_number(log, name)), message);
    }
    Ok(())
}

/// The name, the rate, and what follows its unit. Names may hold ` x ` themselves.
fn result(line: &str) -> Option<(&str, f64, &str)> {
    let mut slashes = memchr::memrchr_iter(b'/', line.as_bytes());
    let (before, spread) =
        slashes.find_map(|at| line[..at].strip_suffix(" ops").zip(line[at..].strip_prefix("/sec")))?;
    let (before, value) = last_word(before);
    let name = before.trim_ascii_end().strip_suffix(" x")?.trim_ascii();
    (spread.is_empty() || spread.starts_with(' ')).then_some((name, grouped_number(value)?, spread))
}

/// Of ` ±0.74% (93 runs sampled)`, which is half of a 95% interval.
fn relative_error(spread: &str) -> Option<f64> {
    let (margin, rest) = scan::first_word(spread);
    let percent = scan::number(margin.trim_start_matches(|c: char| !c.is_ascii_digit()).strip_suffix('%')?)?;
    let runs = scan::number(scan::first_word(rest).0.strip_prefix('(')?)?;
    Some(error_bar::of_margin(percent / 100.0, Level::P95, runs))
}

fn starts_rate(text: &str) -> bool {
    let (value, unit) = scan::first_word(text);
    (value.is_empty() || grouped_number(value).is_some()) && UNIT.starts_with(unit)
}

struct Failure<'a> {
    name: &'a str,
    reason: &'a str,
    /// `NAME:` with nothing after it, not even a space, may as well be a suite's heading.
    is_certain: bool,
}

/// A benchmark that threw prints `NAME: ` and the error's enumerable properties, which are often none.
fn failure(line: &str) -> Option<Failure<'_>> {
    if let Some(name) = line.strip_suffix(": ").or_else(|| line.strip_suffix(':')) {
        return Some(Failure { name, reason: "", is_certain: line.ends_with(' ') });
    }
    let (name, reason) = scan::split_once(line, ": ")?;
    let kind = reason.split(':').next().unwrap_or_default();
    let is_error = kind.ends_with("Error") && !kind.contains(' ')
        || matches!(kind, "name" | "message" | "code" | "errno");
    is_error.then_some(Failure { name, reason, is_certain: true })
}

fn report(failures: &mut Vec<Failure>, sink: &mut Sink) {
    for failure in failures.drain(..).filter(|failure| failure.is_certain) {
        let benchmark = sink.benchmark(failure.name);
        sink.unmeasured(benchmark, Outcome::Failed, failure.reason);
    }
}
