//! Reads for a store, which keeps more of its input than an analysis needs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use stepwatch_model::{Better, CommitIndex, History, Results, Timestamp, Unit};

use crate::collect::NUMBERED_ROW;
use crate::route::{Router, Wanted};
use crate::units::{Scale, better_by_unit};
use crate::{ColumnSort, Note, ReadError, ReadOptions, Reading, date, text};

#[derive(Debug, Default)]
pub struct Upload {
    /// What tables and histories hold. It may have no series.
    pub history: History,
    /// One for each of the history's sets of facts.
    pub provenance: Vec<Provenance>,
    /// The history's points that are only rows of a table, with neither a commit nor a time.
    pub numbered_points: Vec<CommitIndex>,
    /// Those that have a time but no commit.
    pub dated_points: Vec<CommitIndex>,
    /// Whether a table said which branch its rows are of.
    pub names_branches: bool,
    /// How undeclared columns were sorted, by their names in lower case.
    pub column_sorts: BTreeMap<String, ColumnSort>,
    /// What harnesses wrote. It may have no measurements.
    pub results: Results,
    pub notes: Vec<Note>,
}

/// The process that measured some of a history's samples.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Provenance {
    /// Without one, each sample is a process of its own.
    pub process: Option<u32>,
    pub is_estimate: bool,
}

pub fn read_upload(files: &[PathBuf], options: &ReadOptions) -> Result<Upload, ReadError> {
    let Router { mut collector, sink, .. } = Router::read(files, options, Wanted::Upload)?;
    let (results, notes) = sink.finish();
    collector.notes.extend(notes);
    let provenance = collector.runs_by_facts().into_iter();
    let provenance =
        provenance.map(|run| Provenance { process: run.id, is_estimate: run.is_estimate }).collect();
    let (has_numbered_rows, names_branches) = (collector.numbered_rows > 0, collector.names_branches);
    let dated = std::mem::take(&mut collector.dated_points);
    let column_sorts = std::mem::take(&mut collector.column_sorts);
    let Reading { history, notes } = collector.finish();
    let points = |is_wanted: &dyn Fn(&str) -> bool| {
        history.commits.indexes().filter(|&commit| is_wanted(history.commits.id(commit))).collect()
    };
    Ok(Upload {
        numbered_points: points(&|id| has_numbered_rows && id.starts_with(NUMBERED_ROW)),
        dated_points: points(&|id| dated.contains(id)),
        history,
        provenance,
        names_branches,
        column_sorts,
        results,
        notes,
    })
}

/// A time in any spelling that a table may have, unless its day and month could be swapped.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    Timestamp::from_second(date::parse_known(text.trim())?.div_euclid(date::SECOND)).ok()
}

/// A unit as a table may have it: its base unit, what a value is multiplied by, and the usual better direction.
pub fn parse_unit(text: &str) -> (Unit, f64, Better) {
    let Scale { unit, factor } = Scale::of(text);
    let better = better_by_unit(&unit);
    (unit, factor, better)
}

/// Text from a flag, spelled as it would be if it came from a file.
pub fn clean_text(text: &str) -> String {
    text::clean_name(text)
}
