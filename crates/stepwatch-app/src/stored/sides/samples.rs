//! Reads a side's measurements out of a lane's runs.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use stepwatch_model::{Labels, Measurement, Process};
use stepwatch_store::{Content, Meaning, Slot, StoreError, StoredSeries};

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
