//! Gathers what the readers of harnesses find into one set of results.

use std::sync::Arc;

use foldhash::HashSet;
use jiter::JsonValue;
use smallvec::{SmallVec, smallvec};
use stepwatch_model::{Labels, Measurement, Outcome, Process, Results, Unmeasured};

use super::Metric;
use super::configs::Configs;
use super::file_state::{FileState, MAX_FACTS};
use super::places::Places;
use crate::interner::Interner;
use crate::json::Json;
use crate::message::{other_unit, quoted};
use crate::text::clean_name;
use crate::{Note, Place, ReadError};

const MANY_NAMES: usize = 3000;

/// A benchmark in a config.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BenchmarkId {
    pub(super) name: u32,
    /// 0 is the empty config.
    pub(super) config: u32,
}

impl BenchmarkId {
    /// The same name in the config of another benchmark.
    pub fn in_config_of(self, other: Self) -> Self {
        Self { config: other.config, ..self }
    }
}

/// Who added to a measurement last.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Origin {
    file: u32,
    reader: u32,
    process: u64,
}

/// Values go to the current process. Each file starts a new one, and so does each reader of a log.
#[derive(Default)]
pub(crate) struct Sink {
    file: String,
    origin: Origin,
    facts: Arc<Labels>,
    names: Interner,
    likely_names: usize,
    configs: Configs,
    places: Places,
    /// Reused, since most values join a process that exists.
    scaled: Vec<f64>,
    origins: Vec<Origin>,
    /// The measurement that the latest value started a process of, if it was an estimate, and its factor.
    last_estimate: Option<(usize, f64)>,
    results: Results,
    unmeasured: HashSet<(BenchmarkId, &'static str)>,
    pub notes: Vec<Note>,
    file_state: FileState,
}

/// What readers call.
impl Sink {
    /// What messages call the input.
    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn benchmark(&mut self, name: &str) -> BenchmarkId {
        let is_plain = name.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
        // A file that has come this far probably has a new name every few lines, and growing copies.
        if self.names.len() == MANY_NAMES {
            let more = std::mem::take(&mut self.likely_names);
            self.names.reserve(more);
            self.places.reserve(more);
            self.origins.reserve(more);
            self.results.measurements.reserve(more);
        }
        let name = if is_plain {
            self.names.intern(name.trim_ascii())
        } else {
            self.names.intern(&clean_name(name))
        };
        BenchmarkId { name, config: 0 }
    }

    pub fn benchmark_in(&mut self, name: &str, config: &Labels) -> BenchmarkId {
        BenchmarkId { config: self.configs.id(config), ..self.benchmark(name) }
    }

    /// Raw samples, in the metric's unit as written. Those that are not finite are noted and left out.
    pub fn samples(
        &mut self,
        benchmark: BenchmarkId,
        metric: &Metric,
        values: impl IntoIterator<Item = f64>,
    ) {
        let mut scaled = std::mem::take(&mut self.scaled);
        scaled.clear();
        scaled.extend(values.into_iter().filter_map(|value| self.scale(benchmark, metric, value)));
        if !scaled.is_empty() {
            self.add(benchmark, metric, &scaled, false);
        }
        self.scaled = scaled;
    }

    /// The harness's own summary. Several in one process are repetitions, and become its samples.
    pub fn estimate(&mut self, benchmark: BenchmarkId, metric: &Metric, value: f64) {
        self.last_estimate = None;
        if let Some(value) = self.scale(benchmark, metric, value) {
            self.add(benchmark, metric, &[value], true);
        }
    }

    /// The standard error of the estimate that was just added, in the same unit. NaN says that there is none.
    pub fn standard_error(&mut self, error: f64) {
        if let Some((at, factor)) = self.last_estimate.take()
            && let Some(process) = self.results.measurements[at].processes.last_mut()
        {
            process.standard_error = Some(error * factor).filter(|error| error.is_finite() && *error > 0.0);
        }
    }

    /// Whether another reader has measured this in the same file, so that further values would be left out.
    pub fn is_from_another_reader(&mut self, benchmark: BenchmarkId, metric: &Metric) -> bool {
        let place = self.places.find(benchmark, &metric.name, &self.results.measurements);
        let last = place.map(|at| self.origins[at]);
        last.is_some_and(|last| last.file == self.origin.file && last.reader != self.origin.reader)
    }

    /// What is added from here on was measured by another process. The facts carry over.
    pub fn next_process(&mut self) {
        self.origin.process += 1;
    }

    /// Holds for the measurements that this reader starts from here on. An empty value removes the fact.
    pub fn fact(&mut self, key: &str, value: &str) {
        let value = value.trim();
        if self.facts.get(key).map_or(value.is_empty(), |known| known == value) {
            return;
        }
        if value.is_empty() {
            Arc::make_mut(&mut self.facts).remove(key);
        } else if self.facts.len() < MAX_FACTS || self.facts.contains_key(key) {
            Arc::make_mut(&mut self.facts).insert(key.into(), clean_name(value));
        } else {
            self.file_state.has_too_many_facts = true;
        }
    }

    /// A fact from a string, a number or a boolean. Anything else is no fact.
    pub fn json_fact(&mut self, key: &str, value: &JsonValue) {
        match value {
            JsonValue::Str(text) => self.fact(key, text),
            JsonValue::Bool(truth) => self.fact(key, &truth.to_string()),
            _ => self.fact(key, &value.label().unwrap_or_default()),
        }
    }

    /// The current facts, for [`Self::set_facts`] to return to.
    pub fn facts(&self) -> Arc<Labels> {
        self.facts.clone()
    }

    pub fn set_facts(&mut self, facts: &Arc<Labels>) {
        self.facts = facts.clone();
    }

    /// A benchmark that failed or was skipped. `reason` is the harness's own words, or empty.
    pub fn unmeasured(&mut self, benchmark: BenchmarkId, outcome: Outcome, reason: &str) {
        let name = self.names.get(benchmark.name);
        let reason = Some(clean_name(reason)).filter(|reason| !reason.is_empty());
        self.file_state.unmeasured.add(|| {
            let why = reason.as_deref().map(|reason| format!(": {}", quoted(reason))).unwrap_or_default();
            format!("{} ({}{why})", quoted(name), outcome.as_str())
        });
        if self.unmeasured.insert((benchmark, outcome.as_str())) {
            let config = Labels::clone(self.configs.get(benchmark.config));
            self.results.unmeasured.push(Unmeasured { benchmark: name.into(), config, outcome, reason });
        }
    }

    /// `line` counts from 1.
    pub fn note(&mut self, line: Option<u64>, message: impl Into<String>) {
        self.notes.push(Place { file: self.file.clone(), line }.note(message));
    }

    /// An error for a reader to return. `line` counts from 1.
    pub fn error(&self, line: u64, message: impl Into<String>) -> ReadError {
        Place::line(&self.file, line).error(message)
    }

    /// The value in the base unit, if it is finite.
    #[inline]
    fn scale(&mut self, id: BenchmarkId, metric: &Metric, value: f64) -> Option<f64> {
        let value = value * metric.scale.factor;
        if !value.is_finite() {
            self.file_state.not_finite.add(|| describe(&self.names, id, metric));
        }
        value.is_finite().then_some(value)
    }

    /// The values are finite, in the base unit, and at least one.
    fn add(&mut self, id: BenchmarkId, metric: &Metric, values: &[f64], is_estimate: bool) {
        let describe = |names: &Interner| describe(names, id, metric);
        let new_process = || Process {
            values: match *values {
                [value] => smallvec![value],
                _ => values.into(),
            },
            is_estimate,
            standard_error: None,
            facts: self.facts.clone(),
        };
        let estimate_at = |at| is_estimate.then_some((at, metric.scale.factor));
        self.file_state.measured += 1;
        self.last_estimate = None;
        let Some(at) = self.places.find(id, &metric.name, &self.results.measurements) else {
            self.places.insert(id, &metric.name, self.origins.len() as u32);
            self.last_estimate = estimate_at(self.origins.len());
            self.origins.push(self.origin);
            self.results.measurements.push(Measurement {
                benchmark: self.names.get(id.name).into(),
                metric: metric.name.clone(),
                config: self.configs.get(id.config).clone(),
                unit: metric.scale.unit.clone(),
                better: metric.better,
                exact: metric.exact,
                processes: SmallVec::from_buf([new_process()]),
            });
            return;
        };
        let (measurement, last) = (&mut self.results.measurements[at], &mut self.origins[at]);
        if last.file == self.origin.file && last.reader != self.origin.reader {
            return self.file_state.repeated.add(|| describe(&self.names));
        }
        if let Some(conflict) = conflict(measurement, metric) {
            self.file_state.conflict.get_or_insert_with(|| format!("{} {conflict}", describe(&self.names)));
            return;
        }
        measurement.exact &= metric.exact;
        match measurement.processes.last_mut() {
            Some(process) if *last == self.origin => {
                values.iter().for_each(|&value| process.values.push(value));
                (process.is_estimate, process.standard_error) = (false, None);
            }
            _ => {
                measurement.processes.push(new_process());
                self.last_estimate = estimate_at(at);
            }
        }
        *last = self.origin;
    }
}

/// What the code around the readers calls.
impl Sink {
    pub fn start_file(&mut self, name: &str) {
        self.file = name.into();
        self.origin.file += 1;
        self.file_state = FileState::default();
        self.start_reader(0);
    }

    /// Takes the length of the text that readers are about to see.
    pub fn expect_bytes(&mut self, bytes: usize) {
        self.likely_names = (bytes / 48).min(1 << 20);
    }

    /// A log may show one result in two forms, and only the first reader's counts.
    pub fn start_reader(&mut self, reader: usize) {
        self.origin.reader = reader as u32;
        self.next_process();
        self.facts = Arc::default();
    }

    /// Changes what messages call the input, and returns what they called it.
    pub fn rename_file(&mut self, name: &str) -> String {
        // To the rule on readers it is another file.
        self.origin.file += 1;
        std::mem::replace(&mut self.file, name.into())
    }

    /// How often the file has named a benchmark, measured or not.
    pub fn named(&self) -> u64 {
        let state = &self.file_state;
        state.measured + state.unmeasured.count + state.not_finite.count
    }

    pub fn finish_file(&mut self) -> Result<(), ReadError> {
        let place = Place::file(&self.file);
        let notes =
            std::mem::take(&mut self.file_state).finish().map_err(|problem| place.clone().error(problem))?;
        self.notes.extend(notes.into_iter().map(|note| place.clone().note(note)));
        Ok(())
    }

    pub fn finish(self) -> (Results, Vec<Note>) {
        (self.results, self.notes)
    }
}

fn describe(names: &Interner, id: BenchmarkId, metric: &Metric) -> String {
    format!("{} of {}", quoted(&metric.name), quoted(names.get(id.name)))
}

/// How further values contradict a measurement.
fn conflict(measurement: &Measurement, metric: &Metric) -> Option<String> {
    if measurement.unit != metric.scale.unit {
        let conflict = other_unit(&metric.scale.unit, &measurement.unit);
        return Some(format!("{conflict}; correct the unit, or read the inputs apart"));
    }
    (measurement.better != metric.better)
        .then(|| "is better both when lower and when higher; give it one direction".into())
}
