//! YAML in the order that it was written, with errors that name a line.

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::{Spanned, UserMessageFormatter};
use stepwatch_formats::clean_text;

/// How alike two words must be for one to be a slip for the other.
const LEAST_LIKENESS: f64 = 0.8;

thread_local! {
    /// A value of unknown shape reaches serde only as YAML understands it, `010` as ten and `yes` as true,
    /// and a derived `Deserialize` has no other way to the text.
    static SOURCE: RefCell<String> = RefCell::default();
}

#[derive(Debug)]
pub(super) struct Problem {
    pub line: Option<u64>,
    pub message: String,
}

impl Problem {
    pub fn at<T>(place: &Spanned<T>, message: impl Into<String>) -> Self {
        Self { line: Some(place.referenced.line()), message: message.into() }
    }

    pub fn anywhere(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }
}

pub(super) type Name = Spanned<String>;

pub(super) fn decode(bytes: &[u8]) -> Result<String, Problem> {
    // This follows a byte-order mark, to UTF-16 too.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(Problem::anywhere("is not UTF-8 text; save it as UTF-8"));
    }
    Ok(text.into_owned())
}

pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    SOURCE.set(text.into());
    serde_saphyr::from_str(text).map_err(|error| {
        let message = error.without_snippet().render_with_formatter(&UserMessageFormatter);
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let unknown =
            message.strip_prefix("unknown field `").and_then(|rest| rest.split_once("`, expected "));
        let message = unknown.map_or(in_plain_words(message).into(), |(given, known)| {
            let known = known.trim_start_matches("one of ").split(", ").flat_map(|names| names.split(" or "));
            unknown_name("key", given, known.map(|name| name.trim_matches('`')))
        });
        Problem { line: error.location().map(|place| place.line()), message }
    })
}

/// The parser names its own events and Rust's types.
fn in_plain_words(message: &str) -> &str {
    match message {
        "expected mapping start" => "expected entries such as `name: value`",
        "expected sequence start" => "expected a list such as `[a, b]`",
        "invalid boolean" => "expected `true` or `false`",
        "invalid u16" => "expected a whole number from 0 to 65535",
        "invalid u64" => "expected a whole number of 0 or more",
        other => other,
    }
}

/// A plain scalar of the file being parsed, as it was typed.
pub(super) fn spelling<T>(scalar: &Spanned<T>) -> String {
    let span = scalar.defined.span();
    SOURCE.with_borrow(|text| text.chars().skip(span.offset() as usize).take(span.len() as usize).collect())
}

pub(super) fn unknown_name<'a>(what: &str, given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let likeness = |name: &str| strsim::jaro_winkler(&given.to_lowercase(), name);
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|name| likeness(name) >= LEAST_LIKENESS) {
        Some(nearest) => format!("unknown {what} `{given}`; did you mean `{nearest}`?"),
        None if known.is_empty() => format!("unknown {what} `{given}`; the file has none"),
        None => format!("unknown {what} `{given}`; known here: {}", known.join(", ")),
    }
}

/// A mapping whose keys are the user's own names.
#[derive(Debug)]
pub(super) struct Named<T>(Vec<(Name, T)>);

impl<T> Named<T> {
    pub fn iter(&self) -> std::slice::Iter<'_, (Name, T)> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn line_of(&self, name: &str) -> Option<u64> {
        self.iter().find(|(known, _)| known.value == name).map(|(known, _)| known.referenced.line())
    }

    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Named<U> {
        Named(self.0.into_iter().map(|(name, it)| (name, convert(it))).collect())
    }

    /// The entries, or else the one that stands in for them.
    pub fn or<'a>(&'a self, only: (&'a str, &'a T)) -> Vec<(&'a str, &'a T)> {
        if self.is_empty() { vec![only] } else { self.iter().map(|(name, it)| (&*name.value, it)).collect() }
    }

    /// Fails unless each of `names` is here. `what` is what they name.
    pub fn require<'a>(&self, what: &str, names: impl IntoIterator<Item = &'a Name>) -> Result<(), Problem> {
        let known = || self.iter().map(|(name, _)| name.value.as_str());
        let unknown = names.into_iter().find(|name| !known().any(|known| known == clean_text(&name.value)));
        unknown.map_or(Ok(()), |name| Err(Problem::at(name, unknown_name(what, &name.value, known()))))
    }
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(PhantomData))
    }
}

struct Entries<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = Named<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("entries such as `name: value`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Named<T>, A::Error> {
        let mut entries: Vec<(Name, T)> = Vec::new();
        while let Some(mut name) = map.next_key::<Name>()? {
            // As a results table will spell it.
            name.value = clean_text(&name.value);
            if name.value.is_empty() || entries.iter().any(|(other, _)| other.value == name.value) {
                return Err(serde::de::Error::custom(format!(
                    "the name `{}` is empty or used twice",
                    name.value
                )));
            }
            entries.push((name, map.next_value()?));
        }
        Ok(Named(entries))
    }
}
