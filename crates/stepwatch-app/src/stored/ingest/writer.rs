//! Stores the runs of one config and branch.

use stepwatch_model::{Labels, Timestamp, Unit};
use stepwatch_report::wording;
use stepwatch_store::{CommitId, Content, Meaning, NewRun, RunId, Slot, StoredSeries, Transaction};

use super::Ingested;
use super::repeats::{Novelty, novelty};
use crate::stored::catalog::Catalog;
use crate::stored::view::Renames;
use crate::stored::{Error, Result, branches};

/// What all runs of an upload share.
pub(super) struct Shared<'a> {
    pub store: &'a Transaction<'a>,
    pub renames: Renames,
    pub label: Option<&'a str>,
    pub now: Timestamp,
    /// Whether the upload is a history, and not one run.
    pub is_history: bool,
}

pub(super) struct LaneWriter<'a> {
    shared: &'a Shared<'a>,
    config: &'a Labels,
    branch: Option<&'a str>,
    catalog: Catalog,
    first_slots: Vec<Slot>,
}

impl<'a> LaneWriter<'a> {
    pub fn new(shared: &'a Shared<'a>, config: &'a Labels, branch: Option<&'a str>) -> Result<Self> {
        let catalog = Catalog::open(shared.store, shared.store.config_with(config)?, &shared.renames)?;
        Ok(Self { shared, config, branch, catalog, first_slots: Vec::new() })
    }

    /// The slot for a series' values. A unit that differs from the branch's is refused.
    pub fn slot(
        &mut self,
        benchmark: &str,
        metric: &str,
        meaning: Meaning,
        done: &mut Ingested,
    ) -> Result<Slot> {
        let Shared { store, renames, .. } = self.shared;
        let slots = self.catalog.slots_of(renames.get(benchmark).map_or(benchmark, String::as_str), metric);
        if slots.iter().any(|&slot| *self.catalog.meaning(slot) != meaning)
            && let Some(last) = self.catalog.last_used(store, self.branch, slots)?
        {
            let stored = self.catalog.meaning(last);
            if stored.unit != meaning.unit {
                return Err(self.unit_conflict(benchmark, metric, &stored.unit, &meaning.unit));
            }
            if *stored != meaning {
                done.redefined.push(benchmark.into());
            }
        }
        let is_same = |&&slot: &&Slot| {
            *self.catalog.meaning(slot) == meaning && self.catalog.uploaded_name(slot) == benchmark
        };
        match slots.iter().find(is_same) {
            Some(&slot) => Ok(slot),
            None => {
                let series = StoredSeries { benchmark: benchmark.into(), metric: metric.into(), meaning };
                Ok(self.catalog.add(store, series, renames)?)
            }
        }
    }

    fn unit_conflict(&self, benchmark: &str, metric: &str, stored: &Unit, given: &Unit) -> Error {
        let [stored, given] = [stored, given].map(|unit| match unit {
            Unit::Unspecified => "no unit".into(),
            unit => format!("the unit `{}`", unit.symbol()),
        });
        let config = if self.config.is_empty() {
            String::new()
        } else {
            format!(" ({})", wording::labels(self.config))
        };
        Error::Refused(format!(
            "`{metric}` of `{benchmark}`{config} is stored with {stored}, but now has {given}, and the two do not \
             convert; nothing was stored. Correct the unit, give the metric another name, or delete the runs that \
             are wrong (`stepwatch runs`)"
        ))
    }

    /// Returns the run that holds the content, which may be one that was there before.
    pub fn add(&mut self, commit: CommitId, content: Content, done: &mut Ingested) -> Result<RunId> {
        let Shared { store, label, now, is_history, .. } = *self.shared;
        let config = self.catalog.config;
        let mut stored = store.runs_at(config, self.branch, commit)?;
        if let Some(branch) = self.branch.and_then(branches::left_behind_by) {
            stored.extend(store.runs_at(config, branch, commit)?);
        }
        stored.retain(|run| label.is_none() || run.label.as_deref() == label);
        let offered = content.values.len();
        let novelty = if stored.is_empty() {
            Novelty::New(content)
        } else {
            if self.first_slots.len() != self.catalog.len() {
                self.first_slots = self.catalog.first_slots();
            }
            novelty(store, content, &stored, &self.first_slots, is_history)?
        };
        match novelty {
            Novelty::Repeat(run) => {
                done.repeated_samples += offered;
                Ok(run)
            }
            Novelty::New(content) => {
                done.samples += content.values.len();
                done.repeated_samples += offered - content.values.len();
                let run = store.add_run(
                    NewRun { config, branch: self.branch, commit, label, stored_at: now },
                    content,
                )?;
                done.new_runs.push(run);
                Ok(run)
            }
        }
    }
}
