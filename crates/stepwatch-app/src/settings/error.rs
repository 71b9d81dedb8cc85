//! Says what is wrong with the settings, where, and what was probably meant.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {problem}", file.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct SettingsError {
    file: PathBuf,
    line: Option<usize>,
    problem: String,
}

impl SettingsError {
    pub(super) fn new(file: &Path, line: Option<usize>, problem: String) -> Self {
        Self { file: file.to_owned(), line, problem }
    }

    pub(super) fn from_toml(file: &Path, text: &str, error: &toml::de::Error) -> Self {
        let message = error.message().trim_end();
        let line = error.span().map(|span| line_at(text, span.start));
        let source_line = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default().trim();
        let problem = unknown_name(message)
            .or_else(|| single_brackets(message, source_line))
            .unwrap_or_else(|| in_plain_words(message));
        Self::new(file, line, problem)
    }
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Serde lists the known names only in its message: "unknown field `a`, expected one of `b`, `c`".
fn unknown_name(message: &str) -> Option<String> {
    let (what, rest) = [("key", "unknown field `"), ("value", "unknown variant `")]
        .into_iter()
        .find_map(|(what, prefix)| Some((what, message.strip_prefix(prefix)?)))?;
    let (given, expected) = rest.rsplit_once("`, expected ")?;
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&given.to_lowercase(), name);
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    let known = known.join(", ");
    Some(if likeness(nearest) >= 0.7 {
        format!("unknown {what} `{given}`; did you mean `{nearest}`? (known here: {known})")
    } else {
        format!("unknown {what} `{given}`; the nearest is `{nearest}` (known here: {known})")
    })
}

fn single_brackets(message: &str, source_line: &str) -> Option<String> {
    let (table, _) = source_line.strip_prefix('[')?.split_once(']')?;
    (message == "invalid type: map, expected a sequence")
        .then(|| format!("there can be several of this table, so write `[[{table}]]`"))
}

/// Serde names Rust's types.
fn in_plain_words(message: &str) -> String {
    let plain = match message.rsplit_once(", expected ") {
        Some((found, "f64")) => Some((found, "a number")),
        Some((found, "usize" | "u32")) => Some((found, "a whole number of 0 or more")),
        Some((found, "a sequence")) => Some((found, "a list")),
        Some((found, expected)) if expected.starts_with("struct ") => Some((found, "a table")),
        _ => None,
    };
    plain.map_or_else(|| message.to_owned(), |(found, expected)| format!("{found}, expected {expected}"))
}
