//! Reads the past of a lane's series.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use stepwatch_analysis::PastPoint;
use stepwatch_model::{CommitIndex, FactsIndex, Labels, median};
use stepwatch_store::{Bucket, Run, RunId, Slot, StoreError, Tile};

use crate::stored::Browser;
use crate::stored::browse::Batch;
use crate::stored::catalog::Catalog;
use crate::stored::view::Lane;

/// Enough points to know a series' noise, spikes and modes.
const PAST_COMMITS: usize = 200;

/// Each series' newest points up to `rank`, by its first slot. A point is one run's samples on one machine.
pub(super) fn read(
    browser: &Browser,
    (lane, catalog): (&Lane, &Catalog),
    rank: CommitIndex,
    mut index_of: impl FnMut(Labels) -> FactsIndex,
) -> Result<Vec<Vec<PastPoint>>, StoreError> {
    let runs = &lane.runs[..lane.runs.partition_point(|(it, _)| *it <= rank)];
    let commits: Vec<_> = runs.chunk_by(|a, b| a.0 == b.0).collect();
    let latest = commits[commits.len().saturating_sub(PAST_COMMITS)..].iter().copied().flatten();
    let runs: Vec<&Run> = latest.map(|(_, run)| run).collect();
    let places: HashMap<RunId, usize> = runs.iter().enumerate().map(|(place, run)| (run.id, place)).collect();
    let mut sets_of_runs: Vec<Vec<FactsIndex>> = Vec::new();
    for run in &runs {
        sets_of_runs.push(browser.store.facts_of(run)?.into_iter().map(&mut index_of).collect());
    }
    let first_slots = catalog.first_slots();
    let has_merges = (0..).zip(&first_slots).any(|(slot, first)| first.0 != slot);

    let of_bucket = |(bucket, batches): (Bucket, Vec<Batch>)| {
        let all = batches.iter().flat_map(|batch| batch.iter());
        let mut tiles: Vec<_> = all.filter_map(|(run, tile)| Some((*places.get(run)?, tile))).collect();
        tiles.sort_unstable_by_key(|&(place, _)| place);
        let mut slots: Vec<SlotPast> = bucket.slots().map(|_| SlotPast::default()).collect();
        for &(place, tile) in &tiles {
            for_each_point(tile.tile(), &sets_of_runs[place], |slot, point| {
                let past = &mut slots[(slot.0 - bucket.slots().start) as usize];
                if past.points.is_empty() {
                    past.points.reserve_exact(tiles.len());
                }
                past.points.push(point);
                if has_merges {
                    past.runs.push(place as u32);
                }
            })?;
        }
        Ok(bucket.slots().zip(slots).collect::<Vec<_>>())
    };
    let buckets = tiles_of(browser, (lane, catalog), &runs)?;
    let slots: Vec<_> = buckets.into_par_iter().map(of_bucket).collect::<Result<_, StoreError>>()?;

    let mut series: Vec<SlotPast> = first_slots.iter().map(|_| SlotPast::default()).collect();
    for (slot, past) in slots.into_iter().flatten() {
        if let Some(first) = first_slots.get(slot as usize) {
            series[first.0 as usize].merge(past);
        }
    }
    Ok(series.into_iter().map(|it| it.points).collect())
}

/// Those of `runs`, and of others too where the lane is in memory already. To put it there for one
/// comparison would read its whole history.
fn tiles_of(
    browser: &Browser,
    (lane, catalog): (&Lane, &Catalog),
    runs: &[&Run],
) -> Result<Vec<(Bucket, Vec<Batch>)>, StoreError> {
    let buckets = (0..=Slot(catalog.len().saturating_sub(1) as u32).bucket().0).map(Bucket);
    let column = |bucket| (lane.id.config, lane.id.branch.clone(), bucket);
    if let Some(newest) = runs.iter().map(|run| run.id).max()
        && buckets.clone().all(|bucket| browser.tiles.has(&column(bucket)))
    {
        let remembered = |bucket| Ok((bucket, browser.tiles.of(&browser.store, column(bucket), newest)?));
        return buckets.map(remembered).collect();
    }
    let mut by_bucket: BTreeMap<Bucket, Vec<_>> = BTreeMap::new();
    for run in runs {
        browser.store.for_each_tile_of(run.id, |tile| {
            let tile = tile.copy();
            by_bucket.entry(tile.bucket()).or_default().push((run.id, tile));
            Ok(())
        })?;
    }
    Ok(by_bucket.into_iter().map(|(bucket, tiles)| (bucket, vec![tiles.into()])).collect())
}

/// A slot's groups follow one another, and its point has the facts of the first.
fn for_each_point(
    tile: Tile,
    sets: &[FactsIndex],
    mut visit: impl FnMut(Slot, PastPoint),
) -> Result<(), StoreError> {
    let mut finish = |(slot, facts): (Slot, u32), values: &[f64]| {
        let value = if let [only] = values { *only } else { median(values) };
        let facts = *sets.get(facts as usize).unwrap_or(&sets[0]);
        visit(slot, PastPoint { value, samples: values.len() as u32, facts });
    };
    let (mut open, mut values) = (None, Vec::new());
    tile.for_each(|slot, origin, more| {
        if let Some(whole) = open.take_if(|(known, _)| *known != slot) {
            finish(whole, &values);
            values.clear();
        }
        open.get_or_insert((slot, origin.facts));
        more.iter().for_each(|&value| values.push(f64::from_le_bytes(value)));
    })?;
    if let Some(last) = open {
        finish(last, &values);
    }
    Ok(())
}

#[derive(Default)]
struct SlotPast {
    points: Vec<PastPoint>,
    /// The place of each point's run, where any slots are to be merged.
    runs: Vec<u32>,
}

impl SlotPast {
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
