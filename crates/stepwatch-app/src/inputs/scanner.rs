//! Finds the identifiers of a source file, without parsing it.

use std::collections::HashSet;

use super::languages::{Language, Syntax};
use super::literals::{self, run};

pub(super) struct Scanner {
    language: &'static Language,
    keywords: HashSet<&'static [u8]>,
}

impl Scanner {
    pub fn new(language: &'static Language) -> Self {
        Self { language, keywords: language.keywords().map(str::as_bytes).collect() }
    }

    /// Lines end with `\n` alone.
    pub fn scan(&self, source: &[u8], mut found: impl FnMut(&[u8])) {
        let syntax = self.language.syntax;
        let mut rest = if syntax == Syntax::Php { &source[literals::page(source)..] } else { source };
        let (mut starts_line, mut follows_value) = (true, false);
        let mut patience = literals::Patience::for_file(source);
        while let Some(&byte) = rest.first() {
            if byte.is_ascii_whitespace() {
                starts_line |= byte == b'\n';
                follows_value &= byte != b'\n' || syntax != Syntax::Ruby;
                rest = &rest[1..];
                continue;
            }
            let length;
            (length, follows_value) = if let Some(comment) = literals::comment(syntax, rest, starts_line) {
                (comment, follows_value)
            } else if let Some(literal) = literals::literal(syntax, rest, follows_value, &mut patience) {
                (literal, true)
            } else if byte.is_ascii_digit() {
                (self.number(rest), true)
            } else if self.is_in_word(byte) {
                self.word(rest, &mut found)
            } else {
                // After `<`, a slash closes a JSX tag.
                (1, b")]}<".contains(&byte))
            };
            (rest, starts_line) = (&rest[length..], false);
        }
    }

    /// Its length, and whether it stands for a value.
    fn word(&self, rest: &[u8], found: &mut impl FnMut(&[u8])) -> (usize, bool) {
        let syntax = self.language.syntax;
        let (word, after) = rest.split_at(run(rest, |byte| self.is_in_word(byte)));
        match (syntax, word, after) {
            (_, _, [b'"' | b'\'', ..]) if literals::is_prefix(syntax, word) => (word.len(), false),
            // The `R` opens a raw string.
            (Syntax::C, [prefix @ .., b'R'], [b'"', ..]) if literals::is_prefix(syntax, prefix) => {
                (prefix.len(), false)
            }
            (Syntax::Rust, b"r", [b'#', name @ ..])
                if name.first().is_some_and(|&it| self.is_in_word(it)) =>
            {
                let name = &name[..run(name, |byte| self.is_in_word(byte))];
                found(name);
                (2 + name.len(), true)
            }
            _ if self.is_keyword(word) => (word.len(), matches!(word, b"this" | b"self")),
            _ => {
                found(word);
                (word.len(), true)
            }
        }
    }

    fn is_keyword(&self, word: &[u8]) -> bool {
        self.keywords.contains(word)
            || (self.language.ignores_case() && self.keywords.contains(word.to_ascii_lowercase().as_slice()))
            || (word == b"_" && self.language.syntax == Syntax::Rust)
    }

    fn is_in_word(&self, byte: u8) -> bool {
        let has_dollars = matches!(self.language.syntax, Syntax::Java | Syntax::JavaScript | Syntax::Php);
        byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii() || (byte == b'$' && has_dollars)
    }

    /// With its suffix, and in C with its digit separators and forms such as `1.f`.
    fn number(&self, rest: &[u8]) -> usize {
        let is_c = self.language.syntax == Syntax::C;
        run(rest, |byte| self.is_in_word(byte) || (is_c && matches!(byte, b'\'' | b'.')))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_that_never_close_hide_no_identifier_however_many_there_are() {
        for (language, piece) in
            [("javascript", "=/[ a "), ("ruby", "<<~a\n"), ("php", "<<<a\n"), ("swift", "#")]
        {
            let (source, mut found) = (format!("<? {} end_", piece.repeat(100_000)), 0);
            Scanner::new(Language::named(language).unwrap()).scan(source.as_bytes(), |_| found += 1);
            assert_eq!(found, 100_000 * piece.matches('a').count() + 1, "{language}");
        }
    }
}
