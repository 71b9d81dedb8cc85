//! What pyperf and pyperformance print: `NAME: Mean +- std dev: 1.13 us +- 0.84 us`, and with `-v` each value.

use super::scan::{self, Metrics, first_word, number};
use crate::ReadError;
use crate::results::metric::{PEAK_MEMORY, TIME};
use crate::results::{ByBenchmark, Harness, Metric, Shape, Sink, error_bar};

pub(super) const CONSOLE: Harness = Harness { name: "pyperf", shape: Shape::Log { markers: &[LABEL], read } };

const LABEL: &str = " +- std dev: ";

/// What the JSON calls the benchmark of `pyperf timeit`, which prints no name.
const UNNAMED: &str = "timeit";

/// How many processes pyperf starts by default.
const USUAL_RUNS: f64 = 20.0;

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let mut reader = Reader::default();
    let (mut lines, mut previous) = (scan::lines(log).peekable(), "");
    while let Some(line) = lines.next() {
        let text = line.trim_ascii();
        if let Some((name, figures)) = result(text) {
            let name = if name.is_empty() { reader.heading.unwrap_or(UNNAMED) } else { name };
            // `--stats` gives the result among the statistics, and again below them.
            let is_statistic = previous.starts_with("Median +- MAD:") && reader.heading.is_none();
            match Figures::of(figures) {
                Some(figures) if is_statistic => reader.statistic = Some(figures),
                Some(figures) => reader.add(name, figures, sink),
                None if lines.peek().is_none() && !figures.contains("->") => {
                    return Err(scan::cut_short(sink, scan::line_number(log, line), name));
                }
                None => {}
            }
        } else {
            reader.read_other(text, previous);
        }
        previous = text;
    }
    if let Some(figures) = reader.statistic.take() {
        reader.add(UNNAMED, figures, sink);
    }
    if reader.runs.is_some() {
        sink.note(None, "pyperf's last benchmark has no result, so it failed or the log is cut short");
    }
    Ok(())
}

#[derive(Default)]
struct Reader<'a> {
    /// Of `pyperf stats`, or of pyperformance's report.
    heading: Option<&'a str>,
    /// How many processes have measured the benchmark whose result is to come.
    runs: Option<f64>,
    /// With `-v`: the run, and a value with its unit.
    values: Vec<(f64, f64, &'a str)>,
    statistic: Option<Figures<'a>>,
    /// The figures that each benchmark had last.
    latest: ByBenchmark<&'a str>,
    metrics: Metrics,
}

struct Figures<'a> {
    text: &'a str,
    printed: &'a str,
    mean: (f64, &'a str),
    deviation: (f64, &'a str),
}

impl<'a> Reader<'a> {
    fn read_other(&mut self, text: &'a str, previous: &'a str) {
        let is_all = |mark: u8| !text.is_empty() && text.bytes().all(|byte| byte == mark);
        if let Some(name) = text.strip_prefix("### ").and_then(|rest| rest.strip_suffix(" ###")) {
            self.heading = Some(name);
        } else if is_all(b'-') && text.len() == previous.chars().count() {
            self.heading = Some(previous);
        } else if is_all(b'.') && text.len() > 1 {
            // A dot for each process, and the first only calibrates.
            (self.runs, self.heading) = (Some(text.len() as f64 - 1.0), None);
        } else if let Some(count) = text.strip_prefix("Number of run with values: ") {
            self.runs = number(count);
        } else if text.starts_with("Run ") && scan::contains(text, " value") && text.ends_with(['s', 'p']) {
            self.runs = Some(self.runs.unwrap_or(0.0) + 1.0);
        } else if let Some((_, value)) =
            text.strip_prefix("- value ").and_then(|rest| scan::split_once(rest, ": "))
        {
            let (value, rest) = first_word(value);
            let unit = Some(first_word(rest).0).filter(|unit| is_unit(unit));
            self.values.extend(
                self.runs.zip(number(value)).zip(unit).map(|((run, value), unit)| (run, value, unit)),
            );
        }
    }

    fn add(&mut self, name: &'a str, figures: Figures<'a>, sink: &mut Sink) {
        let (runs, values) = (self.runs.take(), std::mem::take(&mut self.values));
        (self.heading, self.statistic) = (None, None);
        let benchmark = sink.benchmark(name);
        // A report repeats the results of the run above it.
        if self.latest.insert(benchmark, figures.text) == Some(figures.text) && runs.is_none() {
            return;
        }
        for run in values.chunk_by(|a, b| a.0 == b.0) {
            sink.next_process();
            for &(_, value, unit) in run {
                sink.samples(benchmark, self.metrics.get(unit, || metric(unit)), [value]);
            }
        }
        if values.is_empty() {
            let ((mean, unit), (deviation, own)) = (figures.mean, figures.deviation);
            let deviation = deviation * self.metrics.get(own, || metric(own)).scale.factor;
            let metric = self.metrics.get(unit, || metric(unit));
            // The values of one process share its luck, so only processes count.
            let error = error_bar::of_mean(deviation / metric.scale.factor, runs.unwrap_or(USUAL_RUNS));
            sink.next_process();
            sink.estimate(benchmark, metric, mean);
            sink.standard_error(error_bar::with_rounding(error, figures.printed));
        }
    }
}

/// The name, which may be empty, and the figures. Before version 1.0 pyperf gave the median.
fn result(text: &str) -> Option<(&str, &str)> {
    let (before, figures) =
        scan::split_once(text, LABEL).or_else(|| Some((text.strip_suffix(LABEL.trim_ascii_end())?, "")))?;
    let name = before.strip_suffix("Mean").or_else(|| before.strip_suffix("Median"))?;
    Some((if name.is_empty() { name } else { name.strip_suffix(": ")? }, figures))
}

impl<'a> Figures<'a> {
    /// `None` for a comparison, `A +- B -> C +- D`.
    fn of(text: &'a str) -> Option<Self> {
        let mut words = text.split_ascii_whitespace();
        let [Some(printed), Some(unit), Some("+-"), Some(deviation), Some(own), None] =
            std::array::from_fn(|_| words.next())
        else {
            return None;
        };
        let is_whole = is_unit(unit) && is_unit(own);
        is_whole.then_some(Self {
            text,
            printed,
            mean: (number(printed)?, unit),
            deviation: (number(deviation)?, own),
        })
    }
}

fn is_unit(word: &str) -> bool {
    matches!(word, "sec" | "ms" | "us" | "ns" | "byte" | "bytes" | "KiB" | "MiB" | "kB" | "MB")
}

/// Sizes were always binary, though older versions wrote `kB` and `MB`.
fn metric(unit: &str) -> Metric {
    match unit {
        "byte" | "bytes" => Metric::new(PEAK_MEMORY, "B"),
        "kB" | "KiB" => Metric::new(PEAK_MEMORY, "KiB"),
        "MB" | "MiB" => Metric::new(PEAK_MEMORY, "MiB"),
        _ => Metric::new(TIME, unit),
    }
}
