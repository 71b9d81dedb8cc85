//! The history table: CSV or TSV, long or wide, as people save it.
//!
//! The file streams through in `blocks`. Its start gives the `header` and the `layout`. Blocks are
//! split into `records` and parsed into a `batch` in parallel, then added to `drafts` in file order,
//! so that no result depends on the threads. What only the whole file can settle waits for its end:
//! the decimal mark and date order (`ambiguity`), and which of the other columns split series
//! (`sorting`). Then `finish` turns drafts into series.

mod ambiguity;
mod batch;
mod blocks;
mod columns;
mod contexts;
mod draft;
mod drafts;
mod finish;
mod header;
mod layout;
mod likelihood;
mod names;
mod records;
mod separators;
mod sorting;
mod spreadsheet;

use rayon::prelude::*;

use self::batch::Batch;
use self::blocks::{BlockError, Blocks};
use self::drafts::Drafts;
use self::header::Header;
use self::layout::Layout;
pub(crate) use self::likelihood::{Likelihood, likelihood};
pub use self::spreadsheet::{inert_cell, text_cell};
use crate::collect::Collector;
use crate::message::quoted;
use crate::registry::{InFolder, Reader};
use crate::source::{Source, unreadable};
use crate::{Format, Place, ReadError, ReadOptions};

pub(crate) const READER: Reader = Reader {
    format: Format::TABLE,
    recognises: |head| likelihood(head) == Likelihood::Certain,
    read,
    in_folder: InFolder::Files(is_table_name),
};

fn is_table_name(name: &str) -> bool {
    name.ends_with(".csv") || name.ends_with(".tsv")
}

fn is_list_of_numbers(start: &str) -> bool {
    let mut lines =
        start.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).take(5).peekable();
    let is_value = |line: &str| {
        let number = crate::number::parse(line).number();
        number.is_some_and(|it| it.suffix_len == 0 || crate::units::Scale::known(it.suffix(line)).is_some())
    };
    lines.peek().is_some() && lines.all(is_value)
}

/// Enough to keep a few cores busy. Adding to the drafts is serial, so more would gain nothing.
const BLOCKS_AT_ONCE: usize = 8;

fn read(source: Source, options: &ReadOptions, collector: &mut Collector) -> Result<(), ReadError> {
    let file = source.name.as_str();
    let mut blocks = Blocks::new(source.stream);
    let mut start = blocks.start().map_err(|error| unreadable(file, &error))?;
    let lacks_header = options.rows_are_runs && is_list_of_numbers(&start);
    if lacks_header {
        start.insert_str(0, "value\n");
    }
    let mut header = Header::find(&start).map_err(|problem| Place::file(file).error(problem))?;
    if lacks_header {
        (header.line, header.data_line) = (1, 1);
        // Unless the user says so, `1,25` could as well be two cells.
        if options.decimal == Some(crate::DecimalMark::Comma) {
            header.delimiter = b';';
        }
    }
    if let [column] = &header.columns[..]
        && options.format.is_none()
        && !is_table_name(file.to_lowercase().trim_end_matches(".gz"))
        && !column.is_plainly_of_values()
    {
        return Err(Place::line(file, header.line).error(format!(
            "{} does not look like the header of a single column; add its unit, as in `parse (ms)`, or pass `--format table`",
            quoted(&column.name)
        )));
    }
    let mut layout =
        Layout::of(&header, options).map_err(|problem| Place::line(file, header.line).error(problem))?;
    // Which process a sample came from does not matter to a point, and it costs memory.
    layout.run = layout.run.filter(|_| collector.keeps_runs);
    collector.names_branches |= layout.branch.is_some();
    blocks.resume(&start[header.data_offset..], header.delimiter);
    let mut drafts = Drafts::new(file, &layout, options, header.data_line, collector);
    drop((header, start));

    let mut parsed: Vec<Batch> = Vec::new();
    let mut unparsed = blocks.take(BLOCKS_AT_ONCE);
    while !parsed.is_empty() || !unparsed.is_empty() {
        let ready = std::mem::take(&mut parsed);
        // Drafts grow on this thread alone, so that the allocator can reuse what they leave behind.
        unparsed = rayon::in_place_scope(|scope| {
            let parse = |block| Batch::parse(block, &layout, options.date_order);
            let parsed = &mut parsed;
            scope.spawn(move |_| *parsed = unparsed.into_par_iter().map(parse).collect());
            ready.into_iter().try_for_each(|batch| drafts.add(batch))?;
            Ok(blocks.take(BLOCKS_AT_ONCE))
        })?;
    }
    match blocks.error {
        Some(BlockError::Unreadable(error)) => Err(unreadable(file, &error)),
        Some(BlockError::EndlessRow) => Err(Place::line(file, drafts.next_line)
            .error("this row is longer than 16 MiB; look for a quote (\") that is never closed")),
        None => finish::finish(drafts),
    }
}
