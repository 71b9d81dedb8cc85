//! The three sides of a merge.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, Copy)]
pub(super) struct Sides<T> {
    /// The branch, as this store last saw it.
    pub base: T,
    /// This store.
    pub ours: T,
    /// The branch now.
    pub theirs: T,
}

impl<T> Sides<T> {
    pub fn map<U>(self, mut part: impl FnMut(T) -> U) -> Sides<U> {
        Sides { base: part(self.base), ours: part(self.ours), theirs: part(self.theirs) }
    }
}

impl<T: PartialEq> Sides<T> {
    /// The side that changed. Where both did, and differ, `settle` takes ours and theirs.
    pub fn merge(self, settle: impl FnOnce(T, T) -> T) -> T {
        if self.theirs == self.base {
            self.ours
        } else if self.ours == self.base || self.ours == self.theirs {
            self.theirs
        } else {
            settle(self.ours, self.theirs)
        }
    }

    /// The side that changed, or the one that reached the branch first.
    pub fn pick(self) -> T {
        self.merge(|_, theirs| theirs)
    }
}

impl<'a, K: Ord, V: PartialEq> Sides<&'a BTreeMap<K, V>> {
    /// Each record that the branch changed and the store has otherwise.
    pub fn news(self) -> impl Iterator<Item = (&'a K, Sides<Option<&'a V>>)> {
        let keys: BTreeSet<&K> = self.base.keys().chain(self.theirs.keys()).collect();
        let records = keys.into_iter().map(move |key| (key, self.map(|side| side.get(key))));
        records.filter(|(_, record)| record.theirs != record.base && record.theirs != record.ours)
    }
}
