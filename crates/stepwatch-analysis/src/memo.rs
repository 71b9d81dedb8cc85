//! Remembers costly results under a hash of all that they were computed from.
//!
//! An entry can therefore be missing but never wrong, whatever happened to the history since.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3Default;

use crate::sealed::{Contents, encode, open, seal};

type Key = [u8; 16];

/// What was remembered for one batch of series.
#[derive(Default)]
pub(crate) struct Memo<'a> {
    /// Sorted by key.
    entries: Vec<(Key, &'a [u8])>,
}

/// One series' use of a memo. The default one remembers nothing.
#[derive(Default)]
pub(crate) struct Recall<'a> {
    memo: Option<&'a Memo<'a>>,
    used: Vec<(Key, Cow<'a, [u8]>)>,
}

impl<'a> Memo<'a> {
    /// Bytes that are damaged, or come from other code, give an empty memo.
    pub fn open(bytes: &'a [u8]) -> Self {
        Self { entries: open(Contents::Memo, bytes).unwrap_or_default() }
    }

    /// The memo of exactly what `recalls` used, unless this one is that already.
    pub fn revised(&self, recalls: Vec<Recall>) -> Option<Vec<u8>> {
        let mut entries: Vec<_> = recalls.into_iter().flat_map(|recall| recall.used).collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        entries.dedup_by_key(|entry| entry.0);
        let is_same = entries.iter().map(|entry| entry.0).eq(self.entries.iter().map(|entry| entry.0));
        (!is_same).then(|| seal(Contents::Memo, &entries))
    }
}

impl<'a> Recall<'a> {
    pub fn new(memo: Option<&'a Memo<'a>>) -> Self {
        Self { memo, used: Vec::new() }
    }

    /// The result of `compute`, which must depend on nothing but `inputs`. The first of those names it.
    pub fn or_compute<T: Serialize + DeserializeOwned>(
        &mut self,
        inputs: &[&[u8]],
        compute: impl FnOnce() -> T,
    ) -> T {
        let Some(Memo { entries }) = self.memo else { return compute() };
        let key = key_of(inputs);
        let known = entries.binary_search_by_key(&key, |entry| entry.0).ok().map(|at| entries[at].1);
        let recalled = known.and_then(|bytes| Some((postcard::from_bytes(bytes).ok()?, Cow::from(bytes))));
        let (result, bytes) = recalled.unwrap_or_else(|| {
            let result = compute();
            let bytes = encode(&result).into();
            (result, bytes)
        });
        self.used.push((key, bytes));
        result
    }
}

fn key_of(inputs: &[&[u8]]) -> Key {
    let mut hasher = Xxh3Default::new();
    for input in inputs {
        hasher.update(&input.len().to_le_bytes());
        hasher.update(input);
    }
    hasher.digest128().to_le_bytes()
}
