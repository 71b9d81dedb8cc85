//! The links and files that come with an upload.

use std::fs::File;
use std::path::Path;

use stepwatch_store::{Artifact, Location, RunId, StoreError, Transaction};

use crate::stored::{Error, Result};

/// An artifact as the command line gives it.
#[derive(Debug, Clone)]
pub struct GivenArtifact {
    pub name: String,
    /// Without one, it belongs to the whole run.
    pub benchmark: Option<String>,
    /// A path, or an address such as `https://…`.
    pub target: String,
}

/// An artifact whose file, if it has one, could be opened.
pub(super) struct OpenArtifact<'a> {
    pub given: &'a GivenArtifact,
    file: Option<File>,
}

impl<'a> OpenArtifact<'a> {
    pub fn new(given: &'a GivenArtifact) -> Result<Self> {
        let is_scheme = |scheme: &str| {
            scheme.len() > 1 && scheme.chars().all(|it| it.is_ascii_alphanumeric() || it == '+')
        };
        if given.target.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme)) {
            return Ok(Self { given, file: None });
        }
        if Path::new(&given.target).is_dir() {
            return Err(refused(given, &"it is a folder; pack it into one file"));
        }
        Ok(Self { given, file: Some(File::open(&given.target).map_err(|error| refused(given, &error))?) })
    }

    pub fn attach(mut self, store: &Transaction, runs: impl IntoIterator<Item = RunId>) -> Result<()> {
        let GivenArtifact { name, benchmark, target } = self.given;
        let file_name = Path::new(target).file_name().unwrap_or_default().to_string_lossy();
        let location = match self.file.as_mut().map(|file| store.add_file(&file_name, file)) {
            None => Location::Link(target.clone()),
            Some(Err(StoreError::File(error))) => return Err(refused(self.given, &error)),
            Some(stored) => Location::File(stored?),
        };
        let artifact = Artifact { name: name.clone(), benchmark: benchmark.clone(), location };
        Ok(runs.into_iter().try_for_each(|run| store.add_artifact(run, &artifact))?)
    }
}

fn refused(given: &GivenArtifact, cause: &dyn std::fmt::Display) -> Error {
    Error::Refused(format!(
        "{}: cannot read the artifact `{}`: {cause}; nothing was stored",
        given.target, given.name
    ))
}
