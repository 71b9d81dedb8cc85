//! Why a request cannot be met.

use std::fmt;

/// An impossible request. Its message says what would be possible.
///
/// ```
/// use stepwatch_inputs::{ErrorKind, Strings, Weights, Words};
///
/// let letters = Words::identifiers(Weights::even([1])?).unique(true);
/// let error = Strings::new(100, &letters).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::TooFewWords);
/// assert!(error.to_string().contains("only 52 exist"));
/// # Ok::<(), stepwatch_inputs::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What is wrong with a request. The wording of a message may change, so match on this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is nothing to choose from: no values, none in the range, or none with a weight above zero.
    Empty,
    /// A weight is negative, infinite or NaN.
    Weight,
    /// A percentage is not between 0 and 100, or they do not add up to 100.
    Percentages,
    /// A length has fewer words than are needed.
    TooFewWords,
    /// An alphabet is empty, or not ASCII.
    Alphabet,
    /// A stream would not split back into the tokens that it was made of.
    Token,
    /// The request is beyond the [limits](crate#limits).
    TooLarge,
    /// `STEPWATCH_SEED` holds no seed.
    Seed,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What is wrong.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

// Benchmarks unwrap, so this is the form that people read.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {}
