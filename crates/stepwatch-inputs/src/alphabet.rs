//! The characters of words.

use crate::{Error, ErrorKind};

pub(crate) const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
pub(crate) const DIGITS: &str = "0123456789";

/// Each list is ASCII, sorted, free of repeats and not empty.
pub(crate) struct Alphabet {
    pub first: Vec<u8>,
    pub rest: Vec<u8>,
}

impl Alphabet {
    pub fn new(first: &str, rest: &str) -> Result<Self, Error> {
        Ok(Self { first: characters(first)?, rest: characters(rest)? })
    }

    pub fn spells(&self, word: &[u8]) -> bool {
        word.split_first().is_none_or(|(first, rest)| {
            self.first.contains(first) && rest.iter().all(|byte| self.rest.contains(byte))
        })
    }
}

fn characters(text: &str) -> Result<Vec<u8>, Error> {
    if text.is_empty() {
        return Err(Error::new(ErrorKind::Alphabet, "the alphabet is empty; give at least one character"));
    }
    if let Some(wide) = text.chars().find(|character| !character.is_ascii()) {
        let message = format!("the alphabet holds {wide:?}; use only ASCII, so that a character is a byte");
        return Err(Error::new(ErrorKind::Alphabet, message));
    }
    let mut bytes = text.as_bytes().to_vec();
    bytes.sort_unstable();
    bytes.dedup();
    Ok(bytes)
}
