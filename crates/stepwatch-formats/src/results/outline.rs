//! A JSON document whose long lists are parsed one entry at a time, so that it is never one large tree.

use std::borrow::Cow;
use std::sync::Arc;

use jiter::{Jiter, JiterError, JsonValue, Peek};

use super::Sink;
use crate::text::same_bytes;
use crate::{ReadError, json};

/// Only a document that has a field for each benchmark has more.
const MOST_FIELDS: usize = 256;

pub(crate) struct Outline<'a> {
    /// The document, with each list of objects at its top cut to the first entry, and with at most
    /// `MOST_FIELDS` fields.
    pub root: JsonValue<'a>,
    /// Where the document starts and ends in the text.
    start: usize,
    pub(super) end: usize,
    text: &'a str,
    has_more_fields: bool,
    /// For each such list, its key and where its entries start. A list that is the document has no key.
    lists: Vec<(String, Vec<usize>)>,
}

impl<'a> Outline<'a> {
    /// Checks the syntax of the whole document. The error's index counts from `start`.
    pub(super) fn parse(text: &'a str, start: usize) -> Result<Self, JiterError> {
        let mut outline = Self {
            root: JsonValue::Null,
            start,
            end: start,
            text,
            has_more_fields: false,
            lists: Vec::new(),
        };
        let mut jiter = jiter_at(text, start);
        outline.root = if jiter.peek()? == Peek::Object {
            let mut fields = Vec::new();
            let mut next = jiter.known_object()?.map(str::to_owned);
            while let Some(key) = next {
                let value = outline.value(&mut jiter, &key, start)?;
                fields.push((Cow::Owned(key), value));
                next = jiter.next_key()?.map(str::to_owned);
                if fields.len() == MOST_FIELDS && next.take().is_some() {
                    outline.has_more_fields = true;
                    jiter.next_skip()?;
                    while jiter.next_key_bytes()?.is_some() {
                        jiter.next_skip()?;
                    }
                }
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
        !self.has_more_fields && self.lists.iter().all(|(_, entries)| entries.len() == 1)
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

    /// As [`Self::each`], for entries of which few fields matter. Those are given in the order of `names`.
    pub fn each_with<const N: usize>(
        &self,
        key: &str,
        names: [&str; N],
        sink: &mut Sink,
        mut read: impl FnMut([Option<JsonValue<'a>>; N], &mut Sink) -> Result<(), String>,
    ) -> Result<(), ReadError> {
        for &at in self.lists.iter().filter(|(list, _)| list == key).flat_map(|(_, entries)| entries) {
            let fields = picked(&mut jiter_at(self.text, at), names).map_err(|error| {
                json::syntax_error(sink.file(), self.text, at + error.index, &error.error_type)
            })?;
            read(fields, sink)
                .map_err(|problem| json::place_of(sink.file(), self.text, at).error(problem))?;
        }
        Ok(())
    }

    /// An error at the document's first line.
    pub fn error(&self, sink: &Sink, problem: String) -> ReadError {
        json::place_of(sink.file(), self.text, self.start).error(problem)
    }

    /// The document from its start, for a reader that walks it by itself.
    pub fn walk(&self) -> Jiter<'a> {
        jiter_at(self.text, self.start)
    }
}

/// Some fields of the next value. What is no object has none.
pub(crate) fn picked<'a, const N: usize>(
    jiter: &mut Jiter<'a>,
    names: [&str; N],
) -> Result<[Option<JsonValue<'a>>; N], JiterError> {
    let mut fields = [const { None }; N];
    let peek = jiter.peek()?;
    if peek != Peek::Object {
        return jiter.known_skip(peek).map(|()| fields);
    }
    let mut next = jiter.known_object()?;
    while let Some(key) = next {
        match names.iter().position(|name| same_bytes(name.as_bytes(), key.as_bytes())) {
            Some(at) => fields[at] = Some(jiter.next_value()?),
            None => jiter.next_skip()?,
        }
        next = jiter.next_key()?;
    }
    Ok(fields)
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
