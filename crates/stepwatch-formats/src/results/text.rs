//! Offers a text to the readers of harnesses.

use super::{Harness, Shape, Sink, documents, markers};
use crate::message::{counted, quoted};
use crate::{ReadError, console};

/// Returns whether any harness knew the text. If none did, no result was added.
pub(crate) fn read(
    file: &str,
    text: &str,
    harnesses: &[&Harness],
    sink: &mut Sink,
) -> Result<bool, ReadError> {
    sink.start_file(file);
    let is_known = offer(text, harnesses, sink)?;
    if is_known {
        sink.finish_file()?;
    }
    Ok(is_known)
}

/// As [`read`], for one file of a folder. It need not hold a successful result, as long as the folder does.
pub(crate) fn read_part(
    file: &str,
    text: &str,
    harnesses: &[&Harness],
    sink: &mut Sink,
) -> Result<bool, ReadError> {
    let folder = sink.rename_file(file);
    let is_known = offer(text, harnesses, sink);
    sink.rename_file(&folder);
    is_known
}

fn offer(text: &str, harnesses: &[&Harness], sink: &mut Sink) -> Result<bool, ReadError> {
    let ((log, removed), named_before) = (console::clean(text), sink.named());
    sink.expect_bytes(log.len());
    // Documents come first: they keep the samples that a console only sums up.
    let documents = documents::read(&log, harnesses, sink)?;
    if documents.more {
        read_lines(&log, harnesses, sink)?;
    }
    if documents.any || sink.named() > named_before {
        if let Some(removed) = removed {
            let (example, lines) = (quoted(&removed.example), counted(removed.lines, "line"));
            sink.note(
                Some(removed.line),
                format!("took {example} for a log's prefix, and removed its like from {lines}"),
            );
        }
        return Ok(true);
    }
    documents.broken_start.map_or(Ok(false), Err)
}

fn read_lines(log: &str, harnesses: &[&Harness], sink: &mut Sink) -> Result<(), ReadError> {
    let is_marked = markers::found_in(log, harnesses);
    for (reader, harness) in harnesses.iter().enumerate() {
        if let Shape::Log { read, .. } | Shape::AnyLog(read) = harness.shape {
            sink.start_reader(reader);
            if is_marked[reader] || matches!(harness.shape, Shape::AnyLog(_)) {
                read(log, sink)?;
            }
        }
    }
    Ok(())
}
