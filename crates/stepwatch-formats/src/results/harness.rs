//! An entry of the registry: one kind of output of one harness.

use std::path::Path;

use jiter::JsonValue;

use super::{Outline, Sink};
use crate::ReadError;

pub(crate) struct Harness {
    /// What `--format` calls it. The outputs of one harness share a name.
    pub name: &'static str,
    pub shape: Shape,
}

pub(crate) enum Shape {
    /// Lines anywhere in a log that `console::clean` has cleaned and that holds one of the markers. Harnesses
    /// share a log, so the reader must pass silently over text that is not its own.
    Log { markers: &'static [&'static str], read: fn(log: &str, &mut Sink) -> Result<(), ReadError> },
    /// As `Log`, where no fixed text is sure to be there. It sees every log, so it must leave others quickly.
    AnyLog(fn(log: &str, &mut Sink) -> Result<(), ReadError>),
    /// A JSON document: a whole file, one of its lines, or a stretch of a log. `recognises` may be
    /// shown only the start of a document. The error of `read` is placed at the document's first line.
    Json { recognises: fn(&JsonValue) -> bool, read: fn(&JsonValue, &mut Sink) -> Result<(), String> },
    /// As `Json`, for a document that is or has a long list of results. It is read one entry at a time.
    JsonList { recognises: fn(&JsonValue) -> bool, read: fn(&Outline, &mut Sink) -> Result<(), ReadError> },
    /// A folder whose files belong together.
    Folder { recognises: fn(&Path) -> bool, read: fn(&Path, &mut Sink) -> Result<(), ReadError> },
}
