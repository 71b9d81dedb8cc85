//! The console table: a name, two times and an iteration count, then counters and a label.
//!
//! Counters are `name=value`, or with `--benchmark_counters_tabular` values under names in the header.

use super::context;
use super::rows::{Kind, Rows, Suffix, nanoseconds};
use crate::harnesses::cells::{is_unterminated, line_start, lines_from};
use crate::message::quoted;
use crate::results::Sink;
use crate::results::metric::{BYTES_PER_SECOND, ITEMS_PER_SECOND};
use crate::{ReadError, json};

/// How shells and runtimes say that a process died.
const DEATHS: [&str; 11] = [
    "Segmentation fault",
    "segmentation fault",
    "Aborted",
    "Abort trap",
    "Killed",
    "Bus error",
    "Illegal instruction",
    "Floating point exception",
    "core dumped",
    "terminate called",
    "libc++abi: terminating",
];

const CUT_SHORT: &str = "this row is incomplete; the log seems to be cut short, so fetch or write it again";

const NO_DEVIATION: &str =
    "the aggregates stop before `_stddev`; the log seems to be cut short, so fetch or write it again";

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
    let Some(start) = first_header(log) else { return Ok(()) };
    context::record_last(&log[..start], sink);
    let mut rows = Rows::new();
    let mut counters = None;
    let (mut follows_header, mut follows_table, mut has_died) = (false, false, false);
    let (mut previous, mut last_row, mut last_header) = (None::<Row>, 0, "");
    let place = |sink: &Sink, at| json::place_of(sink.file(), log, at);
    for (at, line) in lines_from(log, start) {
        let row = counters.as_ref().zip(Row::parse(line));
        let mut is_of_table = true;
        if let Some((counters, row)) = row {
            if is_unterminated(log, at) {
                let is_first_of_announced =
                    follows_header && *counters == Counters::Named { announced: true };
                let lacks_counters = row.rest.is_empty() && is_first_of_announced
                    || previous.is_some_and(|previous| row.has_fewer_counters_than(&previous));
                if lacks_counters
                    || row.stops_in_iterations(line, last_header)
                    || stops_in_counters(row.rest, counters, &mut rows)
                {
                    return Err(place(sink, at).error(CUT_SHORT));
                }
                if !row.rest.is_empty() || *counters != (Counters::Named { announced: false }) {
                    let doubt = "this row has no line end; if the log was cut short, its last counters may be \
                                 wrong or missing";
                    sink.notes.push(place(sink, at).note(doubt));
                }
            }
            // Without the standard error, only a name that returns shows that another process began.
            if std::mem::take(&mut follows_header) && rows.has_flushed(row.name, sink) {
                rows.next_process(sink);
            }
            rows.flush_before(row.name, sink);
            rows.push(row.name.into(), row.kind, row.iterations, row.times);
            add_counters(row.rest, counters, &mut rows);
            (previous, last_row) = (Some(row), at);
        } else if let Some(next) = header(line) {
            rows.flush(sink);
            (counters, follows_header, last_header) = (Some(next), true, line);
        } else if let Some((name, is_error, message)) = failure(line).filter(|_| counters.is_some()) {
            Rows::unmeasured(sink, name, is_error, message);
        } else if context::starts_process(line) {
            rows.next_process(sink);
            counters = None;
            context::record(line, sink);
        } else if counters.is_some()
            && (follows_table || line.starts_with("BM_"))
            && is_unterminated(log, at)
            && (is_start_of_row(line, log.ends_with("  "))
                || !line.is_empty() && previous.is_some_and(|row| row.name.starts_with(line)))
        {
            return Err(place(sink, at).error(CUT_SHORT));
        } else {
            if counters.is_some() && !has_died && DEATHS.iter().any(|death| line.contains(death)) {
                has_died = true;
                let message = format!(
                    "the program seems to have died ({}), so later benchmarks may be missing",
                    quoted(line)
                );
                sink.notes.push(place(sink, at).note(message));
            }
            is_of_table = follows_table && (line.starts_with("---") || is_fit(line));
            context::record(line, sink);
        }
        follows_table = is_of_table;
    }
    if rows.stops_in_aggregates() {
        return Err(place(sink, last_row).error(NO_DEVIATION));
    } else if previous.is_some_and(|row| row.name.ends_with("_mean")) {
        let doubt = "read this last row as a benchmark; if the log was cut short, it may be an aggregate";
        sink.notes.push(place(sink, last_row).note(doubt));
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

/// The fit of a complexity, which is in the table but is no result.
fn is_fit(line: &str) -> bool {
    line.contains("_BigO ") || line.contains("_RMS ")
}

/// A name, alone or with the start of its figures or of its failure.
fn is_start_of_row(line: &str, is_padded: bool) -> bool {
    let is_figure =
        |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) && word.parse::<f64>().is_ok();
    let is_unit = |word: &str| ["ns", "us", "ms", "s", "%"].iter().any(|unit| unit.starts_with(word));
    let words: Vec<_> = line.split_ascii_whitespace().collect();
    let ends_in_figures = (words.len().saturating_sub(4).max(1)..words.len()).any(|first| {
        words[first..]
            .chunks(2)
            .all(|time| is_figure(time[0]) && time.get(1).is_none_or(|unit| is_unit(unit)))
    });
    let has_padded_figure = line
        .split_once("  ")
        .is_some_and(|(_, rest)| rest.trim_start().starts_with(|c: char| c.is_ascii_digit()));
    let is_name = words.len() == 1 && is_padded || line.starts_with("BM_");
    let is_failure = line.contains(" ERROR OCCURRED") || line.contains(" SKIPPED:");
    !is_fit(line) && (ends_in_figures || has_padded_figure || is_name || is_failure)
}

/// Whether what follows a row's iteration count plainly stops before its end.
fn stops_in_counters(rest: &str, counters: &Counters, rows: &mut Rows) -> bool {
    const RATES: [&str; 2] = [BYTES_PER_SECOND, ITEMS_PER_SECOND];
    let words: Vec<_> = rest.split_ascii_whitespace().collect();
    let last = words.last().copied().unwrap_or_default();
    let (name, value) = match (counters, last.split_once('=')) {
        (Counters::Columns(names), _) if words.len() < names.len() => return true,
        (Counters::Columns(names), _) if words.len() == names.len() => (names[names.len() - 1], last),
        (_, Some(counter)) => counter,
        _ if last.is_empty() => return false,
        _ => {
            return last.contains('_') && RATES.iter().any(|rate| rate.starts_with(last))
                || rows.starts_counter(last);
        }
    };
    match counter(name, value) {
        Some((Suffix::None, _)) => RATES.contains(&name) || rows.always_had_suffix(name),
        Some(_) => false,
        None => value.is_empty() || with_prefix(value.trim_end_matches('/'), false).is_some(),
    }
}

#[derive(Clone, Copy)]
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

    /// The count is set to the right of a column as wide as the header's.
    fn stops_in_iterations(&self, line: &str, header: &str) -> bool {
        let Some((gap, _)) = header.split_once(" CPU").and_then(|(_, rest)| rest.split_once("Iterations"))
        else {
            return false;
        };
        let padded = line.trim_end_matches(|c: char| c.is_ascii_digit());
        let before = padded.trim_ascii_end();
        // A unit has room for two letters under the header's `CPU`.
        let unit = before.bytes().rev().take_while(|&byte| byte != b' ').count();
        let is_aligned = gap.bytes().all(|byte| byte == b' ') && padded.ends_with("  ");
        self.rest.is_empty()
            && is_aligned
            && unit + line.len() - before.len() < 2 + gap.len() + "Iterations".len()
    }

    /// Repetitions of one benchmark have the same counters.
    fn has_fewer_counters_than(&self, previous: &Self) -> bool {
        let count = |row: &Self| row.rest.matches('=').count();
        let stem = |name: &'a str| name.rsplit_once('_').map_or(name, |(stem, _)| stem);
        let is_aggregate = ["_mean", "_median", "_stddev", "_cv"].iter().any(|end| self.name.ends_with(end));
        let is_same = self.name == previous.name
            || is_aggregate && [previous.name, stem(previous.name)].contains(&stem(self.name));
        is_same && count(self) < count(previous)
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
