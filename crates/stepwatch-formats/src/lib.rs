//! Readers of benchmark results. Internal to stepwatch: this API may change in any release.
#![allow(dead_code)]

mod message;
mod options;

use std::path::PathBuf;

use stepwatch_model::History;

pub use message::{Note, Place, ReadError};
pub use options::{DateOrder, DecimalMark, Format, ReadOptions, UnknownChoice};

/// A history, and what the user should know about how it was read.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub history: History,
    pub notes: Vec<Note>,
}

/// Reads files, folders and standard input (`-`) into one history.
pub fn read_history(files: &[PathBuf], options: &ReadOptions) -> Result<Reading, ReadError> {
    let _ = options;
    let file = files.first().map(|file| file.display().to_string()).unwrap_or_default();
    Err(Place::file(&file).error("no reader knows this format"))
}
