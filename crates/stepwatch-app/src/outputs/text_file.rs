//! One report or table in a file of its own.

use std::fs;
use std::path::{Path, PathBuf};

use super::{OutputError, create_parent, probe_file, protect, refused, unwritable};

/// Holding one means that the place was found fit.
#[derive(Debug)]
pub struct TextFile {
    flag: &'static str,
    path: PathBuf,
}

impl TextFile {
    /// Creates missing folders, and fails now where writing would fail or replace one of `inputs`.
    pub fn prepare(flag: &'static str, file: &Path, inputs: &[&Path]) -> Result<Self, OutputError> {
        if file.is_dir() {
            return Err(refused(flag, file, "this is a folder, and a file name is needed"));
        }
        if file == Path::new("-") {
            return Err(refused(flag, file, "a file name is needed"));
        }
        create_parent(file).map_err(unwritable(flag, file))?;
        protect(inputs, flag, file)?;
        let is_inside =
            |folder: &&Path| Some(file.canonicalize().ok()?.starts_with(folder.canonicalize().ok()?));
        // An earlier report may lie among the inputs. BenchmarkDotNet's listings are Markdown too.
        let is_report =
            file.extension().is_some_and(|it| it == "md") && !file.to_string_lossy().ends_with("-asm.md");
        if !is_report && inputs.iter().any(|it| is_inside(it) == Some(true)) {
            return Err(refused(flag, file, "a report would overwrite this input"));
        }
        probe_file(file).map_err(unwritable(flag, file))?;
        Ok(Self { flag, path: file.to_owned() })
    }

    pub fn write(&self, text: &str) -> Result<(), OutputError> {
        fs::write(&self.path, text).map_err(unwritable(self.flag, &self.path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}
