//! Joins the series of one benchmark into runs, each with all its metrics and facts.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use stepwatch_events::EVENTS_FACT;
use stepwatch_explain::{Metric, Run, Runs};
use stepwatch_model::{Better, Labels, SeriesKey, Unit};
use stepwatch_store::ArtifactId;

/// One benchmark in one config, along one branch.
#[derive(Clone, Default)]
pub(crate) struct Subject {
    pub benchmark: String,
    pub config: Labels,
    pub branch: Option<String>,
    pub runs: Runs,
    /// Each run's stream of events.
    pub streams: Vec<Option<StreamName>>,
    /// The metric that is explained unless another is asked for.
    pub main: usize,
    /// What the input calls that metric, if it was renamed.
    pub alias: Option<String>,
    /// It is a column of a wide table, and its other metrics are other benchmarks.
    pub is_column: bool,
}

#[derive(Clone)]
pub(crate) enum StreamName {
    /// As a table names it, or as it was given.
    File(PathBuf),
    Artifact(ArtifactId),
}

/// Tells a process from the others of its benchmark, and sorts as they ran.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ProcessKey {
    /// Of its commit or its row.
    pub position: u64,
    pub number: u64,
}

#[derive(Default)]
pub(crate) struct Gathering {
    places: BTreeMap<(String, Labels, Option<String>), usize>,
    drafts: Vec<Draft>,
}

#[derive(Default)]
struct Draft {
    subject: Subject,
    runs: BTreeMap<ProcessKey, Run>,
    /// For each of the subject's metrics.
    samples: Vec<Vec<(ProcessKey, f64)>>,
    artifacts: BTreeMap<ProcessKey, ArtifactId>,
}

/// One metric of one subject, to which samples are added.
#[derive(Clone, Copy)]
pub(crate) struct Slot(usize, usize);

impl Gathering {
    pub fn slot(&mut self, key: &SeriesKey, unit: &Unit, better: Better) -> Slot {
        let SeriesKey { benchmark, metric, config, branch } = key.clone();
        let place = *self.places.entry((benchmark, config, branch)).or_insert_with_key(|key| {
            let (benchmark, config, branch) = key.clone();
            let subject = Subject { benchmark, config, branch, ..Subject::default() };
            self.drafts.push(Draft { subject, ..Draft::default() });
            self.drafts.len() - 1
        });
        let Draft { subject, samples, .. } = &mut self.drafts[place];
        let metrics = &mut subject.runs.metrics;
        let known = metrics.iter().position(|it| it.name == metric && it.unit == *unit);
        let at = known.unwrap_or_else(|| {
            metrics.push(Metric { name: metric, unit: unit.clone(), better, samples: Vec::new() });
            samples.push(Vec::new());
            metrics.len() - 1
        });
        Slot(place, at)
    }

    pub fn add(&mut self, Slot(place, metric): Slot, process: ProcessKey, run: &Run, values: &[f64]) {
        let draft = &mut self.drafts[place];
        let known = draft.runs.entry(process).or_insert_with(|| run.clone());
        // Each metric's row may bring facts of its own.
        if !Arc::ptr_eq(&known.facts, &run.facts) {
            let new: Labels = run
                .facts
                .iter()
                .filter(|it| !known.facts.contains_key(it.0))
                .map(|(a, b)| (a.clone(), b.clone()))
                .collect();
            if !new.is_empty() {
                Arc::make_mut(&mut known.facts).extend(new);
            }
        }
        draft.samples[metric].extend(values.iter().map(|&value| (process, value)));
    }

    pub fn add_stream(&mut self, Slot(place, _): Slot, process: ProcessKey, artifact: ArtifactId) {
        self.drafts[place].artifacts.insert(process, artifact);
    }

    /// In order of first appearance.
    pub fn finish(self) -> Vec<Subject> {
        self.drafts.into_iter().filter_map(Draft::finish).collect()
    }
}

impl Draft {
    fn finish(self) -> Option<Subject> {
        let Self { mut subject, runs, samples, artifacts } = self;
        let (keys, mut runs): (Vec<ProcessKey>, Vec<Run>) = runs.into_iter().unzip();
        for (metric, mut samples) in subject.runs.metrics.iter_mut().zip(samples) {
            samples.sort_by_key(|(key, _)| *key);
            metric.samples =
                samples.iter().map(|(key, value)| (keys.partition_point(|it| it < key), *value)).collect();
        }
        subject.runs.metrics.retain(|metric| !metric.samples.is_empty());
        let stream = |(run, key): (&mut Run, &ProcessKey)| {
            if let Some(&id) = artifacts.get(key) {
                return Some(StreamName::Artifact(id));
            }
            run.facts.get(EVENTS_FACT)?;
            Arc::make_mut(&mut run.facts).remove(EVENTS_FACT).map(|path| StreamName::File(path.into()))
        };
        subject.streams = runs.iter_mut().zip(&keys).map(stream).collect();
        (subject.runs.runs, subject.runs.is_ordered) = (runs, true);
        subject.main = super::choice::main_metric(&subject.runs.metrics)?;
        Some(subject)
    }
}
