//! The links and files that come with an upload.

use std::fs::File;
use std::path::Path;

use stepwatch_store::StoreError;

use super::Sink;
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

/// An artifact whose file, if it has one, a sink has taken.
#[derive(Clone)]
pub(super) struct Attachment<File> {
    pub name: String,
    pub benchmark: Option<String>,
    pub attached: Attached<File>,
}

#[derive(Clone)]
pub(super) enum Attached<File> {
    Link(String),
    File(File),
}

pub(super) fn is_address(target: &str) -> bool {
    let is_scheme =
        |scheme: &str| scheme.len() > 1 && scheme.chars().all(|it| it.is_ascii_alphanumeric() || it == '+');
    target.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// An artifact whose file, if it has one, could be opened.
pub(super) struct OpenArtifact<'a> {
    given: &'a GivenArtifact,
    file: Option<File>,
}

impl<'a> OpenArtifact<'a> {
    pub fn new(given: &'a GivenArtifact) -> Result<Self> {
        if is_address(&given.target) {
            return Ok(Self { given, file: None });
        }
        if Path::new(&given.target).is_dir() {
            return Err(refused(given, &"it is a folder; pack it into one file"));
        }
        Ok(Self { given, file: Some(File::open(&given.target).map_err(|error| refused(given, &error))?) })
    }

    pub fn hand_to<S: Sink>(mut self, sink: &mut S) -> Result<Attachment<S::File>> {
        let GivenArtifact { name, benchmark, target } = self.given.clone();
        let file_name = Path::new(&target).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let attached = match self.file.as_mut().map(|file| sink.file(&file_name, file)) {
            None => Attached::Link(target),
            Some(Err(StoreError::File(error))) => return Err(refused(self.given, &error)),
            Some(taken) => Attached::File(taken?),
        };
        Ok(Attachment { name, benchmark, attached })
    }
}

fn refused(given: &GivenArtifact, cause: &dyn std::fmt::Display) -> Error {
    Error::Refused(format!(
        "{}: cannot read the artifact `{}`: {cause}; nothing was stored",
        given.target, given.name
    ))
}
