//! `--benchmark_format=csv`.

use std::borrow::Cow;

use super::context;
use super::rows::{Kind, Rows, Suffix, nanoseconds};
use crate::harnesses::cells::{self, CUT_SHORT, is_unterminated, lines_from};
use crate::message::quoted;
use crate::number::{self, Parsed};
use crate::results::Sink;
use crate::results::metric::{BYTES_PER_SECOND, ITEMS_PER_SECOND};
use crate::text::keyword;
use crate::{ReadError, json};

const FIRST_COLUMNS: [&str; 5] = ["name", "iterations", "realtime", "cputime", "timeunit"];

pub(super) fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let Some(first) = cells::line_with_title(log, "time_unit") else { return Ok(()) };
    let (mut rows, mut cells) = (Rows::new(), Vec::new());
    let mut table: Option<Table> = None;
    let mut previous_header = 0;
    for (at, line) in lines_from(log, first) {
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

struct Table<'a> {
    separator: u8,
    names: Vec<Cow<'a, str>>,
    /// Where each of the `FIRST_COLUMNS` is.
    first: [usize; 5],
    counters: Vec<usize>,
    /// Where `error_occurred` and `error_message` are.
    error: [Option<usize>; 2],
}

impl<'a> Table<'a> {
    fn with_header(line: &'a str) -> Option<Self> {
        let has_unit =
            |at: usize| line.as_bytes()[at..].get(..4).is_some_and(|word| word.eq_ignore_ascii_case(b"unit"));
        memchr::memchr2_iter(b'u', b'U', line.as_bytes()).find(|&at| has_unit(at))?;
        let (separator, mut names) = (cells::separator(line)?, Vec::new());
        cells::split_csv(line, separator, &mut names);
        let words: Vec<_> = names.iter().map(|name| keyword(name)).collect();
        let find = |wanted: &str| words.iter().position(|word| word == wanted);
        let [name, iterations, real_time, cpu_time, unit] = FIRST_COLUMNS.map(find);
        let first = [name?, iterations?, real_time?, cpu_time?, unit?];
        let error = ["erroroccurred", "errormessage"].map(find);
        // In another order and without the rest, they may as well be a table of the user's own.
        if first != [0, 1, 2, 3, 4] && error[0].is_none() {
            return None;
        }
        let label = find("label");
        let is_counter =
            |at: &usize| !first.contains(at) && !error.contains(&Some(*at)) && label != Some(*at);
        let counters: Vec<_> = (0..names.len()).filter(is_counter).collect();
        for rate in [BYTES_PER_SECOND, ITEMS_PER_SECOND] {
            find(&keyword(rate)).into_iter().for_each(|at| names[at] = rate.into());
        }
        Some(Self { separator, names, first, counters, error })
    }

    /// Passes over what the benchmarks themselves print.
    fn add_row(&self, cells: &[Cow<'a, str>], rows: &mut Rows<'a>, sink: &mut Sink) -> Result<(), String> {
        let [Some(name), Some(iterations), Some(real_time), Some(cpu_time), Some(unit)] =
            self.first.map(|at| cells.get(at))
        else {
            return Ok(());
        };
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
        rows.flush_before(name, sink);
        rows.push(name.clone(), kind, iterations, [value(real_time)? * factor, value(cpu_time)? * factor]);
        for &at in &self.counters {
            if let Some(cell) = cells.get(at).filter(|cell| !cell.is_empty()) {
                rows.counter(&self.names[at], Suffix::None, value(cell)?);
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
    if let Some(number) = number::parse_short(cell.as_bytes()) {
        return Ok(number.value);
    }
    match number::parse(cell) {
        Parsed::Number(number) if number.suffix_len == 0 => Ok(number.value),
        Parsed::Missing => Ok(f64::NAN),
        _ => Err(format!("{} is not a number; correct it", quoted(cell))),
    }
}
