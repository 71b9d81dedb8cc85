//! Keeps two workers from measuring the same incident.

use std::collections::BTreeMap;

use stepwatch_model::{IncidentId, Timestamp};

use crate::Transaction;
use crate::error::Result;
use crate::sql::values;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lease {
    /// There is none while the job rests after a failure.
    pub worker: Option<String>,
    pub expires_at: Timestamp,
    pub failures: u32,
    /// What the worker is doing, or why the last one failed.
    pub remark: String,
}

impl Transaction<'_> {
    pub fn leases(&self) -> Result<BTreeMap<IncidentId, Lease>> {
        let query = "SELECT incident, worker, expires_at, failures, remark FROM leases WHERE project = ?1";
        let leases = self.sql.all(query, values![self.project], |row| {
            let worker = Some(row.get::<String>(1)?).filter(|worker| !worker.is_empty());
            let lease = Lease { worker, expires_at: row.get(2)?, failures: row.get(3)?, remark: row.get(4)? };
            Ok((IncidentId(row.get(0)?), lease))
        })?;
        Ok(leases.into_iter().collect())
    }

    pub fn set_lease(&self, incident: IncidentId, lease: &Lease) -> Result<()> {
        let statement = "INSERT INTO leases (project, incident, worker, expires_at, failures, remark)
                         VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (project, incident)
                         DO UPDATE SET worker = ?3, expires_at = ?4, failures = ?5, remark = ?6";
        let Lease { worker, expires_at, failures, remark } = lease;
        let worker = worker.as_deref().unwrap_or_default();
        self.sql
            .execute(statement, values![self.project, incident.0, worker, *expires_at, *failures, remark])
            .map(drop)
    }

    pub fn end_lease(&self, incident: IncidentId) -> Result<()> {
        let statement = "DELETE FROM leases WHERE project = ?1 AND incident = ?2";
        self.sql.execute(statement, values![self.project, incident.0]).map(drop)
    }
}
