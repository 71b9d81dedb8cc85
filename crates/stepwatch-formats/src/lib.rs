//! Readers of benchmark results. Internal to stepwatch: this API may change in any release.
//!
//! [`read_history`] opens each input (`source`), picks its reader (`registry`) and lets that reader
//! add samples to one `Collector`, which puts the commits in order and builds the [`History`].

mod asv;
mod collect;
mod console;
mod date;
mod github_action_benchmark;
mod harnesses;
mod interner;
mod json;
mod message;
mod number;
mod options;
mod registry;
mod results;
mod route;
mod source;
mod table;
mod text;
mod units;

use std::path::PathBuf;

use stepwatch_model::{History, Results};

pub use message::{Note, Place, ReadError};
pub use options::{DateOrder, DecimalMark, Format, ReadOptions, UnknownChoice};
use route::Router;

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
    Ok(Router::read(files, options)?.collector.finish())
}

/// Results, and what the user should know about how they were read.
#[derive(Debug, Clone, PartialEq)]
pub struct ResultsReading {
    pub results: Results,
    pub notes: Vec<Note>,
}

/// Reads what harnesses wrote. Several files are further processes of the same measurements, and a
/// history gives the newest commit of each series.
pub fn read_results(files: &[PathBuf], options: &ReadOptions) -> Result<ResultsReading, ReadError> {
    let Router { collector, sink, .. } = Router::read(files, options)?;
    let (mut results, mut notes) = sink.finish();
    let all_rows = collector.numbered_rows > 0;
    let reading = collector.finish();
    results.measurements.extend(results::newest::measurements(&reading.history, all_rows));
    notes.extend(reading.notes);
    Ok(ResultsReading { results, notes })
}
