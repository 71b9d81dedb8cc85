//! JSON as harnesses write it, with bare `NaN` and `Infinity`.

use std::borrow::Cow;

use jiter::JsonValue;

use crate::{Place, ReadError, number};

static NULL: JsonValue<'static> = JsonValue::Null;

pub(crate) fn parse<'a>(file: &str, text: &'a str) -> Result<JsonValue<'a>, ReadError> {
    JsonValue::parse(text.as_bytes(), true)
        .map_err(|error| syntax_error(file, text, error.index, &error.error_type))
}

pub(crate) fn syntax_error(file: &str, text: &str, at: usize, cause: &dyn std::fmt::Display) -> ReadError {
    let cause = cause.to_string();
    let advice = if cause.starts_with("EOF") {
        "the file seems to be cut short, so fetch or write it again"
    } else if cause.starts_with("recursion") {
        "it is nested more than 200 levels deep, which is the limit"
    } else {
        "look for a merge conflict, an edit by hand, or other output that cuts the document short"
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

    fn has(&self, name: &str) -> bool {
        self.fields().iter().any(|(key, _)| key == name)
    }

    fn first(&self) -> &JsonValue<'j> {
        self.items().first().unwrap_or(&NULL)
    }

    fn required_text<'a>(&'a self, name: &str) -> Result<&'a str, String>
    where
        'j: 'a,
    {
        let text = self.field(name).text().filter(|text| !text.trim().is_empty());
        text.ok_or_else(|| format!("this result has no `{name}`; add it or remove the result"))
    }

    /// A measured value, which is NaN where the harness says that there is none.
    fn sample(&self) -> Result<f64, String>;

    /// The values of a list, which may be absent.
    fn samples(&self) -> Result<Vec<f64>, String> {
        let mut samples = Vec::with_capacity(self.items().len());
        for item in self.items() {
            samples.push(item.sample()?);
        }
        Ok(samples)
    }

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

    fn sample(&self) -> Result<f64, String> {
        let sample = match self {
            Self::Null => Some(f64::NAN),
            Self::Str(text) => {
                text.trim().parse().ok().or(number::is_missing(text.trim()).then_some(f64::NAN))
            }
            other => other.number(),
        };
        sample.ok_or_else(|| "a value of this result is not a number; correct it".into())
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
