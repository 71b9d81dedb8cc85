//! The console reporter: a heading between rules, then a table with one or three rows to a benchmark.

use stepwatch_model::Outcome;

use super::{HEADING_TOO_LONG, MAX_HEADING_BYTES, full_name, standard_error, wrapping};
use crate::ReadError;
use crate::console::scan::{self, Metrics, first_word, is_count, last_word, number};
use crate::results::metric::TIME;
use crate::results::{Harness, Metric, Shape, Sink, fact};

pub(in crate::console) const CONSOLE: Harness =
    Harness { name: "catch2", shape: Shape::Log { markers: &[TABLE_START], read } };

const TABLE_START: &str = "benchmark name  ";

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let mut reader = Reader::default();
    for line in scan::lines(log) {
        reader.read_line(line, scan::is_unterminated(log, line), sink);
        if reader.heading.len() > MAX_HEADING_BYTES {
            return Err(sink.error(scan::line_number(log, line), HEADING_TOO_LONG));
        }
    }
    match reader.pieces.first() {
        Some(piece) => Err(scan::cut_short(sink, scan::line_number(log, piece), &reader.name())),
        None => Ok(()),
    }
}

#[derive(Default)]
struct Reader<'a> {
    /// The lines after the last two rules, which a dotted line shows to have been a heading.
    above_rule: Vec<&'a str>,
    below_rule: Vec<&'a str>,
    heading: String,
    has_results: bool,
    table: Option<Table>,
    /// The current benchmark's name as it is wrapped, with any padding.
    pieces: Vec<&'a str>,
    stage: Stage,
    samples: f64,
    /// Nanoseconds in the unit of the mean on the row above, which the deviation follows.
    mean_factor: Option<f64>,
    /// A failure or a skip of the test case, whose message comes a few lines later.
    verdict: Option<(String, Outcome)>,
    metrics: Metrics,
}

#[derive(Clone, Copy)]
struct Table {
    name_width: usize,
    /// Without analysis there is one row, and its time is the mean.
    is_analysed: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Name,
    Counts,
    Mean,
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, line: &'a str, may_be_cut: bool, sink: &mut Sink) {
        let text = line.trim_ascii_end();
        self.read_verdict_message(text, sink);
        if is_rule(text, b'-') {
            std::mem::swap(&mut self.above_rule, &mut self.below_rule);
            self.below_rule.clear();
            // One rule closes the table's header; any later one opens the next heading.
            if !self.above_rule.iter().rev().take(3).any(|line| line.starts_with(TABLE_START)) {
                self.end_table(sink);
            }
            return;
        }
        if self.below_rule.len() > 64 {
            self.below_rule.drain(..32);
        }
        self.below_rule.push(line);
        if is_rule(text, b'.') && !self.above_rule.is_empty() {
            (self.heading, self.has_results) = (wrapping::heading(&self.above_rule), false);
            self.above_rule.clear();
        } else if is_rule(text, b'=') || is_rule(text, b'~') {
            self.end_table(sink);
            self.heading.clear();
            sink.next_process();
        } else if let Some(table) = Table::of(text) {
            self.end_table(sink);
            self.table = Some(table);
        } else if let Some(outcome) = verdict(text) {
            let is_running = !self.pieces.is_empty();
            if is_running || !self.has_results && !self.heading.is_empty() {
                self.verdict = Some((if is_running { self.name() } else { self.heading.clone() }, outcome));
            }
            (self.table, self.stage) = (None, Stage::Name);
            self.pieces.clear();
        } else if let Some(table) = self.table {
            self.read_row(line, table, may_be_cut, sink);
        } else if let Some((before, _)) = scan::split_once(text, " host application.") {
            sink.fact(fact::HARNESS_VERSION, last_word(before).1.trim_start_matches('v'));
        }
    }

    fn read_verdict_message(&mut self, text: &str, sink: &mut Sink) {
        if let Some((name, outcome)) = self.verdict.take_if(|_| text.is_empty() || text.starts_with("  ")) {
            let benchmark = sink.benchmark(&name);
            sink.unmeasured(benchmark, outcome, text);
        }
    }

    fn read_row(&mut self, line: &'a str, table: Table, may_be_cut: bool, sink: &mut Sink) {
        let mut cells = line;
        let is_whole = !may_be_cut || line.ends_with([' ', 's']);
        if let Some(factor) = self.mean_factor.filter(|_| is_whole && line.starts_with(' '))
            && let Some((deviation, unit)) = table.mean(line)
        {
            let deviation = deviation * time_in(unit, &mut self.metrics).scale.factor / factor;
            sink.standard_error(standard_error(deviation, self.samples));
            self.mean_factor = None;
        }
        if self.stage == Stage::Name {
            if line.is_empty() || line.starts_with(' ') {
                return self.pieces.clear();
            }
            let name_len = table.name_len(line);
            cells = &line[name_len..];
            if cells.trim_ascii().is_empty() {
                return self.pieces.push(line);
            }
            // Catch2 pads every row, so where that survives, an unpadded line above is a print.
            if line.ends_with(' ') {
                self.pieces.retain(|piece| piece.ends_with(' '));
            }
            self.pieces.push(&line[..name_len]);
            self.stage = Stage::Counts;
        }
        if let Some((_, reason)) = scan::split_once(cells, "Benchmark failed (") {
            let reason = reason.trim_ascii_end();
            return self.give_up(reason.strip_suffix(')').unwrap_or(reason), sink);
        }
        if self.stage == Stage::Counts {
            let Some((samples, rest)) = split_counts(cells) else { return };
            (self.stage, self.samples, self.mean_factor, cells) = (Stage::Mean, samples, None, rest);
        }
        if let Some((value, unit)) = table.mean(cells).filter(|_| is_whole) {
            let benchmark = sink.benchmark(&self.name());
            let metric = time_in(unit, &mut self.metrics);
            sink.estimate(benchmark, metric, value);
            self.mean_factor = table.is_analysed.then_some(metric.scale.factor);
            self.end_benchmark();
        }
    }

    fn give_up(&mut self, reason: &str, sink: &mut Sink) {
        let benchmark = sink.benchmark(&self.name());
        sink.unmeasured(benchmark, Outcome::Failed, reason);
        self.end_benchmark();
    }

    fn end_benchmark(&mut self) {
        (self.stage, self.has_results) = (Stage::Name, true);
        self.pieces.clear();
    }

    fn end_table(&mut self, sink: &mut Sink) {
        if self.stage != Stage::Name {
            self.give_up("", sink);
        }
        self.table = None;
        self.pieces.clear();
    }

    fn name(&self) -> String {
        let mut name = full_name(&self.heading, "");
        let mut previous = "";
        for piece in self.pieces.iter().map(|piece| piece.trim_ascii()) {
            wrapping::append(&mut name, previous, piece, self.table.map_or(0, |table| table.name_width));
            previous = piece;
        }
        name
    }
}

impl Table {
    fn of(header: &str) -> Option<Self> {
        let columns = header.strip_prefix(TABLE_START)?.trim_ascii_start();
        let others = columns.strip_prefix("samples")?.trim_ascii_start().strip_prefix("iterations")?;
        let is_analysed = others.trim_ascii() != "mean";
        // Without analysis the heading is set to the right of its column.
        let name_width = header.len() - columns.len() - if is_analysed { 0 } else { 5 };
        Some(Self { name_width, is_analysed })
    }

    /// A name ends at the gap that reaches the next column. Text with no such gap is all name.
    fn name_len(self, line: &str) -> usize {
        let from = self.name_width.saturating_sub(2);
        let gap = line.as_bytes().get(from..).and_then(|rest| rest.windows(2).position(|pair| pair == b"  "));
        gap.map_or(line.len(), |at| from + at)
    }

    /// The first of a row's three times, or without analysis the last thing on the row.
    fn mean(self, cells: &str) -> Option<(f64, &str)> {
        let mut rest = cells;
        let mut time_before = || {
            let (before, unit) = last_word(rest);
            let (before, value) = last_word(before);
            rest = before;
            number(value).zip(matches!(unit, "ns" | "us" | "ms" | "s" | "m").then_some(unit))
        };
        let last = time_before()?;
        if self.is_analysed { time_before().and_then(|_| time_before()) } else { Some(last) }
    }
}

fn time_in<'m>(unit: &str, metrics: &'m mut Metrics) -> &'m Metric {
    metrics.get(unit, || Metric::new(TIME, if unit == "m" { "min" } else { unit }))
}

/// The number of samples, and what follows that of iterations.
fn split_counts(mut cells: &str) -> Option<(f64, &str)> {
    let mut previous = "";
    while !cells.is_empty() {
        let (word, rest) = first_word(cells);
        if is_count(previous) && is_count(word) {
            return Some((number(previous)?, rest));
        }
        (previous, cells) = (word, rest);
    }
    None
}

fn is_rule(text: &str, mark: u8) -> bool {
    text.len() >= 40
        && text.as_bytes()[0] == mark
        && text.bytes().fold(true, |same, byte| same & (byte == mark))
}

fn verdict(text: &str) -> Option<Outcome> {
    let skipped = text.ends_with(": SKIPPED:").then_some(Outcome::Skipped);
    skipped.or(text.ends_with(": FAILED:").then_some(Outcome::Failed))
}
