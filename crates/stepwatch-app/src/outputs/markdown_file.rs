//! One Markdown report in a file of its own.

use std::fs;
use std::path::{Path, PathBuf};

use super::{MARKDOWN, OutputError, create_parent, probe_file, protect, refused, unwritable};

/// Holding one means that the place was found fit.
#[derive(Debug)]
pub struct MarkdownFile(PathBuf);

impl MarkdownFile {
    /// Creates missing folders, and fails now where writing would fail or replace one of `inputs`.
    pub fn prepare(file: &Path, inputs: &[&Path]) -> Result<Self, OutputError> {
        if file.is_dir() {
            return Err(refused(MARKDOWN, file, "this is a folder, and a file name is needed"));
        }
        create_parent(file).map_err(unwritable(MARKDOWN, file))?;
        protect(inputs, MARKDOWN, file)?;
        let is_inside =
            |folder: &&Path| Some(file.canonicalize().ok()?.starts_with(folder.canonicalize().ok()?));
        if file.extension().is_none_or(|it| it != "md") && inputs.iter().any(|it| is_inside(it) == Some(true))
        {
            return Err(refused(MARKDOWN, file, "a report would overwrite this input"));
        }
        probe_file(file).map_err(unwritable(MARKDOWN, file))?;
        Ok(Self(file.to_owned()))
    }

    pub fn write(&self, markdown: &str) -> Result<(), OutputError> {
        fs::write(&self.0, markdown).map_err(unwritable(MARKDOWN, &self.0))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}
