//! Rust's `#[bench]`, the `bencher` crate, and Criterion.rs's `--output-format bencher`:
//! `test NAME ... bench: 1,234.5 ns/iter (+/- 67) = 890 MB/s`.

use foldhash::HashMap;
use jiter::JsonValue;
use stepwatch_model::{Better, Outcome};

use super::rows::Rows;
use crate::ReadError;
use crate::console::scan::{self, first_word, grouped_number};
use crate::json::Json;
use crate::results::metric::{BYTES_PER_SECOND, TIME};
use crate::results::{Harness, Metric, Shape, Sink, error_bar};

pub(in crate::console) const CONSOLE: Harness =
    Harness { name: "libtest", shape: Shape::Log { markers: &["bench:", "error: bench failed"], read } };

pub(in crate::console) const JSON: Harness = Harness {
    name: "libtest",
    shape: Shape::Json { recognises: |event| event.field("type").text() == Some("bench"), read: read_event },
};

/// Its default, since the line does not say.
const CRITERION_SAMPLES: f64 = 100.0;

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let mut reader = Reader { log, rows: Rows::new(log), run: Run::default() };
    reader.rows.yields_as = Some(CONSOLE.name);
    let unfinished = scan::lines(log).find_map(|line| {
        reader.rows.flush_if_many(sink);
        reader.read_line(line).err()
    });
    let is_benchmark = |_: &&str| reader.run.has_benchmarks || reader.run.running.is_some_and(is_padded);
    if let Some(name) = unfinished.or(reader.run.running.filter(is_benchmark)) {
        return Err(scan::cut_short(sink, scan::line_number(log, name), name));
    }
    reader.end_run();
    reader.rows.finish(sink);
    Ok(())
}

struct Reader<'a> {
    log: &'a str,
    rows: Rows<'a>,
    run: Run<'a>,
}

/// The output of one executable. Names keep their padding here.
#[derive(Default)]
struct Run<'a> {
    running: Option<&'a str>,
    /// Criterion prints no `running 3 tests`.
    is_announced: bool,
    has_benchmarks: bool,
    name_width: usize,
    /// Tests among them: `cargo bench` lists every test as ignored.
    unmeasured: Vec<(&'a str, Outcome)>,
    reasons: HashMap<&'a str, &'a str>,
    /// Whose captured output is being printed.
    explained: Option<&'a str>,
}

impl<'a> Reader<'a> {
    /// The error is the name of the benchmark that the output stops in.
    fn read_line(&mut self, line: &'a str) -> Result<(), &'a str> {
        let text = line.trim_ascii_start();
        if let Some(rest) = text.strip_prefix("test ") {
            if let Some((name, status)) = scan::split_once(rest, " ...") {
                if let Some(abandoned) = self.run.running.replace(name) {
                    self.run.unmeasured.push((abandoned, Outcome::Failed));
                }
                return self.read_status(name, status.trim_ascii());
            }
            if self.run.has_benchmarks && scan::is_unterminated(self.log, rest) && !rest.starts_with("result")
            {
                return Err(rest);
            }
        }
        let starts_target = text.starts_with("Running ") && self.run.running.is_none();
        if starts_target
            || text.strip_prefix("running ").is_some_and(|rest| scan::is_count(first_word(rest).0))
        {
            self.end_run();
            self.run.is_announced = !starts_target;
        } else if text.starts_with("test result: ") {
            self.run.is_announced = false;
        } else if let Some(reason) = super::death(self.log, text) {
            self.run.has_benchmarks |= text.starts_with("error: bench failed");
            self.run.unmeasured.extend(self.run.running.map(|name| (name, Outcome::Failed)));
            if let Some(name) = self.run.running.take().or(self.run.explained.take()) {
                self.run.reasons.insert(name.trim_ascii(), reason);
            }
        } else if let Some(name) = self.run.running {
            return self.read_status(name, text.trim_ascii());
        } else if let Some(heading) = text.strip_prefix("---- ") {
            self.run.explained = heading.trim_ascii_end().strip_suffix(" stdout ----");
        }
        Ok(())
    }

    /// Prints and error messages can come between a name and its status.
    fn read_status(&mut self, name: &'a str, status: &'a str) -> Result<(), &'a str> {
        if let Some((_, result)) = scan::split_once(status, "bench:") {
            return self.read_result(name, result);
        }
        match status.split_once(", ").unwrap_or((status, "")) {
            ("ok", _) => {}
            ("FAILED", _) => self.run.unmeasured.push((name, Outcome::Failed)),
            ("ignored", reason) => {
                self.run.unmeasured.push((name, Outcome::Skipped));
                self.run.reasons.extend((!reason.is_empty()).then_some((name.trim_ascii(), reason)));
            }
            _ => return Ok(()),
        }
        self.run.running = None;
        Ok(())
    }

    fn read_result(&mut self, name: &'a str, result: &'a str) -> Result<(), &'a str> {
        let (printed, rest) = first_word(result);
        let (unit, rest) = first_word(rest);
        let after_range =
            rest.trim_ascii_start().strip_prefix("(+/-").and_then(|rest| scan::split_once(rest, ")"));
        let (Some(value), Some((range, after_range))) = (grouped_number(printed), after_range) else {
            return if scan::is_last(self.log, result) { Err(name) } else { Ok(()) };
        };
        self.rows.start(name.trim_ascii(), name);
        let metric = self.rows.metrics.id(unit, || metric(unit));
        let spread = grouped_number(range.trim_ascii()).unwrap_or(f64::NAN);
        // Criterion prints no decimals, and a deviation in place of the range.
        let is_range = self.run.is_announced || printed.as_bytes().contains(&b'.');
        let error =
            if is_range { error_of_range(spread) } else { error_bar::of_median(spread, CRITERION_SAMPLES) };
        let error = error_bar::with_rounding(error, printed);
        self.rows.add_with_error(metric, value, error);
        if let Some(rate) = after_range.trim_ascii().strip_prefix('=') {
            match rate.strip_suffix("MB/s").and_then(|rate| grouped_number(rate.trim_ascii())) {
                Some(rate) => {
                    let metric = self.rows.metrics.id("MB/s", || Metric::of_unit("MB/s"));
                    self.rows.add_with_error(metric, rate, error_of_rate(rate, error / value));
                }
                None if scan::is_last(self.log, rate) => return Err(name),
                None => {}
            }
        }
        (self.run.running, self.run.has_benchmarks, self.run.name_width) = (None, true, name.len());
        Ok(())
    }

    fn end_run(&mut self) {
        let mut run = std::mem::take(&mut self.run);
        run.unmeasured.extend(run.running.map(|name| (name, Outcome::Failed)));
        for (name, outcome) in run.unmeasured {
            let is_benchmark = is_padded(name)
                || name.len() == run.name_width
                || outcome == Outcome::Failed && run.has_benchmarks;
            if is_benchmark {
                let reason = run.reasons.get(name.trim_ascii()).copied().unwrap_or_default();
                self.rows.unmeasured(name.trim_ascii(), name, outcome, reason);
            }
        }
    }
}

/// libtest pads the names of benchmarks to one width, and never those of tests.
fn is_padded(name: &str) -> bool {
    name.ends_with(' ')
}

/// libtest takes 50 samples, moves the outer 5% on each side to the nearest of the rest, and gives their
/// range. For normal samples that is 3.1 standard deviations.
fn error_of_range(range: f64) -> f64 {
    error_bar::of_median(range / 3.1, 50.0)
}

/// The rate follows from the time, and is cut to a whole number.
fn error_of_rate(rate: f64, relative_error: f64) -> f64 {
    error_bar::with_rounding(rate * relative_error, "1")
}

fn metric(unit: &str) -> Metric {
    let metric = Metric::of_unit(unit);
    if unit.ends_with("/s") { metric.better(Better::Higher) } else { metric }
}

/// An event of `-Z unstable-options --format json`.
fn read_event(event: &JsonValue, sink: &mut Sink) -> Result<(), String> {
    let (Some(name), Some(median)) = (event.field("name").text(), event.field("median").number()) else {
        return Err("this `bench` event lacks a `name` or a `median`, which libtest always writes".into());
    };
    let benchmark = sink.benchmark(name);
    sink.next_process();
    sink.estimate(benchmark, &Metric::new(TIME, "ns"), median);
    let error = error_of_range(event.field("deviation").number().unwrap_or(f64::NAN));
    sink.standard_error(error);
    // Despite its name, it is the console's decimal figure.
    if let Some(rate) = event.field("mib_per_second").number() {
        sink.estimate(benchmark, &Metric::new(BYTES_PER_SECOND, "MB/s"), rate);
        sink.standard_error(error_of_rate(rate, error / median));
    }
    Ok(())
}
