//! Numbers for strings, in order of first appearance.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::text::{same_bytes, same_text};

/// How many new strings wait to enter a large hash table.
const BATCH: usize = 16;
const LARGE: usize = 4096;

/// The strings share one buffer, because there may be one for every sample.
#[derive(Default)]
pub(crate) struct Interner {
    text: String,
    ends: Vec<usize>,
    ids: HashTable<u32>,
    /// The hashes of the newest strings, which are not in `ids` yet. Each write to a large table misses the
    /// cache, and a batch waits for all its misses at once.
    waiting: Vec<u64>,
    hasher: RandomState,
    /// The number that the next string is expected to have, and where that one starts in `text`.
    expected: (u32, usize),
    advances: bool,
}

impl Interner {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, id: u32) -> &str {
        &self.text[span(&self.ends, id)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|id| self.get(id))
    }

    /// A string not seen before gets the number that was [`Self::len`].
    #[inline]
    pub fn intern(&mut self, text: &str) -> u32 {
        self.guess(text.as_bytes()).unwrap_or_else(|| self.look_up(text))
    }

    /// The text's number, if it is the likeliest one. Rows are grouped by series or by commit, so
    /// a column's cells either repeat or follow each other as they did the first time.
    #[inline(always)]
    pub fn guess(&mut self, text: &[u8]) -> Option<u32> {
        let (id, start) = self.expected;
        let end = *self.ends.get(id as usize)?;
        if !same_bytes(self.text.as_bytes().get(start..end)?, text) {
            return None;
        }
        if self.advances {
            self.expected = (id + 1, end);
        }
        Some(id)
    }

    /// Growing hashes every string again, from all over memory.
    pub fn reserve(&mut self, strings: usize) {
        const USUAL_BYTES: usize = 32;
        self.text.reserve(strings * USUAL_BYTES);
        self.ends.reserve(strings);
        self.ids.reserve(strings, |&id| self.hasher.hash_one(&self.text[span(&self.ends, id)]));
    }

    /// Frees the memory that only [`Self::intern`] needs, which must not be called afterwards.
    pub fn seal(&mut self) {
        self.ids = HashTable::new();
    }

    fn find(&self, hash: u64, text: &str) -> Option<u32> {
        let is_same = |&id: &u32| same_text(self.get(id), text);
        self.ids.find(hash, is_same).copied().or_else(|| {
            let waiting = self.waiting.iter().zip(self.ids.len() as u32..);
            waiting.filter(|&(&other, _)| other == hash).map(|(_, id)| id).find(is_same)
        })
    }

    fn push(&mut self, hash: u64, text: &str) -> u32 {
        self.text.push_str(text);
        self.ends.push(self.text.len());
        self.waiting.push(hash);
        if self.waiting.len() == BATCH || self.ids.len() < LARGE {
            for (hash, id) in self.waiting.drain(..).zip(self.ids.len() as u32..) {
                self.ids
                    .insert_unique(hash, id, |&id| self.hasher.hash_one(&self.text[span(&self.ends, id)]));
            }
        }
        self.len() as u32 - 1
    }

    fn look_up(&mut self, text: &str) -> u32 {
        let previous = self.expected.0.wrapping_sub(u32::from(self.advances));
        let hash = self.hasher.hash_one(text);
        let id = self.find(hash, text).unwrap_or_else(|| self.push(hash, text));
        let span = span(&self.ends, id);
        self.advances = id == previous.wrapping_add(1);
        self.expected = if self.advances { (id + 1, span.end) } else { (id, span.start) };
        id
    }
}

#[inline]
fn span(ends: &[usize], id: u32) -> std::ops::Range<usize> {
    let id = id as usize;
    id.checked_sub(1).map_or(0, |before| ends[before])..ends[id]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_keeps_its_number_while_it_waits_and_afterwards() {
        let mut interner = Interner::default();
        for id in 0..(LARGE + 3 * BATCH) as u32 {
            for known in [id, id / 2, id, id.saturating_sub(5)] {
                assert_eq!(interner.intern(&known.to_string()), known);
            }
        }
    }
}
