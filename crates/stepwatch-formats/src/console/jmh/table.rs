//! `Benchmark  (size)  Mode  Cnt  Score  Error  Units`, which `-rf text` writes too.

use super::{Shared, is_approximate, key, report_too_small};
use crate::console::scan::{self, first_word, last_word};
use crate::harnesses::jmh::{number, write_name};
use crate::results::Sink;
use crate::results::error_bar::{self, Level};

const MODES: [&str; 4] = ["thrpt", "avgt", "sample", "ss"];

pub(super) struct Table<'a> {
    /// Each name, and the column at which its values end.
    parameters: Vec<(&'a str, usize)>,
    /// The length of the header, and of every row, in characters.
    width: usize,
}

struct Row<'a> {
    /// The name and the parameters.
    start: &'a str,
    mode: &'a str,
    count: f64,
    /// As printed, and `None` if it is only approximate.
    score: Option<(f64, &'a str)>,
    margin: f64,
    unit: &'a str,
}

impl<'a> Table<'a> {
    pub fn with_header(line: &'a str) -> Option<Self> {
        let titles: Vec<_> = line.strip_prefix("Benchmark ")?.split_ascii_whitespace().collect();
        let [parameters @ .., "Mode", "Cnt" | "Samples", "Score", "Error", "Units"] = &titles[..] else {
            return None;
        };
        let parameter = |title: &&'a str| {
            Some((title.strip_prefix('(')?.strip_suffix(')')?, scan::offset(line, title) + title.len()))
        };
        let parameters = parameters.iter().map(parameter).collect::<Option<_>>()?;
        Some(Self { parameters, width: line.trim_ascii_end().len() })
    }

    /// For the last line of a log, which has no line end.
    pub fn is_cut(&self, line: &str) -> bool {
        let is_padded = line.contains("  ") || first_word(line).1.is_empty();
        let is_unit = |unit: &str| {
            unit.ends_with("/op") || ["/s", "/ms", "/us", "/ns"].iter().any(|end| unit.ends_with(end))
        };
        let is_whole =
            Row::of(line).is_some_and(|row| is_unit(row.unit) || line.chars().count() >= self.width);
        is_padded && first_word(line).0.contains('.') && !is_whole
    }

    pub fn read_row(&self, line: &str, shared: &mut Shared, sink: &mut Sink) {
        let Some(row) = Row::of(line) else { return };
        let (method, values) = first_word(row.start);
        let (method, label) = scan::split_once(method, ":").unwrap_or((method, ""));
        let pairs = self.parameters.iter().map(|&(key, _)| key).zip(self.values(row.start, values));
        write_name(&mut shared.name, method, pairs.filter(|&(_, value)| value != "N/A"));
        if !shared.have_run.is_empty() && shared.have_run.contains(&key(&shared.name, row.mode)) {
            return;
        }
        let Some(metric) = shared.metrics.get(label, row.unit) else { return };
        let benchmark = shared.config.benchmark(&shared.name, row.mode, "", sink);
        sink.next_process();
        match row.score {
            Some((score, printed)) => {
                let error = error_bar::of_margin(row.margin, Level::P999, row.count);
                sink.estimate(benchmark, metric, score);
                sink.standard_error(error_bar::with_rounding(error, printed));
            }
            None if label.is_empty() => report_too_small(benchmark, sink),
            None if row.unit.ends_with("s/op") => {}
            None => sink.estimate(benchmark, metric, 0.0),
        }
    }

    /// Values may hold spaces or be empty, and then only their columns part them.
    fn values<'r>(&self, start: &'r str, values: &'r str) -> impl Iterator<Item = &'r str> {
        let (mut rest, are_words) =
            (values, values.split_ascii_whitespace().count() == self.parameters.len());
        let mut column = if are_words { 0 } else { start[..start.len() - values.len()].chars().count() };
        self.parameters.iter().map(move |&(_, end)| {
            let value;
            (value, rest) = if are_words {
                first_word(rest)
            } else {
                let width = end.saturating_sub(std::mem::replace(&mut column, end));
                rest.split_at(rest.char_indices().nth(width).map_or(rest.len(), |(at, _)| at))
            };
            value.trim_ascii()
        })
    }
}

impl<'a> Row<'a> {
    /// From the right: `[COUNT] SCORE [± ERROR] UNIT`.
    fn of(line: &'a str) -> Option<Self> {
        let (rest, unit) = last_word(line);
        let (mut rest, mut score) = last_word(rest);
        let (earlier, sign) = last_word(rest);
        // A console without the two signs prints a question mark for either.
        let is_sign = !sign.is_empty() && !MODES.contains(&sign) && !scan::is_count(sign);
        let (mut margin, is_margin) =
            (f64::NAN, is_sign && score.bytes().any(|byte| matches!(byte, b'.' | b',')));
        if is_margin {
            margin = number(score)?;
            (rest, score) = last_word(earlier);
        } else if is_approximate(sign) {
            rest = earlier;
        }
        let score = if !is_margin && is_approximate(sign) { None } else { Some((number(score)?, score)) };
        let (earlier, word) = last_word(rest);
        let (count, (start, mode)) =
            if scan::is_count(word) { (number(word)?, last_word(earlier)) } else { (1.0, (earlier, word)) };
        let is_unit = !unit.starts_with(|c: char| c.is_ascii_digit()) && unit != "±";
        let is_row = MODES.contains(&mode) && !start.trim_ascii().is_empty() && is_unit;
        is_row.then_some(Self { start, mode, count, score, margin, unit })
    }
}
