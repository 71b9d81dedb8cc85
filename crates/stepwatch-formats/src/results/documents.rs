//! Finds the JSON documents in a text: the whole of it, one a line, or among the lines of a log.

use jiter::{JsonValue, PartialMode};

use super::outline::{self, Outline};
use super::{Harness, Shape, Sink};
use crate::{ReadError, json};

/// How much of a broken document is searched for the harness that wrote it.
const BEGINNING_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Found {
    /// Whether a harness recognised any document.
    pub any: bool,
    /// Whether the text holds anything else.
    pub more: bool,
    /// Why the text, which starts like JSON, is not.
    pub broken_start: Option<ReadError>,
}

/// Reads each document that starts a line and that a harness recognises.
pub(super) fn read(text: &str, harnesses: &[&Harness], sink: &mut Sink) -> Result<Found, ReadError> {
    let mut found = Found::default();
    let is_blank = |text: &[u8]| text.trim_ascii().is_empty();
    let (bytes, mut from) = (text.as_bytes(), 0);
    while let Some(start) = next_start(bytes, from) {
        let follows_blanks = is_blank(&bytes[from..start]);
        let (end, is_known) = match Outline::parse(text, start) {
            Ok(outline) => (outline.end, read_document(text, start, &outline, harnesses, sink)?),
            Err(error) => {
                let at = (start + error.index).clamp(start + 1, bytes.len());
                let explain = || json::syntax_error(sink.file(), text, at, &error.error_type);
                if is_recognised(&bytes[start..at], harnesses) {
                    return Err(explain());
                }
                if from == 0 && follows_blanks {
                    found.broken_start = Some(explain());
                }
                (at, false)
            }
        };
        found.any |= is_known;
        found.more |= !is_known || !follows_blanks;
        // Never going back keeps the time linear, however many brackets a log leaves open.
        from = end;
    }
    found.more |= !is_blank(&bytes[from..]);
    Ok(found)
}

/// Returns whether a harness recognised it.
fn read_document(
    text: &str,
    start: usize,
    outline: &Outline,
    harnesses: &[&Harness],
    sink: &mut Sink,
) -> Result<bool, ReadError> {
    let Some(reader) = reader_of(&outline.root, harnesses) else { return Ok(false) };
    sink.start_reader(reader);
    match harnesses[reader].shape {
        Shape::JsonList { read, .. } => read(outline, sink)?,
        Shape::Json { read, .. } => {
            let whole = if outline.is_complete() {
                outline.root.clone()
            } else {
                outline::parse_at(sink.file(), text, start)?
            };
            read(&whole, sink).map_err(|problem| json::place_of(sink.file(), text, start).error(problem))?;
        }
        Shape::Log { .. } | Shape::AnyLog(_) | Shape::Folder { .. } => {}
    }
    Ok(true)
}

fn reader_of(document: &JsonValue, harnesses: &[&Harness]) -> Option<usize> {
    harnesses.iter().position(|harness| match harness.shape {
        Shape::Json { recognises, .. } | Shape::JsonList { recognises, .. } => recognises(document),
        Shape::Log { .. } | Shape::AnyLog(_) | Shape::Folder { .. } => false,
    })
}

/// Whether the text is the beginning of a harness's document.
pub(crate) fn is_recognised(beginning: &[u8], harnesses: &[&Harness]) -> bool {
    let beginning = &beginning[..beginning.len().min(BEGINNING_BYTES)];
    JsonValue::parse_with_config(beginning, true, PartialMode::On)
        .is_ok_and(|document| reader_of(&document, harnesses).is_some())
}

/// The next `{`, or `[` before a `{`, that only blanks precede on its line.
fn next_start(text: &[u8], from: usize) -> Option<usize> {
    memchr::memchr2_iter(b'{', b'[', &text[from..]).map(|at| from + at).find(|&at| {
        let before = text[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        let rest = &text[at + 1..];
        matches!(before, None | Some(b'\n' | b'\r'))
            && if text[at] == b'{' { !is_go_event(rest) } else { rest.trim_ascii_start().starts_with(b"{") }
    })
}

/// `go test -json` writes millions, and only all of them together make results.
fn is_go_event(after_brace: &[u8]) -> bool {
    after_brace.starts_with(b"\"Time\":\"") || after_brace.starts_with(b"\"Action\":\"")
}
