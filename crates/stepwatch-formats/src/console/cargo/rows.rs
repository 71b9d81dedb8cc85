//! One harness's results in a `cargo bench` log, held until it is known which names targets share.

use std::borrow::Cow;

use foldhash::HashMap;
use stepwatch_model::{Labels, Outcome};

use super::targets::Targets;
use crate::console::scan::{self, Metrics};
use crate::message::quoted;
use crate::results::Sink;

#[derive(Default)]
pub(super) struct Rows<'a> {
    log: &'a str,
    targets: Targets,
    pub metrics: Metrics,
    /// Where set, a name that another harness has measured in this log gets this `harness` as config.
    pub yields_as: Option<&'static str>,
    rows: Vec<Row<'a>>,
    /// The metrics, values and standard errors of all rows, end to end.
    values: Vec<(usize, f64, f64)>,
}

struct Row<'a> {
    name: Cow<'a, str>,
    offset: usize,
    first_value: usize,
    unmeasured: Option<(Outcome, &'a str)>,
}

impl<'a> Rows<'a> {
    pub fn new(log: &'a str) -> Self {
        Self { log, targets: Targets::of(log), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// `line` is any slice of the log that the benchmark's target printed.
    pub fn start(&mut self, name: impl Into<Cow<'a, str>>, line: &str) {
        let offset = scan::offset(self.log, line);
        self.rows.push(Row { name: name.into(), offset, first_value: self.values.len(), unmeasured: None });
    }

    pub fn unmeasured(
        &mut self,
        name: impl Into<Cow<'a, str>>,
        line: &str,
        outcome: Outcome,
        reason: &'a str,
    ) {
        let (offset, first_value) = (scan::offset(self.log, line), self.values.len());
        self.rows.push(Row { name: name.into(), offset, first_value, unmeasured: Some((outcome, reason)) });
    }

    /// Adds to the row that was started last.
    pub fn add(&mut self, metric: usize, value: f64) {
        self.add_with_error(metric, value, f64::NAN);
    }

    pub fn add_with_error(&mut self, metric: usize, value: f64, standard_error: f64) {
        self.values.push((metric, value, standard_error));
    }

    pub fn last_name(&self) -> &str {
        self.rows.last().map_or("", |row| &row.name)
    }

    /// Adds all rows but the last if they are many and need not wait, so that their memory is reused.
    #[inline]
    pub fn flush_if_many(&mut self, sink: &mut Sink) {
        const MANY: usize = 256;
        if self.rows.len() > MANY && !self.targets.are_several() {
            let last = self.rows.len() - 1;
            (0..last).for_each(|row| self.add_to(sink, row, false));
            self.rows.drain(..last);
            self.values.drain(..std::mem::take(&mut self.rows[0].first_value));
        }
    }

    pub fn finish(self, sink: &mut Sink) {
        let targets = &self.targets;
        let mut only_target: HashMap<&str, Option<&str>> = HashMap::default();
        if targets.are_several() {
            for row in self.rows.iter().filter(|row| row.unmeasured.is_none()) {
                let target = targets.at(row.offset);
                let only = only_target.entry(&row.name).or_insert(Some(target));
                *only = only.filter(|&only| only == target);
            }
            only_target.retain(|_, only| only.is_none());
        }
        let is_shared = |row: &Row| only_target.contains_key(&*row.name);
        if let Some(row) = self.rows.iter().find(|row| is_shared(row)) {
            let name = quoted(&row.name);
            let message = format!(
                "several targets have a benchmark {name}; the config `target` keeps such names apart"
            );
            sink.note(Some(scan::line_number(self.log, &self.log[row.offset..])), message);
        }

        for (index, row) in self.rows.iter().enumerate() {
            self.add_to(sink, index, is_shared(row));
        }
    }

    fn add_to(&self, sink: &mut Sink, index: usize, is_shared: bool) {
        let row = &self.rows[index];
        let end = self.rows.get(index + 1).map_or(self.values.len(), |next| next.first_value);
        let values = &self.values[row.first_value..end];
        let in_config = |sink: &mut Sink, key: &str, value: &str| {
            sink.benchmark_in(&row.name, &Labels::from([(key.into(), value.into())]))
        };
        let mut benchmark = sink.benchmark(&row.name);
        if is_shared {
            benchmark = in_config(sink, "target", self.targets.at(row.offset));
        }
        if let (Some(harness), Some(&(metric, ..))) = (self.yields_as, values.first())
            && sink.is_from_another_reader(benchmark, &self.metrics[metric])
        {
            benchmark = in_config(sink, "harness", harness);
        }
        // These harnesses run a benchmark once, so a name that comes again is from another process.
        sink.next_process();
        for &(metric, value, error) in values {
            sink.estimate(benchmark, &self.metrics[metric], value);
            sink.standard_error(error);
        }
        if let Some((outcome, reason)) = row.unmeasured {
            sink.unmeasured(benchmark, outcome, reason);
        }
    }
}
