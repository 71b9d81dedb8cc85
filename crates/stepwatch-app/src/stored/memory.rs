//! What a process remembers of a project from one use of the store to the next. Each part is checked against the
//! store's stamps before it is used, so any number of processes agree.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stepwatch_store::{ConfigId, Part, Run, RunId, Stamp, Store, StoreError, Transaction};

use super::browse::{RecentTiles, Shelves};
use super::catalog::Catalog;
use super::view::{Renames, View};

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A value, with what it was made from.
pub(super) struct Kept<Key, Value>(Mutex<Editions<Key, Value>>);

/// The one that was last asked for, and a spare: that which was prepared, or that which it replaced.
type Editions<Key, Value> = [Option<(Key, Arc<Value>)>; 2];

impl<Key, Value> Default for Kept<Key, Value> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key: PartialEq, Value> Kept<Key, Value> {
    /// Others wait while it is made.
    pub fn get<E>(&self, key: Key, make: impl FnOnce() -> Result<Value, E>) -> Result<Arc<Value>, E> {
        let [kept, spare] = &mut *locked(&self.0);
        if spare.as_ref().is_some_and(|(known, _)| *known == key) {
            std::mem::swap(kept, spare);
        }
        if let Some((_, value)) = kept.as_ref().filter(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        Ok(kept.insert((key, Arc::new(make()?))).1.clone())
    }

    /// Makes what is about to be asked for, while others go on with the present value. Without one, nobody asks.
    pub fn prepare<E>(&self, key: Key, make: impl FnOnce() -> Result<Value, E>) -> Result<(), E> {
        let is_wanted = locked(&self.0)[0].as_ref().is_some_and(|(known, _)| *known != key);
        if is_wanted {
            let prepared = (key, Arc::new(make()?));
            // It is freed once the lock is.
            let _former = locked(&self.0)[1].replace(prepared);
        }
        Ok(())
    }
}

type KeptCatalog = Kept<(Stamp, Renames), Catalog>;

#[derive(Default)]
pub(super) struct Memory {
    runs: Mutex<KnownRuns>,
    view: Kept<[Stamp; 2], View>,
    catalogs: Mutex<HashMap<ConfigId, Arc<KeptCatalog>>>,
    pub shelves: Shelves,
}

impl Memory {
    /// Begins to read, and gives the view of that moment with the tiles that hold for it.
    pub fn read<'a>(
        &self,
        store: &'a mut Store,
    ) -> Result<(Transaction<'a>, Arc<View>, Arc<RecentTiles>), StoreError> {
        // With the lock taken first, no reader's moment is older than what is remembered.
        let mut runs = locked(&self.runs);
        let store = store.read()?;
        let stamps = [store.stamp(Part::History)?, store.stamp(Part::Ledger)?];
        let view = self.view.get(stamps, || {
            runs.catch_up(&store)?;
            View::of(&store, runs.all.clone())
        })?;
        Ok((store, view, runs.tiles.clone()))
    }

    pub fn catalog(
        &self,
        store: &Transaction,
        config: ConfigId,
        renames: &Renames,
    ) -> Result<Arc<Catalog>, StoreError> {
        let kept = locked(&self.catalogs).entry(config).or_default().clone();
        kept.get((store.stamp(Part::Series(config))?, renames.clone()), || {
            Catalog::open(store, config, renames)
        })
    }
}

#[derive(Default)]
struct KnownRuns {
    /// That of the old runs.
    stamp: Option<Stamp>,
    all: Vec<Run>,
    tiles: Arc<RecentTiles>,
}

impl KnownRuns {
    fn catch_up(&mut self, store: &Transaction) -> Result<(), StoreError> {
        let stamp = Some(store.stamp(Part::OldRuns)?);
        if let Some(last) = self.all.last().filter(|_| self.stamp == stamp) {
            let mut newer = store.runs_after(RunId(last.id.0 - 1))?.into_iter();
            // A store that was restored from a backup lacks the last, or has given its id to another.
            if newer.next().as_ref() == Some(last) {
                self.all.extend(newer);
                return Ok(());
            }
        }
        *self = Self { stamp, all: store.runs()?, tiles: Arc::default() };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prepared_value_and_the_one_before_it_are_not_made_again() {
        let kept = Kept::default();
        let made_before = |key| kept.get(key, || Err(())).ok().map(|it: Arc<char>| *it);
        kept.prepare(1, || Ok::<_, ()>('x')).unwrap();
        assert_eq!(made_before(1), None);
        kept.get(1, || Ok::<_, ()>('a')).unwrap();
        kept.prepare(2, || Ok::<_, ()>('b')).unwrap();
        assert_eq!([1, 2, 1, 2, 3].map(made_before), [Some('a'), Some('b'), Some('a'), Some('b'), None]);
    }
}
