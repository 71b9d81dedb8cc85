//! The known formats.

use std::path::Path;

use crate::collect::Collector;
use crate::harnesses::*;
use crate::results::Harness;
use crate::source::Source;
use crate::{Format, ReadError, ReadOptions, asv, console, github_action_benchmark, table};

/// What harnesses write, in the order it is tried.
const HARNESSES: &[&[Harness]] = &[
    benchmarkdotnet::OUTPUTS,
    google_benchmark::OUTPUTS,
    &[criterion::FOLDER, criterion::JSON_LINES],
    &[pytest_benchmark::JSON],
    &[pyperf::JSON],
    jmh::OUTPUTS,
    &[hyperfine::JSON],
    &[vitest::JSON],
    console::HARNESSES,
    // After the console, which also gives the number of runs.
    hyperfine_tables::OUTPUTS,
    // Users write these two themselves, so they have the least to be recognised by.
    &[custom_json::JSON],
    &[bmf::JSON],
];

/// Histories that their start identifies. The table is not among them: nearly any text might be one.
const HISTORIES: &[Reader] = &[github_action_benchmark::READER, asv::READER];

/// A reader of histories.
pub(crate) struct Reader {
    pub format: Format,
    /// Whether a file that starts with this text is of the format.
    pub recognises: fn(head: &str) -> bool,
    pub read: fn(Source, &ReadOptions, &mut Collector) -> Result<(), ReadError>,
    pub in_folder: InFolder,
}

/// How a history is found in a folder.
pub(crate) enum InFolder {
    /// As files that stand alone, picked by their name in lower case, without any `.gz`.
    Files(fn(name: &str) -> bool),
    /// As a folder whose files belong together.
    Whole { recognises: fn(&Path) -> bool, read: fn(&Path, &mut Collector) -> Result<(), ReadError> },
}

/// The harnesses that `--format` leaves.
pub(crate) fn harnesses(only: Option<Format>) -> Vec<&'static Harness> {
    let all = HARNESSES.iter().copied().flatten();
    all.filter(|harness| only.is_none_or(|only| only.as_str() == harness.name)).collect()
}

/// The readers of histories that `--format` leaves, the table last.
pub(crate) fn histories(only: Option<Format>) -> Vec<&'static Reader> {
    let all = HISTORIES.iter().chain([&table::READER]);
    all.filter(|reader| only.is_none_or(|only| only == reader.format)).collect()
}

/// Sorted, each once.
pub(crate) fn format_names() -> Vec<&'static str> {
    let histories = histories(None).into_iter().map(|reader| reader.format.as_str());
    let mut names: Vec<_> =
        histories.chain(harnesses(None).into_iter().map(|harness| harness.name)).collect();
    names.sort_unstable();
    names.dedup();
    names
}
