//! The stored history and incidents. Internal to stepwatch: this API may change in any release, but
//! what it stores must open in every later one. `docs/store.md` describes the layout.
//!
//! Open a [`Store`], then work in a [`Transaction`]. Each module adds the queries of its tables to that
//! type, written once against `sql::Connection`; only `sqlite` knows a particular database.

mod artifacts;
mod cache;
mod catalog;
mod commits;
mod declarations;
mod error;
mod incidents;
mod issues;
mod leases;
mod project;
mod runs;
mod schema;
mod sql;
mod sqlite;
mod synced;
mod tile;

use std::path::Path;

pub use artifacts::{Artifact, ArtifactId, Location, StoredFile};
pub use cache::{AnalysedLane, LaneId};
pub use catalog::{ConfigId, Meaning, Slot, StoredSeries, read_unit, write_unit};
pub use commits::{CommitId, StoredCommit};
pub use declarations::DeclaredMachine;
pub use error::StoreError;
pub use incidents::PortableIncident;
pub use issues::IssueLink;
pub use leases::Lease;
pub use project::Project;
pub use runs::{NewRun, Run, RunId};
pub use synced::{SyncPoint, SyncedRun};
pub use tile::{Bucket, Content, Group, Origin, Tile, TileCopy};

use crate::sql::Connection;

/// One project of one database.
pub struct Store {
    connection: Box<dyn Connection>,
    project: String,
}

/// Keeps other commands from some work, and none from the store.
pub struct Turn {
    _guard: Box<dyn std::any::Any>,
}

/// Whether a missing database is made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfMissing {
    Create,
    Fail,
}

impl Store {
    /// Opens the database at a path or address, and brings its schema up to date.
    pub fn open(location: &Path, project: &str, if_missing: IfMissing) -> Result<Self, StoreError> {
        let scheme = location.to_str().and_then(|text| text.split_once("://")).map(|(scheme, _)| scheme);
        if let Some(scheme) = scheme {
            return Err(StoreError::UnsupportedDatabase { scheme: scheme.into() });
        }
        let connection = sqlite::Sqlite::open(location, if_missing)?;
        schema::migrate(&connection, schema::MIGRATIONS)?;
        Ok(Self { connection: Box::new(connection), project: project.into() })
    }

    /// Waits until no other command is filing issues. The turn ends with the guard, or with the process.
    pub fn take_filing_turn(&self) -> Result<Turn, StoreError> {
        self.connection.take_turn("filing").map(|guard| Turn { _guard: guard })
    }

    /// A view of one moment, which writers neither wait for nor disturb.
    pub fn read(&mut self) -> Result<Transaction<'_>, StoreError> {
        self.connection.begin_reading()?;
        let mut transaction = Transaction::begun(&*self.connection);
        transaction.project = transaction.find_project(&self.project)?;
        Ok(transaction)
    }

    /// Waits for its turn as the only writer. Nothing is kept until [`Transaction::commit`].
    pub fn write(&mut self) -> Result<Transaction<'_>, StoreError> {
        self.write_if(IfMissing::Fail)
    }

    /// As [`Self::write`], but starts the project if it is new.
    pub fn write_or_start(&mut self) -> Result<Transaction<'_>, StoreError> {
        self.write_if(IfMissing::Create)
    }

    fn write_if(&mut self, if_missing: IfMissing) -> Result<Transaction<'_>, StoreError> {
        self.connection.begin_writing()?;
        let mut transaction = Transaction::begun(&*self.connection);
        if if_missing == IfMissing::Create {
            transaction.start_project(&self.project)?;
        }
        transaction.project = transaction.find_project(&self.project)?;
        Ok(transaction)
    }
}

/// All queries run in one of these. Dropping it undoes its writes.
pub struct Transaction<'a> {
    sql: &'a dyn Connection,
    project: i64,
    is_open: bool,
}

impl<'a> Transaction<'a> {
    fn begun(sql: &'a dyn Connection) -> Self {
        Self { sql, project: 0, is_open: true }
    }

    /// Returns once the writes are on the disk.
    pub fn commit(mut self) -> Result<(), StoreError> {
        self.sql.run_script("COMMIT")?;
        self.is_open = false;
        Ok(())
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.is_open {
            // After some errors, such as a full disk, the database has already rolled back.
            let _ = self.sql.run_script("ROLLBACK");
        }
    }
}
