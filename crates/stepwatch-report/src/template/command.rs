//! Templates for shell commands, in which a value is always data and never code.
//!
//! How to quote a value depends on the quotes that the template has open at that place, so the
//! template is followed as a POSIX shell would read it. Where that takes more than tracking quotes
//! and comments, a placeholder is refused rather than guessed at.

use super::{Piece, Placeholder, TemplateError, Values, split};
use crate::wording::printable;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Quoting {
    Bare,
    Single,
    Double,
    Comment,
    Unknown,
}

/// Each piece with the quoting at its placeholder.
#[derive(Debug)]
pub(crate) struct CommandTemplate(Vec<(Piece, Quoting)>);

impl CommandTemplate {
    pub fn parse(template: &str) -> Result<Self, TemplateError> {
        let mut quoting = Quoting::Bare;
        let mut pieces = Vec::new();
        for piece in split(template.trim())? {
            quoting = quoting_after(&piece.text, quoting, pieces.is_empty());
            if let (Quoting::Unknown, Some(placeholder)) = (quoting, &piece.placeholder) {
                return Err(TemplateError::Unquotable(placeholder.clone()));
            }
            pieces.push((piece, quoting));
        }
        if matches!(quoting, Quoting::Single | Quoting::Double) {
            return Err(TemplateError::UnclosedQuote);
        }
        Ok(Self(pieces))
    }

    /// The command, or the placeholder that has no value.
    pub fn fill(&self, values: &Values) -> Result<String, &Placeholder> {
        let mut command = String::new();
        for (piece, quoting) in &self.0 {
            command += &piece.text;
            if let Some(placeholder) = &piece.placeholder {
                let after_variable = ends_in_variable(&piece.text);
                let value = printable(&values.get(placeholder).ok_or(placeholder)?);
                command += &quote(&value, *quoting, after_variable);
            }
        }
        Ok(command)
    }
}

fn quoting_after(text: &str, mut quoting: Quoting, mut starts_word: bool) -> Quoting {
    use Quoting::{Bare, Comment, Double, Single, Unknown};
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        let next = rest.chars().next();
        match (quoting, character, next) {
            (Unknown, ..) | (Bare | Double, '\\', None) => return Unknown,
            (Bare, '$', Some('\'')) | (Bare, '<', Some('<')) | (Bare, '(', Some('(')) => return Unknown,
            (Bare | Double, '$', Some('[')) => return Unknown,
            (Bare | Double, '\\', Some(escaped)) => {
                rest = &rest[escaped.len_utf8()..];
                // A continued line reads as if the break were not there.
                if escaped == '\n' {
                    continue;
                }
            }
            (Bare | Double, '$', Some('(' | '{')) | (Bare | Double, '`', _) => {
                let Some(after) = after_substitution(character, rest) else { return Unknown };
                rest = after;
            }
            (Bare, '#', _) if starts_word => quoting = Comment,
            (Bare, '\'', _) => quoting = Single,
            (Bare, '"', _) => quoting = Double,
            (Single, '\'', _) | (Double, '"', _) | (Comment, '\n', _) => quoting = Bare,
            _ => {}
        }
        starts_word = " \t\n;&|()".contains(character);
    }
    quoting
}

/// Skips a substitution such as `$(nproc)` or `${HOME}`, if nothing in it can affect quoting.
fn after_substitution(first: char, rest: &str) -> Option<&str> {
    let (closer, body) = match (first, rest.strip_prefix('(')) {
        ('`', _) => ('`', rest),
        (_, Some(body)) => (')', body),
        (_, None) => ('}', rest.strip_prefix('{')?),
    };
    let (inside, after) = body.split_once(closer)?;
    (!inside.contains(['\'', '"', '`', '\\', '(', '{', '#', '<'])).then_some(after)
}

/// After `$PREFIX`, a bare value would lengthen the variable's name.
fn ends_in_variable(text: &str) -> bool {
    text.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '_').ends_with('$')
}

fn quote(value: &str, quoting: Quoting, after_variable: bool) -> String {
    let is_harmless = |it: char| it.is_ascii_alphanumeric() || "_-./:+".contains(it);
    if !value.is_empty() && value.chars().all(is_harmless) && !after_variable {
        return value.into();
    }
    let mut escaped = String::new();
    for character in value.chars() {
        match character {
            // fish reads a backslash inside single quotes, and PowerShell ends them at curly ones.
            // Inside double quotes these are inert in every shell that the command may be pasted into.
            '\\' => escaped += r#"'"\\"'"#,
            '\'' | '‘' | '’' | '‚' | '‛' => escaped += &format!("'\"{character}\"'"),
            _ => escaped.push(character),
        }
    }
    match quoting {
        Quoting::Single => escaped,
        // Double quotes leave `$`, backticks and `!` live, so step out of them.
        Quoting::Double => format!("\"'{escaped}'\""),
        Quoting::Bare | Quoting::Comment | Quoting::Unknown => format!("'{escaped}'"),
    }
}
