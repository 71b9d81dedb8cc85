//! Reads a side's measurements, and the past of its series, out of a lane's runs.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use stepwatch_analysis::PastPoint;
use stepwatch_model::{CommitIndex, FactsIndex, Labels, Measurement, Process, median};
use stepwatch_store::{Bucket, Content, Meaning, Slot, StoreError, StoredSeries, TileCopy, Transaction};

use crate::stored::catalog::Catalog;
use crate::stored::view::Lane;

/// Enough points to know a series' noise, spikes and modes.
const PAST_COMMITS: usize = 200;

/// Measurements, each by its series' first slot.
#[derive(Default)]
pub(super) struct Gathered(pub BTreeMap<Slot, Measurement>);

impl Gathered {
    /// Adds one run. `series_of` gives a slot's series with its first slot.
    pub fn add<'a>(
        &mut self,
        content: &Content,
        config: &Labels,
        series_of: impl Fn(Slot) -> Result<(Slot, &'a StoredSeries), StoreError>,
    ) -> Result<(), StoreError> {
        let facts: Vec<_> = content.facts.iter().cloned().map(Arc::new).collect();
        let mut places = HashMap::new();
        for group in &content.groups {
            let ((slot, series), origin) = (series_of(group.slot)?, group.origin);
            let Measurement { processes, .. } = self.0.entry(slot).or_insert_with(|| {
                let StoredSeries { benchmark, metric, meaning: Meaning { unit, better, exact } } =
                    series.clone();
                Measurement {
                    benchmark,
                    metric: metric.into(),
                    config: Arc::new(config.clone()),
                    unit,
                    better,
                    exact,
                    processes: Default::default(),
                }
            });
            for &value in content.values_of(group) {
                let next = processes.len();
                let place =
                    origin.process.map_or(next, |process| *places.entry((slot, process)).or_insert(next));
                if place == next {
                    let (is_estimate, standard_error) = (origin.is_estimate, origin.standard_error);
                    let facts = facts[origin.facts as usize].clone();
                    processes.push(Process {
                        values: Default::default(),
                        is_estimate,
                        standard_error,
                        facts,
                    });
                }
                processes[place].values.push(value);
            }
        }
        Ok(())
    }
}

/// Each series' newest points up to `rank`, by its first slot. A point is one run's samples on one machine.
pub(super) fn past(
    store: &Transaction,
    (lane, catalog): (&Lane, &Catalog),
    rank: CommitIndex,
    mut index_of: impl FnMut(Labels) -> FactsIndex,
) -> Result<Vec<Vec<PastPoint>>, StoreError> {
    let runs = &lane.runs[..lane.runs.partition_point(|(it, _)| *it <= rank)];
    let commits: Vec<_> = runs.chunk_by(|a, b| a.0 == b.0).collect();
    let mut sets_of_runs: Vec<Vec<FactsIndex>> = Vec::new();
    let mut buckets: BTreeMap<Bucket, Vec<(usize, TileCopy)>> = BTreeMap::new();
    for (_, run) in commits[commits.len().saturating_sub(PAST_COMMITS)..].iter().copied().flatten() {
        store.for_each_tile_of(run.id, |tile| {
            let tile = tile.copy();
            buckets.entry(tile.bucket()).or_default().push((sets_of_runs.len(), tile));
            Ok(())
        })?;
        sets_of_runs.push(store.facts_of(run)?.into_iter().map(&mut index_of).collect());
    }

    let of_bucket = |(bucket, tiles): (Bucket, Vec<(usize, TileCopy)>)| {
        let mut slots: Vec<SlotPast> = bucket.slots().map(|_| SlotPast::default()).collect();
        let mut content = Content::default();
        for (run, tile) in &tiles {
            content.groups.clear();
            content.values.clear();
            tile.tile().add_to(&mut content)?;
            for groups in content.groups.chunk_by(|a, b| a.slot == b.slot) {
                let values = &content.values[groups[0].values.start..groups[groups.len() - 1].values.end];
                let sets = &sets_of_runs[*run];
                let facts = *sets.get(groups[0].origin.facts as usize).unwrap_or(&sets[0]);
                let value = if let [only] = values { *only } else { median(values) };
                let past = &mut slots[(groups[0].slot.0 - bucket.slots().start) as usize];
                past.push(*run, PastPoint { value, samples: values.len() as u32, facts }, tiles.len());
            }
        }
        Ok(bucket.slots().zip(slots).collect::<Vec<_>>())
    };
    let slots: Vec<_> = buckets.into_par_iter().map(of_bucket).collect::<Result<_, StoreError>>()?;

    let first_slots = catalog.first_slots();
    let mut series: Vec<SlotPast> = first_slots.iter().map(|_| SlotPast::default()).collect();
    for (slot, past) in slots.into_iter().flatten() {
        if let Some(first) = first_slots.get(slot as usize) {
            series[first.0 as usize].merge(past);
        }
    }
    Ok(series.into_iter().map(|it| it.points).collect())
}

#[derive(Default)]
struct SlotPast {
    points: Vec<PastPoint>,
    /// The place of each point's run.
    runs: Vec<u32>,
}

impl SlotPast {
    fn push(&mut self, run: usize, point: PastPoint, expected: usize) {
        if self.points.is_empty() {
            self.points.reserve_exact(expected);
            self.runs.reserve_exact(expected);
        }
        self.points.push(point);
        self.runs.push(run as u32);
    }

    /// Only a renamed or redefined series has several slots.
    fn merge(&mut self, other: Self) {
        if self.points.is_empty() {
            *self = other;
        } else if !other.points.is_empty() {
            let mut all: Vec<_> = [std::mem::take(self), other]
                .into_iter()
                .flat_map(|it| it.runs.into_iter().zip(it.points))
                .collect();
            all.sort_by_key(|(run, _)| *run);
            (self.runs, self.points) = all.into_iter().unzip();
        }
    }
}
