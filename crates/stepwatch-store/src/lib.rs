//! The stored history and incidents. Internal to stepwatch: this API may change in any release, but
//! what it stores must open in every later one. `docs/store.md` describes the layout.
//!
//! Open a [`Store`], then work in a [`Transaction`]. Each module adds the queries of its tables to that
//! type, written once against `sql::Connection`; only `sqlite` and `postgres` know a particular database.

mod artifacts;
mod cache;
mod catalog;
mod commits;
mod copy;
mod declarations;
mod error;
mod incidents;
mod issues;
mod leases;
mod pool;
mod postgres;
mod project;
mod queue;
mod runs;
mod schema;
mod sql;
mod sqlite;
mod stamps;
mod synced;
mod tile;
mod tokens;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

pub use crate::postgres::check_address;
pub use artifacts::{Artifact, ArtifactId, Location, StoredFile};
pub use cache::{AnalysedLane, LaneId};
pub use catalog::{ConfigId, Meaning, Slot, StoredSeries, read_unit, write_unit};
pub use commits::{CommitId, StoredCommit};
pub use copy::Copied;
pub use declarations::DeclaredMachine;
pub use error::StoreError;
pub use incidents::{PortableIncident, finite};
pub use issues::IssueLink;
pub use leases::Lease;
pub use pool::{Limits, Pool};
pub use project::Project;
pub use runs::{NewRun, Run, RunId};
pub use stamps::{Part, Stamp};
pub use synced::{SyncPoint, SyncedRun};
pub use tile::{Bucket, Content, Group, Origin, Tile, TileCopy};
pub use tokens::{StoredToken, TokenId};

use crate::pool::Lent;
use crate::queue::Place;
use crate::sql::{Connection, Scope};

const FILING: &str = "filing";

/// One project of one database.
pub struct Store {
    connection: Rc<Lent>,
    project: String,
}

/// Keeps others from one kind of work on the project, and none from the store.
pub struct Turn {
    connection: Rc<Lent>,
    project: String,
    work: &'static str,
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.connection.end_turn(&self.project, self.work);
    }
}

/// Whether a missing database is made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfMissing {
    Create,
    Fail,
}

fn connect(
    location: &Path,
    if_missing: IfMissing,
    wait: Duration,
) -> Result<Box<dyn Connection>, StoreError> {
    let text = location.to_str().unwrap_or_default();
    match text.trim_start().split_once("://") {
        Some(("postgres" | "postgresql", _)) => {
            Ok(Box::new(postgres::Postgres::open(text, if_missing, wait)?))
        }
        Some((scheme, _)) => Err(StoreError::UnsupportedDatabase { scheme: scheme.into() }),
        None => Ok(Box::new(sqlite::Sqlite::open(location, if_missing, wait)?)),
    }
}

impl Store {
    /// Opens the database at a path or address, and brings its schema up to date. A process that opens it often
    /// keeps a [`Pool`].
    pub fn open(location: &Path, project: &str, if_missing: IfMissing) -> Result<Self, StoreError> {
        Pool::new(location, Limits::COMMAND).open(project, if_missing)
    }

    /// Waits until no other command is filing issues. The turn ends with the guard, or with the process.
    pub fn take_filing_turn(&self) -> Result<Turn, StoreError> {
        self.take_turn(FILING)
    }

    /// The same for other work, which one word names.
    pub fn take_turn(&self, work: &'static str) -> Result<Turn, StoreError> {
        self.connection.take_turn(&self.project, work)?;
        Ok(self.turn(work))
    }

    /// Gives nothing if another has the turn.
    pub fn try_turn(&self, work: &'static str) -> Result<Option<Turn>, StoreError> {
        Ok(self.connection.try_turn(&self.project, work)?.then(|| self.turn(work)))
    }

    fn turn(&self, work: &'static str) -> Turn {
        Turn { connection: self.connection.clone(), project: self.project.clone(), work }
    }

    /// A view of one moment, which writers neither wait for nor disturb.
    pub fn read(&mut self) -> Result<Transaction<'_>, StoreError> {
        let mut transaction = Transaction::reading(&**self.connection)?;
        transaction.project = transaction.find_project(&self.project)?;
        Ok(transaction)
    }

    /// Waits for its turn as the project's only writer. Nothing is kept until [`Transaction::commit`].
    pub fn write(&mut self) -> Result<Transaction<'_>, StoreError> {
        let mut transaction = self.writing(Scope::Project(&self.project))?;
        transaction.project = transaction.find_project(&self.project)?;
        Ok(transaction)
    }

    /// As [`Self::write`], but starts the project if it is new.
    pub fn write_or_start(&mut self) -> Result<Transaction<'_>, StoreError> {
        let mut transaction = self.writing(Scope::Project(&self.project))?;
        transaction.project = transaction.find_or_start_project(&self.project)?;
        Ok(transaction)
    }

    /// As [`Self::read`], for what belongs to no project, such as the list of them. The project need not exist.
    pub fn read_common(&mut self) -> Result<Transaction<'_>, StoreError> {
        Transaction::reading(&**self.connection)
    }

    /// Waits for its turn as the only writer of what belongs to no project.
    pub fn write_common(&mut self) -> Result<Transaction<'_>, StoreError> {
        self.writing(Scope::Common)
    }

    fn writing(&self, scope: Scope) -> Result<Transaction<'_>, StoreError> {
        let place = self.connection.queue_to_write()?;
        let mut transaction = Transaction::writing(&**self.connection, scope)?;
        transaction._place = place;
        // A newer release may have migrated the store since this connection was made.
        schema::missing(transaction.sql, schema::MIGRATIONS)?;
        Ok(transaction)
    }
}

/// All queries run in one of these. Dropping it undoes its writes.
pub struct Transaction<'a> {
    sql: &'a dyn Connection,
    project: i64,
    is_open: bool,
    edited: RefCell<BTreeSet<Part>>,
    _place: Option<Place>,
}

impl<'a> Transaction<'a> {
    fn reading(sql: &'a dyn Connection) -> Result<Self, StoreError> {
        sql.begin_reading()?;
        Ok(Self::begun(sql))
    }

    fn writing(sql: &'a dyn Connection, scope: Scope) -> Result<Self, StoreError> {
        sql.begin_writing(scope)?;
        Ok(Self::begun(sql))
    }

    fn begun(sql: &'a dyn Connection) -> Self {
        Self { sql, project: 0, is_open: true, edited: RefCell::default(), _place: None }
    }

    /// Returns once the writes are on the disk.
    pub fn commit(mut self) -> Result<(), StoreError> {
        self.renew_stamps()?;
        self.sql.commit()?;
        self.is_open = false;
        Ok(())
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.is_open {
            self.sql.roll_back();
        }
    }
}
