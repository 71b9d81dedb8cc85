//! What strings and identifiers look like.

use std::collections::{BTreeMap, BTreeSet};

use crate::alphabet::{Alphabet, DIGITS, LETTERS};
use crate::pool::Pool;
use crate::spelling::Spelling;
use crate::{Error, ErrorKind, Weights};

/// The shape of made-up words: their lengths in bytes, their alphabet, and what they must not be.
///
/// Give it to [`Strings::new`](crate::Strings::new) or to
/// [`TokensBuilder::identifiers`](crate::TokensBuilder::identifiers), which check it.
///
/// The words look random, but depend only on the request and never on the seed. A word repeats only once
/// every other word of its length has been used.
///
/// ```
/// use stepwatch_inputs::{Random, Strings, Weights, Words};
///
/// let words = Words::new(Weights::even([2])?, "fin").avoid(["if", "in", "fn"]).unique(true);
/// let mut all = Strings::new(6, &words)?.generate(&mut Random::fresh());
/// all.sort();
/// assert_eq!(all, ["ff", "fi", "ii", "nf", "ni", "nn"]);
/// assert!(Strings::new(7, &words).is_err());
/// # Ok::<(), stepwatch_inputs::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Words {
    pub(crate) lengths: Weights<usize>,
    pub(crate) first: String,
    pub(crate) rest: String,
    avoided: BTreeSet<Vec<u8>>,
    unique: bool,
}

impl Words {
    /// Strings of the characters in `alphabet`, which must be ASCII. Their order and repeats do not matter.
    pub fn new(lengths: Weights<usize>, alphabet: &str) -> Self {
        Self {
            lengths,
            first: alphabet.into(),
            rest: alphabet.into(),
            avoided: BTreeSet::new(),
            unique: false,
        }
    }

    /// Identifiers as most languages have them: `[A-Za-z][A-Za-z0-9_]*`.
    pub fn identifiers(lengths: Weights<usize>) -> Self {
        Self::new(lengths, &[LETTERS, DIGITS, "_"].concat()).first_characters(LETTERS)
    }

    /// Takes the first character of each word from this alphabet instead.
    pub fn first_characters(mut self, alphabet: &str) -> Self {
        self.first = alphabet.into();
        self
    }

    /// Never spells these words, nor those of earlier calls. Case matters. The lengths stay exact.
    pub fn avoid(mut self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.avoided.extend(words.into_iter().map(|word| word.as_ref().into()));
        self
    }

    /// Whether a length that runs out of words is an error. By default its words repeat, evenly.
    pub fn unique(mut self, unique: bool) -> Self {
        self.unique = unique;
        self
    }

    pub(crate) fn bytes(&self, count: u64) -> u128 {
        self.lengths
            .quotas(count)
            .into_iter()
            .map(|(&length, quota)| length as u128 * u128::from(quota))
            .sum()
    }

    /// Adds `count` words to a pool that has room for them.
    pub(crate) fn spell(&self, count: u64, pool: &mut Pool) -> Result<(), Error> {
        let alphabet = Alphabet::new(&self.first, &self.rest)?;
        let mut quotas = BTreeMap::new();
        for (&length, quota) in self.lengths.quotas(count).into_iter().filter(|&(_, quota)| quota > 0) {
            *quotas.entry(length).or_insert(0) += quota;
        }
        for (length, quota) in quotas {
            let avoided = self.avoided.iter().filter(|word| word.len() == length && alphabet.spells(word));
            let avoided: Vec<&[u8]> = avoided.map(Vec::as_slice).collect();
            let mut spelling = Spelling::new(&alphabet, length);
            let available = spelling.capacity() - avoided.len() as u64;
            if available == 0 || (self.unique && available < quota) {
                return Err(too_few(length, quota, available, avoided.len()));
            }
            let avoided = Avoided::new(avoided);
            let room = pool.add(length, quota.min(available) as usize, quota as usize);
            for word in room.chunks_exact_mut(length.max(1)) {
                spelling.spell_next(word);
                while avoided.contains(word) {
                    spelling.spell_next(word);
                }
            }
        }
        Ok(())
    }
}

/// A sorted list, behind a filter that spares most words the search.
struct Avoided<'a> {
    words: Vec<&'a [u8]>,
    /// For each first character, a bit for each last one.
    ends: [u64; 256],
}

impl<'a> Avoided<'a> {
    fn new(words: Vec<&'a [u8]>) -> Self {
        let mut ends = [0; 256];
        words.iter().filter_map(|word| Self::place(word)).for_each(|(first, last)| ends[first] |= last);
        Self { words, ends }
    }

    #[inline]
    fn contains(&self, word: &[u8]) -> bool {
        Self::place(word).is_some_and(|(first, last)| self.ends[first] & last != 0)
            && self.words.binary_search(&word).is_ok()
    }

    #[inline]
    fn place(word: &[u8]) -> Option<(usize, u64)> {
        Some((usize::from(*word.first()?), 1 << (word.last()? % 64)))
    }
}

fn too_few(length: usize, needed: u64, available: u64, avoided: usize) -> Error {
    let besides = if avoided > 0 { format!(" besides the {avoided} to avoid") } else { String::new() };
    let message = if available == 0 {
        format!(
            "every word of length {length} is to be avoided; leave that length out, or widen the alphabet"
        )
    } else {
        format!(
            "{needed} unique words of length {length} are needed, but only {available} exist{besides}; ask for \
             fewer or longer words, or allow repeats"
        )
    };
    Error::new(ErrorKind::TooFewWords, message)
}
