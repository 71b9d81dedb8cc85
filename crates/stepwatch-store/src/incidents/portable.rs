//! An incident as it travels between stores, which number their commits differently.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use stepwatch_model::{CommitIndex, IncidentId, TrackedIncident};

use super::record::Record;
use crate::CommitId;
use crate::error::{Result, StoreError};

/// Every later release reads these names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PortableIncident {
    state: String,
    /// The record names each commit by its place here.
    pub commits: Vec<String>,
    record: serde_json::Value,
}

impl PortableIncident {
    pub fn of(incident: &TrackedIncident, name_of: impl Fn(CommitIndex) -> String) -> Result<Self> {
        let commits = RefCell::new(Vec::new());
        let record = Record::of(incident, &|commit| {
            let mut commits = commits.borrow_mut();
            if !commits.contains(&commit) {
                commits.push(commit);
            }
            CommitId(commits.iter().take_while(|&&it| it != commit).count() as i64)
        });
        Ok(Self {
            state: incident.state.as_str().into(),
            commits: commits.into_inner().into_iter().map(name_of).collect(),
            record: serde_json::to_value(record).map_err(|error| StoreError::Database(error.to_string()))?,
        })
    }

    /// `indexes` has one for each of [`Self::commits`]. Gives nothing if the record is damaged.
    pub fn to_incident(&self, id: IncidentId, indexes: &[CommitIndex]) -> Option<TrackedIncident> {
        let index_of = |place: CommitId| indexes.get(usize::try_from(place.0).ok()?).copied();
        Record::deserialize(&self.record).ok()?.into_incident(id.0, &self.state, &index_of)
    }
}
