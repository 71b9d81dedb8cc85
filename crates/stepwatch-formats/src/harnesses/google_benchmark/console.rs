//! The console table: a name, two times and an iteration count, then counters and a label.
//!
//! Counters are `name=value`, or with `--benchmark_counters_tabular` values under names in the header.

use super::context;
use super::rows::{Kind, Rows, Suffix, nanoseconds};
use crate::harnesses::cells::{is_unterminated, line_start, lines_from, with_plain_spaces};
use crate::results::Sink;
use crate::results::metric::{BYTES_PER_SECOND, ITEMS_PER_SECOND};
use crate::{ReadError, json};

/// How counters are written under a header.
#[derive(PartialEq)]
enum Counters<'a> {
    /// `announced` by `UserCounters...`, which only the first benchmark's counters bring about.
    Named {
        announced: bool,
    },
    Columns(Vec<&'a str>),
}

pub(super) fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let log = &*with_plain_spaces(log);
    let Some(start) = first_header(log) else { return Ok(()) };
    context::record_last(&log[..start], sink);
    let mut rows = Rows::new();
    let mut counters = None;
    let (mut follows_header, mut follows_row) = (false, false);
    for (at, line) in lines_from(log, start) {
        let row = counters.as_ref().zip(Row::parse(line));
        let is_row = row.is_some();
        if let Some((counters, row)) = row {
            // Without the standard error, only a name that returns shows that another process began.
            if std::mem::take(&mut follows_header) && rows.has_flushed(row.name, sink) {
                rows.next_process(sink);
            }
            rows.push(row.name.into(), row.kind, row.iterations, row.times);
            add_counters(row.rest, counters, &mut rows);
        } else if let Some(next) = header(line) {
            rows.flush(sink);
            (counters, follows_header) = (Some(next), true);
        } else if let Some((name, is_error, message)) = failure(line).filter(|_| counters.is_some()) {
            Rows::unmeasured(sink, name, is_error, message);
        } else if context::starts_process(line) {
            rows.next_process(sink);
            counters = None;
            context::record(line, sink);
        } else if follows_row && is_unterminated(log, at) && is_start_of_row(line) {
            let problem = "this row is incomplete; the log seems to be cut short, so fetch or write it again";
            return Err(json::place_of(sink.file(), log, at).error(problem));
        } else {
            context::record(line, sink);
        }
        follows_row = is_row;
    }
    rows.flush(sink);
    Ok(())
}

fn first_header(log: &str) -> Option<usize> {
    let (finder, mut from) = (memchr::memmem::Finder::new(" Iterations"), 0);
    loop {
        let found = from + finder.find(&log.as_bytes()[from..])?;
        let (start, line) = lines_from(log, line_start(log, found)).next()?;
        if header(line).is_some() {
            return Some(start);
        }
        from = (start + line.len()).max(found + 1);
    }
}

fn header(line: &str) -> Option<Counters<'_>> {
    let mut rest = line;
    for word in ["Benchmark", "Time", "CPU", "Iterations"] {
        rest = rest.strip_prefix(word)?.trim_ascii_start();
    }
    Some(match rest {
        "" => Counters::Named { announced: false },
        "UserCounters..." => Counters::Named { announced: true },
        names => Counters::Columns(names.split_ascii_whitespace().collect()),
    })
}

/// The name, whether it is an error rather than a skip, and the message.
fn failure(line: &str) -> Option<(&str, bool, &str)> {
    let (before, message) = line.strip_suffix('\'')?.split_once(": '")?;
    let error = before.strip_suffix(" ERROR OCCURRED").map(|name| (name, true, message));
    error.or_else(|| Some((before.strip_suffix(" SKIPPED")?, false, message)))
}

/// A name and its padding, and then what is not the fit of a complexity.
fn is_start_of_row(line: &str) -> bool {
    line.split_once("  ").is_some_and(|(name, rest)| {
        rest.trim_start().starts_with(|c: char| c.is_ascii_digit())
            && !name.ends_with("_BigO")
            && !name.ends_with("_RMS")
    })
}

struct Row<'a> {
    name: &'a str,
    kind: Kind,
    times: [f64; 2],
    iterations: u64,
    rest: &'a str,
}

impl<'a> Row<'a> {
    /// A name may hold spaces, so it ends at the first word from which the figures can be read.
    fn parse(line: &'a str) -> Option<Self> {
        let (_, mut rest) = next_word(line)?;
        loop {
            let name = line[..line.len() - rest.len()].trim_ascii_end();
            let row = rest.starts_with(|c: char| c.is_ascii_digit()).then(|| Self::with_figures(name, rest));
            if let Some(row) = row.flatten() {
                return Some(row);
            }
            (_, rest) = next_word(rest)?;
        }
    }

    fn with_figures(name: &'a str, mut rest: &'a str) -> Option<Self> {
        let mut word = || {
            let word;
            (word, rest) = next_word(rest)?;
            Some(word)
        };
        let mut time = || {
            let (value, unit) = (word()?, word()?);
            // A coefficient of variation is a percentage.
            let factor = nanoseconds(unit).or((unit == "%").then_some(f64::NAN))?;
            Some((fast_float2::parse::<f64, _>(value).ok()? * factor, unit == "%"))
        };
        let ((wall, is_percentage), (cpu, _)) = (time()?, time()?);
        let iterations = word()?.parse().ok()?;
        let kind = if is_percentage { Kind::OtherAggregate } else { Kind::Unmarked };
        Some(Self { name, kind, times: [wall, cpu], iterations, rest })
    }
}

/// The first word of a text that starts with one, and the text from the next word on.
fn next_word(text: &str) -> Option<(&str, &str)> {
    let end = text.bytes().position(|byte| byte == b' ' || byte == b'\t').unwrap_or(text.len());
    (end > 0).then(|| (&text[..end], text[end..].trim_ascii_start()))
}

fn add_counters(mut rest: &str, counters: &Counters, rows: &mut Rows) {
    let announced = match counters {
        Counters::Named { announced } => *announced,
        Counters::Columns(names) => {
            for name in names {
                let Some((word, after)) = next_word(rest) else { break };
                let Some((suffix, value)) = counter(name, word) else { break };
                rows.counter(name, suffix, value);
                rest = after;
            }
            false
        }
    };
    while let Some((word, after)) = next_word(rest) {
        // Before 1.5 the two built-in rates had no names: `22.5MB/s 2.9M items/s`.
        let (name, text, after) = if let Some(after) = after.strip_prefix("items/s") {
            (ITEMS_PER_SECOND, word, after.trim_ascii_start())
        } else if let Some(bytes) = word.strip_suffix("B/s").filter(|_| !word.contains('=')) {
            (BYTES_PER_SECOND, bytes, after)
        } else {
            // A name may hold spaces, but without the header's word for it that is more likely a label.
            let Some((name, after)) =
                rest.split_once('=').filter(|(name, _)| announced || name.len() < word.len())
            else {
                return;
            };
            let Some((text, after)) = next_word(after) else { return };
            let Some((suffix, value)) = counter(name, text) else { return };
            rows.counter(name, suffix, value);
            rest = after;
            continue;
        };
        let Some(value) = with_prefix(text, true) else { return };
        rows.counter(name, Suffix::PerSecond, value);
        rest = after;
    }
}

fn counter(name: &str, text: &str) -> Option<(Suffix, f64)> {
    let (suffix, number) = if let Some(number) = text.strip_suffix("/s") {
        (Suffix::PerSecond, number)
    } else if let Some(number) = text.strip_suffix('s') {
        (Suffix::Seconds, number)
    } else {
        (Suffix::None, text)
    };
    // Before 1.8.3 a binary prefix had no `i`, and this is the counter that is known to be binary.
    Some((suffix, with_prefix(number, name == BYTES_PER_SECOND)?))
}

/// `2.9M`, `22.5Mi`, `23.3n` or `nan`.
fn with_prefix(text: &str, is_binary: bool) -> Option<f64> {
    let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    let (prefix, is_binary) = match text.as_bytes()[length..] {
        [] => return Some(value),
        [prefix] => (prefix, is_binary),
        [prefix, b'i'] => (prefix, true),
        _ => return None,
    };
    let step: f64 = if is_binary { 1024.0 } else { 1000.0 };
    let power =
        |prefixes: &[u8], prefix| prefixes.iter().position(|&known| known == prefix).map(|at| at as i32 + 1);
    let large =
        power(b"kMGTPEZY", if prefix == b'K' { b'k' } else { prefix }).map(|power| value * step.powi(power));
    large.or_else(|| Some(value / step.powi(power(b"munpfazy", prefix)?)))
}
