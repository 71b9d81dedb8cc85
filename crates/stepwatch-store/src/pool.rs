//! Connections that a long-lived process uses again and again.
//!
//! A general pool such as `r2d2` would make a thread wait for a second connection while it holds its first.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::error::Result;
use crate::queue::{Place, Queue};
use crate::sql::Connection;
use crate::{IfMissing, Store, schema};

/// How much of a database a process takes, and how long it waits for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// How many threads may have the store open at once, and how many idle connections are kept. A thread that
    /// opens it a second time never waits, so work that needs two connections cannot block itself.
    pub connections: usize,
    /// The longest wait for a connection, and for a turn. After it comes [`crate::StoreError::Busy`].
    pub wait: Duration,
}

impl Limits {
    /// The largest import holds the writer's turn for a few minutes.
    pub const COMMAND: Self = Self { connections: 4, wait: Duration::from_secs(15 * 60) };
    /// Three such servers fit into PostgreSQL's default of 100 connections.
    pub const SERVER: Self = Self { connections: 24, wait: Duration::from_secs(5) };
}

/// The connections to one database, for all its projects. Clones share them.
#[derive(Clone)]
pub struct Pool(Arc<Shared>);

struct Shared {
    location: PathBuf,
    limits: Limits,
    idle: Mutex<Vec<Box<dyn Connection>>>,
    users: Arc<Queue>,
    /// SQLite lets waiting writers poll, which starves some of them. Those of one process queue here first.
    writers: Arc<Queue>,
}

impl Pool {
    /// Connects only when a store is opened, so the database need not be there yet.
    pub fn new(location: &Path, limits: Limits) -> Self {
        Self(Arc::new(Shared {
            location: location.into(),
            limits,
            idle: Mutex::default(),
            users: Queue::admitting(limits.connections.max(1)),
            writers: Queue::admitting(1),
        }))
    }

    /// As [`Store::open`]. Only a new connection looks at the schema.
    pub fn open(&self, project: &str, if_missing: IfMissing) -> Result<Store> {
        let place = self.0.users.enter(self.0.limits.wait)?;
        let connection = match self.reuse() {
            Some(connection) => connection,
            None => {
                let connection = crate::connect(&self.0.location, if_missing, self.0.limits.wait)?;
                schema::migrate(&*connection, schema::MIGRATIONS)?;
                connection
            }
        };
        let lent = Lent { connection: Some(connection), pool: self.clone(), _place: place };
        Ok(Store { connection: Rc::new(lent), project: project.into() })
    }

    fn reuse(&self) -> Option<Box<dyn Connection>> {
        let connection = self.idle().pop()?;
        if connection.is_alive() {
            return Some(connection);
        }
        // What ended one has most likely ended all, and asking each could take long.
        drop(std::mem::take(&mut *self.idle()));
        None
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Box<dyn Connection>>> {
        self.0.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A connection that goes back to its pool.
pub(crate) struct Lent {
    connection: Option<Box<dyn Connection>>,
    pool: Pool,
    _place: Place,
}

impl Lent {
    pub fn queue_to_write(&self) -> Result<Option<Place>> {
        let Shared { writers, limits, .. } = &*self.pool.0;
        self.dialect().has_one_writer.then(|| writers.enter(limits.wait)).transpose()
    }
}

impl Deref for Lent {
    type Target = dyn Connection;

    fn deref(&self) -> &Self::Target {
        self.connection.as_deref().expect("it is only taken when dropped")
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        let mut idle = self.pool.idle();
        if idle.len() < self.pool.0.limits.connections {
            idle.extend(self.connection.take());
        }
    }
}
