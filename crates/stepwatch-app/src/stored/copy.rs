//! Copies a whole store, as from SQLite to PostgreSQL.

use stepwatch_store::{Copied, IfMissing, StoreError};

use super::{Database, Error, Result};

/// Copies every project, and the tokens, into a store that has no project.
pub fn copy_store(source: &Database, destination: &Database) -> Result<Copied> {
    let mut source = source.open(IfMissing::Fail)?;
    let refused = |error: StoreError| Error::Refused(format!("{}: {error}", destination.name()));
    let mut target = destination.open(IfMissing::Create).map_err(refused)?;
    source
        .copy_to(&mut target)
        .map_err(|error| Error::Refused(format!("nothing was copied to {}", refused(error))))
}
