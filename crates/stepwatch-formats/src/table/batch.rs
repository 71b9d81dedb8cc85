//! Parses one block's values and times. This needs nothing from other blocks, so it runs in parallel.

use super::layout::Layout;
use super::names;
use super::records::{Record, Records};
use crate::DateOrder;
use crate::date::{self, ByOrder, Micros};
use crate::message::quoted;
use crate::number::{self, Number, Parsed};
use crate::text::{self, is_among, is_padding, keyword};

#[derive(Clone, Copy)]
pub(super) enum RowTime {
    None,
    Known(Micros),
    /// A place in [`Batch::dates`].
    ByOrder(u32),
}

pub(super) struct Row {
    pub record: u32,
    pub time: RowTime,
}

/// A date whose meaning depends on the table's date order.
pub(super) struct OpenDate {
    /// The first record of a run of rows that have it.
    pub record: u32,
    pub readings: ByOrder,
}

pub(super) struct Batch {
    pub records: Records,
    /// The line of the file at which the block starts, once that is known.
    pub first_line: u64,
    pub rows: Vec<Row>,
    /// For each row, one for each of the layout's measures.
    pub values: Vec<Option<Number>>,
    pub dates: Vec<OpenDate>,
    /// Records that are comments, footers or totals.
    pub remarks: Vec<u32>,
    /// The line in the block at which parsing stopped, and why.
    pub error: Option<(u32, String)>,
}

impl Batch {
    pub fn parse(block: Vec<u8>, layout: &Layout, order: Option<DateOrder>) -> Self {
        let records = Records::split(text::decode(block), layout.delimiter);
        let mut parser = Parser {
            layout,
            order,
            rows: Vec::with_capacity(records.len()),
            values: Vec::with_capacity(records.len()),
            dates: Vec::new(),
            remarks: Vec::new(),
            previous_time: ("", "", RowTime::None),
        };
        let mut error = None;
        for (index, record) in (0..).zip(records.iter()) {
            if parser.add_plain(index, record).is_none()
                && let Err(problem) = parser.add(index, record)
            {
                error = Some((record.line, problem));
                break;
            }
        }
        let unclosed = "a quote (\") opens a cell here and is never closed; close it or remove it";
        let error = error.or_else(|| Some((records.unclosed_quote?, unclosed.into())));
        let Parser { rows, values, dates, remarks, .. } = parser;
        Self { records, first_line: 0, rows, values, dates, remarks, error }
    }

    pub fn line_of(&self, record: Record) -> u64 {
        self.first_line + u64::from(record.line)
    }
}

struct Parser<'a> {
    layout: &'a Layout,
    order: Option<DateOrder>,
    rows: Vec<Row>,
    values: Vec<Option<Number>>,
    dates: Vec<OpenDate>,
    remarks: Vec<u32>,
    previous_time: (&'a str, &'a str, RowTime),
}

impl<'a> Parser<'a> {
    /// The short way through [`Self::add`] for a long table's row with a plain number and an ISO time.
    #[inline(always)]
    fn add_plain(&mut self, index: u32, record: Record<'a>) -> Option<()> {
        let layout = self.layout;
        let ([measure], None) = (&layout.measures[..], layout.clock) else { return None };
        if record.width() > layout.names.len() {
            return None;
        }
        let time = date::parse_utc(record.bytes(layout.time?))?;
        match number::parse_short(record.bytes(measure.column)) {
            Some(number) => self.values.push(Some(number)),
            None => self.values.push(Some(number::parse(record.cell(measure.column)).number()?)),
        }
        self.rows.push(Row { record: index, time: RowTime::Known(time) });
        Some(())
    }

    #[inline(never)]
    fn add(&mut self, index: u32, record: Record<'a>) -> Result<(), String> {
        let first_value = self.values.len();
        let parsed = self.parse(index, record);
        // A whole row of results is the common case, and need not be checked for being anything else.
        let is_plainly_data = matches!(parsed, Ok(RowTime::Known(_) | RowTime::ByOrder(_)))
            && self.values[first_value].is_some();
        if !is_plainly_data {
            let is_remark = self.is_remark(record, parsed.is_err());
            if is_remark || self.repeats_header(record) || is_rule(record) {
                self.remarks.extend(is_remark.then_some(index));
                self.values.truncate(first_value);
                return Ok(());
            }
        }
        self.rows.push(Row { record: index, time: parsed? });
        Ok(())
    }

    #[inline]
    fn parse(&mut self, index: u32, record: Record<'a>) -> Result<RowTime, String> {
        let layout = self.layout;
        if record.width() > layout.names.len() {
            return Err(format!(
                "this row has {} cells but the header has {}; put quotes around names and numbers that contain {}",
                record.width(),
                layout.names.len(),
                if layout.delimiter == b'\t' {
                    "a tab".into()
                } else {
                    format!("`{}`", char::from(layout.delimiter))
                }
            ));
        }
        let mut is_measured = false;
        for measure in &layout.measures {
            let cell = record.cell(measure.column);
            self.values.push(
                match number::parse_short(cell.as_bytes()).map_or_else(|| number::parse(cell), Parsed::Number)
                {
                    Parsed::Number(number) => {
                        is_measured = true;
                        Some(number)
                    }
                    Parsed::Missing => None,
                    Parsed::Garbage => return Err(not_a_number(cell, layout, measure.column)),
                },
            );
        }
        if is_measured { self.time(index, record) } else { Ok(RowTime::None) }
    }

    #[inline]
    fn time(&mut self, index: u32, record: Record<'a>) -> Result<RowTime, String> {
        let (day, clock) = (record.optional(self.layout.time), record.optional(self.layout.clock));
        let (previous_day, previous_clock, previous) = self.previous_time;
        if day == previous_day && (clock.is_empty() && previous_clock.is_empty() || clock == previous_clock) {
            return Ok(previous);
        }
        let joined;
        let text = if clock.is_empty() {
            day
        } else {
            joined = format!("{day} {clock}");
            &joined
        };
        let time = match date::parse(text, self.order) {
            Some(date::Parsed::Known(time)) => RowTime::Known(time),
            Some(date::Parsed::ByOrder(readings)) => {
                self.dates.push(OpenDate { record: index, readings });
                RowTime::ByOrder(self.dates.len() as u32 - 1)
            }
            None if number::is_missing(day) => RowTime::None,
            None => {
                let column = self.layout.time.map_or("", |column| &self.layout.names[column]);
                return Err(format!(
                    "{} in column {} is not a date; write it like `2024-01-31T12:00:00Z` or as a Unix time, or \
                     leave the column out with `--ignore-column`",
                    quoted(text),
                    quoted(column)
                ));
            }
        };
        self.previous_time = (day, clock, time);
        Ok(time)
    }

    /// A comment, a line of prose, or a row of totals.
    fn is_remark(&self, record: Record, is_unreadable: bool) -> bool {
        let layout = self.layout;
        let label = record.filled().next().unwrap_or_default();
        let has_results = || layout.measures.iter().any(|measure| !record.cell(measure.column).is_empty());
        if label.starts_with('#') && (is_unreadable || !has_results()) {
            return true;
        }
        if layout.names.len() > 1 && record.width() == 1 {
            return is_unreadable && !label.starts_with(|c: char| c.is_ascii_digit())
                || !has_results() && layout.benchmark.is_some() && layout.has_points();
        }
        // A total has a label where a row of data has a benchmark, a commit and a time.
        let mut identity =
            [layout.benchmark, layout.commit, layout.time].into_iter().map(|column| record.optional(column));
        layout.has_points()
            && label.len() <= 16
            && identity.all(|cell| cell.is_empty() || std::ptr::eq(cell, label))
            && is_among(&keyword(label), names::SUMMARY)
    }

    /// As where files were concatenated, each with its header and perhaps its byte-order mark.
    fn repeats_header(&self, record: Record) -> bool {
        let layout = self.layout;
        let mut columns = layout
            .measures
            .iter()
            .map(|measure| measure.column)
            .chain([layout.benchmark, layout.commit, layout.time].into_iter().flatten());
        columns.all(|column| {
            let cell = record.cell(column).trim_matches(|c| c == '"' || is_padding(c));
            cell.eq_ignore_ascii_case(&layout.names[column])
                || cell.is_empty() && layout.names[column].starts_with("column ")
        })
    }
}

/// The line under the header of a table that was printed, such as `|---|--:|`.
fn is_rule(record: Record) -> bool {
    record
        .filled()
        .all(|cell| cell.len() > 2 && cell.bytes().all(|byte| matches!(byte, b'-' | b':' | b'+' | b'=')))
}

pub(super) fn not_a_number(cell: &str, layout: &Layout, column: usize) -> String {
    let or_flag =
        if layout.measures.len() > 1 { ", or leave the column out with `--ignore-column`" } else { "" };
    format!(
        "{} in column {} is not a number, with or without a known unit; correct it or empty the cell{or_flag}",
        quoted(cell),
        quoted(&layout.names[column])
    )
}
