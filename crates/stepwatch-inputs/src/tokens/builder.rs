//! Describing a stream, and checking that it will lex back.

use std::collections::BTreeSet;

use super::Tokens;
use crate::largest_remainder::apportion;
use crate::pool::{Pool, check_bytes, check_count};
use crate::weights::whole;
use crate::{Error, ErrorKind, Weights, Words};

/// Describes [`Tokens`]. The percentages of the kinds must add up to 100, and a kind left out has none.
///
/// Calling a method again replaces what it said before. The order of the calls does not matter.
#[derive(Debug, Clone)]
#[must_use]
pub struct TokensBuilder {
    count: u64,
    keywords: Option<Weights<String>>,
    symbols: Option<Weights<String>>,
    identifiers: Option<Words>,
    /// In the order above.
    percentages: [f64; 3],
    separator: String,
    per_line: u64,
}

impl TokensBuilder {
    pub(super) fn new(count: u64) -> Self {
        let (keywords, symbols, identifiers) = (None, None, None);
        let (percentages, separator, per_line) = ([0.0; 3], " ".into(), u64::MAX);
        Self { count, keywords, symbols, identifiers, percentages, separator, per_line }
    }

    /// Makes `percent` of the tokens keywords. Identifiers avoid them, even at 0 percent.
    pub fn keywords(mut self, keywords: &Weights<impl AsRef<str>>, percent: f64) -> Self {
        (self.keywords, self.percentages[0]) = (Some(keywords.map(|it| it.as_ref().into())), percent);
        self
    }

    /// Makes `percent` of the tokens symbols. Identifiers avoid them too. Brackets are not balanced.
    pub fn symbols(mut self, symbols: &Weights<impl AsRef<str>>, percent: f64) -> Self {
        (self.symbols, self.percentages[1]) = (Some(symbols.map(|it| it.as_ref().into())), percent);
        self
    }

    /// Makes `percent` of the tokens identifiers.
    pub fn identifiers(mut self, identifiers: &Words, percent: f64) -> Self {
        (self.identifiers, self.percentages[2]) = (Some(identifiers.clone()), percent);
        self
    }

    /// The spaces and tabs between two tokens of a line. The default is one space.
    pub fn separator(mut self, separator: &str) -> Self {
        self.separator = separator.into();
        self
    }

    /// Ends a line after every `tokens` tokens. By default there is one line.
    pub fn tokens_per_line(mut self, tokens: u64) -> Self {
        self.per_line = tokens;
        self
    }

    /// Settles the quotas and spells the identifiers. Do it once, outside the benchmark's loop.
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::Percentages`] if they do not add up to 100.
    /// - [`ErrorKind::Token`] if a token could be empty or hold white space, if a keyword is also a symbol, if
    ///   the separator is not spaces and tabs, or if a line is to hold no tokens.
    /// - Those of [`Strings::new`](crate::Strings::new).
    pub fn build(&self) -> Result<Tokens, Error> {
        check_count(self.count)?;
        self.check_tokens().map_err(|message| Error::new(ErrorKind::Token, message))?;
        let counts = apportion(self.count, &whole::from_percentages(&self.percentages)?);
        let (keywords, symbols, identifiers) = (counts[0], counts[1], counts[2]);
        let mut listed = Vec::new();
        listed.extend(self.keywords.iter().flat_map(|weights| weights.quotas(keywords)));
        listed.extend(self.symbols.iter().flat_map(|weights| weights.quotas(symbols)));
        listed.retain(|&(_, quota)| quota > 0);

        let per_line = self.per_line.min(self.count).max(1);
        let lines = self.count.div_ceil(per_line);
        let spaces = u128::from(self.count - lines) * self.separator.len() as u128 + u128::from(lines);
        let spelled = self.identifiers.as_ref().map_or(0, |words| words.bytes(identifiers));
        let copied: u128 = listed.iter().map(|&(token, quota)| token.len() as u128 * u128::from(quota)).sum();
        let bytes = check_bytes(self.count, spaces + spelled + copied)?;

        let stored: u64 = listed.iter().map(|(token, _)| token.len() as u64).sum();
        let mut pool = Pool::with_room(stored + spelled as u64);
        for &(token, quota) in &listed {
            pool.add(token.len(), 1, quota as usize).copy_from_slice(token.as_bytes());
        }
        if let Some(words) = &self.identifiers {
            let words = words.clone().avoid(values(&self.keywords)).avoid(values(&self.symbols));
            words.spell(identifiers, &mut pool)?;
        }
        Ok(Tokens {
            pool,
            keywords,
            symbols,
            identifiers,
            bytes,
            separator: self.separator.clone(),
            per_line,
        })
    }

    fn check_tokens(&self) -> Result<(), String> {
        let has_space = |text: &str| text.contains(char::is_whitespace);
        let (keywords, symbols) = (values(&self.keywords), values(&self.symbols));
        if let Some(token) = keywords.iter().chain(symbols).find(|it| it.is_empty() || has_space(it)) {
            return Err(format!(
                "{token:?} is not one token; give at least one character, and no white space"
            ));
        }
        let keywords: BTreeSet<_> = keywords.iter().collect();
        if let Some(token) = symbols.iter().find(|symbol| keywords.contains(symbol)) {
            return Err(format!("{token:?} is both a keyword and a symbol; list it as one of them"));
        }
        if let Some(words) = &self.identifiers {
            if words.lengths.values().contains(&0) {
                return Err("an identifier cannot be empty; start the lengths at 1".into());
            }
            if has_space(&words.first) || has_space(&words.rest) {
                return Err("white space would split an identifier; take it out of the alphabet".into());
            }
        }
        if self.separator.is_empty() || !self.separator.bytes().all(|byte| matches!(byte, b' ' | b'\t')) {
            return Err(format!("{:?} is no separator; give one or more spaces or tabs", self.separator));
        }
        if self.per_line == 0 {
            return Err("a line cannot hold 0 tokens; give 1 or more".into());
        }
        Ok(())
    }
}

fn values(weights: &Option<Weights<String>>) -> &[String] {
    weights.as_ref().map_or(&[], Weights::values)
}
