//! All the words of one length, each once, in a fixed and scrambled order.
//!
//! A counter goes through a permutation and is then written in the alphabet's digits. Nothing is drawn and
//! retried, so the last word of a length costs no more than the first.

use std::ops::Range;

use crate::Random;
use crate::alphabet::Alphabet;
use crate::random::take_digit;

/// Characters are numbered until they make this many words, which is far more than any request needs.
const MOST_NUMBERED: u64 = 1 << 48;

/// Further characters are drawn, this many to a draw. Each uses up at most 7 of its 64 bits.
const CHARACTERS_PER_DRAW: usize = 8;

/// Odd, so that multiplying by them permutes the numbers of any width. They are SplitMix64's.
const MULTIPLIERS: [u64; 3] = [0x9e37_79b9_7f4a_7c15, 0xbf58_476d_1ce4_e5b9, 0x94d0_49bb_1331_11eb];

const BATCH: usize = 64;

pub(crate) struct Spelling<'a> {
    alphabet: &'a Alphabet,
    /// How many leading characters tell the words apart.
    numbered: usize,
    capacity: u64,
    /// The fraction of 2^64 that one word takes, rounded up so that no two numbers share a word.
    step: u64,
    bits: u32,
    counter: u64,
    key: u64,
    /// The next numbers are `batch[ahead]`.
    batch: [u64; BATCH],
    ahead: Range<usize>,
    random: Random,
}

impl<'a> Spelling<'a> {
    pub fn new(alphabet: &'a Alphabet, length: usize) -> Self {
        let base = alphabet.rest.len() as u64;
        let (mut numbered, mut words) = if length == 0 { (0, 1) } else { (1, alphabet.first.len() as u64) };
        while numbered < length && base > 1 && words * base <= MOST_NUMBERED {
            (numbered, words) = (numbered + 1, words * base);
        }
        let step = (u64::MAX / words).saturating_add(1);
        // Beyond 2^32 words, the rounding of the step loses a few.
        let capacity = words.min(u64::MAX / step + 1);
        let mut random = Random::from_seed(length as u64);
        let bits = capacity.next_power_of_two().trailing_zeros();
        let (key, batch) = (random.next(), [0; BATCH]);
        Self { alphabet, numbered, capacity, step, bits, counter: 0, key, batch, ahead: 0..0, random }
    }

    /// How many words come before the first repeat.
    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    #[inline]
    pub fn spell_next(&mut self, word: &mut [u8]) {
        let mut fraction = self.next_number() * self.step;
        let (first, rest) = (self.alphabet.first.as_slice(), self.alphabet.rest.as_slice());
        let (numbered, drawn) = word.split_at_mut(self.numbered);
        let Some((initial, numbered)) = numbered.split_first_mut() else { return };
        *initial = first[take_digit(&mut fraction, first.len())];
        for byte in numbered {
            *byte = rest[take_digit(&mut fraction, rest.len())];
        }
        for chunk in drawn.chunks_mut(CHARACTERS_PER_DRAW) {
            let mut fraction = self.random.next();
            for byte in chunk {
                *byte = rest[take_digit(&mut fraction, rest.len())];
            }
        }
    }

    #[inline]
    fn next_number(&mut self) -> u64 {
        loop {
            match self.ahead.next() {
                Some(index) => return self.batch[index],
                None => self.refill(),
            }
        }
    }

    /// Permutes the next power of two, and skips the numbers beyond the capacity: fewer than half. In a
    /// batch, skipping takes no branch.
    fn refill(&mut self) {
        let (mask, shift) = ((1 << self.bits) - 1, self.bits / 2 + 1);
        let mut kept = 0;
        for _ in 0..BATCH {
            self.counter += 1;
            let number = MULTIPLIERS.iter().fold(self.counter ^ self.key, |number, &multiplier| {
                let number = number.wrapping_mul(multiplier) & mask;
                number ^ (number >> shift)
            });
            self.batch[kept] = number;
            kept += usize::from(number < self.capacity);
        }
        self.ahead = 0..kept;
    }
}
