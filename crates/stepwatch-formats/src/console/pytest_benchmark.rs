//! pytest-benchmark's tables, one for each group, with the columns that `--benchmark-columns` chose.

use stepwatch_model::{Labels, Outcome};

use super::scan::{self, Metrics, grouped_number, last_word};
use crate::ReadError;
use crate::results::metric::TIME;
use crate::results::{Distinct, Harness, Metric, Shape, Sink, error_bar};

pub(super) const CONSOLE: Harness =
    Harness { name: "pytest-benchmark", shape: Shape::Log { markers: &[HEADER], read } };

const HEADER: &str = "Name (time in ";

/// What `--benchmark-compare` adds to the names of this run's results.
const NOW: &str = " (NOW)";

/// The columns that are read. Of the first four, the first that a table has is the benchmark's time.
const TITLES: [&str; 7] = ["Median", "Mean", "OPS", "Min", "IQR", "StdDev", "Rounds"];

struct Table<'a> {
    unit: &'a str,
    /// How many operations a second one unit of `OPS` is.
    ops_factor: f64,
    /// For each column, its place among the `TITLES`.
    columns: Vec<Option<usize>>,
    /// One stands below the header, and one below the last row.
    rules: u8,
}

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let compares = scan::contains(log, NOW);
    let (mut names, mut metrics) = (Distinct::default(), Metrics::default());
    let (mut table, mut last_row, mut follows_tables) = (None::<Table>, "", false);
    for line in scan::lines(log).map(str::trim_ascii) {
        if let Some(next) = Table::with_header(line) {
            if !next.columns.iter().flatten().any(|&title| title < 4) && !scan::is_last(log, line) {
                let problem = "this table has no time; add `median` to `--benchmark-columns`";
                return Err(sink.error(scan::line_number(log, line), problem));
            }
            (table, last_row) = (Some(next), line);
        } else if let Some(open) = &mut table {
            if line.starts_with("-----") && line.ends_with("-----") {
                open.rules += 1;
                table.take_if(|table| table.rules == 2);
                follows_tables = true;
            } else if let Some((name, figures)) = open.row(line).filter(|_| !scan::is_unterminated(log, line))
            {
                last_row = line;
                if compares && is_saved(name) {
                    continue;
                }
                let name = name.strip_suffix(NOW).unwrap_or(name);
                let benchmark = names.benchmark(sink, name, &Labels::new());
                let metric = metrics.get(open.unit, || Metric::new(TIME, open.unit));
                let (time, error) = time_of(figures, 1e9 / (open.ops_factor * metric.scale.factor));
                sink.next_process();
                sink.estimate(benchmark, metric, time);
                sink.standard_error(error);
            }
        } else if line == "Legend:" {
            names = Distinct::default();
        } else if line.starts_with('=') && line.contains(" test session starts ") {
            follows_tables = false;
        } else if let Some((name, reason)) = failure(line).filter(|_| follows_tables) {
            let benchmark = sink.benchmark(name);
            sink.unmeasured(benchmark, Outcome::Failed, reason);
        }
    }
    match table {
        Some(_) => Err(scan::cut_short(
            sink,
            scan::line_number(log, last_row),
            scan::split_once(last_row, "  ").map_or(last_row, |(name, _)| name),
        )),
        None => Ok(()),
    }
}

impl<'a> Table<'a> {
    fn with_header(line: &'a str) -> Option<Self> {
        let (unit, titles) = scan::split_once(line.strip_prefix(HEADER)?, ")")?;
        let (mut columns, mut ops_factor) = (Vec::new(), 1.0);
        for title in titles.split_ascii_whitespace() {
            match title {
                "(Kops/s)" => ops_factor = 1e3,
                "(Mops/s)" => ops_factor = 1e6,
                // `--between` sets saved runs side by side, and none of them is this run.
                _ if !title.bytes().all(|byte| byte.is_ascii_alphabetic()) => return None,
                _ => columns.push(TITLES.iter().position(|known| *known == title)),
            }
        }
        Some(Self { unit, ops_factor, columns, rules: 0 })
    }

    /// From the right, since a name may hold anything. A figure may have its ratio to the best after it.
    fn row(&self, line: &'a str) -> Option<(&'a str, [f64; 7])> {
        let (mut rest, mut figures) = (line, [f64::NAN; 7]);
        for &title in self.columns.iter().rev() {
            let mut word;
            (rest, word) = last_word(rest);
            if word.starts_with('(') {
                (rest, word) = last_word(rest);
            }
            match title {
                Some(title) => figures[title] = grouped_number(word)?,
                None if word.starts_with(|c: char| c.is_ascii_digit()) => {}
                None => return None,
            }
        }
        Some((rest.trim_ascii_end(), figures)).filter(|(name, _)| !name.is_empty())
    }
}

/// The time and its standard error. `at_one_op` is the time at which `OPS` shows 1.
fn time_of([median, mean, ops, min, range, deviation, rounds]: [f64; 7], at_one_op: f64) -> (f64, f64) {
    if !median.is_nan() {
        (median, error_bar::of_median_by_quartiles(range, deviation, rounds))
    } else if !mean.is_nan() || !ops.is_nan() {
        (if mean.is_nan() { at_one_op / ops } else { mean }, error_bar::of_mean(deviation, rounds))
    } else {
        (min, f64::NAN)
    }
}

/// `test_a (0001_abc)`, which is from an earlier run.
fn is_saved(name: &str) -> bool {
    let source = name.strip_suffix(')').and_then(|name| name.rsplit_once(" (")).map(|(_, source)| source);
    source.and_then(|source| source.rsplit('/').next()?.get(..4)).is_some_and(scan::is_count)
}

/// `FAILED test_a.py::TestB::test_c[1] - ValueError`, by the name that the table would give it.
fn failure(line: &str) -> Option<(&str, &str)> {
    let rest = line.strip_prefix("FAILED ").or_else(|| line.strip_prefix("ERROR "))?;
    let (test, reason) = scan::split_once(rest, " - ").unwrap_or((rest, ""));
    let (path, _) = test.split_once('[').unwrap_or((test, ""));
    Some((&test[path.rfind("::")? + 2..], reason))
}
