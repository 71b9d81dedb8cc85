//! The series of one config under their present names, and the slots that hold each.

use std::collections::HashMap;

use stepwatch_store::{ConfigId, Meaning, RunId, Slot, StoreError, StoredSeries, Transaction};

use super::view::Renames;

#[derive(Clone)]
pub(super) struct Catalog {
    pub config: ConfigId,
    /// By slot, with the present name of each benchmark.
    series: Vec<StoredSeries>,
    /// The names that slots were uploaded under, where they differ.
    former_names: HashMap<Slot, String>,
    /// By benchmark and metric. Only a rename or a change of meaning makes several slots.
    slots: HashMap<String, Vec<Slot>>,
}

fn key(benchmark: &str, metric: &str) -> String {
    [benchmark, metric].join("\0")
}

impl Catalog {
    pub fn open(store: &Transaction, config: ConfigId, renames: &Renames) -> Result<Self, StoreError> {
        let stored = store.series(config)?;
        let slots = HashMap::with_capacity(stored.len());
        let mut catalog = Self { config, series: Vec::new(), former_names: HashMap::new(), slots };
        stored.into_iter().for_each(|series| _ = catalog.index(series, renames));
        Ok(catalog)
    }

    fn index(&mut self, mut series: StoredSeries, renames: &Renames) -> Slot {
        let slot = Slot(self.series.len() as u32);
        if let Some(present) = renames.get(&series.benchmark) {
            self.former_names.insert(slot, std::mem::replace(&mut series.benchmark, present.clone()));
        }
        self.slots.entry(key(&series.benchmark, &series.metric)).or_default().push(slot);
        self.series.push(series);
        slot
    }

    pub fn add(
        &mut self,
        store: &Transaction,
        series: StoredSeries,
        renames: &Renames,
    ) -> Result<Slot, StoreError> {
        store.add_series(self.config, Slot(self.series.len() as u32), &series)?;
        Ok(self.index(series, renames))
    }

    pub fn len(&self) -> usize {
        self.series.len()
    }

    pub fn get(&self, slot: Slot) -> Result<&StoredSeries, StoreError> {
        self.series
            .get(slot.0 as usize)
            .ok_or_else(|| StoreError::Damaged("some samples have no series".into()))
    }

    pub fn meaning(&self, slot: Slot) -> &Meaning {
        &self.series[slot.0 as usize].meaning
    }

    pub fn uploaded_name(&self, slot: Slot) -> &str {
        self.former_names.get(&slot).unwrap_or(&self.series[slot.0 as usize].benchmark)
    }

    pub fn metric(&self, slot: Slot) -> &str {
        &self.series[slot.0 as usize].metric
    }

    /// Ascending.
    pub fn slots_of(&self, benchmark: &str, metric: &str) -> &[Slot] {
        self.slots.get(&key(benchmark, metric)).map_or(&[], Vec::as_slice)
    }

    /// Each benchmark and metric once, sorted, with its slots.
    pub fn sorted(&self) -> Vec<(&StoredSeries, &[Slot])> {
        let mut all: Vec<_> =
            self.slots.values().map(|slots| (&self.series[slots[0].0 as usize], &slots[..])).collect();
        all.sort_unstable_by_key(|&(series, _)| (&series.benchmark, &series.metric));
        all
    }

    /// For each slot, the first slot of the same series.
    pub fn first_slots(&self) -> Vec<Slot> {
        let mut first = vec![Slot(0); self.series.len()];
        for slots in self.slots.values() {
            slots.iter().for_each(|slot| first[slot.0 as usize] = slots[0]);
        }
        first
    }

    /// Of these slots, the one that the branch's last upload to any of them used.
    pub fn last_used(
        &self,
        store: &Transaction,
        branch: Option<&str>,
        slots: &[Slot],
    ) -> Result<Option<Slot>, StoreError> {
        let mut last: Option<(RunId, Slot)> = None;
        for same_bucket in slots.chunk_by(|a, b| a.bucket() == b.bucket()) {
            store.for_each_tile(self.config, branch, same_bucket[0].bucket(), |run, tile| {
                tile.for_each(|slot, _, _| {
                    last = last.max(same_bucket.contains(&slot).then_some((run, slot)))
                })
            })?;
        }
        Ok(last.map(|(_, slot)| slot))
    }

    /// What the series in these slots means on a branch: what its last upload there said.
    pub fn meaning_on(
        &self,
        store: &Transaction,
        branch: Option<&str>,
        slots: &[Slot],
    ) -> Result<&Meaning, StoreError> {
        if slots.iter().all(|&slot| self.meaning(slot) == self.meaning(slots[0])) {
            return Ok(self.meaning(slots[0]));
        }
        Ok(self.meaning(self.last_used(store, branch, slots)?.unwrap_or(slots[0])))
    }
}
