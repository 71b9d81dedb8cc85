//! The results that a program printed or wrote.

mod gcperfsim;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use stepwatch_formats::{ReadError, ReadOptions, read_if_harness, read_results};
use stepwatch_model::Results;

/// More than any header of a table.
const HEAD_BYTES: u64 = 4096;

/// Reads a file that holds what a process printed. `None` is text in no format that we read, which is
/// ordinary; an error is a format that we read, but broken.
///
/// GCPerfSim's figures belong to no named benchmark, so their `benchmark` is empty.
pub fn printed(file: &Path) -> Result<Option<Results>, ReadError> {
    let mut head = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    if head.trim_ascii().is_empty() {
        return Ok(None);
    }
    if starts_a_table(&String::from_utf8_lossy(&head)) {
        return written(file).map(Some);
    }
    if let Some(results) = gcperfsim::read(file)? {
        return Ok(Some(results));
    }
    Ok(read_if_harness(file, &ReadOptions::default())?.map(|reading| reading.results))
}

/// Reads a file or folder that a process was meant to leave its results in, so anything else is an error.
pub fn written(path: &Path) -> Result<Results, ReadError> {
    Ok(read_results(&[path.into()], &ReadOptions::default())?.results)
}

/// Many programs print tables, so only one that names these two columns is taken for results.
fn starts_a_table(head: &str) -> bool {
    let header = head.trim_start_matches('\u{feff}').trim_start().lines().next().unwrap_or_default();
    let has = |name: &str| {
        header.split([',', ';', '\t']).any(|cell| cell.trim().trim_matches('"').eq_ignore_ascii_case(name))
    };
    has("benchmark") && has("value")
}
