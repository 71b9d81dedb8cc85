//! What a store remembers of its data branch, and the edits that only a merge with it makes.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::sql::values;
use crate::{Part, RunId, Transaction};

/// The data branch as it was last read. A merge compares both sides with it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SyncPoint {
    /// The path of the newest file of the branch's log.
    pub last_entry: Option<String>,
    /// The path of the one that this store tried to push after it, and may have.
    pub offered_entry: Option<String>,
    /// What the log adds up to. The store does not look inside it.
    pub state: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyncedRun {
    /// The same in every store.
    pub name: String,
    /// Empty until the samples have been written as a file.
    pub samples_sha256: String,
}

impl Transaction<'_> {
    pub fn sync_point(&self) -> Result<SyncPoint> {
        let query = "SELECT last_entry, offered_entry, state FROM sync_points WHERE project = ?1";
        let point = self.sql.first(query, values![self.project], |row| {
            Ok(SyncPoint { last_entry: row.get(0)?, offered_entry: row.get(1)?, state: row.get(2)? })
        })?;
        Ok(point.unwrap_or_default())
    }

    pub fn set_sync_point(&self, point: &SyncPoint) -> Result<()> {
        self.sql.execute(
            "INSERT INTO sync_points (project, last_entry, offered_entry, state) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (project) DO UPDATE SET last_entry = ?2, offered_entry = ?3, state = ?4",
            values![self.project, point.last_entry.as_ref(), point.offered_entry.as_ref(), &point.state],
        )?;
        Ok(())
    }

    pub fn synced_runs(&self) -> Result<BTreeMap<RunId, SyncedRun>> {
        let query = "SELECT run, name, samples_sha256 FROM synced_runs JOIN runs ON runs.id = synced_runs.run
                     WHERE runs.project = ?1";
        let runs = self.sql.all(query, values![self.project], |row| {
            Ok((row.get(0)?, SyncedRun { name: row.get(1)?, samples_sha256: row.get(2)? }))
        })?;
        Ok(runs.into_iter().collect())
    }

    pub fn set_synced_run(&self, run: RunId, synced: &SyncedRun) -> Result<()> {
        let statement = "INSERT INTO synced_runs (run, name, samples_sha256) VALUES (?1, ?2, ?3)
                         ON CONFLICT (run) DO UPDATE SET name = ?2, samples_sha256 = ?3";
        self.sql.execute(statement, values![run, &synced.name, &synced.samples_sha256]).map(drop)
    }

    pub fn forget_artifact(&self, run: RunId, benchmark: Option<&str>, name: &str) -> Result<()> {
        let statement = "DELETE FROM artifacts WHERE run = ?1 AND benchmark = ?2 AND name = ?3";
        self.sql.execute(statement, values![run, benchmark.unwrap_or(""), name]).map(drop)
    }

    /// For when the incidents get other ids.
    pub fn forget_issue_links(&self) -> Result<()> {
        self.edit(Part::Ledger);
        self.sql.execute("DELETE FROM issues WHERE project = ?1", values![self.project]).map(drop)
    }
}
