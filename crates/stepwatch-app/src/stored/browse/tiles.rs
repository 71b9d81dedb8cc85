//! The tiles that pages have read lately. A series lies in one tile of each run, all over the store, and a run's
//! tiles never change; so only those of newer runs are read again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use stepwatch_store::{Bucket, ConfigId, RunId, StoreError, TileCopy, Transaction};

use crate::stored::memory::locked;

/// For each project: about 25 million samples.
const MOST_BYTES: usize = 256 << 20;
/// What a tile takes beside its data.
const OVERHEAD: usize = 48;

/// A config, a stored branch and a bucket.
pub(crate) type Column = (ConfigId, Option<String>, Bucket);
/// What one query read.
pub(crate) type Batch = Arc<[(RunId, TileCopy)]>;

/// It holds only for as long as no run is deleted.
#[derive(Default)]
pub(crate) struct RecentTiles(Mutex<State>);

#[derive(Default)]
struct State {
    columns: HashMap<Column, Known>,
    clock: u64,
}

#[derive(Clone, Default)]
struct Known {
    batches: Vec<Batch>,
    /// They have the tiles of all runs up to this one.
    through: Option<RunId>,
    bytes: usize,
    last_use: u64,
}

impl RecentTiles {
    /// A sample takes 9 bytes, and more where each has its own process.
    pub fn would_hold(samples: u64) -> bool {
        samples <= MOST_BYTES as u64 / 14
    }

    /// Whether [`Self::of`] would read only the newest runs, if any.
    pub fn has(&self, column: &Column) -> bool {
        locked(&self.0).columns.contains_key(column)
    }

    /// Those of every run up to `newest`, which `store` must have, and perhaps of later ones.
    pub fn of(&self, store: &Transaction, column: Column, newest: RunId) -> Result<Vec<Batch>, StoreError> {
        // Nobody waits for another's query: two that lack the same tiles both read them.
        let mut known = locked(&self.0).columns.get(&column).cloned().unwrap_or_default();
        if known.through < Some(newest) {
            let ((config, branch, bucket), mut batch) = (&column, Vec::new());
            let after = known.through.unwrap_or(RunId(0));
            store.for_each_tile_after(after, *config, branch.as_deref(), *bucket, |run, tile| {
                batch.push((run, tile.copy()));
                Ok(())
            })?;
            known.through = batch.iter().map(|&(run, _)| run).chain([newest]).max();
            known.bytes += batch.iter().map(|(_, tile)| tile.size() + OVERHEAD).sum::<usize>();
            known.batches.push(batch.into());
        }
        let batches = known.batches.clone();
        locked(&self.0).keep(column, known, MOST_BYTES);
        Ok(batches)
    }
}

impl State {
    /// Forgets the columns that were used longest ago, until the rest fit.
    fn keep(&mut self, column: Column, known: Known, most_bytes: usize) {
        let Self { columns, clock } = self;
        *clock += 1;
        columns.insert(column, Known { last_use: *clock, ..known });
        let mut bytes: usize = columns.values().map(|it| it.bytes).sum();
        while bytes > most_bytes
            && let Some(oldest) = columns.iter().min_by_key(|(_, it)| it.last_use).map(|(key, _)| key.clone())
        {
            bytes -= columns.remove(&oldest).map_or(0, |it| it.bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_column_that_was_used_longest_ago_goes_first() {
        let mut state = State::default();
        let mut kept_after = |bucket, bytes| {
            state.keep((ConfigId(1), None, Bucket(bucket)), Known { bytes, ..Known::default() }, 100);
            let mut buckets: Vec<u32> = state.columns.keys().map(|(.., bucket)| bucket.0).collect();
            buckets.sort_unstable();
            buckets
        };
        assert_eq!(kept_after(0, 40), [0]);
        assert_eq!(kept_after(1, 40), [0, 1]);
        assert_eq!(kept_after(0, 60), [0, 1]);
        assert_eq!(kept_after(2, 40), [0, 2]);
        assert!(kept_after(3, 101).is_empty());
    }
}
