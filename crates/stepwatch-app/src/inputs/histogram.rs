//! Reads a histogram of lengths: what `inputs measure` prints, as a table or as JSON, or a CSV file.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use serde::Deserialize;

use super::Error;

const LARGEST_FILE: u64 = 16 << 20;
const EXPECTED: &str =
    "give the output of `stepwatch inputs measure`, or a table with the columns length and count";

/// How often each length occurs. The order of the rows has no effect.
pub(super) fn read(file: &Path) -> Result<BTreeMap<usize, u64>, Error> {
    let mut bytes = Vec::new();
    let mut take = |source: &mut dyn Read| source.take(LARGEST_FILE + 1).read_to_end(&mut bytes);
    let is_piped = file == Path::new("-");
    let size = if is_piped {
        take(&mut io::stdin())
    } else {
        std::fs::File::open(file).and_then(|mut it| take(&mut it))
    };
    let size = size.map_err(|error| Error::Read(file.into(), error))?;
    let file = if is_piped { Path::new("standard input") } else { file };
    let histogram = if size as u64 > LARGEST_FILE {
        Err(format!("too large for a histogram; {EXPECTED}"))
    } else {
        parse(&super::decode(&bytes))
    };
    histogram.map_err(|problem| Error::Histogram { file: file.into(), problem })
}

#[derive(Deserialize)]
struct Saved {
    lengths: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    length: usize,
    count: u64,
}

fn parse(text: &str) -> Result<BTreeMap<usize, u64>, String> {
    let rows = if text.trim_start().starts_with('{') || text.contains("\"lengths\":") {
        serde_json::from_str::<Saved>(text).map_err(|error| format!("{error}; {EXPECTED}"))?.lengths
    } else {
        table(text)?
    };
    let mut counts = BTreeMap::new();
    for Row { length, count } in rows.into_iter().filter(|row| row.count > 0) {
        let sum: &mut u64 = counts.entry(length).or_default();
        *sum =
            sum.checked_add(count).ok_or(format!("the counts of length {length} are too large to add up"))?;
    }
    if counts.is_empty() {
        return Err("no length has a count above 0".into());
    }
    Ok(counts)
}

/// Lines above the header are a title. A header may come again, as in files that were joined.
fn table(text: &str) -> Result<Vec<Row>, String> {
    let (mut rows, mut header) = (Vec::new(), None);
    for (number, line) in (1..).zip(text.lines()) {
        // A spreadsheet's `#REF!` is no comment.
        if line.split_whitespace().next().is_some_and(|word| word == "#" || word.starts_with("```")) {
            continue;
        }
        if let Some(found) = Header::of(line) {
            header = Some(found);
        } else if let Some(header) = &header {
            rows.extend(header.row(line).map_err(|problem| format!("line {number}: {problem}"))?);
        }
    }
    header.map(|_| rows).ok_or(format!("no header names a length and a count; {EXPECTED}"))
}

struct Header {
    /// A space stands for any run of white space.
    separator: char,
    width: usize,
    length: usize,
    count: usize,
}

impl Header {
    fn of(line: &str) -> Option<Self> {
        [',', ';', '\t', '|', ' '].into_iter().find_map(|separator| {
            let cells = cells(line, separator);
            let column = |name| cells.iter().position(|cell| cell.eq_ignore_ascii_case(name));
            Some(Self { separator, width: cells.len(), length: column("length")?, count: column("count")? })
        })
    }

    fn row(&self, line: &str) -> Result<Option<Row>, String> {
        let cells = cells(line, self.separator);
        if cells.iter().all(|cell| cell.is_empty()) {
            return Ok(None);
        }
        if cells.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err("more cells than the header has; write numbers without separators".into());
        }
        let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
        Ok(Some(Row {
            length: whole("length", cell(self.length))?,
            count: whole("count", cell(self.count))?,
        }))
    }
}

/// Without their padding and quotes, and without the bar that `inputs measure` draws.
fn cells(line: &str, separator: char) -> Vec<&str> {
    let is_padding = |it: char| it.is_whitespace() || matches!(it, '"' | '\u{feff}');
    if separator == ' ' {
        // A pipe in PowerShell garbles the bar, so whatever follows the share is dropped.
        let line = line.split_inclusive('%').next().unwrap_or_default();
        return line.split(is_padding).filter(|cell| !cell.is_empty()).collect();
    }
    let mut is_quoted = false;
    let is_boundary = |it: char| {
        is_quoted ^= it == '"';
        it == separator && !is_quoted
    };
    line.split(is_boundary).map(|cell| cell.trim_matches(is_padding)).collect()
}

/// `12.0` is 12 and so is `1.2E+01`, but `12.000` could be 12 or 12000.
fn whole<T: std::str::FromStr>(what: &str, cell: &str) -> Result<T, String> {
    let digits = match cell.parse::<f64>() {
        Ok(number) if cell.contains(['e', 'E']) => &number.to_string(),
        _ => [".0", ".00", ",0", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros)).unwrap_or(cell),
    };
    digits
        .parse()
        .map_err(|_| format!("the {what} is {cell:?}; write a whole number, 0 or more, in plain digits"))
}
