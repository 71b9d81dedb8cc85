//! What reading has to tell the user, and where in the input it applies.

use std::fmt;

use stepwatch_model::Unit;
pub(crate) use stepwatch_model::phrases::counted;
use stepwatch_model::phrases::first_few;

/// A file and, where one line is to blame, that line.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    /// The path as the user gave it; empty when the message is about all the input.
    pub file: String,
    /// Counts from 1.
    pub line: Option<u64>,
}

impl Place {
    pub(crate) fn file(file: &str) -> Self {
        Self { file: file.into(), line: None }
    }

    pub(crate) fn line(file: &str, line: u64) -> Self {
        Self { file: file.into(), line: Some(line) }
    }

    pub(crate) fn error(self, message: impl Into<String>) -> ReadError {
        ReadError { place: self, message: message.into() }
    }

    pub(crate) fn note(self, message: impl Into<String>) -> Note {
        Note { place: self, message: message.into() }
    }

    fn introduce(&self, message: &str, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_str(), self.line) {
            ("", _) => formatter.write_str(message),
            (file, None) => write!(formatter, "{file}: {message}"),
            (file, Some(line)) => write!(formatter, "{file}, line {line}: {message}"),
        }
    }
}

/// Why the input cannot be read, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReadError {
    pub place: Place,
    pub message: String,
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.introduce(&self.message, formatter)
    }
}

impl std::error::Error for ReadError {}

/// Something that was skipped or decided on the user's behalf.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub place: Place,
    pub message: String,
}

impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.introduce(&self.message, formatter)
    }
}

/// The user's text in backticks, on one line and cut to a length that suits a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let rest = if text.chars().nth(LONGEST).is_some() { "…" } else { "" };
    format!("`{shown}{rest}`")
}

/// The first few of some names, quoted.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    first_few(names, 8, quoted)
}

/// How often something was skipped, and where first.
#[derive(Debug, Clone)]
pub(crate) struct Tally<T> {
    pub count: u64,
    pub first: Option<T>,
}

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self { count: 0, first: None }
    }
}

impl<T> Tally<T> {
    pub fn add(&mut self, example: impl FnOnce() -> T) {
        self.count += 1;
        self.first.get_or_insert_with(example);
    }
}

/// How a value's unit contradicts that of the values before it.
pub(crate) fn other_unit(here: &Unit, before: &Unit) -> String {
    let [here, before] = [here, before].map(|unit| match unit {
        Unit::Unspecified => "no unit".into(),
        unit => format!("a unit that is or converts to {}", quoted(&unit.symbol())),
    });
    format!("has {here} here, but {before} before")
}
