//! Finds the delimiter and the header row, below any titles and comments.

use super::columns::Column;
use super::names;
use super::records::{Record, Records, count_lines};
use crate::message::quoted;
use crate::number::{self, Parsed};
use crate::text::{is_among, keyword};
use crate::units::Scale;
use crate::{Format, date};

pub(super) const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// How many rows may be the header, and how many after it show what the columns hold.
const CANDIDATE_ROWS: usize = 50;
const SAMPLE_ROWS: usize = 200;

pub(super) struct Header {
    pub delimiter: u8,
    pub line: u64,
    pub columns: Vec<Column>,
    /// Where the rows of data begin.
    pub data_offset: usize,
    pub data_line: u64,
}

/// How much a row looks like the header. The fields are in order of weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    known_names: usize,
    /// Whether it has several cells, and the rows below it have as many.
    fits_the_data: bool,
    names: usize,
}

impl Header {
    pub fn find(start: &str) -> Result<Self, String> {
        let delimiters = declared_delimiter(start).map_or(DELIMITERS.to_vec(), |delimiter| vec![delimiter]);
        let mut best: Option<(Likeness, u8, usize)> = None;
        for delimiter in delimiters {
            if best.is_some() && memchr::memchr(delimiter, start.as_bytes()).is_none() {
                continue;
            }
            let records = Records::split(start.into(), delimiter);
            for index in 0..records.len().min(CANDIDATE_ROWS) {
                if let Some(likeness) = likeness(&records, index)
                    && best.as_ref().is_none_or(|(best, ..)| likeness > *best)
                {
                    best = Some((likeness, delimiter, index));
                }
            }
        }
        let (_, delimiter, index) = best.ok_or_else(|| no_header(start))?;

        let records = Records::split(start.into(), delimiter);
        let names = records.get(index);
        let units = records.iter().nth(index + 1).filter(|&row| is_row_of_units(row));
        let data = records.iter().skip(index + 1 + usize::from(units.is_some()));
        let is_total = |row: &Record| is_among(&keyword(row.cell(0)), names::SUMMARY);
        let is_data = |row: &Record| !row.cells().eq(names.cells()) && !is_total(row);
        let sample: Vec<_> = data.filter(is_data).take(SAMPLE_ROWS).collect();
        let columns = (0..names.width())
            .map(|index| {
                Column::new(index, names.cell(index), units.map_or("", |row| row.cell(index)), &sample)
            })
            .collect();

        let data_offset = units.unwrap_or(names).end_offset as usize;
        let lines_above = count_lines(&start.as_bytes()[..data_offset]);
        Ok(Self {
            delimiter,
            line: u64::from(names.line) + 1,
            columns,
            data_offset,
            data_line: lines_above as u64 + 1,
        })
    }
}

fn no_header(start: &str) -> String {
    format!(
        "found no row of column names in the text that starts {}; a history table needs a header such as \
         `benchmark,commit,time,value`, and the formats that can be read are {}",
        quoted(start.trim_start().lines().next().unwrap_or_default()),
        Format::names().join(", ")
    )
}

/// Excel's `sep=;` line.
fn declared_delimiter(start: &str) -> Option<u8> {
    let line = start.split(['\n', '\r']).next()?.trim_matches('"').as_bytes();
    let (&delimiter, name) = line.split_last()?;
    let is_usable = delimiter == b'\t' || delimiter.is_ascii_punctuation() && delimiter != b'"';
    (name.eq_ignore_ascii_case(b"sep=") && is_usable).then_some(delimiter)
}

fn is_number(cell: &str) -> bool {
    matches!(number::parse(cell), Parsed::Number(number) if number.suffix_len == 0)
}

/// `None` for a row that cannot be the header.
fn likeness(records: &Records, index: usize) -> Option<Likeness> {
    let row = records.get(index);
    let names = row.filled().count();
    let below: Vec<_> = records.iter().skip(index + 1).take(CANDIDATE_ROWS).collect();
    let fits = below.iter().filter(|below| below.width() == row.width()).count() * 2 > below.len();
    let is_comment = row.cell(0).starts_with('#') && !fits;
    if is_comment || row.filled().any(|cell| !is_number(cell) && date::parse(cell, None).is_some()) {
        return None;
    }

    let mut known: Vec<_> = row
        .filled()
        .filter(|cell| !is_number(cell))
        .map(Column::word_of)
        .filter(|word| names::has_role(word))
        .collect();
    known.sort_unstable();
    known.dedup();
    let has_numbers = row.filled().any(is_number);
    let is_plausible = if has_numbers {
        // `commit,1024,4096` names its benchmarks with numbers, but `test,1024` is a row of data.
        known
            .iter()
            .any(|word| [names::COMMIT, names::TIME, "benchmark"].iter().any(|list| is_among(word, list)))
            && fits
    } else if known.is_empty() {
        // With no name to go by, only a table of numbers right below makes it a header.
        let holds_numbers = |row: &Record| row.filled().any(is_number);
        let follows_data = index > 0
            && records.get(index - 1).width() == row.width()
            && holds_numbers(&records.get(index - 1));
        !follows_data
            && below.iter().take(2).any(holds_numbers)
            && below.iter().filter(|row| holds_numbers(row)).count() * 2 >= below.len()
    } else {
        true
    };
    let known_names = if has_numbers || names == 1 { 0 } else { known.len() };
    is_plausible.then_some(Likeness { known_names, fits_the_data: fits && names > 1, names })
}

/// A second header row such as `,,ms,MB`.
fn is_row_of_units(row: Record) -> bool {
    row.filled().all(|cell| cell == "-" || Scale::known(cell.trim_matches(['(', ')', '[', ']'])).is_some())
        && row.filled().all(|cell| !is_among(&keyword(cell), names::SUMMARY) || row.cell(0) != cell)
}
