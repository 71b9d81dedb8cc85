//! Separate strings, with an exact distribution of lengths.

use crate::pool::{Pool, check_bytes, check_count};
use crate::{Error, Random, Words};

/// A fixed collection of strings or identifiers, dealt in a fresh order on each call.
///
/// ```
/// use stepwatch_inputs::{Random, Strings, Weights, Words};
///
/// let keys = Strings::new(3000, &Words::identifiers(Weights::even(4..=6)?).unique(true))?;
/// assert_eq!((keys.count(), keys.bytes()), (3000, 15_000));
///
/// let run = keys.generate(&mut Random::fresh());
/// assert_eq!(run.iter().filter(|key| key.len() == 4).count(), 1000);
/// # Ok::<(), stepwatch_inputs::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Strings {
    pool: Pool,
    count: u64,
    bytes: u64,
}

impl Strings {
    /// `count` words, with as many of each length as its [quota](crate::Weights::quotas) says.
    ///
    /// # Errors
    ///
    /// - [`TooFewWords`](crate::ErrorKind::TooFewWords) if a length runs out of unique words, or has only
    ///   avoided ones.
    /// - [`Alphabet`](crate::ErrorKind::Alphabet) if an alphabet is empty or not ASCII.
    /// - [`TooLarge`](crate::ErrorKind::TooLarge) beyond the [limits](crate#limits).
    pub fn new(count: u64, words: &Words) -> Result<Self, Error> {
        check_count(count)?;
        let bytes = check_bytes(count, words.bytes(count))?;
        let mut pool = Pool::with_room(bytes);
        words.spell(count, &mut pool)?;
        Ok(Self { pool, count, bytes })
    }

    /// How many strings each call of [`generate`](Self::generate) gives.
    #[must_use]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The sum of their lengths.
    #[must_use]
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The strings in a new order, each in a new allocation.
    #[must_use]
    pub fn generate(&self, random: &mut Random) -> Vec<String> {
        let mut order = Vec::with_capacity(self.count as usize);
        for group in self.pool.groups() {
            order.extend(self.pool.strings(group).map(|bytes| &bytes[..group.length]));
        }
        random.shuffle(&mut order);
        order.into_iter().map(|bytes| String::from_utf8_lossy(bytes).into_owned()).collect()
    }
}
