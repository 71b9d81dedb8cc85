//! Readers of benchmark results. Internal to stepwatch: this API may change in any release.
//!
//! `route` opens each input (`source`) and picks its reader from the `registry`. Readers of histories add
//! samples to one `Collector`, which puts the commits in order and builds the [`History`]. Readers of
//! harnesses (`harnesses`, `console`) fill one `Sink`, which builds the [`Results`].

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
mod searcher;
mod source;
mod table;
mod text;
mod units;
mod upload;

use std::path::{Path, PathBuf};

use stepwatch_model::{History, Results};

pub use message::{Note, Place, ReadError};
pub use options::{ColumnSort, DateOrder, DecimalMark, Format, ReadOptions, UnknownChoice};
use route::{Router, Wanted};
pub use source::{Gzip, as_utf8, read_handwritten};
pub use table::{inert_cell, text_cell};
pub use upload::{Provenance, Upload, clean_text, parse_time, parse_unit, read_upload};

/// A history, and what the user should know about how it was read.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub history: History,
    pub notes: Vec<Note>,
}

/// Reads files, folders and standard input (`-`) into one history.
///
/// Commits are ordered by time, else by row. An input without any result is an error, and so is the
/// output of a harness.
pub fn read_history(files: &[PathBuf], options: &ReadOptions) -> Result<Reading, ReadError> {
    Ok(Router::read(files, options, Wanted::History)?.collector.finish())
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
    let Router { collector, mut sink, .. } = Router::read(files, options, Wanted::Results)?;
    results::newest::add(collector, &mut sink)?;
    let (results, notes) = sink.finish();
    Ok(ResultsReading { results, notes })
}

/// Reads a text that may or may not be a harness's, such as what some program printed. Only a harness's
/// output that is broken is an error.
pub fn read_if_harness(file: &Path, options: &ReadOptions) -> Result<Option<ResultsReading>, ReadError> {
    let mut router = Router::new(options, Wanted::Results);
    let is_known = router.read_if_known(file)?;
    let (results, notes) = router.sink.finish();
    Ok(is_known.then_some(ResultsReading { results, notes }))
}

/// Reads histories as histories and what harnesses wrote as results. Either may be empty, and the results
/// list what a history has no value for at its newest commit.
pub fn read_any(files: &[PathBuf], options: &ReadOptions) -> Result<(Reading, Results), ReadError> {
    let Router { mut collector, sink, .. } = Router::read(files, options, Wanted::Both)?;
    let (mut results, notes) = sink.finish();
    results.unmeasured.append(&mut collector.unmeasured);
    collector.notes.extend(notes);
    Ok((collector.finish(), results))
}
