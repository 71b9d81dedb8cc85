//! What a server asks of its store beside the use cases of the command line.

use stepwatch_analysis::follow::TriageError;
use stepwatch_forge::{ForgeError, Token};
use stepwatch_store::{IfMissing, StoreError};

use super::{Analysis, Database, Error, FileOptions, Result, analyze};
use crate::{ServedProject, Settings};

/// Whose doing an error is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fault {
    /// Its message is for whoever asked.
    Request,
    Absent,
    NoProject(String),
    /// The same request may succeed later.
    Passing,
    Own,
}

impl Error {
    pub fn fault(&self) -> Fault {
        match self {
            _ if self.is_temporary() => Fault::Passing,
            Self::Store(StoreError::NoSuchProject { name, .. }) => Fault::NoProject(name.clone()),
            Self::Triage(TriageError::NoSuchIncident(_)) | Self::Absent(_) => Fault::Absent,
            Self::Store(StoreError::TooLong) => Fault::Request,
            // The file is gone, or the database does not let the server in yet.
            Self::Store(StoreError::Missing | StoreError::Denied(_) | StoreError::Inaccessible(_)) => {
                Fault::Passing
            }
            Self::Refused(_) | Self::Triage(_) | Self::Sides(_) | Self::Read(_) => Fault::Request,
            _ => Fault::Own,
        }
    }
}

#[derive(Debug, Clone)]
pub struct ProjectState {
    pub name: String,
    pub revision: i64,
    pub analysed_revision: i64,
}

impl ProjectState {
    pub fn is_analysed(&self) -> bool {
        self.analysed_revision >= self.revision
    }
}

/// By name.
pub fn projects(database: &Database) -> Result<Vec<ProjectState>> {
    let revisions = database.open(IfMissing::Fail)?.read_common()?.revisions()?;
    let state = |(name, [revision, analysed_revision]): (_, [_; 2])| ProjectState {
        name,
        revision,
        analysed_revision,
    };
    Ok(revisions.into_iter().map(state).collect())
}

/// Analyses, unless another process is at the project or, if it need not be done `anyway`, has done it already.
pub fn analyze_in_turn(database: &Database, settings: &Settings, anyway: bool) -> Result<Option<Analysis>> {
    let mut store = database.open(IfMissing::Fail)?;
    let Some(_turn) = store.try_turn("analysis")? else { return Ok(None) };
    let project = store.read()?.project()?;
    (anyway || project.revision > project.analysed_revision).then(|| analyze(database, settings)).transpose()
}

/// How a server files a project's issues, if it does.
pub fn filing_options(settings: &Settings, project: &ServedProject) -> Result<Option<FileOptions>> {
    let forge = &settings.forge;
    let has_forge = forge.kind.is_some() || forge.api.is_some() || forge.repository.is_some();
    if !project.file_issues.unwrap_or(has_forge) {
        return Ok(None);
    }
    let variable = project.forge_token_variable.as_deref().unwrap_or(Token::VARIABLE);
    let token = Token::new(&std::env::var(variable).unwrap_or_default())?;
    if token.is_none() {
        let is_asked_for = project.file_issues.is_some() || project.forge_token_variable.is_some();
        let unset = ForgeError::Settings(format!("{variable} is not set"));
        return if is_asked_for { Err(unset.into()) } else { Ok(None) };
    }
    forge.resolve(settings.source.url.as_deref())?;
    Ok(Some(FileOptions { token, ..FileOptions::default() }))
}
