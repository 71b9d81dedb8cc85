//! Streams of keywords, symbols and identifiers.

mod builder;
mod rao_sandelius;
mod writer;

pub use builder::TokensBuilder;

use crate::pool::Pool;
use crate::{Random, Text};

/// A fixed collection of tokens, written as one text in a fresh order on each call.
///
/// White space stands between any two tokens, and every line ends with `\n`. No identifier is spelled like a
/// keyword or a symbol. So the text lexes back to exactly the stated tokens, provided that your lexer takes
/// each keyword and symbol for one token: leave out symbols that open a comment or a string.
///
/// ```
/// use stepwatch_inputs::{Random, Tokens, Weights, Words};
///
/// let tokens = Tokens::builder(1000)
///     .keywords(&Weights::even(["fn", "let", "if", "else"])?, 20.0)
///     .symbols(&Weights::new([(";", 4.0), ("->", 1.0)])?, 50.0)
///     .identifiers(&Words::identifiers(Weights::even(1..=5)?), 30.0)
///     .tokens_per_line(8)
///     .build()?;
/// assert_eq!((tokens.count(), tokens.bytes(), tokens.lines()), (1000, 3050, 125));
///
/// let text = tokens.generate(&mut Random::fresh());
/// assert_eq!(text.len(), 3050);
/// assert_eq!(text.split_whitespace().filter(|&token| token == "fn").count(), 50);
/// # Ok::<(), stepwatch_inputs::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Tokens {
    pool: Pool,
    keywords: u64,
    symbols: u64,
    identifiers: u64,
    bytes: u64,
    separator: String,
    /// At least 1, and within the limit on items.
    per_line: u64,
}

impl Tokens {
    /// Starts to describe a stream of `count` tokens.
    pub fn builder(count: u64) -> TokensBuilder {
        TokensBuilder::new(count)
    }

    /// How many tokens each text has.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.keywords + self.symbols + self.identifiers
    }

    /// The length of each text, white space included.
    #[must_use]
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// How many lines each text has.
    #[must_use]
    pub fn lines(&self) -> u64 {
        self.count().div_ceil(self.per_line)
    }

    /// How many of the tokens are keywords.
    #[must_use]
    pub fn keywords(&self) -> u64 {
        self.keywords
    }

    /// How many of the tokens are symbols.
    #[must_use]
    pub fn symbols(&self) -> u64 {
        self.symbols
    }

    /// How many of the tokens are identifiers.
    #[must_use]
    pub fn identifiers(&self) -> u64 {
        self.identifiers
    }

    /// The tokens in a new order, at a new place in a new allocation.
    #[must_use]
    pub fn generate(&self, random: &mut Random) -> Text {
        rao_sandelius::write_shuffled(&self.pool, self.separator.as_bytes(), self.per_line as usize, random)
    }
}
