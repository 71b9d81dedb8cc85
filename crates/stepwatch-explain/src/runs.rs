//! What is explained: the runs of one benchmark, with all that was recorded of each.

use std::sync::Arc;

use stepwatch_model::{Better, Labels, Unit};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Runs {
    pub kind: RunKind,
    /// Whether `runs` is in the order in which they happened.
    pub is_ordered: bool,
    pub runs: Vec<Run>,
    pub metrics: Vec<Metric>,
}

/// What the samples of one [`Run`] have in common, and with it their luck.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RunKind {
    #[default]
    Process,
    Commit,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    /// Its commit, if it has one.
    pub commit: Option<Arc<str>>,
    pub facts: Arc<Labels>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Metric {
    pub name: String,
    pub unit: Unit,
    pub better: Better,
    /// Each finite value with its place in [`Runs::runs`], ascending by that place. Never empty.
    pub samples: Vec<(usize, f64)>,
}

impl Runs {
    /// One run for each commit, with the facts that its processes share. They share its luck as well.
    pub fn by_commit(&self) -> Self {
        let (mut runs, mut places) = (Vec::new(), Vec::new());
        for same in self.runs.chunk_by(|a, b| a.commit == b.commit) {
            let mut merged = same[0].clone();
            for other in same.iter().filter(|other| other.facts != same[0].facts) {
                Arc::make_mut(&mut merged.facts).retain(|key, value| other.facts.get(key) == Some(value));
            }
            places.extend(same.iter().map(|_| runs.len()));
            runs.push(merged);
        }
        let merge = |metric: &Metric| {
            let mut metric = metric.clone();
            metric.samples.iter_mut().for_each(|(run, _)| *run = places[*run]);
            metric
        };
        Self {
            kind: RunKind::Commit,
            is_ordered: true,
            runs,
            metrics: self.metrics.iter().map(merge).collect(),
        }
    }
}

impl Metric {
    /// Whether a clock made its values.
    pub(crate) fn is_timed(&self) -> bool {
        self.name == "time"
            || matches!(self.unit, Unit::Nanoseconds | Unit::PerSecond(_) | Unit::BytesPerSecond)
    }

    /// Each run that has samples, with their values.
    pub(crate) fn by_run(&self) -> impl Iterator<Item = (usize, Vec<f64>)> + '_ {
        let runs = self.samples.chunk_by(|a, b| a.0 == b.0);
        runs.map(|samples| (samples[0].0, samples.iter().map(|sample| sample.1).collect()))
    }
}
