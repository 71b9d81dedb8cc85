//! Finds the JSON documents in a text: the whole of it, one a line, or among the lines of a log.

use jiter::{Jiter, JsonValue, PartialMode};

use super::{Harness, Shape, Sink};
use crate::{ReadError, json};

/// Reads each document that starts a line and that a harness recognises. Returns whether there was any.
pub(super) fn read(text: &str, harnesses: &[&Harness], sink: &mut Sink) -> Result<bool, ReadError> {
    let mut found = false;
    let mut from = 0;
    while let Some(start) = next_start(text, from) {
        let rest = &text.as_bytes()[start..];
        let mut jiter = Jiter::new(rest).with_allow_inf_nan();
        let length = match jiter.next_value() {
            Ok(document) => {
                if let Some((reader, read)) = reader_of(&document, harnesses) {
                    sink.start_reader(reader);
                    read(&document, sink).map_err(|problem| json::place_of(sink.file(), text, start).error(problem))?;
                    found = true;
                }
                jiter.current_index()
            }
            Err(error) => {
                let sound = &rest[..error.index.min(rest.len())];
                if beginning_of(sound).is_some_and(|document| reader_of(&document, harnesses).is_some()) {
                    return Err(json::syntax_error(sink.file(), text, start + error.index, &error.error_type));
                }
                error.index
            }
        };
        // Never going back keeps the time linear, however many brackets a log leaves open.
        from = start + length.max(1);
    }
    Ok(found)
}

type Read = fn(&JsonValue, &mut Sink) -> Result<(), String>;

fn reader_of(document: &JsonValue, harnesses: &[&Harness]) -> Option<(usize, Read)> {
    harnesses.iter().enumerate().find_map(|(at, harness)| match harness.shape {
        Shape::Json { recognises, read } if recognises(document) => Some((at, read)),
        _ => None,
    })
}

/// As much of a document as there is.
pub(super) fn beginning_of(text: &[u8]) -> Option<JsonValue<'_>> {
    JsonValue::parse_with_config(text, true, PartialMode::On).ok()
}

/// The next `{`, or `[` before a `{`, that only blanks precede on its line.
fn next_start(text: &str, from: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'{', b'[', bytes.get(from..)?).map(|at| from + at).find(|&at| {
        let before = bytes[..at].iter().rev().find(|byte| !matches!(byte, b' ' | b'\t'));
        matches!(before, None | Some(b'\n' | b'\r'))
            && (bytes[at] == b'{' || bytes[at + 1..].trim_ascii_start().starts_with(b"{"))
    })
}
