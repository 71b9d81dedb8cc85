//! Stores the runs of an upload.

use std::collections::BTreeSet;
use std::sync::Arc;

use stepwatch_model::{CommitIndex, Labels, Timestamp, Unit};
use stepwatch_report::wording::{self, count};
use stepwatch_store::{
    Artifact, CommitId, Content, Location, Meaning, NewRun, RunId, Slot, StoreError, StoredFile,
    StoredSeries, Transaction,
};

use super::artifacts::{Attached, Attachment};
use super::entering::Arrival;
use super::repeats::{Novelty, novelty};
use super::{Rereadable, Sink};
use crate::stored::catalog::Catalog;
use crate::stored::memory::Memory;
use crate::stored::view::Renames;
use crate::stored::{Error, Result, branches};
use crate::wire::Receipt;

pub(super) struct Writer<'a> {
    store: &'a Transaction<'a>,
    memory: &'a Memory,
    renames: Renames,
    commits: Vec<CommitId>,
    are_commits_edited: bool,
    label: Option<String>,
    is_history: bool,
    now: Timestamp,
    receipt: Receipt,
    /// Series whose better direction or exactness is not what it was, by benchmark.
    redefined: BTreeSet<(String, String, Labels)>,
}

pub(super) struct WrittenLane {
    config: Labels,
    branch: Option<String>,
    catalog: Arc<Catalog>,
    first_slots: Vec<Slot>,
    /// Those whose meaning has been found to fit the branch.
    checked: BTreeSet<Slot>,
}

impl<'a> Writer<'a> {
    pub fn new(store: &'a Transaction<'a>, memory: &'a Memory, arrival: &Arrival) -> Result<Self> {
        let (commits, are_commits_edited) = arrival.enter(store)?;
        Ok(Self {
            store,
            memory,
            renames: store.renames()?,
            commits,
            are_commits_edited,
            label: arrival.run_id.clone(),
            is_history: arrival.is_history,
            now: Timestamp::now(),
            receipt: Receipt { runs: Vec::new(), samples: 0, repeated_samples: 0, notes: Vec::new() },
            redefined: BTreeSet::new(),
        })
    }

    /// Two spellings count once.
    pub fn commit_count(&self) -> usize {
        self.commits.iter().collect::<BTreeSet<_>>().len()
    }

    pub fn finish(mut self) -> Result<Receipt> {
        if self.are_commits_edited || !self.receipt.runs.is_empty() {
            self.store.next_revision()?;
        }
        if let Some((first, ..)) = self.redefined.first() {
            self.receipt.notes.push(format!(
                "the better direction or the exactness of {} changed, such as `{first}`; the new one holds for all its history",
                count(self.redefined.len(), "series")
            ));
        }
        Ok(self.receipt)
    }

    /// Returns the run that holds the content, which may be one that was there before.
    fn add(&mut self, lane: &mut WrittenLane, commit: CommitId, content: Content) -> Result<RunId> {
        let (store, label) = (self.store, self.label.as_deref());
        let (config, branch) = (lane.catalog.config, lane.branch.as_deref());
        let mut stored = store.runs_at(config, branch, commit)?;
        if let Some(branch) = branch.and_then(branches::left_behind_by) {
            stored.extend(store.runs_at(config, branch, commit)?);
        }
        stored.retain(|run| label.is_none() || run.label.as_deref() == label);
        let offered = content.values.len();
        let novelty = if stored.is_empty() {
            Novelty::New(content)
        } else {
            if lane.first_slots.len() != lane.catalog.len() {
                lane.first_slots = lane.catalog.first_slots();
            }
            novelty(store, content, &stored, &lane.first_slots, self.is_history)?
        };
        match novelty {
            Novelty::Repeat(run) => {
                self.receipt.repeated_samples += offered;
                Ok(run)
            }
            Novelty::New(content) => {
                self.receipt.samples += content.values.len();
                self.receipt.repeated_samples += offered - content.values.len();
                let run =
                    store.add_run(NewRun { config, branch, commit, label, stored_at: self.now }, content)?;
                self.receipt.runs.push(run.0);
                Ok(run)
            }
        }
    }
}

impl Sink for Writer<'_> {
    type Lane = WrittenLane;
    type File = StoredFile;

    fn file(&mut self, name: &str, file: &mut dyn Rereadable) -> Result<StoredFile, StoreError> {
        self.store.add_file(name, file)
    }

    fn lane(&mut self, config: &Labels, branch: Option<&str>) -> Result<WrittenLane> {
        let catalog = self.memory.catalog(self.store, self.store.config_with(config)?, &self.renames)?;
        let (first_slots, checked) = Default::default();
        Ok(WrittenLane {
            config: config.clone(),
            branch: branch.map(Into::into),
            catalog,
            first_slots,
            checked,
        })
    }

    /// A unit that differs from the branch's is refused.
    fn slot(
        &mut self,
        lane: &mut WrittenLane,
        benchmark: &str,
        metric: &str,
        meaning: Meaning,
    ) -> Result<Slot> {
        let catalog = &*lane.catalog;
        let slots = catalog.slots_of(self.renames.get(benchmark).map_or(benchmark, String::as_str), metric);
        let is_same =
            |&slot: &Slot| *catalog.meaning(slot) == meaning && catalog.uploaded_name(slot) == benchmark;
        let known = slots.iter().copied().find(is_same);
        if slots.iter().any(|&slot| *catalog.meaning(slot) != meaning)
            && known.is_none_or(|slot| lane.checked.insert(slot))
            && let Some(last) = catalog.last_used(self.store, lane.branch.as_deref(), slots)?
        {
            let stored = catalog.meaning(last);
            if stored.unit != meaning.unit {
                return Err(unit_conflict([benchmark, metric], &lane.config, [&stored.unit, &meaning.unit]));
            }
            if *stored != meaning {
                self.redefined.insert((benchmark.into(), metric.into(), lane.config.clone()));
            }
        }
        let add = || {
            let series = StoredSeries { benchmark: benchmark.into(), metric: metric.into(), meaning };
            Ok(Arc::make_mut(&mut lane.catalog).add(self.store, series, &self.renames)?)
        };
        known.map_or_else(add, Ok)
    }

    fn run(
        &mut self,
        lane: &mut WrittenLane,
        commit: CommitIndex,
        content: Content,
        attachments: Vec<Attachment<StoredFile>>,
    ) -> Result<()> {
        let run = self.add(lane, self.commits[commit.get()], content)?;
        for Attachment { name, benchmark, attached } in attachments {
            let location = match attached {
                Attached::Link(url) => Location::Link(url),
                Attached::File(file) => Location::File(file),
            };
            self.store.add_artifact(run, &Artifact { name, benchmark, location })?;
        }
        Ok(())
    }
}

fn unit_conflict([benchmark, metric]: [&str; 2], config: &Labels, units: [&Unit; 2]) -> Error {
    let [stored, given] = units.map(|unit| match unit {
        Unit::Unspecified => "no unit".into(),
        unit => format!("the unit `{}`", unit.symbol()),
    });
    let config = if config.is_empty() { String::new() } else { format!(" ({})", wording::labels(config)) };
    Error::Refused(format!(
        "`{metric}` of `{benchmark}`{config} is stored with {stored}, but now has {given}, and the two do not \
         convert; nothing was stored. Correct the unit, give the metric another name, or delete the runs that \
         are wrong (`stepwatch runs`)"
    ))
}
