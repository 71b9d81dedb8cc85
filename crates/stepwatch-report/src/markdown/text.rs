//! Users' text, made inert in Markdown.
//!
//! Backslashes stop Markdown but not a forge, which still turns `\@name` into a mention and `\#12`
//! into a reference. Only code is left alone, so whatever is not plainly harmless becomes code.

use crate::wording::{printable, shorten};

const LONGEST_CODE: usize = 200;
const LONGEST_SENTENCE: usize = 600;

/// A code span.
pub(crate) fn code(text: &str) -> String {
    let text = printable(&shorten(text, LONGEST_CODE));
    let text = if text.is_empty() { " " } else { &text };
    let ticks = "`".repeat(longest_backtick_run(text) + 1);
    let is_padded = text.starts_with(['`', ' ']) || text.ends_with(['`', ' ', '\\']);
    let padding = if is_padded { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// Text that is mostly ordinary words and numbers. Only the words that could act become code.
/// It must not start a line.
pub(crate) fn prose(text: &str) -> String {
    words(text, is_harmless)
}

/// [`prose`] for a stranger's text, in which not even a commit's hash may become a link.
pub(crate) fn linkless_prose(text: &str) -> String {
    let is_hash = |part: &str| part.len() >= 7 && part.chars().all(|it| it.is_ascii_hexdigit());
    words(text, |word| is_harmless(word) && !word.split(|it: char| !it.is_ascii_alphanumeric()).any(is_hash))
}

fn words(text: &str, is_harmless: impl Fn(&str) -> bool) -> String {
    let text = printable(&shorten(text, LONGEST_SENTENCE));
    let word = |word: &str| match word {
        // With a space after it, a comparison sign opens no tag.
        "<" | ">" | "<=" | ">=" => word.replace('<', "&lt;").replace('>', "&gt;"),
        _ if is_harmless(word) => word.into(),
        _ => code(word),
    };
    text.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}

fn is_harmless(word: &str) -> bool {
    let characters: Vec<_> = word.chars().collect();
    let is_at = |index: usize, test: fn(&char) -> bool| characters.get(index).is_some_and(test);
    let is_harmless_at = |(index, &character): (usize, &char)| match character {
        // Before a name these make a GitLab milestone, an emoji or a web address.
        '%' | ':' => !is_at(index + 1, |next| next.is_alphabetic() || "/\"+-".contains(*next)) && index > 0,
        '.' => !is_at(index + 1, |next| next.is_alphabetic()),
        '_' => {
            index > 0
                && is_at(index - 1, |it| it.is_alphanumeric())
                && is_at(index + 1, |it| it.is_alphanumeric())
        }
        _ => !character.is_ascii() || character.is_ascii_alphanumeric() || ",;'\"()+-=/?".contains(character),
    };
    let lowercase = word.to_lowercase();
    let is_reference = ["gh-", "www.", "(%", "(:"].iter().any(|it| lowercase.contains(it));
    characters.iter().enumerate().all(is_harmless_at) && !is_reference && word.matches(':').count() <= 2
}

/// A value with its unit, kept on one line.
pub(crate) fn quantity(text: &str) -> String {
    let inert = linkless_prose(text);
    if inert == text { inert.replacen(' ', "\u{a0}", 1) } else { code(text) }
}

/// `label` is Markdown, and `address` is already percent-encoded.
pub(crate) fn link(label: &str, address: Option<&str>) -> String {
    address.map_or_else(|| label.into(), |address| format!("[{label}]({address})"))
}

/// A row of cells that are Markdown. A pipe ends a cell even inside code, unless it is escaped.
pub(crate) fn row<Cell: AsRef<str>>(cells: impl IntoIterator<Item = Cell>) -> String {
    let cells = cells.into_iter().map(|cell| format!("| {} ", cell.as_ref().replace('|', "\\|")));
    cells.collect::<String>() + "|\n"
}

/// A code block that nothing inside it can close.
pub(crate) fn fence(language: &str, text: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{ticks}{language}\n{text}\n{ticks}\n\n")
}

/// A folded section. `summary` is HTML, and `body` is Markdown that ends in a blank line.
pub(crate) fn details(summary: &str, body: &str) -> String {
    format!("<details>\n<summary>{summary}</summary>\n\n{body}</details>\n\n")
}

/// Code for a `summary`, where Markdown is not read.
pub(crate) fn html_code(text: &str) -> String {
    format!("<code>{}</code>", crate::html::escape(&shorten(text, LONGEST_CODE)))
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_sentences_stay_prose() {
        let sentence =
            "The t-test gives t = -11.6 (12.3% of 27.12 µs, ±2%): at 10:30, cache_misses ≥ 5 ops/s.";
        assert_eq!(prose(sentence), sentence);
    }

    #[test]
    fn words_that_a_forge_acts_on_become_code() {
        for word in
            ["@a", "#12", "GH-12", "!12", "~bug", "%v1", "$x$", ":tada:", "www.a.b", "http://a", "_a_", "<b>"]
        {
            assert_eq!(prose(&format!("on {word} now")), format!("on `{word}` now"));
        }
    }
}
