//! Numbers for strings, in order of first appearance.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// The strings share one buffer, because there may be one for every sample.
#[derive(Default)]
pub(crate) struct Interner {
    text: String,
    ends: Vec<usize>,
    ids: HashTable<u32>,
    hasher: RandomState,
    previous: u32,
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
        // Rows are grouped by series or by commit, so a cell is nearly always the same as the one
        // above, or the one that followed it last time.
        for guess in [self.previous, self.previous + 1] {
            if (guess as usize) < self.len()
                && self.text.as_bytes()[span(&self.ends, guess)] == *text.as_bytes()
            {
                self.previous = guess;
                return guess;
            }
        }
        self.previous = self.look_up(text);
        self.previous
    }

    /// Frees the memory that only [`Self::intern`] needs, which must not be called afterwards.
    pub fn seal(&mut self) {
        self.ids = HashTable::new();
    }

    fn look_up(&mut self, text: &str) -> u32 {
        let hash = self.hasher.hash_one(text);
        if let Some(&id) = self.ids.find(hash, |&id| self.get(id) == text) {
            return id;
        }
        let id = self.len() as u32;
        self.text.push_str(text);
        self.ends.push(self.text.len());
        self.ids.insert_unique(hash, id, |&id| self.hasher.hash_one(&self.text[span(&self.ends, id)]));
        id
    }
}

fn span(ends: &[usize], id: u32) -> std::ops::Range<usize> {
    let id = id as usize;
    id.checked_sub(1).map_or(0, |before| ends[before])..ends[id]
}
