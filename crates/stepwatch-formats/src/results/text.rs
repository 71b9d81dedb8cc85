//! Offers a text to the readers of harnesses.

use super::{Harness, Shape, Sink, documents};
use crate::{ReadError, console, json};

/// Returns whether any harness knew the text. If none did, the sink is as it was.
pub(crate) fn read(
    file: &str,
    text: &str,
    harnesses: &[&Harness],
    sink: &mut Sink,
) -> Result<bool, ReadError> {
    sink.start_file(file);
    let log = console::clean(text);
    // Documents come first: they keep the samples that a console only sums up.
    let has_documents = documents::read(&log, harnesses, sink)?;
    for (reader, harness) in harnesses.iter().enumerate() {
        if let Shape::Log(read) = harness.shape {
            sink.start_reader(reader);
            read(&log, sink)?;
        }
    }
    if has_documents || sink.found_any() {
        return sink.finish_file().map(|()| true);
    }
    if text.trim_start().starts_with('{') {
        json::parse(file, text)?;
    }
    Ok(false)
}
