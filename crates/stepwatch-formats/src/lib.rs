//! Readers of benchmark results. Internal to stepwatch: this API may change in any release.
//!
//! [`read_history`] opens each input (`source`), picks its reader (`registry`) and lets that reader
//! add samples to one `Collector`, which puts the commits in order and builds the [`History`].

mod asv;
mod collect;
mod date;
mod github_action_benchmark;
mod interner;
mod json;
mod message;
mod number;
mod options;
mod registry;
mod source;
mod table;
mod text;
mod units;

use std::path::PathBuf;

use stepwatch_model::History;

use collect::Collector;
pub use message::{Note, Place, ReadError};
pub use options::{DateOrder, DecimalMark, Format, ReadOptions, UnknownChoice};

/// A history, and what the user should know about how it was read.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub history: History,
    pub notes: Vec<Note>,
}

/// Reads files, folders and standard input (`-`) into one history.
///
/// Commits are ordered by time, else by row. An input without any result is an error.
pub fn read_history(files: &[PathBuf], options: &ReadOptions) -> Result<Reading, ReadError> {
    if files.is_empty() {
        return Err(
            Place::default().error("nothing to read; name a file, a folder, or `-` for standard input")
        );
    }
    let mut collector = Collector::default();
    for file in files {
        registry::read_path(file, options, &mut collector)?;
    }
    Ok(collector.finish())
}
