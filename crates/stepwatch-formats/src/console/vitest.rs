//! What `vitest bench` prints where it has no terminal: a heading and a table for each group, then a summary.

use foldhash::HashSet;
use stepwatch_model::{Labels, Outcome};

use super::scan::{self, first_word, grouped_number, last_word};
use crate::ReadError;
use crate::results::error_bar::{self, Level};
use crate::results::metric::TIME;
use crate::results::{Distinct, Harness, Metric, Shape, Sink, fact};

pub(super) const CONSOLE: Harness =
    Harness { name: "vitest", shape: Shape::Log { markers: &[" p995 "], read } };

const TITLES: [&str; 11] =
    ["name", "hz", "min", "max", "mean", "p75", "p99", "p995", "p999", "rme", "samples"];

/// Before a group that passed or failed. Old Windows consoles have the last.
const MARKS: [&str; 4] = ["✓", "❯", "×", "√"];

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let mut reader = Reader::default();
    let time = Metric::new(TIME, "ms");
    for line in scan::lines(log) {
        let (mark, rest) = first_word(line);
        let rest = rest.trim_ascii();
        match (mark, reader.stage) {
            ("·", Stage::Table) => match Row::of(rest).filter(|row| !row.may_be_cut(log)) {
                Some(row) => reader.add(&row, line, &time, sink),
                None if scan::is_last(log, line) => {
                    let name = scan::split_once(rest, "  ").map_or(rest, |(name, _)| name);
                    return Err(scan::cut_short(sink, scan::line_number(log, line), name));
                }
                None => {}
            },
            ("↓", Stage::Table) => {
                if let Some(name) = rest.strip_suffix(" [skipped]") {
                    reader.report(name, Outcome::Skipped, "", sink);
                }
            }
            ("name", _) if line.split_ascii_whitespace().eq(TITLES) => {
                (reader.stage, reader.is_first_row) = (Stage::Table, true);
                reader.groups.insert(reader.group);
            }
            ("RUN" | "DEV" | "RERUN", _) if rest.starts_with('v') || mark == "RERUN" => {
                reader = Reader::default();
                if let Some(version) = first_word(rest).0.strip_prefix('v').filter(|_| mark != "RERUN") {
                    sink.fact(fact::HARNESS_VERSION, scan::bounded(version));
                }
            }
            ("BENCH", _) if rest == "Summary" => reader.stage = Stage::Summary,
            _ if MARKS.contains(&mark) => (reader.group, reader.stage) = (group(rest), Stage::Other),
            (_, Stage::Summary) if line.starts_with("  ") => reader.read_summary(line, sink),
            (_, Stage::Summary) if !mark.is_empty() => reader.stage = Stage::Other,
            _ => {}
        }
    }
    Ok(())
}

/// One run of Vitest.
#[derive(Default)]
struct Reader<'a> {
    stage: Stage,
    group: &'a str,
    is_first_row: bool,
    /// The groups that have a table.
    groups: HashSet<&'a str>,
    /// Each table's group and first row. Vitest prints some twice.
    tables: HashSet<(&'a str, &'a str)>,
    names: Distinct,
    name: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Other,
    Table,
    Summary,
}

struct Row<'a> {
    name: &'a str,
    /// In milliseconds.
    mean: f64,
    /// Half of a 95% interval, as a percentage.
    margin: f64,
    samples: &'a str,
}

impl<'a> Reader<'a> {
    fn add(&mut self, row: &Row, line: &'a str, time: &Metric, sink: &mut Sink) {
        if std::mem::take(&mut self.is_first_row) && !self.tables.insert((self.group, line)) {
            self.stage = Stage::Other;
            return;
        }
        let Some(samples) = grouped_number(row.samples).filter(|&samples| samples > 0.0) else {
            return self.report(row.name, Outcome::Failed, "", sink);
        };
        self.spell(row.name);
        let benchmark = self.names.benchmark(sink, &self.name, &Labels::new());
        sink.next_process();
        sink.estimate(benchmark, time, row.mean);
        sink.standard_error(error_bar::of_margin(row.mean * row.margin / 100.0, Level::P95, samples));
    }

    /// Where a benchmark throws, Vitest 3 and 4 leave out its group's table, and only the summary shows it.
    fn read_summary(&mut self, line: &'a str, sink: &mut Sink) {
        let (name, has_thrown) = if let Some((times, name)) = scan::split_once(line, "x faster than ") {
            (name, times.ends_with("NaN"))
        } else if let Some((name, group)) = scan::split_once(line.trim_ascii(), " - ") {
            self.group = scan::bounded(without_project(group.trim_end_matches(" >")));
            (name, false)
        } else {
            return;
        };
        if !self.groups.contains(self.group) {
            let reason =
                if has_thrown { "" } else { "Vitest printed no table for its group; pass --outputJson" };
            self.report(name, if has_thrown { Outcome::Failed } else { Outcome::Skipped }, reason, sink);
        }
    }

    fn report(&mut self, name: &str, outcome: Outcome, reason: &str, sink: &mut Sink) {
        self.spell(name);
        let benchmark = sink.benchmark(&self.name);
        sink.unmeasured(benchmark, outcome, reason);
    }

    fn spell(&mut self, name: &str) {
        self.name.clear();
        self.name.extend([self.group, if self.group.is_empty() { "" } else { " > " }, name]);
    }
}

/// As the JSON names it, from `|project| a.bench.js > sort 302ms`.
fn group(heading: &str) -> &str {
    let (before, last) = last_word(heading);
    let is_duration = !before.is_empty() && last.strip_suffix("ms").is_some_and(scan::is_count);
    scan::bounded(without_project(if is_duration { before.trim_ascii_end() } else { heading }))
}

fn without_project(group: &str) -> &str {
    group.strip_prefix('|').and_then(|rest| scan::split_once(rest, "| ")).map_or(group, |(_, group)| group)
}

impl<'a> Row<'a> {
    /// `NAME  HZ MIN MAX MEAN P75 P99 P995 P999  ±RME%  SAMPLES`, and then perhaps a rank or a ratio.
    fn of(row: &'a str) -> Option<Self> {
        let percent = memchr::memrchr(b'%', row.as_bytes())?;
        let (mut rest, margin) = last_word(&row[..percent]);
        let mut figures = [""; 8];
        for figure in figures.iter_mut().rev() {
            (rest, *figure) = last_word(rest);
        }
        let (hz, mean) = (grouped_number(figures[0])?, grouped_number(figures[3])?);
        Some(Self {
            name: Some(rest.trim_ascii_end()).filter(|name| !name.is_empty())?,
            // The mean has only four decimals, so below a millisecond the rate has more digits.
            mean: if mean < 1.0 { 1000.0 / hz } else { mean },
            margin: grouped_number(margin.trim_start_matches(|c: char| !c.is_ascii_alphanumeric()))
                .unwrap_or(f64::NAN),
            samples: Some(first_word(&row[percent + 1..]).0).filter(|samples| !samples.is_empty())?,
        })
    }

    /// The count is set to the right of a column as wide as its title, or wider.
    fn may_be_cut(&self, log: &str) -> bool {
        let padding =
            || log[..scan::offset(log, self.samples)].bytes().rev().take_while(|&byte| byte == b' ').count();
        scan::is_unterminated(log, self.samples) && padding() + self.samples.len() < "  samples".len()
    }
}
