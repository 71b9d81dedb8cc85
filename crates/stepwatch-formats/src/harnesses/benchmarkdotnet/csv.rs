//! The summary as CSV. Its separator follows the machine's locale, and it has a column for every job setting.

use super::folder::class_of_export;
use super::report::Job;
use super::summary::Summary;
use crate::harnesses::cells::{self, is_unterminated, line_start, lines_from};
use crate::results::Sink;
use crate::{ReadError, json};

/// A setting that every version has a column for, and that a table from elsewhere has not.
const MARK: &str = "UnrollFactor";

pub(super) fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let Some(first) = memchr::memmem::find(log.as_bytes(), MARK.as_bytes()) else { return Ok(()) };
    let class = class_of_export(sink.file()).unwrap_or_default().to_owned();
    let mut table: Option<(Summary, u8)> = None;
    let mut cells = Vec::new();
    let mark = memchr::memmem::Finder::new(MARK);
    for (at, line) in lines_from(log, line_start(log, first)) {
        if let Some(separator) = mark.find(line.as_bytes()).and_then(|_| cells::separator(line)) {
            cells::split_csv(line, separator, &mut cells);
            if let Some(next) = Summary::new(&cells, &class, Job::default()) {
                table.replace((next, separator)).into_iter().for_each(|(summary, _)| summary.finish(sink));
                continue;
            }
        }
        let Some((summary, separator)) = &mut table else { continue };
        cells::split_csv(line, *separator, &mut cells);
        let added = match cells.len() {
            width if width >= summary.width() => summary.add_row(&cells),
            // Anything narrower is a line of the log around the table.
            width if width > summary.width() / 2 || width > 1 && is_unterminated(log, at) => Err(format!(
                "this row has {width} cells but the header has {}; the file seems to be cut short, so fetch or write it again",
                summary.width()
            )),
            _ => Ok(()),
        };
        added.map_err(|problem| json::place_of(sink.file(), log, at).error(problem))?;
    }
    table.into_iter().for_each(|(summary, _)| summary.finish(sink));
    Ok(())
}
