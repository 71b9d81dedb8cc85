//! The ledger of incidents. Its commits are stored by id, since their places in history change.

mod portable;
mod record;
mod trial;

use stepwatch_model::{CommitIndex, Ledger, TrackedIncident};

pub use self::portable::PortableIncident;
use self::record::Record;
pub use self::record::finite;
use crate::error::{Result, StoreError};
use crate::sql::{json, values};
use crate::{CommitId, Part, Transaction};

impl Transaction<'_> {
    pub fn ledger(&self, index_of: impl Fn(CommitId) -> Option<CommitIndex>) -> Result<Ledger> {
        let query = "SELECT id, state, record FROM incidents WHERE project = ?1 ORDER BY id";
        let incidents = self.sql.all(query, values![self.project], |row| {
            let id = row.get(0)?;
            let incident = row.json::<Record>(2)?.into_incident(id, row.get(1)?, &index_of);
            incident.ok_or_else(|| StoreError::Damaged(format!("incident {id} cannot be read")))
        })?;
        Ok(Ledger { incidents })
    }

    pub fn set_incident(
        &self,
        incident: &TrackedIncident,
        id_of: impl Fn(CommitIndex) -> CommitId,
    ) -> Result<()> {
        self.edit(Part::Ledger);
        self.sql.execute(
            "INSERT INTO incidents (project, id, state, record) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (project, id) DO UPDATE SET state = ?3, record = ?4",
            values![
                self.project,
                incident.id.0,
                incident.state.as_str(),
                &json(&Record::of(incident, &id_of))?
            ],
        )?;
        Ok(())
    }
}
