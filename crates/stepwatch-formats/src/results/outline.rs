//! A JSON document whose long lists are parsed one entry at a time, so that it is never one large tree.

use std::borrow::Cow;
use std::sync::Arc;

use jiter::{Jiter, JiterError, JsonValue, Peek};

use super::Sink;
use crate::{ReadError, json};

pub(crate) struct Outline<'a> {
    /// The document, with each list of objects at its top cut to the first entry.
    pub root: JsonValue<'a>,
    /// Where the document ends in the text.
    pub(super) end: usize,
    text: &'a str,
    /// For each such list, its key and where its entries start. A list that is the document has no key.
    lists: Vec<(String, Vec<usize>)>,
}

impl<'a> Outline<'a> {
    /// Checks the syntax of the whole document. The error's index counts from `start`.
    pub(super) fn parse(text: &'a str, start: usize) -> Result<Self, JiterError> {
        let mut outline = Self { root: JsonValue::Null, end: start, text, lists: Vec::new() };
        let mut jiter = jiter_at(text, start);
        outline.root = if jiter.peek()? == Peek::Object {
            let mut fields = Vec::new();
            let mut next = jiter.known_object()?.map(str::to_owned);
            while let Some(key) = next {
                let value = outline.value(&mut jiter, &key, start)?;
                fields.push((Cow::Owned(key), value));
                next = jiter.next_key()?.map(str::to_owned);
            }
            JsonValue::Object(Arc::new(fields))
        } else {
            outline.value(&mut jiter, "", start)?
        };
        outline.end = start + jiter.current_index();
        Ok(outline)
    }

    fn value(&mut self, jiter: &mut Jiter<'a>, key: &str, start: usize) -> Result<JsonValue<'a>, JiterError> {
        let peek = jiter.peek()?;
        let rest = &self.text.as_bytes()[start + jiter.current_index()..];
        if peek != Peek::Array || !rest[1..].trim_ascii_start().starts_with(b"{") {
            return jiter.known_value(peek);
        }
        let (mut first, mut entries) = (Vec::new(), Vec::new());
        let mut next = jiter.known_array()?;
        while let Some(peek) = next {
            entries.push(start + jiter.current_index());
            if first.is_empty() {
                first.push(jiter.known_value(peek)?);
            } else {
                jiter.known_skip(peek)?;
            }
            next = jiter.array_step()?;
        }
        self.lists.push((key.into(), entries));
        Ok(JsonValue::Array(Arc::new(first)))
    }

    /// Whether `root` is the whole document.
    pub(super) fn is_complete(&self) -> bool {
        self.lists.iter().all(|(_, entries)| entries.len() == 1)
    }

    /// Reads each entry of the list under `key`, or of the document itself if `key` is empty. A problem
    /// is placed at the entry's first line.
    pub fn each(
        &self,
        key: &str,
        sink: &mut Sink,
        mut read: impl FnMut(&JsonValue<'a>, &mut Sink) -> Result<(), String>,
    ) -> Result<(), ReadError> {
        for &at in self.lists.iter().filter(|(list, _)| list == key).flat_map(|(_, entries)| entries) {
            let entry = parse_at(sink.file(), self.text, at)?;
            read(&entry, sink)
                .map_err(|problem| json::place_of(sink.file(), self.text, at).error(problem))?;
        }
        Ok(())
    }
}

/// The value that starts at a byte, whatever follows it.
pub(super) fn parse_at<'a>(file: &str, text: &'a str, at: usize) -> Result<JsonValue<'a>, ReadError> {
    jiter_at(text, at)
        .next_value()
        .map_err(|error| json::syntax_error(file, text, at + error.index, &error.error_type))
}

fn jiter_at(text: &str, at: usize) -> Jiter<'_> {
    Jiter::new(&text.as_bytes()[at..]).with_allow_inf_nan()
}
