//! What can go wrong with a store. The caller adds where the store is.

use std::io;
use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("there is no store here; `stepwatch ingest` starts one, and --db or STEPWATCH_DB names another")]
    Missing,
    #[error("this is not a stepwatch store, and was left as it is; give --db another path or `schema`")]
    Foreign,
    #[error(
        "a newer stepwatch wrote this store (format {found}; this one reads up to {known}), and it was left as \
         it is; upgrade stepwatch"
    )]
    Newer { found: i64, known: usize },
    #[error(
        "a store is a file or a `postgres://` address, not `{scheme}://`; a server's address goes to --server"
    )]
    UnsupportedDatabase { scheme: String },
    #[error("the database's address is wrong: {0}")]
    Address(String),
    #[error(
        "the database does not let stepwatch in ({0}); check the address, the certificates and the role's rights"
    )]
    Denied(String),
    #[error(
        "a name or a config is too long for PostgreSQL, whose keys hold about 2,700 bytes; nothing was stored"
    )]
    TooLong,
    #[error("the destination has projects already, and was left as it is; name an empty one")]
    NotEmpty,
    #[error("there is no project `{name}`; {}", choices(known))]
    NoSuchProject { name: String, known: Vec<String> },
    #[error(
        "the disk is full or refused the write ({0}); nothing of this command was stored, so free some space and run it again"
    )]
    CannotWrite(String),
    #[error("other work has kept the store busy for over {}; try again when it is done", spelled(*waited))]
    Busy { waited: Duration },
    #[error("cannot reach the database ({0}); check that it runs at this address, and try again")]
    Unreachable(String),
    #[error("cannot open or write the store ({0}); check that it and its folder may be written")]
    Inaccessible(String),
    #[error("the store is damaged ({0}); restore it from a backup or an export")]
    Damaged(String),
    #[error("cannot copy the file: {0}")]
    File(io::Error),
    #[error("the database says: {0}")]
    Database(String),
}

impl StoreError {
    /// Whether the same work may succeed later with nothing changed: the database is busy, full or away.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Busy { .. } | Self::Unreachable(_) | Self::CannotWrite(_))
    }
}

fn spelled(time: Duration) -> String {
    match time.as_secs() {
        120.. => format!("{} minutes", time.as_secs() / 60),
        _ => format!("{} s", time.as_secs_f32()),
    }
}

fn choices(known: &[String]) -> String {
    if known.is_empty() {
        "the store is empty, and `stepwatch ingest` fills it".into()
    } else {
        format!("--project takes one of: {}", known.join(", "))
    }
}

pub(crate) type Result<T, E = StoreError> = std::result::Result<T, E>;
