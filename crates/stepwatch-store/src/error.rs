//! What can go wrong with a store. The caller adds where the store is.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("there is no store here; `stepwatch ingest` starts one, and --db or STEPWATCH_DB names another")]
    Missing,
    #[error("this is not a stepwatch store, and was left as it is; give --db another path")]
    Foreign,
    #[error(
        "a newer stepwatch wrote this store (format {found}; this one reads up to {known}), and it was left as \
         it is; upgrade stepwatch"
    )]
    Newer { found: i64, known: usize },
    #[error(
        "this stepwatch keeps its store in SQLite only, not at a `{scheme}://` address; give --db a path"
    )]
    UnsupportedDatabase { scheme: String },
    #[error("there is no project `{name}`; {}", choices(known))]
    NoSuchProject { name: String, known: Vec<String> },
    #[error(
        "the disk is full or refused the write ({0}); nothing of this command was stored, so free some space and run it again"
    )]
    CannotWrite(String),
    #[error(
        "another command has been writing for over {minutes} minutes; run this one again when it is done"
    )]
    Busy { minutes: u64 },
    #[error("cannot open or write the store ({0}); check that it and its folder may be written")]
    Inaccessible(String),
    #[error("the store is damaged ({0}); restore it from a backup or an export")]
    Damaged(String),
    #[error("cannot copy the file: {0}")]
    File(io::Error),
    #[error("the database says: {0}")]
    Database(String),
}

fn choices(known: &[String]) -> String {
    if known.is_empty() {
        "the store is empty, and `stepwatch ingest` fills it".into()
    } else {
        format!("--project takes one of: {}", known.join(", "))
    }
}

pub(crate) type Result<T, E = StoreError> = std::result::Result<T, E>;
