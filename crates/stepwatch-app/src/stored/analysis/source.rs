//! Serves one lane's samples to the analysis, a bucket at a time.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use stepwatch_analysis::{LaneSource, MachineSettings};
use stepwatch_model::{CommitIndex, DECLARED_MACHINE, FactsIndex, Labels, Samples, Series, SeriesKey};
use stepwatch_store::{Bucket, Meaning, Origin, RunId, Slot, StoreError, Tile, Transaction};

use crate::stored::browse::RecentTiles;
use crate::stored::catalog::Catalog;
use crate::stored::view::{Lane, View};

/// A lane's series, without samples.
#[derive(Clone)]
pub(crate) struct Heads {
    /// Sorted by key. It has every series of the config, whether or not this branch measured it.
    pub series: Vec<Series>,
    slots: Vec<Vec<Slot>>,
}

impl Heads {
    /// Of the first `most` series that the config got.
    pub fn of(store: &Transaction, view: &View, lane: &Lane, most: usize) -> Result<Self, StoreError> {
        let catalog = view.catalog(store, lane.id.config)?;
        let mut all: Vec<&[Slot]> = catalog.sorted().into_iter().map(|(_, slots)| slots).collect();
        if all.len() > most {
            let first_later =
                *all.iter().map(|slots| slots[0]).collect::<Vec<_>>().select_nth_unstable(most).1;
            all.retain(|slots| slots[0] < first_later);
        }
        Self::of_slots(store, &catalog, lane, all)
    }

    /// `all` has the slots of each series.
    pub(in crate::stored) fn of_slots<'a>(
        store: &Transaction,
        catalog: &Catalog,
        lane: &Lane,
        all: impl IntoIterator<Item = &'a [Slot]>,
    ) -> Result<Self, StoreError> {
        let stored_branch = lane.stored_branches()[0];
        let mut heads = Self { series: Vec::new(), slots: Vec::new() };
        for slots in all {
            let stored = catalog.get(slots[0])?;
            let Meaning { unit, better, exact } = catalog.meaning_on(store, stored_branch, slots)?.clone();
            let key = SeriesKey {
                benchmark: stored.benchmark.clone(),
                metric: stored.metric.clone(),
                config: lane.config.clone(),
                branch: lane.id.branch.clone(),
            };
            heads.series.push(Series { key, unit, better, exact, samples: Samples::default() });
            heads.slots.push(slots.to_vec());
        }
        Ok(heads)
    }
}

pub(crate) struct Source<'a> {
    store: &'a Transaction<'a>,
    lane: &'a Lane,
    heads: &'a Heads,
    /// The series by the bucket of their first slot.
    batches: Vec<Vec<usize>>,
    /// Only the machine facts, which are all that analysis looks at. The first set is empty.
    facts: Vec<Labels>,
    places: HashMap<RunId, usize>,
    /// For each run, its commit, and the place in `facts` of each of its own sets.
    runs: Vec<(CommitIndex, Vec<FactsIndex>)>,
}

impl<'a> Source<'a> {
    /// `number` gives each rank the index that its samples are to have.
    pub fn new(
        store: &'a Transaction<'a>,
        (lane, heads): (&'a Lane, &'a Heads),
        machine: &MachineSettings,
        number: impl Fn(CommitIndex) -> CommitIndex,
    ) -> Result<Self, StoreError> {
        let mut batches = Vec::new();
        for (series, slots) in heads.slots.iter().enumerate() {
            let bucket = slots[0].bucket().0 as usize;
            batches.resize(batches.len().max(bucket + 1), Vec::new());
            batches[bucket].push(series);
        }

        let is_machines = |name: &String| {
            name == DECLARED_MACHINE || machine.facts.iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let mut facts = vec![Labels::new()];
        let mut known = HashMap::from([(Labels::new(), FactsIndex(0))]);
        let mut intern = |set: &Labels| {
            let set = set
                .iter()
                .filter(|(name, _)| is_machines(name))
                .map(|(name, value)| (name.clone(), value.clone()));
            *known.entry(set.collect()).or_insert_with_key(|set| {
                facts.push(set.clone());
                FactsIndex(facts.len() as u32 - 1)
            })
        };
        let mut runs = Vec::with_capacity(lane.runs.len());
        let mut of_shared: HashMap<*const Labels, FactsIndex> = HashMap::new();
        for (rank, run) in &lane.runs {
            let sets = match run.varying_facts.iter().any(is_machines) {
                true => store.facts_of(run)?.iter().map(&mut intern).collect(),
                false => {
                    vec![*of_shared.entry(Arc::as_ptr(&run.facts)).or_insert_with(|| intern(&run.facts))]
                }
            };
            runs.push((number(*rank), sets));
        }
        let places = lane.runs.iter().enumerate().map(|(place, (_, run))| (run.id, place)).collect();
        Ok(Self { store, lane, heads, batches, facts, places, runs })
    }

    /// The samples of any of the lane's series, given by their places.
    pub fn samples_of(&self, series: &[usize]) -> Result<Vec<Samples>, StoreError> {
        let mut tiles = Vec::new();
        for (branch, bucket) in self.columns(series) {
            self.store.for_each_tile(self.lane.id.config, branch, bucket, |run, tile| {
                tiles.push((run, tile.copy()));
                Ok(())
            })?;
        }
        self.samples_in(tiles.iter().map(|(run, tile)| (*run, tile.tile())), series)
    }

    /// The same, reading from the store only what is not among the `recent`.
    pub fn recent_samples_of(
        &self,
        series: &[usize],
        recent: &RecentTiles,
    ) -> Result<Vec<Samples>, StoreError> {
        let newest = self.lane.runs.iter().map(|(_, run)| run.id).max().unwrap_or(RunId(0));
        let mut batches = Vec::new();
        for (branch, bucket) in self.columns(series) {
            batches.extend(recent.of(
                self.store,
                (self.lane.id.config, branch.map(Into::into), bucket),
                newest,
            )?);
        }
        self.samples_in(batches.iter().flat_map(|it| &**it).map(|(run, tile)| (*run, tile.tile())), series)
    }

    /// The stored branches and buckets that hold those series, each branch's buckets in order.
    fn columns(&self, series: &[usize]) -> Vec<(Option<&'a str>, Bucket)> {
        let buckets: BTreeSet<_> =
            series.iter().flat_map(|&it| &self.heads.slots[it]).map(|it| it.bucket()).collect();
        let branches = self.lane.stored_branches().into_iter();
        branches.flat_map(|branch| buckets.iter().map(move |&bucket| (branch, bucket))).collect()
    }

    /// Tiles of runs that are not the lane's are passed over.
    fn samples_in<'t>(
        &self,
        tiles: impl Iterator<Item = (RunId, Tile<'t>)>,
        series: &[usize],
    ) -> Result<Vec<Samples>, StoreError> {
        let slots = || {
            series
                .iter()
                .enumerate()
                .flat_map(|(at, &it)| self.heads.slots[it].iter().map(move |&slot| (slot, at)))
        };
        let first = slots().map(|(slot, _)| slot.0).min().unwrap_or(0);
        let mut wanted =
            vec![None; slots().map(|(slot, _)| (slot.0 - first) as usize + 1).max().unwrap_or(0)];
        slots().for_each(|(slot, at)| wanted[(slot.0 - first) as usize] = Some(at));

        let mut tiles: Vec<_> =
            tiles.filter_map(|(run, tile)| Some((*self.places.get(&run)?, tile))).collect();
        tiles.sort_by_key(|(place, _)| *place);
        let offset = |slot: Slot| slot.0.wrapping_sub(first) as usize;
        let has_facts = self.facts.len() > 1;
        let mut loaded = vec![Samples::default(); series.len()];
        for (done, (run, tile)) in tiles.iter().enumerate() {
            let (commit, sets) = &self.runs[*run];
            let add = |slot, origin: Origin, values: &[[u8; 8]]| {
                let Some(at) = wanted[offset(slot)] else { return };
                let samples = &mut loaded[at];
                if samples.values.capacity() == 0 {
                    // Most series are measured alike in every later run.
                    let expected =
                        (self.runs.len() - run).min(tiles.len() - done).min(4096) * values.len().min(16);
                    samples.commits.reserve_exact(expected);
                    samples.values.reserve_exact(expected);
                    samples.facts.reserve_exact(if has_facts { expected } else { 0 });
                }
                let facts = *sets.get(origin.facts as usize).unwrap_or(&sets[0]);
                for &value in values {
                    samples.commits.push(*commit);
                    samples.values.push(f64::from_le_bytes(value));
                    if has_facts {
                        samples.facts.push(facts);
                    }
                }
            };
            tile.for_each_of(|slot| offset(slot) < wanted.len(), add)?;
        }
        for samples in &mut loaded {
            if samples.facts.iter().all(|&facts| facts == FactsIndex(0)) {
                samples.facts = Vec::new();
            }
            samples.commits.shrink_to_fit();
            samples.values.shrink_to_fit();
            samples.facts.shrink_to_fit();
        }
        Ok(loaded)
    }
}

impl LaneSource for Source<'_> {
    type Error = StoreError;

    fn series(&self) -> &[Series] {
        &self.heads.series
    }

    fn facts(&self) -> &[Labels] {
        &self.facts
    }

    fn batches(&self) -> &[Vec<usize>] {
        &self.batches
    }

    fn load(&self, batch: usize) -> Result<Vec<Samples>, StoreError> {
        self.samples_of(&self.batches[batch])
    }

    fn memo(&self, batch: usize) -> Result<Option<Vec<u8>>, StoreError> {
        self.store.memo(&self.lane.id, Bucket(batch as u32))
    }
}
