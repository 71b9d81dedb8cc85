//! What a process remembers of a project from one use of the store to the next. Each part is checked against the
//! store's stamps before it is used, so any number of processes agree.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stepwatch_store::{ConfigId, Part, Run, RunId, Stamp, Store, StoreError, Transaction};

use super::browse::Shelves;
use super::catalog::Catalog;
use super::view::{Renames, View};

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A value, with what it was made from.
pub(super) struct Kept<Key, Value>(Mutex<Option<(Key, Arc<Value>)>>);

impl<Key, Value> Default for Kept<Key, Value> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key: PartialEq, Value> Kept<Key, Value> {
    /// Others wait while it is made.
    pub fn get<E>(&self, key: Key, make: impl FnOnce() -> Result<Value, E>) -> Result<Arc<Value>, E> {
        let mut kept = locked(&self.0);
        if let Some((_, value)) = kept.as_ref().filter(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        Ok(kept.insert((key, Arc::new(make()?))).1.clone())
    }
}

type KeptCatalog = Kept<(Stamp, Renames), Catalog>;

#[derive(Default)]
pub(super) struct Memory {
    runs: Mutex<Option<(Stamp, Vec<Run>)>>,
    view: Kept<[Stamp; 2], View>,
    catalogs: Mutex<HashMap<ConfigId, Arc<KeptCatalog>>>,
    pub shelves: Shelves,
}

impl Memory {
    /// Begins to read, and gives the view of that moment.
    pub fn read<'a>(&self, store: &'a mut Store) -> Result<(Transaction<'a>, Arc<View>), StoreError> {
        // With the lock taken first, no reader's moment is older than what is remembered.
        let mut runs = locked(&self.runs);
        let store = store.read()?;
        let stamps = [store.stamp(Part::History)?, store.stamp(Part::Ledger)?];
        let view = self.view.get(stamps, || {
            let stamp = store.stamp(Part::OldRuns)?;
            let known = runs.take().filter(|(known, _)| *known == stamp).map(|(_, runs)| runs);
            View::of(&store, runs.insert((stamp, all_runs(&store, known.unwrap_or_default())?)).1.clone())
        })?;
        Ok((store, view))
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

fn all_runs(store: &Transaction, mut known: Vec<Run>) -> Result<Vec<Run>, StoreError> {
    let Some(last) = known.pop() else { return store.runs() };
    let newer = store.runs_after(RunId(last.id.0 - 1))?;
    // A store that was restored from a backup lacks the last, or has given its id to another.
    if newer.first() != Some(&last) {
        return store.runs();
    }
    known.extend(newer);
    Ok(known)
}
