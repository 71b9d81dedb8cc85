//! Numbers for strings, in order of first appearance.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::text::same_bytes;

/// The strings share one buffer, because there may be one for every sample.
#[derive(Default)]
pub(crate) struct Interner {
    text: String,
    ends: Vec<usize>,
    ids: HashTable<u32>,
    hasher: RandomState,
    /// The number that the next string is expected to have, and where that one starts in `text`.
    expected: (u32, usize),
    advances: bool,
}

impl Interner {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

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
        self.ids.reserve(strings, |&id| self.hasher.hash_one(&self.text[span(&self.ends, id)]));
    }

    /// Frees the memory that only [`Self::intern`] needs, which must not be called afterwards.
    pub fn seal(&mut self) {
        self.ids = HashTable::new();
    }

    fn look_up(&mut self, text: &str) -> u32 {
        let previous = self.expected.0.wrapping_sub(u32::from(self.advances));
        let hash = self.hasher.hash_one(text);
        let id = self.ids.find(hash, |&id| self.get(id) == text).copied().unwrap_or_else(|| {
            let id = self.len() as u32;
            self.text.push_str(text);
            self.ends.push(self.text.len());
            self.ids.insert_unique(hash, id, |&id| self.hasher.hash_one(&self.text[span(&self.ends, id)]));
            id
        });
        let span = span(&self.ends, id);
        self.advances = id == previous.wrapping_add(1);
        self.expected = if self.advances { (id + 1, span.end) } else { (id, span.start) };
        id
    }
}

fn span(ends: &[usize], id: u32) -> std::ops::Range<usize> {
    let id = id as usize;
    id.checked_sub(1).map_or(0, |before| ends[before])..ends[id]
}
