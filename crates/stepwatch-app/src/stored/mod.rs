//! The use cases of a stored history. Each opens a [`Database`], works in one transaction, and closes it.
//!
//! [`ingest`] writes runs. All others start from a `view` of them in the order of history.

mod analysis;
mod branches;
mod cases;
mod catalog;
mod code;
mod commits;
mod export;
mod filing;
pub(crate) mod ingest;
mod jobs;
mod report;
mod series;
mod sides;
mod status;
mod streams;
mod sync;
mod triage;
mod upkeep;
mod view;

use std::fs;
use std::path::{Path, PathBuf};

pub use analysis::{Analysis, analyze};
pub use cases::{Cases, incidents};
pub use export::export;
pub use filing::{Action, ActionKind, FileOptions, Filed, file};
pub use ingest::{GivenArtifact, IngestOptions, Ingested, ingest};
pub use jobs::{Job, JobState, Worked, bisect_incident, jobs, retry_jobs, work_once};
pub use report::{IncidentReport, report};
pub(crate) use series::{gather_series, stored_branch};
pub use sides::{Side, StoredSides, exists};
pub use status::{Noisy, Silent, Status, status};
use stepwatch_analysis::follow::TriageError;
use stepwatch_forge::ForgeError;
use stepwatch_formats::ReadError;
use stepwatch_git::GitError;
pub use stepwatch_store::{ArtifactId, RunId};
use stepwatch_store::{IfMissing, Store, StoreError};
pub use sync::{SyncOptions, Synced, Tally, sync};
pub use triage::{Triage, triage};
pub use upkeep::{
    ListedRun, RunFilter, copy_artifact, declare_machine, delete_runs, list_runs, rename, undo_rename,
};

use crate::{OutputError, SettingsError, SidesError};

/// The fact that holds the benchmarks' own revision, where they live in another repository.
pub const BENCHMARKS_COMMIT: &str = "benchmarks_commit";
const DEFAULT_FOLDER: &str = ".stepwatch";
pub const DEFAULT_DATABASE: &str = ".stepwatch/history.db";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The message does not say which store.
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Triage(#[from] TriageError),
    #[error(transparent)]
    Report(#[from] OutputError),
    #[error(transparent)]
    Sides(#[from] SidesError),
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error(transparent)]
    Revisions(#[from] crate::revisions::Error),
    #[error("cannot write the output: {0}")]
    Output(std::io::Error),
    #[error("{0}")]
    Refused(String),
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// One project of one store.
#[derive(Debug, Clone)]
pub struct Database {
    pub location: PathBuf,
    pub project: String,
}

impl Database {
    fn open(&self, if_missing: IfMissing) -> Result<Store, StoreError> {
        let is_new_default =
            self.location == Path::new(DEFAULT_DATABASE) && !Path::new(DEFAULT_FOLDER).exists();
        let store = Store::open(&self.location, &self.project, if_missing)?;
        if is_new_default {
            // A courtesy, so that the store does not turn up in `git status`.
            let _ = fs::write(Path::new(DEFAULT_FOLDER).join(".gitignore"), "*\n");
        }
        Ok(store)
    }

    /// The location for messages. An address may hold a password, so it is only called by its flag.
    pub fn name(&self) -> String {
        let name = self.location.display().to_string();
        if name.contains("://") { "--db".into() } else { name }
    }
}
