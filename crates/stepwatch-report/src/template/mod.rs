//! Text from the settings with `{placeholders}` in it.

mod command;
mod link;

use std::fmt;

pub(crate) use command::CommandTemplate;
pub(crate) use link::{Scope, UrlTemplate};
use stepwatch_model::{CommitRange, Commits, IncidentId, SeriesKey, benchmark_group};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum TemplateError {
    #[error(
        "unknown placeholder {{{0}}}; the known ones are {{benchmark}}, {{group}}, {{metric}}, \
         {{baseline}}, {{compare}}, {{incident}} and {{config.KEY}}, and {{{{ stands for a plain brace"
    )]
    UnknownPlaceholder(String),
    #[error("the url must start with https:// or http://")]
    NotWebAddress,
    #[error(
        "{0} cannot be quoted safely after a backslash, a here-document or nested quoting; \
         assign it to a variable on the first line, as in name={0}, and use that"
    )]
    Unquotable(Placeholder),
    #[error("a quote is never closed")]
    UnclosedQuote,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Placeholder {
    Benchmark,
    Group,
    Metric,
    Baseline,
    Compare,
    Incident,
    Config(String),
}

impl Placeholder {
    fn named(name: &str) -> Result<Self, TemplateError> {
        Ok(match name {
            "benchmark" => Self::Benchmark,
            "group" => Self::Group,
            "metric" => Self::Metric,
            "baseline" => Self::Baseline,
            "compare" => Self::Compare,
            "incident" => Self::Incident,
            _ => match name.strip_prefix("config.") {
                Some(key) if !key.is_empty() => Self::Config(key.into()),
                _ => return Err(TemplateError::UnknownPlaceholder(name.into())),
            },
        })
    }
}

impl fmt::Display for Placeholder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Benchmark => formatter.write_str("{benchmark}"),
            Self::Group => formatter.write_str("{group}"),
            Self::Metric => formatter.write_str("{metric}"),
            Self::Baseline => formatter.write_str("{baseline}"),
            Self::Compare => formatter.write_str("{compare}"),
            Self::Incident => formatter.write_str("{incident}"),
            Self::Config(key) => write!(formatter, "{{config.{key}}}"),
        }
    }
}

/// What the placeholders stand for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Values<'a> {
    pub key: &'a SeriesKey,
    pub commits: &'a Commits,
    pub range: CommitRange,
    pub incident: IncidentId,
}

impl Values<'_> {
    /// There is none for a config key that the series lacks.
    fn get(&self, placeholder: &Placeholder) -> Option<String> {
        Some(match placeholder {
            Placeholder::Benchmark => self.key.benchmark.clone(),
            Placeholder::Group => benchmark_group(&self.key.benchmark).into(),
            Placeholder::Metric => self.key.metric.clone(),
            Placeholder::Baseline => self.commits.id(self.range.last_good).into(),
            Placeholder::Compare => self.commits.id(self.range.first_bad).into(),
            Placeholder::Incident => self.incident.to_string(),
            Placeholder::Config(key) => self.key.config.get(key)?.clone(),
        })
    }
}

/// Plain text, and the placeholder that follows it unless the template ends there.
#[derive(Debug)]
struct Piece {
    text: String,
    placeholder: Option<Placeholder>,
}

fn split(template: &str) -> Result<Vec<Piece>, TemplateError> {
    let mut pieces = Vec::new();
    let mut text = String::new();
    let mut rest = template;
    while let Some(character) = rest.chars().next() {
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text.push(character);
            rest = &rest[2..];
        // `${NAME}` belongs to the shell.
        } else if let Some((name, after)) = leading_name(rest).filter(|_| !text.ends_with('$')) {
            let placeholder = Some(Placeholder::named(name)?);
            pieces.push(Piece { text: std::mem::take(&mut text), placeholder });
            rest = after;
        } else {
            text.push(character);
            rest = &rest[character.len_utf8()..];
        }
    }
    pieces.push(Piece { text, placeholder: None });
    Ok(pieces)
}

/// Braces round anything but a name, as in JSON or `{a,b}`, are plain text.
fn leading_name(text: &str) -> Option<(&str, &str)> {
    let (name, after) = text.strip_prefix('{')?.split_once('}')?;
    let is_word = name.starts_with(char::is_alphabetic)
        && name.chars().all(|it| it.is_alphanumeric() || "_-.".contains(it));
    (is_word || name.starts_with("config.")).then_some((name, after))
}
