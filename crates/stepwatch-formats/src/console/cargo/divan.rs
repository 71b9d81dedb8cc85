//! Divan's table: a tree of names, with the columns `fastest │ slowest │ median │ mean │ samples │ iters`.

use stepwatch_model::{Outcome, Unit};

use super::rows::Rows;
use crate::ReadError;
use crate::console::scan::{self, first_word, last_word, number};
use crate::results::metric::{ALLOCATED_BYTES, ALLOCATIONS, TIME};
use crate::results::{Harness, Metric, Shape, Sink};

pub(in crate::console) const CONSOLE: Harness =
    Harness { name: "divan", shape: Shape::Log { markers: &["│ slowest"], read } };

const BAR: &str = "│";

/// Far above any real name. Every name repeats its groups', which would else take quadratic memory.
const MAX_GROUP_BYTES: usize = 2048;

/// The allocation profiler's headings, with the metrics for the count and the size below each.
const TALLIES: [(&str, [&str; 2]); 5] = [
    ("alloc:", [ALLOCATIONS, ALLOCATED_BYTES]),
    ("max alloc:", ["peak_allocations", "peak_allocated_bytes"]),
    ("dealloc:", ["deallocations", "deallocated_bytes"]),
    ("grow:", ["grows", "grown_bytes"]),
    ("shrink:", ["shrinks", "shrunk_bytes"]),
];

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let mut reader = Reader { log, rows: Rows::new(log), ..Reader::default() };
    for line in scan::lines(log) {
        reader.read_line(line);
        reader.rows.flush_if_many(sink);
        if reader.path.len() > MAX_GROUP_BYTES {
            let problem = "the names of these groups are longer than 2 KiB together; shorten them";
            return Err(sink.error(scan::line_number(log, line), problem));
        }
    }
    if let Some(name) = reader.running.or(reader.childless) {
        return Err(scan::cut_short(sink, scan::line_number(log, name), name));
    }
    if let Some(line) = reader.cut_row {
        return Err(scan::cut_short(sink, scan::line_number(log, line), reader.rows.last_name()));
    }
    if reader.is_open {
        sink.note(None, "Divan's table ends before its last branch, so later benchmarks are missing");
    }
    reader.rows.finish(sink);
    Ok(())
}

#[derive(Default)]
struct Reader<'a> {
    log: &'a str,
    rows: Rows<'a>,
    /// The groups above the current row, each followed by `::`, and where each ends.
    path: String,
    group_ends: Vec<usize>,
    /// More branches are to come. Other programs draw trees too.
    is_open: bool,
    /// Named, with its cells still to come.
    running: Option<&'a str>,
    childless: Option<&'a str>,
    /// Rows without a branch belong to the benchmark above.
    takes_details: bool,
    tally: Option<[&'static str; 2]>,
    cut_row: Option<&'a str>,
    spelling: String,
}

struct Cells<'a> {
    /// With the name, where there is one: no bar stands between them.
    fastest: &'a str,
    slowest: &'a str,
    median: &'a str,
    is_complete: bool,
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, line: &'a str) {
        let branch = Branch::of(line).filter(|_| self.is_open);
        let cells = Cells::of(branch.as_ref().map_or_else(|| after_tree(line), |branch| branch.rest));
        match (branch, cells) {
            (Some(branch), cells) => self.read_branch(&branch, cells),
            (None, Some(cells)) if cells.slowest == "slowest" => {
                self.give_up(Outcome::Failed, "");
                let root = last_word(cells.fastest).0.trim_ascii();
                (self.is_open, self.takes_details) = (true, false);
                self.leave_groups(0);
                self.enter_group(root);
            }
            (None, Some(cells)) => match self.running {
                Some(name) => self.read_result(name, &cells),
                None if self.takes_details => self.read_detail(&cells),
                None => {}
            },
            (None, None) if self.is_open || self.running.is_some() || self.takes_details => {
                self.read_print(line)
            }
            (None, None) => {}
        }
    }

    fn read_print(&mut self, line: &'a str) {
        if let Some(reason) = super::death(self.log, line) {
            self.give_up(Outcome::Failed, reason);
            (self.is_open, self.takes_details, self.childless) = (false, false, None);
        } else if line.is_empty() && !self.is_open {
            self.takes_details = false;
        } else if self.takes_details
            && scan::is_unterminated(self.log, line)
            && line.contains(['│', '├', '╰'])
        {
            self.cut_row = Some(line);
        }
    }

    fn read_branch(&mut self, branch: &Branch<'a>, cells: Option<Cells<'a>>) {
        // A function that never calls its `Bencher` leaves its row empty.
        self.give_up(Outcome::Skipped, "");
        self.leave_groups(branch.depth);
        (self.takes_details, self.childless, self.is_open) = (false, None, !branch.is_last_of_all);
        let Some(cells) = cells else {
            let (name, printed) = scan::split_once(branch.rest, "  ").unwrap_or((branch.rest, ""));
            self.running = Some(name);
            return self.read_print(printed);
        };
        let left = cells.fastest.trim_ascii_end();
        if let Some(name) = left.strip_suffix("(ignored)") {
            self.running = Some(name.trim_ascii_end());
            self.give_up(Outcome::Skipped, "");
        } else if cells.median.is_empty() {
            self.is_open = true;
            self.enter_group(left);
        } else {
            let name = last_word(last_word(left).0).0.trim_ascii_end();
            self.running = Some(name);
            self.read_result(name, &cells);
        }
    }

    fn read_result(&mut self, name: &'a str, cells: &Cells) {
        let Some((value, unit)) = quantity(cells.median).filter(|_| cells.is_complete) else { return };
        self.rows.start([&self.path, name].concat(), name);
        let metric = self.rows.metrics.id(unit, || time_metric(unit));
        self.rows.add(metric, value);
        (self.running, self.takes_details, self.tally) = (None, true, None);
    }

    fn read_detail(&mut self, cells: &Cells) {
        let Some((value, unit)) = quantity(cells.median) else {
            let heading = cells.fastest.trim_ascii_end();
            self.tally = TALLIES.iter().find(|(known, _)| *known == heading).map(|&(_, names)| names);
            return;
        };
        let metric = match self.tally {
            Some([count, size]) => {
                let (name, unit) = if unit.is_empty() { (count, "allocs") } else { (size, unit) };
                self.spelling.clear();
                self.spelling.extend([name, unit]);
                self.rows.metrics.id(&self.spelling, || Metric::new(name, unit))
            }
            None => self.rows.metrics.id(unit, || rate_metric(unit)),
        };
        self.rows.add(metric, value);
    }

    fn give_up(&mut self, outcome: Outcome, reason: &'a str) {
        if let Some(name) = self.running.take() {
            self.rows.unmeasured([&self.path, name].concat(), name, outcome, reason);
        }
    }

    fn enter_group(&mut self, name: &'a str) {
        self.path.extend([name, "::"]);
        self.group_ends.push(self.path.len());
        self.childless = Some(name);
    }

    fn leave_groups(&mut self, kept: usize) {
        self.group_ends.truncate(kept);
        self.path.truncate(self.group_ends.last().copied().unwrap_or(0));
    }
}

struct Branch<'a> {
    /// How many groups are above it, the root included.
    depth: usize,
    is_last_of_all: bool,
    rest: &'a str,
}

impl<'a> Branch<'a> {
    fn of(mut line: &'a str) -> Option<Self> {
        let (mut depth, mut are_groups_last) = (1, true);
        loop {
            if let Some(rest) = line.strip_prefix("├─ ") {
                return Some(Self { depth, is_last_of_all: false, rest });
            } else if let Some(rest) = line.strip_prefix("╰─ ") {
                return Some(Self { depth, is_last_of_all: are_groups_last, rest });
            }
            let continued = line.strip_prefix("│  ");
            are_groups_last &= continued.is_none();
            line = continued.or_else(|| line.strip_prefix("   "))?;
            depth += 1;
        }
    }
}

impl<'a> Cells<'a> {
    /// From the right, since bars also draw the tree.
    fn of(row: &'a str) -> Option<Self> {
        let bytes = row.as_bytes();
        let starts = memchr::memrchr_iter(BAR.as_bytes()[0], bytes);
        let mut bars = starts.filter(|&at| bytes[at..].starts_with(BAR.as_bytes()));
        let [iters, _, mean, median, slowest] =
            [bars.next()?, bars.next()?, bars.next()?, bars.next()?, bars.next()?];
        let cell = |bar: usize, end: usize| row[bar + BAR.len()..end].trim_ascii();
        Some(Self {
            fastest: &row[..slowest],
            slowest: cell(slowest, median),
            median: cell(median, mean),
            is_complete: !cell(iters, row.len()).is_empty(),
        })
    }
}

fn after_tree(mut line: &str) -> &str {
    while let Some(rest) = line.trim_ascii_start().strip_prefix(BAR) {
        line = rest;
    }
    line.trim_ascii_start()
}

fn quantity(cell: &str) -> Option<(f64, &str)> {
    let (value, unit) = first_word(cell);
    Some((number(value)?, unit.trim_ascii_start()))
}

fn time_metric(unit: &str) -> Metric {
    let mut metric = Metric::new(TIME, if unit == "m" { "min" } else { unit });
    if unit == "d" {
        (metric.scale.unit, metric.scale.factor) = (Unit::Nanoseconds, 86_400e9);
    }
    metric
}

fn rate_metric(unit: &str) -> Metric {
    let counters = [("item/s", "items/s"), ("char/s", "chars/s"), ("Hz", "cycles/s")];
    let counted = counters.into_iter().find_map(|(suffix, rate)| {
        let power = ["", "K", "M", "G", "T", "P"]
            .iter()
            .position(|&prefix| unit.strip_suffix(suffix) == Some(prefix))?;
        let mut metric = Metric::of_unit(rate);
        metric.scale.factor = 1000f64.powi(power as i32);
        Some(metric)
    });
    counted.unwrap_or_else(|| Metric::of_unit(unit))
}
