//! One JSON object a line, each an event.

mod clock;
mod columns;
mod summary;

use std::borrow::Cow;
use std::io::{self, BufRead};

use serde_json::{Map, Value};
use stepwatch_model::Unit;

use self::clock::Clock;
use self::columns::Columns;
use self::summary::Summary;
use crate::input::unreadable;
use crate::stream::INTERVAL;
use crate::{Format, Stream};

const LONGEST_LINE: usize = 1 << 20;

/// The first of these that holds text is the event's kind.
const KIND_KEYS: [&str; 4] = ["event", "kind", "type", "name"];

/// These say when an event happened, with or without a unit after them.
const CLOCK_KEYS: [&str; 5] = ["time", "timestamp", "ts", "t", "at"];

/// Keys that results have, in lines which may also have an `event` or a `kind`.
const RESULT_KEYS: [&str; 7] =
    ["benchmark", "benchmark_file", "bench", "commit", "sha", "counter-value", "counter_value"];

type Object = Map<String, Value>;

/// Whether the start of a text is events, and not a table or a harness's output.
pub(crate) fn is_stream(head: &[u8]) -> bool {
    let lines = head.split(|&byte| byte == b'\n' || byte == b'\r').map(text).filter(|line| !line.is_empty());
    let objects: Vec<Object> = lines.take(50).map_while(|line| parse(&line).ok()).collect();
    let is_result = |object: &Object| {
        let has = |wanted: &str| object.keys().any(|key| key.eq_ignore_ascii_case(wanted));
        let is_libtest =
            matches!(object.get("type").and_then(Value::as_str), Some("suite" | "test" | "bench"));
        is_libtest || RESULT_KEYS.into_iter().any(has) || (has("name") && has("value"))
    };
    let has_kind =
        |object: &Object| KIND_KEYS[..2].iter().any(|&key| object.get(key).is_some_and(Value::is_string));
    objects.first().is_some_and(has_kind) && !objects.iter().any(is_result)
}

pub(crate) fn read(mut input: impl BufRead) -> Result<Stream, String> {
    let (mut columns, mut summary, mut clock) = (Columns::default(), Summary::default(), Clock::default());
    let (mut bytes, mut number, mut cut_at, mut after_return) = (Vec::new(), 0, None, false);
    loop {
        let end = match next_line(&mut input, &mut bytes) {
            Ok(end) => end,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                cut_at = Some(number + 1);
                break;
            }
            Err(error) => return Err(format!("line {}: {}", number + 1, unreadable(&error))),
        };
        number += usize::from(!(after_return && bytes.is_empty() && end == Some(b'\n')));
        after_return = end == Some(b'\r');
        let line = text(&bytes);
        if !line.is_empty() {
            match parse(&line) {
                _ if bytes.len() > LONGEST_LINE => return Err(foreign(number, "is longer than 1 MiB")),
                Ok(object) => add(&object, &mut columns, &mut summary, &mut clock),
                Err(error) if end.is_none() && error.is_eof() && line.starts_with('{') => {
                    cut_at = Some(number)
                }
                Err(error) => {
                    return Err(foreign(
                        number,
                        &format!("is not a JSON object (column {})", error.column()),
                    ));
                }
            }
        }
        if end.is_none() {
            break;
        }
    }
    if let Some(field) = clock.senseless_field() {
        columns.forget(field);
        summary.forget(field);
    }
    let (kinds, labels, numbers, mut notes) = columns.finish();
    notes.extend(cut_at.map(|line| format!("is cut short in line {line}; the events before it are used")));
    let metrics = summary.finish(&mut notes);
    Ok(Stream {
        format: Format::JsonLines,
        notes,
        is_complete: cut_at.is_none(),
        kinds,
        labels,
        numbers,
        metrics,
    })
}

/// Python writes `NaN` and `Infinity`, which JSON does not have. They count as no value.
fn parse(line: &str) -> serde_json::Result<Object> {
    serde_json::from_str(line).or_else(|error| {
        let mut is_in_text = false;
        let mend = |part: &str| {
            let mended = match is_in_text {
                true => part.to_owned(),
                false => ["-Infinity", "Infinity", "NaN"]
                    .iter()
                    .fold(part.to_owned(), |part, word| part.replace(word, "null")),
            };
            let escapes = part.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
            is_in_text ^= escapes % 2 == 0;
            mended
        };
        serde_json::from_str(&line.split_inclusive('"').map(mend).collect::<String>()).map_err(|_| error)
    })
}

fn foreign(line: usize, problem: &str) -> String {
    match line {
        1 => format!(
            "byte 0: is not a .NET trace, and line 1 {problem}; a stream is a .nettrace file, or one JSON object a line"
        ),
        _ => format!("line {line}: {problem}; write each event as one object, with a single write"),
    }
}

/// Fills `line`, to a little beyond the limit at most, and gives the byte that ended it.
fn next_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<Option<u8>> {
    line.clear();
    while line.len() <= LONGEST_LINE {
        let ready = input.fill_buf()?;
        let end = ready.iter().position(|&byte| byte == b'\n' || byte == b'\r').map(|at| (at, ready[at]));
        let taken = end.map_or(ready.len(), |(at, _)| at);
        line.extend_from_slice(&ready[..taken]);
        input.consume(taken + usize::from(end.is_some()));
        if end.is_some() || taken == 0 {
            return Ok(end.map(|(_, byte)| byte));
        }
    }
    Ok(None)
}

/// UTF-8 or else Windows-1252, without padding.
fn text(line: &[u8]) -> Cow<'_, str> {
    let is_padding = |character: char| character.is_whitespace() || matches!(character, '\0' | '\u{feff}');
    match str::from_utf8(line) {
        Ok(line) => line.trim_matches(is_padding).into(),
        Err(_) => encoding_rs::WINDOWS_1252.decode(line).0.trim_matches(is_padding).to_owned().into(),
    }
}

fn add(object: &Object, columns: &mut Columns, summary: &mut Summary, clock: &mut Clock) {
    let named = KIND_KEYS.into_iter().find_map(|key| Some((key, object.get(key)?.as_str()?)));
    let kind = named.map_or("event", |(_, kind)| kind);
    columns.start(kind);
    summary.count(kind);
    let mut take = |key: &str, value: &Value| {
        let (name, mut unit, mut factor) = split_unit(key);
        let is_clock = CLOCK_KEYS.contains(&name);
        let mut number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        if is_clock
            && let Some(date) = value.as_str().filter(|_| number.is_none()).and_then(nanoseconds_of_date)
        {
            (number, unit, factor) = (Some(date), Unit::Nanoseconds, 1.0);
        }
        // Larger numbers measure nothing, and their squares would overflow.
        match (value, number.map(|number| number * factor).filter(|number| number.abs() < 1e100)) {
            _ if is_clock && !clock.is_read_from(name) => {}
            (_, Some(number)) => {
                if is_clock && let Some(interval) = clock.read(name, number) {
                    columns.number(INTERVAL, unit.clone(), interval);
                }
                summary.add(kind, name, &unit, number);
                columns.number(name, unit, number);
            }
            (Value::String(text), _) if !is_clock => columns.label(key, text),
            (Value::Bool(flag), _) => columns.label(key, if *flag { "true" } else { "false" }),
            _ => {}
        }
    };
    for (key, value) in object.iter().filter(|(key, _)| Some(key.as_str()) != named.map(|(key, _)| key)) {
        visit(key, value, &mut take);
    }
}

/// Only differences matter, so a date without an offset may stand as UTC.
fn nanoseconds_of_date(text: &str) -> Option<f64> {
    let as_utc = || jiff::tz::Offset::UTC.to_timestamp(text.replace(',', ".").parse().ok()?).ok();
    text.parse().ok().or_else(as_utc).map(|it: jiff::Timestamp| it.as_nanosecond() as f64)
}

/// Nested objects give dotted names. The parser limits their depth.
fn visit(key: &str, value: &Value, take: &mut impl FnMut(&str, &Value)) {
    match value {
        Value::Object(inner) => {
            inner.iter().for_each(|(name, value)| visit(&format!("{key}.{name}"), value, take))
        }
        _ => take(key, value),
    }
}

/// `pause_ms` is `pause`, in nanoseconds once multiplied by a million.
fn split_unit(key: &str) -> (&str, Unit, f64) {
    let (name, suffix) = key.rsplit_once('_').filter(|(name, _)| !name.is_empty()).unwrap_or((key, ""));
    match suffix {
        "ns" => (name, Unit::Nanoseconds, 1.0),
        "us" | "µs" => (name, Unit::Nanoseconds, 1e3),
        "ms" => (name, Unit::Nanoseconds, 1e6),
        "s" | "sec" | "secs" | "seconds" if !name.ends_with("_per") => (name, Unit::Nanoseconds, 1e9),
        "bytes" => (name, Unit::Bytes, 1.0),
        _ if key == "bytes" => (key, Unit::Bytes, 1.0),
        _ => (key, Unit::Unspecified, 1.0),
    }
}
