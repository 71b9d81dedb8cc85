//! The use cases of a stored history. Each opens a [`Database`], works in one transaction, and closes it.
//!
//! [`ingest`] writes runs. All others start from a `view` of them in the order of history.

mod analysis;
mod artifacts;
mod branches;
pub(crate) mod browse;
mod cases;
mod catalog;
mod code;
mod commits;
mod copy;
mod export;
mod filing;
pub(crate) mod ingest;
mod jobs;
mod machines;
mod memory;
mod outline;
mod renames;
mod report;
mod runs;
mod series;
mod serving;
mod sides;
mod status;
mod streams;
mod sync;
mod tokens;
mod triage;
mod view;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use analysis::{Analysis, analyze};
pub use artifacts::{artifact_file_name, copy_artifact};
pub use browse::{Browser, IncidentFilter, SeriesQuery, analysis_state, browse};
pub use cases::{Cases, incidents};
pub use copy::copy_store;
pub use export::export;
pub use filing::{Action, ActionKind, FileOptions, Filed, body, codeowners, file};
pub use ingest::{GivenArtifact, IngestOptions, Ingested, ingest, receive, upload_context};
pub use jobs::{Board, StoreBoard, Worked, bisect_incident, work_once};
pub use machines::declare_machine;
pub use outline::{Outline, OutlinedSeries, series_name};
pub use renames::{rename, undo_rename};
pub use report::{IncidentReport, report};
pub use runs::{ListedRun, RunFilter, delete_runs, list_runs};
pub(crate) use series::{gather_series, stored_branch};
pub use serving::{Fault, ProjectState, analyze_in_turn, filing_options, projects};
pub use sides::{Compared, Side, StoredSides, exists};
pub use status::{Noisy, Silent, Status, status};
use stepwatch_analysis::follow::TriageError;
use stepwatch_forge::ForgeError;
use stepwatch_formats::ReadError;
use stepwatch_git::GitError;
pub use stepwatch_store::{ArtifactId, Copied, Limits, RunId, StoreError};
use stepwatch_store::{IfMissing, Pool, Store};
pub use sync::{SyncOptions, Synced, Tally, sync};
pub use tokens::{
    CreatedToken, Credential, NewToken, Recognition, SESSION_LIFE, Scope, Token, create_token, list_tokens,
    recognise, revoke_token, sign_in, sign_out,
};
pub use triage::{Triage, triage};

use self::memory::{Memory, locked};
use crate::{OutputError, ServerError, SettingsError, SidesError};

/// The fact that holds the benchmarks' own revision, where they live in another repository.
pub const BENCHMARKS_COMMIT: &str = "benchmarks_commit";
pub(crate) const DEFAULT_FOLDER: &str = ".stepwatch";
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
    #[error(transparent)]
    Server(#[from] ServerError),
    #[error("cannot write the output: {0}")]
    Output(std::io::Error),
    #[error("{0}")]
    Refused(String),
    /// What was asked for is not in the store.
    #[error("{0}")]
    Absent(String),
}

impl Error {
    /// Whether the store, its project or the commit that was asked for is not there.
    pub fn is_absence(&self) -> bool {
        matches!(
            self,
            Self::Absent(_)
                | Self::Store(StoreError::Missing | StoreError::NoSuchProject { .. })
                | Self::Server(ServerError::Refused { status: 404, .. })
        )
    }

    /// Whether the same work may succeed later with nothing changed: the database is busy, full or away.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Store(error) if error.is_temporary())
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn create_default_folder() -> std::io::Result<()> {
    fs::create_dir_all(DEFAULT_FOLDER)?;
    hide_from_git(Path::new(DEFAULT_FOLDER))
}

/// The folder then ignores itself, whether stepwatch, a workflow or a build has made it. The user's own rules stay.
pub(crate) fn hide_from_git(folder: &Path) -> std::io::Result<()> {
    let rules = folder.join(".gitignore");
    if rules.symlink_metadata().is_ok() { Ok(()) } else { fs::write(rules, "*\n") }
}

/// One project of one store.
#[derive(Clone)]
pub struct Database {
    pub location: PathBuf,
    pub project: String,
    pool: Pool,
    memories: Arc<Mutex<HashMap<String, Arc<Memory>>>>,
}

impl Database {
    /// Its clones, and those [`Self::for_project`], share its connections.
    pub fn new(location: PathBuf, project: String, limits: Limits) -> Self {
        Self { pool: Pool::new(&location, limits), location, project, memories: Arc::default() }
    }

    /// The same, with connections of its own. What is remembered of the projects stays shared.
    pub fn with_limits(&self, limits: Limits) -> Self {
        Self { pool: Pool::new(&self.location, limits), ..self.clone() }
    }

    pub fn for_project(&self, project: &str) -> Self {
        Self { project: project.into(), ..self.clone() }
    }

    fn memory(&self) -> Arc<Memory> {
        locked(&self.memories).entry(self.project.clone()).or_default().clone()
    }

    fn remembered(&self) -> Option<Arc<Memory>> {
        locked(&self.memories).get(&self.project).cloned()
    }

    /// Makes an empty store if there is none, and brings an older one up to date.
    pub fn prepare(&self) -> Result<()> {
        Ok(self.open(IfMissing::Create).map(drop)?)
    }

    pub(crate) fn open(&self, if_missing: IfMissing) -> Result<Store, StoreError> {
        if if_missing == IfMissing::Create && self.location == Path::new(DEFAULT_DATABASE) {
            // The store says why, if it cannot be made.
            let _ = create_default_folder();
        }
        self.pool.open(&self.project, if_missing)
    }

    /// Whether it is reached at an address, and is no file.
    pub fn is_remote(&self) -> bool {
        self.location.to_string_lossy().contains("://")
    }

    /// The location for messages. An address loses its user, its password and its parameters.
    pub fn name(&self) -> String {
        let name = self.location.display().to_string();
        let Some((scheme, rest)) = name.split_once("://") else { return name };
        let place = rest.split('?').next().unwrap_or_default().rsplit('@').next().unwrap_or_default();
        // With a `?` or an `@` in a password, nothing tells where it ends.
        let is_clear = rest.find('?').is_none_or(|at| !rest[at..].contains('@'));
        format!("{scheme}://{}", if is_clear { place } else { "…" })
    }
}

impl std::fmt::Debug for Database {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} in {}", self.project, self.name())
    }
}
