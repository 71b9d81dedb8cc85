//! The rows of one process, in whichever form they were written.

use std::borrow::Cow;

use stepwatch_model::{Outcome, Unit};

use crate::interner::Interner;
use crate::results::metric::{ALLOCATED_BYTES, ALLOCATIONS, CPU_TIME, PEAK_MEMORY, TIME};
use crate::results::{BenchmarkId, ByBenchmark, Metric, Sink, error_bar};
use crate::text::same_text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// The form does not say, so the rows around it must.
    Unmarked,
    Repetition,
    Mean,
    Median,
    Deviation,
    /// A coefficient of variation or a user's own statistic.
    OtherAggregate,
}

/// What the console prints after a counter's value. JSON and CSV do not say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Suffix {
    None,
    PerSecond,
    Seconds,
}

struct Row<'a> {
    name: Cow<'a, str>,
    /// How much of the name is the benchmark's, before any `_mean`.
    stem: usize,
    kind: Kind,
    iterations: u64,
    /// Where its values start.
    values: usize,
}

pub(super) struct Rows<'a> {
    rows: Vec<Row<'a>>,
    /// A place in `metrics`, and a value.
    values: Vec<(usize, f64)>,
    metrics: Vec<Metric>,
    counter_names: Interner,
    /// For each counter's name and each suffix, a place in `metrics`.
    counters: Vec<[Option<usize>; 3]>,
    /// The benchmarks that this process has given repetitions of.
    repeated: ByBenchmark<()>,
}

/// Nanoseconds in a `time_unit`.
pub(super) fn nanoseconds(unit: &str) -> Option<f64> {
    match unit {
        "ns" => Some(1.0),
        "us" => Some(1e3),
        "ms" => Some(1e6),
        "s" => Some(1e9),
        _ => None,
    }
}

impl<'a> Rows<'a> {
    pub fn new() -> Self {
        Self {
            rows: Vec::new(),
            values: Vec::new(),
            metrics: [TIME, CPU_TIME].map(|name| Metric::in_base_unit(name, Unit::Nanoseconds)).into(),
            counter_names: Interner::default(),
            counters: Vec::new(),
            repeated: ByBenchmark::default(),
        }
    }

    /// Starts a row. The times are the wall's and the CPU's, in nanoseconds.
    pub fn push(&mut self, name: Cow<'a, str>, kind: Kind, iterations: u64, times: [f64; 2]) {
        self.rows.push(Row { stem: name.len(), name, kind, iterations, values: self.values.len() });
        self.values.extend(times.into_iter().enumerate());
    }

    /// Adds to the latest row.
    pub fn counter(&mut self, name: &str, suffix: Suffix, value: f64) {
        let id = self.counter_names.intern(name) as usize;
        if id >= self.counters.len() {
            self.counters.resize(id + 1, [None; 3]);
        }
        let metric = *self.counters[id][suffix as usize].get_or_insert_with(|| {
            self.metrics.push(counter_metric(name, suffix));
            self.metrics.len() - 1
        });
        self.values.push((metric, value));
    }

    /// Whether the rows so far have this counter, and only as a rate or a time.
    pub fn always_had_suffix(&mut self, name: &str) -> bool {
        let metrics = self.counters.get(self.counter_names.intern(name) as usize);
        metrics.is_some_and(|metrics| {
            metrics[Suffix::None as usize].is_none() && metrics.iter().any(Option::is_some)
        })
    }

    /// Whether the word is the start of a counter's name that the rows so far have.
    pub fn starts_counter(&self, word: &str) -> bool {
        self.counter_names.iter().any(|name| name.starts_with(word))
    }

    /// Whether the last rows are a mean, or a mean and a median, which a deviation always follows.
    pub fn stops_in_aggregates(&self) -> bool {
        let is_statistic = |row: &Row, stem: &str, end: &str| row.name.strip_prefix(stem) == Some(end);
        let [earlier @ .., before, last] = &self.rows[..] else { return false };
        if let Some(stem) = last.name.strip_suffix("_median") {
            return is_statistic(before, stem, "_mean") && before.iterations == last.iterations;
        }
        // The iterations of an aggregate are the number of repetitions.
        last.name.strip_suffix("_mean").is_some_and(|stem| {
            let repetitions = earlier.iter().chain([before]).filter(|row| row.name == stem).count();
            repetitions > 1 && repetitions as u64 == last.iterations
        })
    }

    pub fn unmeasured(sink: &mut Sink, name: &str, is_error: bool, message: &str) {
        let benchmark = sink.benchmark(name);
        sink.unmeasured(benchmark, if is_error { Outcome::Failed } else { Outcome::Skipped }, message);
    }

    /// Adds the rows so far if they are many and this name starts another benchmark, so that their memory
    /// is reused. Aggregates stay together.
    pub fn flush_before(&mut self, name: &str, sink: &mut Sink) {
        const MANY: usize = 256;
        let is_same = |row: &Row| name.starts_with(row.name.strip_suffix("_mean").unwrap_or(&row.name));
        if self.rows.len() >= MANY && !self.rows.iter().rev().take(MANY).any(is_same) {
            self.flush(sink);
        }
    }

    /// Adds the rows so far, among which a benchmark's aggregates must be complete.
    pub fn flush(&mut self, sink: &mut Sink) {
        mark_aggregates(&mut self.rows);
        // Of the repetitions, the median and the mean, the first that a benchmark has stands for it.
        for wanted in [Kind::Repetition, Kind::Median, Kind::Mean] {
            let mut previous: Option<(&str, BenchmarkId)> = None;
            for (at, row) in self.rows.iter().enumerate().filter(|(_, row)| row.kind == wanted) {
                let name = &row.name[..row.stem];
                let known = previous.filter(|&(other, _)| same_text(other, name));
                let benchmark = known.map_or_else(|| sink.benchmark(name), |(_, benchmark)| benchmark);
                let is_repeat =
                    previous.replace((name, benchmark)).is_some_and(|(_, other)| other == benchmark);
                if !is_repeat && self.repeated.insert(benchmark, ()).is_none() || wanted == Kind::Repetition {
                    let (deviations, count) = (self.deviations_of(at), row.iterations as f64);
                    let error = if wanted == Kind::Mean { error_bar::of_mean } else { error_bar::of_median };
                    for (place, &(metric, value)) in self.values_of(at).iter().enumerate() {
                        sink.estimate(benchmark, &self.metrics[metric], value);
                        if let Some(&(_, deviation)) = deviations.get(place).filter(|(own, _)| *own == metric)
                        {
                            sink.standard_error(error(deviation, count));
                        }
                    }
                }
            }
        }
        self.rows.clear();
        self.values.clear();
    }

    fn values_of(&self, row: usize) -> &[(usize, f64)] {
        &self.values
            [self.rows[row].values..self.rows.get(row + 1).map_or(self.values.len(), |next| next.values)]
    }

    /// The values of the `_stddev` that follows a mean or a median.
    fn deviations_of(&self, row: usize) -> &[(usize, f64)] {
        let stem = |at: usize| &self.rows[at].name[..self.rows[at].stem];
        let is_aggregate = self.rows[row].kind != Kind::Repetition;
        let mut below = (row + 1..self.rows.len()).take(if is_aggregate { 2 } else { 0 });
        let found = below.find(|&at| self.rows[at].kind == Kind::Deviation && stem(at) == stem(row));
        found.map_or(&[], |at| self.values_of(at))
    }

    /// Whether a row of this name was flushed. A process never returns to a benchmark under a new header.
    pub fn has_flushed(&self, name: &str, sink: &mut Sink) -> bool {
        let stem = name.strip_suffix("_mean").unwrap_or(name);
        [name, stem].iter().any(|name| self.repeated.get(sink.benchmark(name)).is_some())
    }

    pub fn next_process(&mut self, sink: &mut Sink) {
        self.flush(sink);
        self.repeated = ByBenchmark::default();
        sink.next_process();
    }
}

/// A real name may end in `_mean`. Aggregates are `_mean` and then others of the same stem and
/// iteration count, `_stddev` among them.
fn mark_aggregates(rows: &mut [Row]) {
    let mut at = 0;
    while let Some(row) = rows.get(at) {
        let stem = row.name.strip_suffix("_mean").filter(|_| row.kind == Kind::Unmarked);
        let statistics = stem.map_or(0, |stem| {
            let siblings = rows[at + 1..].iter().map_while(|other| {
                let statistic = other.name.strip_prefix(stem)?.strip_prefix('_')?;
                // Early versions gave the deviation no iterations.
                let is_alike = other.iterations == row.iterations || other.iterations == 0;
                (is_alike && !statistic.ends_with("mean")).then_some(statistic)
            });
            if siblings.clone().take(2).any(|statistic| statistic == "stddev") {
                1 + siblings.count()
            } else {
                0
            }
        });
        let stem = stem.map_or(0, str::len);
        for row in &mut rows[at..at + statistics] {
            row.stem = stem;
            row.kind = match &row.name[stem..] {
                "_mean" => Kind::Mean,
                "_median" => Kind::Median,
                "_stddev" => Kind::Deviation,
                _ => Kind::OtherAggregate,
            };
        }
        if rows[at].kind == Kind::Unmarked {
            rows[at].kind = Kind::Repetition;
        }
        at += statistics.max(1);
    }
}

fn counter_metric(name: &str, suffix: Suffix) -> Metric {
    match (name, suffix) {
        ("allocs_per_iter", _) => Metric::new(ALLOCATIONS, "allocs"),
        ("max_bytes_used", _) => Metric::new(PEAK_MEMORY, "B"),
        ("total_allocated_bytes" | "net_heap_growth", _) => Metric::new(name, "B"),
        (ALLOCATED_BYTES, _) => Metric::new(name, "B"),
        (_, Suffix::Seconds) => Metric::new(&counter_name(name), "s"),
        (_, Suffix::None) => Metric::by_name(&counter_name(name)),
        (_, Suffix::PerSecond) => {
            let metric = Metric::by_name(&counter_name(name));
            if metric.scale.unit == Unit::Unspecified { Metric::new(&metric.name, "1/s") } else { metric }
        }
    }
}

/// A counter may be called like one of the two times, and must not be taken for it.
fn counter_name(name: &str) -> Cow<'_, str> {
    let is_taken = [TIME, CPU_TIME].contains(&crate::units::canonical_metric(name).as_str());
    if is_taken { format!("{name}_counter").into() } else { name.into() }
}
