//! `perf stat -x SEPARATOR` and `perf stat -j`: a row for each event, with no header and no command.

use super::{Count, Counters, decimal_mark_of};
use crate::ReadError;
use crate::console::scan::{self, is_count};
use crate::results::{Harness, Shape, Sink};
use crate::text::same_text;

pub(in crate::console) const SEPARATED: Harness =
    Harness { name: "perf-stat", shape: Shape::AnyLog(read_separated) };
pub(in crate::console) const JSON: Harness =
    Harness { name: "perf-stat", shape: Shape::Log { markers: &["\"counter-value\""], read: read_json } };

const BENCHMARK: &str = "perf stat";

const FILE_HEADER: &str = "# started on ";

/// Rows of numbers could be any table's, so the log must name one of these or have perf's header.
const COMMON_EVENTS: [&str; 9] = [
    "-clock",
    "duration_time",
    "cycles",
    "instructions",
    "branch",
    "-misses",
    "-faults",
    "-loads",
    "context-switches",
];

fn read_separated(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let mut fields = Vec::new();
    let is_perfs = scan::lines(log).any(|line| {
        let names_common_event = |count: Count| COMMON_EVENTS.iter().any(|event| count.event.contains(event));
        line.starts_with(FILE_HEADER) || separated_row(line, &mut fields).is_some_and(names_common_event)
    });
    if !is_perfs {
        return Ok(());
    }
    let starts_row = |line: &str| line.starts_with(|c: char| c.is_ascii_digit() || c == '<');
    read_rows(log, |line| separated_row(line, &mut fields), starts_row, sink)
}

fn read_json(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    read_rows(log, json_row, |line| line.starts_with('{'), sink)
}

fn read_rows<'a>(
    log: &'a str,
    mut parse: impl FnMut(&'a str) -> Option<Count<'a>>,
    starts_row: fn(&str) -> bool,
    sink: &mut Sink,
) -> Result<(), ReadError> {
    let benchmark = sink.benchmark(BENCHMARK);
    let mut counters = Counters::default();
    let (mut first_row, mut follows_row) = (None, false);
    for line in scan::lines(log) {
        let count = parse(line);
        if count.is_none() && follows_row && starts_row(line) && scan::is_unterminated(log, line) {
            return Err(scan::cut_short(sink, scan::line_number(log, line), BENCHMARK));
        }
        follows_row = count.is_some();
        let row = count.as_ref().map(|count| (count.part, count.event));
        let is_first = |(first, row): ((&str, &str), (&str, &str))| {
            same_text(first.0, row.0) && same_text(first.1, row.1)
        };
        // Nothing need stand between two runs, but each starts with the same event.
        if first_row.is_some() && (first_row.zip(row).is_some_and(is_first) || line.starts_with(FILE_HEADER))
        {
            counters.end_process(benchmark, sink);
            first_row = None;
        }
        if let Some(count) = count {
            first_row = first_row.or(row);
            // These rows never group digits.
            counters.add(&count, decimal_mark_of(count.value));
        }
    }
    if first_row.is_some() {
        counters.end_process(benchmark, sink);
    }
    counters.finish(sink);
    Ok(())
}

/// `[PART,]VALUE,UNIT,EVENT,[SPREAD%,]RUN TIME,PERCENT RUNNING,...`, where `fields` is scratch space.
fn separated_row<'a>(line: &'a str, fields: &mut Vec<&'a str>) -> Option<Count<'a>> {
    const MOST_FIELDS: usize = 20;
    let line = line.trim_ascii_start();
    if !matches!(
        line.as_bytes(),
        [b'0'..=b'9', ..]
            | [b'<', b'n', b'o', b't', ..]
            | [b'C', b'P', b'U', ..]
            | [b'S' | b'N', b'0'..=b'9', ..]
    ) {
        return None;
    }
    // A comma may be a decimal mark, so any other separator wins.
    let other = memchr::memchr3(b';', b'\t', b'|', line.as_bytes());
    let separator = other.map_or(b',', |at| line.as_bytes()[at]);
    let mut start = 0;
    let ends = line.bytes().enumerate().filter_map(|(at, byte)| (byte == separator).then_some(at));
    fields.clear();
    fields.extend(
        ends.chain([line.len()])
            .take(MOST_FIELDS)
            .map(|end| &line[std::mem::replace(&mut start, end + 1)..end]),
    );
    let is_word = |field: &str| field.starts_with(|c: char| c.is_ascii_alphabetic());
    let event = 2 + fields.windows(3).take(4).position(|three| {
        is_value(three[0]) && three[1].bytes().all(|byte| byte.is_ascii_alphabetic()) && is_word(three[2])
    })?;
    // The terms of a raw event, `cpu/event=0x3c,umask=0/`, may hold the separator.
    let event_end = event + fields[event + 1..].iter().take_while(|field| is_word(field)).count();
    let after_spread = fields[event_end + 1..].iter().take(2).position(|field| field.ends_with('%'));
    let (run_time, percent) = fields[event_end + 1..][after_spread.map_or(0, |at| at + 1)..].split_first()?;
    let has_two_decimals =
        |field: &str| matches!(field.as_bytes(), [b'0'..=b'9', .., b'.' | b',', b'0'..=b'9', b'0'..=b'9']);
    // In some locales `-x,` separates decimals too.
    let splits_decimals = matches!(percent, [whole, decimals, ..] if separator == b',' && is_count(whole) && is_count(decimals) && decimals.len() == 2);
    // Derived figures follow, if only as empty fields.
    let ends_like_perf = splits_decimals || matches!(percent, [percent, _, ..] if has_two_decimals(percent));
    if !is_count(run_time) || !ends_like_perf {
        return None;
    }
    let unit = fields[event - 1];
    let has_decimals =
        splits_decimals && event > 2 && !matches!(unit, "" | "ns") && is_count(fields[event - 2]);
    let span = |first: usize, last: usize| {
        &line[scan::offset(line, fields[first])..scan::offset(line, fields[last]) + fields[last].len()]
    };
    let value = event - 2 - usize::from(has_decimals);
    let part = value.checked_sub(1).map_or("", |last| span(0, last));
    let first_of_spread = |at: usize| if splits_decimals { 0 } else { at };
    let spread = after_spread.map_or("", |at| span(event_end + 1 + first_of_spread(at), event_end + 1 + at));
    let spread = spread.trim_end_matches('%');
    Some(Count { part, value: span(value, event - 2), unit, event: span(event, event_end), spread })
}

fn is_value(field: &str) -> bool {
    field.starts_with("<not ")
        || !field.is_empty() && field.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
}

/// Not parsed as JSON, which it is not in a locale with a decimal comma.
fn json_row(line: &str) -> Option<Count<'_>> {
    fn string_after(text: &str) -> Option<(&str, &str)> {
        scan::split_once(scan::split_once(text, "\"")?.1, "\"")
    }
    let row = line.trim_ascii().strip_prefix('{')?.strip_suffix('}')?;
    let (part, rest) = scan::split_once(row, "\"counter-value\"")?;
    let (value, rest) = string_after(rest)?;
    let (unit, rest) = string_after(scan::split_once(rest, "\"unit\"")?.1)?;
    let (event, rest) = string_after(scan::split_once(rest, "\"event\"")?.1)?;
    let spread = rest
        .strip_prefix(", \"variance\" :")
        .map_or("", |rest| scan::first_word(rest).0.trim_end_matches(','));
    // Every value has decimals here, so they say nothing of a clock's unit.
    let value = value.strip_suffix(".000000").or(value.strip_suffix(",000000")).unwrap_or(value);
    Some(Count { part, value, unit, event, spread })
}
