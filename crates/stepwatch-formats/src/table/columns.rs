//! A column's name, the unit in that name, and what its first cells hold.

use super::names;
use super::records::Record;
use crate::date;
use crate::number::{self, Parsed, Spelling};
use crate::text::{clean_name, is_among, keyword};
use crate::units::Scale;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Empty,
    WholeNumbers,
    Numbers,
    /// Dates that are not bare numbers.
    Dates,
    /// Times of day.
    Clocks,
    Text,
}

#[derive(Debug, Clone)]
pub(super) struct Column {
    pub index: usize,
    /// As written, or `column 3` for one without a name.
    pub name: String,
    pub is_named: bool,
    /// The keyword of the name without its unit.
    pub word: String,
    /// The unit in the row below the header.
    pub unit_below: String,
    /// What most of the first cells hold.
    pub content: Content,
    /// Whether all of them could be times, as `1706713440` could.
    pub could_be_times: bool,
    pub holds_directions: bool,
    pub distinct: usize,
    pub filled: usize,
}

impl Column {
    pub fn new(index: usize, name: &str, unit_below: &str, sample: &[Record]) -> Self {
        // A lone cell among full rows is a comment or a footer.
        let is_one_column = sample.iter().all(|row| row.width() == 1);
        let rows = sample.iter().filter(|row| is_one_column || row.width() > 1);
        let is_rule = |cell: &str| cell.bytes().all(|byte| matches!(byte, b'-' | b':' | b'+'));
        let mut cells: Vec<_> = rows
            .map(|row| row.cell(index))
            .filter(|cell| !number::is_missing(cell) && !is_rule(cell))
            .collect();
        let kinds: Vec<_> = cells.iter().map(|cell| content_of(cell)).collect();
        let count = |kind| kinds.iter().filter(|&&other| other == kind).count();
        let (whole, fractional) = (count(Content::WholeNumbers), count(Content::Numbers));
        let content = match cells.len() {
            0 => Content::Empty,
            all if (whole + fractional) * 2 >= all && fractional == 0 => Content::WholeNumbers,
            all if (whole + fractional) * 2 >= all => Content::Numbers,
            all => [Content::Dates, Content::Clocks]
                .into_iter()
                .find(|&kind| count(kind) * 2 >= all)
                .unwrap_or(Content::Text),
        };
        let could_be_times = cells.iter().all(|cell| date::parse(cell, None).is_some());
        let filled = cells.len();
        cells.sort_unstable();
        cells.dedup();
        Self {
            index,
            name: if name.is_empty() { format!("column {}", index + 1) } else { clean_name(name) },
            is_named: !name.is_empty(),
            word: Self::word_of(name),
            unit_below: unit_below.trim_matches(['(', ')', '[', ']', '-']).into(),
            content,
            could_be_times,
            holds_directions: cells.iter().all(|cell| names::direction(cell).is_some()),
            distinct: cells.len(),
            filled,
        }
    }

    pub fn word_of(name: &str) -> String {
        keyword(split_brackets(name).or_else(|| split_suffix(name)).map_or(name, |(name, _)| name))
    }

    pub fn is(&self, list: &str) -> bool {
        is_among(&self.word, list)
    }

    /// Whether the name alone shows a table's column of values, as `value` and `parse (ms)` do.
    pub fn is_plainly_of_values(&self) -> bool {
        let unit = split_brackets(&self.name).or_else(|| split_suffix(&self.name));
        self.is(names::VALUE)
            || self.is(names::DURATION)
            || self.is(names::QUANTITY)
            || unit.is_some_and(|(_, unit)| Scale::known(unit).is_some())
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.content, Content::WholeNumbers | Content::Numbers)
    }

    /// The name and unit of a column of values: `value (widgets)`, `time_ms`.
    pub fn name_and_unit(&self) -> (&str, &str) {
        split_brackets(&self.name)
            .or_else(|| split_suffix(&self.name))
            .unwrap_or((&self.name, &self.unit_below))
    }

    /// The same for a benchmark's column, where `fib(20)` and `read_bytes` are only names.
    pub fn name_and_known_unit(&self) -> (&str, &str) {
        let split = split_brackets(&self.name).filter(|(_, unit)| Scale::known(unit).is_some());
        split.unwrap_or((&self.name, &self.unit_below))
    }

    /// The `KEY` of `config.KEY`. It keeps its case unless the prefix shows that the case was lost.
    pub fn key_after(&self, prefix: &str) -> Option<String> {
        let (written, key) = self.name.split_once('.')?;
        let key = if written == prefix { key.trim().to_owned() } else { key.trim().to_lowercase() };
        (written.eq_ignore_ascii_case(prefix) && !key.is_empty()).then_some(key)
    }
}

fn content_of(cell: &str) -> Content {
    match number::parse(cell) {
        Parsed::Number(number) if number.suffix_len == 0 && number.spelling == Spelling::Whole => {
            Content::WholeNumbers
        }
        Parsed::Number(number) if number.suffix_len == 0 || Scale::known(number.suffix(cell)).is_some() => {
            Content::Numbers
        }
        _ if date::parse(cell, None).is_some() => Content::Dates,
        _ if date::is_clock(cell) => Content::Clocks,
        _ => Content::Text,
    }
}

fn split_brackets(name: &str) -> Option<(&str, &str)> {
    let (name, unit) = name.strip_suffix([')', ']', '）'])?.rsplit_once(['(', '[', '（'])?;
    (!name.trim().is_empty()).then(|| (name.trim(), unit.trim()))
}

fn split_suffix(name: &str) -> Option<(&str, &str)> {
    const UNITS: &str = "ns us µs μs ms s sec secs seconds bytes kb mb gb kib mib gib";
    // `ops_per_sec` is not measured in seconds.
    let is_rate = |name: &str| name.rsplit(['_', ' ']).next().is_some_and(|word| is_among(word, "per"));
    name.rsplit_once(['_', ' '])
        .filter(|(name, unit)| !name.is_empty() && is_among(unit, UNITS) && !is_rate(name))
}
