//! JMH's JSON and CSV, and the names and metrics that its console output shares with them.

mod csv;
mod json;

use foldhash::HashMap;
use stepwatch_model::{Better, Labels};

use crate::message::{Tally, counted, quoted};
use crate::number::parse_short;
use crate::results::metric::ALLOCATED_BYTES;
use crate::results::{BenchmarkId, Harness, Metric, Shape, Sink};
use crate::text::{clean_name, same_text};

pub(crate) const NAME: &str = "jmh";

pub(crate) const OUTPUTS: &[Harness] = &[
    Harness { name: NAME, shape: Shape::JsonList { recognises: json::recognises, read: json::read } },
    Harness { name: NAME, shape: Shape::AnyLog(csv::read) },
];

/// `package.Class.method(size=10, order=asc)`
pub(crate) fn name(
    method: &str,
    parameters: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
) -> String {
    let mut name = String::new();
    write_name(&mut name, method, parameters);
    name
}

/// Replaces `name` with what [`name`] gives.
pub(crate) fn write_name(
    name: &mut String,
    method: &str,
    parameters: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
) {
    name.clear();
    name.push_str(method);
    for (key, value) in parameters {
        if name.len() == method.len() {
            name.push('(')
        } else {
            name.push_str(", ")
        }
        name.push_str(key.as_ref());
        name.push('=');
        name.push_str(value.as_ref());
    }
    if name.len() > method.len() {
        name.push(')');
    }
}

/// JMH prints the locale's decimal mark, and never groups digits.
pub(crate) fn number(text: &str) -> Option<f64> {
    if let Some(number) = parse_short(text.as_bytes()) {
        return Some(number.value);
    }
    fast_float2::parse(text).ok().or_else(|| fast_float2::parse(text.replacen(',', ".", 1)).ok())
}

/// The config of the latest result, which is nearly always that of the next.
#[derive(Default)]
pub(crate) struct Config {
    mode: String,
    threads: String,
    labels: Labels,
    /// A benchmark that has it.
    example: Option<BenchmarkId>,
}

impl Config {
    /// The mode is always there, so that adding a second one to a benchmark does not rename the first.
    fn new(mode: &str, threads: &str) -> Self {
        let pairs = [("mode", mode), ("threads", if threads == "1" { "" } else { threads })];
        let given = pairs.into_iter().filter(|(_, value)| !value.is_empty());
        let labels = given.map(|(key, value)| (key.into(), clean_name(value))).collect();
        Self { mode: mode.into(), threads: threads.into(), labels, example: None }
    }

    #[inline]
    pub fn of(&mut self, mode: &str, threads: &str) -> &Labels {
        if !same_text(&self.mode, mode) || !same_text(&self.threads, threads) {
            *self = Self::new(mode, threads);
        }
        &self.labels
    }

    /// The benchmark in the config [`Self::of`] that mode and those threads.
    pub fn benchmark(&mut self, name: &str, mode: &str, threads: &str, sink: &mut Sink) -> BenchmarkId {
        self.of(mode, threads);
        match self.example {
            Some(example) => sink.benchmark(name).in_config_of(example),
            None => *self.example.insert(sink.benchmark_in(name, &self.labels)),
        }
    }
}

#[derive(Default)]
pub(crate) struct Metrics {
    /// That of the latest primary result, with its unit.
    primary: Option<(String, Metric)>,
    /// By label and unit.
    known: HashMap<String, Metric>,
    key: String,
    left_out: Tally<String>,
}

impl Metrics {
    /// The primary result has no label. `None` for a secondary one that is no metric.
    pub fn get(&mut self, label: &str, unit: &str) -> Option<&Metric> {
        // Older versions start a profiler's labels with a middle dot.
        let label = label.trim_start_matches('·');
        if label.is_empty() {
            self.primary.take_if(|(known, _)| !same_text(known, unit));
            return Some(&self.primary.get_or_insert_with(|| (unit.into(), metric_of("", unit))).1);
        } else if follows_speed(label) {
            self.left_out.add(|| quoted(label));
            return None;
        } else if is_percentile(label) {
            return None;
        }
        self.key.clear();
        self.key.extend([label, "\n", unit]);
        if !self.known.contains_key(&self.key) {
            self.known.insert(self.key.clone(), metric_of(label, unit));
        }
        self.known.get(&self.key)
    }

    pub fn finish(self, sink: &mut Sink) {
        if let Some(first) = self.left_out.first {
            let figures = counted(self.left_out.count, "figure");
            sink.note(None, format!("left out {figures} of the garbage collector, such as {first}, since totals and rates rise when the code gets faster; those per operation are kept"));
        }
    }
}

/// `p0.99` or `method·p0.99`, which only sums up the histogram.
fn is_percentile(name: &str) -> bool {
    let last = name.rsplit(['·', ':']).next().unwrap_or(name);
    last.starts_with("p0.") || last == "p1.00"
}

/// Faster code does more operations in an iteration, so it allocates and collects more in that time.
fn follows_speed(name: &str) -> bool {
    name.starts_with("gc.") && !name.ends_with(".norm")
}

fn metric_of(name: &str, unit: &str) -> Metric {
    match name {
        "" => Metric::of_unit(unit),
        "gc.alloc.rate.norm" => Metric::new(ALLOCATED_BYTES, unit),
        _ if name == "IPC" => Metric::new(name, unit).better(Better::Higher),
        _ => Metric::new(name, if unit == "#/op" { "" } else { unit }),
    }
}
