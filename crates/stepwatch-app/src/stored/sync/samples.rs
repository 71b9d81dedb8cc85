//! The file of one run's samples. Every later release reads these names.

use std::collections::hash_map::{Entry, HashMap};

use serde::{Deserialize, Serialize};
use stepwatch_model::{Better, Labels};
use stepwatch_store::{
    ConfigId, Content, Meaning, Origin, Run, Slot, StoreError, StoredSeries, Transaction, read_unit,
    write_unit,
};

use super::files::{FORMAT, Files};
use crate::stored::Result;

#[derive(Serialize, Deserialize)]
pub(super) struct Samples {
    format: u32,
    facts: Vec<Labels>,
    series: Vec<SeriesSamples>,
}

#[derive(Serialize, Deserialize)]
struct SeriesSamples {
    #[serde(flatten)]
    head: Head,
    groups: Vec<Group>,
}

/// A series as it was uploaded, whatever it has been renamed to.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Head {
    benchmark: String,
    metric: String,
    unit: String,
    higher_is_better: bool,
    exact: bool,
}

/// See [`Origin`].
#[derive(Serialize, Deserialize)]
struct Group {
    #[serde(default, skip_serializing_if = "is_default")]
    facts: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    process: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    standard_error: Option<f64>,
    values: Vec<f64>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Samples {
    pub fn read(files: &mut Files, sha256: &str) -> Result<Self> {
        let path = files.samples_path(sha256);
        let contents = files.read(&path)?;
        let samples = match serde_json::from_slice::<Self>(&contents) {
            Ok(samples) if samples.format <= FORMAT => Ok(samples),
            other => files.check_format(&path, &contents).map(|()| other)?,
        };
        let samples = samples.map_err(|error| files.damaged(&path, error))?;
        let is_whole = |group: &Group| {
            (group.facts as usize) < samples.facts.len()
                && group.process != Some(u32::MAX)
                && !group.values.is_empty()
        };
        let is_whole = |it: &SeriesSamples| {
            read_unit(&it.head.unit).is_ok() && !it.groups.is_empty() && it.groups.iter().all(is_whole)
        };
        if samples.series.is_empty() || !samples.series.iter().all(is_whole) {
            return Err(files.damaged(&path, "it is no whole run"));
        }
        Ok(samples)
    }

    /// Each value with its benchmark and metric, sorted. Two uploads with the same are repeats.
    pub fn values(&self) -> Vec<(&str, &str, Vec<u64>)> {
        let mut all = Vec::with_capacity(self.series.len());
        for SeriesSamples { head, groups } in &self.series {
            let mut bits: Vec<_> = groups.iter().flat_map(|it| &it.values).map(|it| it.to_bits()).collect();
            bits.sort_unstable();
            all.push((head.benchmark.as_str(), head.metric.as_str(), bits));
        }
        all.sort_unstable();
        all
    }
}

/// Translates between files and the slots of a store's configs.
pub(super) struct Slots<'a> {
    store: &'a Transaction<'a>,
    configs: HashMap<ConfigId, ConfigSlots>,
}

struct ConfigSlots {
    heads: Vec<Head>,
    slots: HashMap<Head, Slot>,
}

impl<'a> Slots<'a> {
    pub fn new(store: &'a Transaction<'a>) -> Self {
        Self { store, configs: HashMap::new() }
    }

    fn of(&mut self, config: ConfigId) -> Result<&mut ConfigSlots> {
        let head = |StoredSeries { benchmark, metric, meaning }| Head {
            benchmark,
            metric,
            unit: write_unit(&meaning.unit),
            higher_is_better: meaning.better == Better::Higher,
            exact: meaning.exact,
        };
        Ok(match self.configs.entry(config) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let heads: Vec<Head> = self.store.series(config)?.into_iter().map(head).collect();
                let slots = heads.iter().cloned().zip((0..).map(Slot)).collect();
                new.insert(ConfigSlots { heads, slots })
            }
        })
    }

    pub fn samples_of(&mut self, run: &Run) -> Result<Samples> {
        let content = self.store.content(run)?;
        let heads = &self.of(run.config)?.heads;
        let mut series = Vec::new();
        for groups in content.groups.chunk_by(|a, b| a.slot == b.slot) {
            let head = heads.get(groups[0].slot.0 as usize).cloned();
            let head = head.ok_or_else(|| StoreError::Damaged("some samples have no series".into()))?;
            let groups = groups.iter().map(|group| {
                let Origin { facts, process, is_estimate: estimate, standard_error } = group.origin;
                Group { facts, process, estimate, standard_error, values: content.values_of(group).to_vec() }
            });
            series.push(SeriesSamples { head, groups: groups.collect() });
        }
        Ok(Samples { format: FORMAT, facts: content.facts, series })
    }

    /// Gives the config the series that it lacks.
    pub fn content_of(&mut self, samples: Samples, config: ConfigId) -> Result<Content> {
        let store = self.store;
        let ConfigSlots { heads, slots } = self.of(config)?;
        let mut content = Content { facts: samples.facts, ..Content::default() };
        for SeriesSamples { head, groups } in samples.series {
            let slot = match slots.entry(head) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let Head { benchmark, metric, unit, higher_is_better, exact } = new.key().clone();
                    let better = if higher_is_better { Better::Higher } else { Better::Lower };
                    let meaning = Meaning { unit: read_unit(&unit)?, better, exact };
                    let slot = Slot(heads.len() as u32);
                    store.add_series(config, slot, &StoredSeries { benchmark, metric, meaning })?;
                    heads.push(new.key().clone());
                    *new.insert(slot)
                }
            };
            for Group { facts, process, estimate: is_estimate, standard_error, values } in groups {
                content.push(slot, Origin { facts, process, is_estimate, standard_error }, values);
            }
        }
        Ok(content)
    }
}
