//! `--benchmark_format=csv`.

use std::borrow::Cow;

use super::context;
use super::rows::{Kind, Rows, Suffix, nanoseconds};
use crate::harnesses::cells::{self, is_unterminated, line_start, lines_from};
use crate::message::quoted;
use crate::number::{self, Parsed};
use crate::results::Sink;
use crate::text::keyword;
use crate::{ReadError, json};

const FIRST_COLUMNS: [&str; 5] = ["name", "iterations", "realtime", "cputime", "timeunit"];

pub(super) fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let Some(first) = memchr::memmem::find(log.as_bytes(), b"time_unit") else { return Ok(()) };
    let (mut rows, mut cells) = (Rows::new(), Vec::new());
    let mut table: Option<Table> = None;
    let mut previous_header = 0;
    for (at, line) in lines_from(log, line_start(log, first)) {
        if let Some(next) = Table::with_header(line) {
            rows.next_process(sink);
            context::record_last(&log[previous_header..at], sink);
            (table, previous_header) = (Some(next), at);
        } else if let Some(table) = &table {
            cells::split_csv(line, table.separator, &mut cells);
            let is_cut = cells.len() < table.names.len() && is_unterminated(log, at) && line.starts_with('"');
            let added = if is_cut { Err(CUT_SHORT.into()) } else { table.add_row(&cells, &mut rows, sink) };
            added.map_err(|problem| json::place_of(sink.file(), log, at).error(problem))?;
        }
    }
    rows.flush(sink);
    Ok(())
}

const CUT_SHORT: &str = "this row is incomplete; the file seems to be cut short, so fetch or write it again";

struct Table<'a> {
    separator: u8,
    names: Vec<Cow<'a, str>>,
    /// Where `error_occurred` and `error_message` are.
    error: [Option<usize>; 2],
}

impl<'a> Table<'a> {
    fn with_header(line: &'a str) -> Option<Self> {
        line.trim_start_matches(['"', '\u{feff}']).strip_prefix("name")?;
        let (separator, mut names) = (cells::separator(line)?, Vec::new());
        cells::split_csv(line, separator, &mut names);
        let error =
            ["error_occurred", "error_message"].map(|wanted| names.iter().position(|name| name == wanted));
        let is_header = names.iter().take(FIRST_COLUMNS.len()).map(|name| keyword(name)).eq(FIRST_COLUMNS);
        is_header.then_some(Self { separator, names, error })
    }

    /// Passes over what the benchmarks themselves print.
    fn add_row(&self, cells: &[Cow<'a, str>], rows: &mut Rows<'a>, sink: &mut Sink) -> Result<(), String> {
        let [name, iterations, real_time, cpu_time, unit, ..] = cells else { return Ok(()) };
        let [failed, message] = self.error.map(|at| at.and_then(|at| cells.get(at)).map_or("", Cow::as_ref));
        if iterations.is_empty() && real_time.is_empty() && !failed.is_empty() {
            Rows::unmeasured(sink, name, failed.eq_ignore_ascii_case("true"), message);
            return Ok(());
        }
        // `_BigO` and `_RMS` have no iterations, and `_cv` has no unit.
        let Some(iterations) = whole_number(iterations) else { return Ok(()) };
        let Some(factor) = nanoseconds(unit).or(unit.is_empty().then_some(f64::NAN)) else {
            return Err(format!("`time_unit` is {}, not ns, us, ms or s; correct it", quoted(unit)));
        };
        let kind = if factor.is_nan() && name.contains('_') { Kind::OtherAggregate } else { Kind::Unmarked };
        rows.push(name.clone(), kind, iterations, [value(real_time)? * factor, value(cpu_time)? * factor]);
        for (at, (name, cell)) in self.names.iter().zip(cells).enumerate().skip(FIRST_COLUMNS.len()) {
            if !cell.is_empty() && name != "label" && !self.error.contains(&Some(at)) {
                rows.counter(name, Suffix::None, value(cell)?);
            }
        }
        Ok(())
    }
}

/// A spreadsheet may have grouped its digits.
fn whole_number(cell: &str) -> Option<u64> {
    cell.parse().ok().or_else(|| {
        number::parse(cell).number().filter(|number| number.suffix_len == 0).map(|number| number.value as u64)
    })
}

fn value(cell: &str) -> Result<f64, String> {
    match number::parse_short(cell.as_bytes()).map_or_else(|| number::parse(cell), Parsed::Number) {
        Parsed::Number(number) if number.suffix_len == 0 => Ok(number.value),
        Parsed::Missing => Ok(f64::NAN),
        _ => Err(format!("{} is not a number; correct it", quoted(cell))),
    }
}
