//! Which issue on a forge stands for which incident.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stepwatch_model::IncidentId;

use crate::error::Result;
use crate::sql::{json, values};
use crate::{Part, Transaction};

/// Stored as JSON. Every later release reads these names: a new field needs a default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IssueLink {
    /// The issue's repository, with its forge.
    pub repository: String,
    pub number: u64,
    pub url: String,
    /// It sums up a flood of incidents, which all have this link.
    pub is_summary: bool,
    /// It was deleted or transferred, and is left alone.
    pub is_gone: bool,
    /// Its hidden marker as it was last written, for when a person removes it.
    pub marker: String,
    /// A short hash of each line that was last written, which tells people's lines from them.
    pub lines: String,
}

impl Transaction<'_> {
    pub fn issue_links(&self) -> Result<BTreeMap<IncidentId, IssueLink>> {
        let query = "SELECT incident, record FROM issues WHERE project = ?1";
        let links =
            self.sql.all(query, values![self.project], |row| Ok((IncidentId(row.get(0)?), row.json(1)?)))?;
        Ok(links.into_iter().collect())
    }

    pub fn set_issue_link(&self, incident: IncidentId, link: &IssueLink) -> Result<()> {
        self.edit(Part::Ledger);
        let statement = "INSERT INTO issues (project, incident, record) VALUES (?1, ?2, ?3)
                         ON CONFLICT (project, incident) DO UPDATE SET record = ?3";
        self.sql.execute(statement, values![self.project, incident.0, &json(link)?]).map(drop)
    }
}
