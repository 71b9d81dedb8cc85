//! JSON as harnesses write it, with bare `NaN` and `Infinity`.

use std::borrow::Cow;

use jiter::JsonValue;

use crate::{Place, ReadError};

static NULL: JsonValue<'static> = JsonValue::Null;

pub(crate) fn parse<'a>(file: &str, text: &'a str) -> Result<JsonValue<'a>, ReadError> {
    JsonValue::parse(text.as_bytes(), true)
        .map_err(|error| syntax_error(file, text, error.index, &error.error_type))
}

pub(crate) fn syntax_error(file: &str, text: &str, at: usize, cause: &dyn std::fmt::Display) -> ReadError {
    let advice = if cause.to_string().starts_with("EOF") {
        "the file seems to be cut short, so fetch or write it again"
    } else {
        "look for a merge conflict or an edit by hand"
    };
    place_of(file, text, at).error(format!("unexpected JSON ({cause}); {advice}"))
}

/// The line that a byte is on.
pub(crate) fn place_of(file: &str, text: &str, at: usize) -> Place {
    let before = &text.as_bytes()[..at.min(text.len())];
    Place::line(file, 1 + memchr::memchr_iter(b'\n', before).count() as u64)
}

/// Lenient access: what is absent or of another type is null, empty or `None`.
pub(crate) trait Json<'j> {
    fn field(&self, name: &str) -> &JsonValue<'j>;
    fn fields(&self) -> &[(Cow<'j, str>, JsonValue<'j>)];
    fn items(&self) -> &[JsonValue<'j>];
    fn text(&self) -> Option<&str>;
    fn number(&self) -> Option<f64>;

    /// A string or a number, as text that is not empty.
    fn label(&self) -> Option<String> {
        let label = self.text().map(crate::text::clean_name).or_else(|| Some(self.number()?.to_string()));
        label.filter(|label| !label.is_empty())
    }
}

impl<'j> Json<'j> for JsonValue<'j> {
    fn field(&self, name: &str) -> &JsonValue<'j> {
        self.fields().iter().find(|(key, _)| key == name).map_or(&NULL, |(_, value)| value)
    }

    fn fields(&self) -> &[(Cow<'j, str>, JsonValue<'j>)] {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    fn items(&self) -> &[JsonValue<'j>] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    fn text(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    fn number(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::BigInt(number) => number.to_string().parse().ok(),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }
}
