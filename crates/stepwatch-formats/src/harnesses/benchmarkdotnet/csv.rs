//! The summary as CSV. Its separator follows the machine's locale, and it has a column for every job setting.

use std::borrow::Cow;

use super::folder::class_of_export;
use super::report::Job;
use super::summary::{Summary, respell};
use crate::harnesses::cells::{self, is_unterminated, lines_from};
use crate::results::Sink;
use crate::{ReadError, json};

/// A setting that every version has a column for, and that a table from elsewhere has not.
const MARK: &str = "UnrollFactor";

const REORDERED: &str = "these are BenchmarkDotNet's columns in another order, and only their order tells \
    parameters from results; export the file again, or pass `--format table`";

pub(super) fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let Some(first) = cells::line_with_title(log, MARK) else { return Ok(()) };
    let class = class_of_export(sink.file()).unwrap_or_default().to_owned();
    let mut table: Option<(Summary, u8)> = None;
    let mut cells = Vec::new();
    let mark = memchr::memmem::Finder::new(MARK);
    for (at, line) in lines_from(log, first) {
        if let Some(separator) =
            (at == first || mark.find(line.as_bytes()).is_some()).then(|| cells::separator(line)).flatten()
        {
            cells::split_csv(line, separator, &mut cells);
            // A parameter may differ from a setting in case alone, so only a changed header is corrected.
            if !cells.iter().any(|title| title == MARK) {
                cells.iter_mut().for_each(respell);
            }
            if is_reordered(&cells) {
                return Err(json::place_of(sink.file(), log, at).error(REORDERED));
            }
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

fn is_reordered(titles: &[Cow<str>]) -> bool {
    let find = |wanted: &str| titles.iter().position(|title| title.split(" [").next() == Some(wanted));
    let places = ["Method", MARK, "Mean"].map(find);
    places.iter().all(Option::is_some) && !places.is_sorted()
}
