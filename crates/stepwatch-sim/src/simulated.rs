//! A simulated history, its true changes, and the forms that it is handed over in.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;
use stepwatch_model::{
    Better, CommitIndex, FactsIndex, History, Labels, Samples, Series, SeriesKey, Timestamp, Unit,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrueStep {
    /// The first commit at the new level.
    pub commit: usize,
    pub ratio: f64,
}

/// One simulated series. `commits`, `values` and any `cpus` are parallel.
#[derive(Debug, Clone, Default)]
pub struct Track {
    pub benchmark: String,
    pub queue: Option<&'static str>,
    pub commits: Vec<usize>,
    pub values: Vec<f64>,
    pub cpus: Vec<&'static str>,
    pub steps: Vec<TrueStep>,
}

impl Track {
    /// A series measured at every commit.
    pub fn new(benchmark: impl Into<String>, level: f64, factors: &[f64]) -> Self {
        let values = factors.iter().map(|factor| level * factor).collect();
        Self { benchmark: benchmark.into(), commits: (0..factors.len()).collect(), values, ..Self::default() }
    }

    /// Multiplies the values from `commit` on, and records that as a true change.
    pub fn step(mut self, commit: usize, ratio: f64) -> Self {
        self.steps.push(TrueStep { commit, ratio });
        self.scaled(|at| if at >= commit { ratio } else { 1.0 })
    }

    /// Multiplies each value by a factor for its commit.
    pub fn scaled(mut self, mut factor: impl FnMut(usize) -> f64) -> Self {
        self.values.iter_mut().zip(&self.commits).for_each(|(value, &commit)| *value *= factor(commit));
        self
    }

    /// Puts the series on a queue that measures every `stride`-th commit from `first`.
    pub fn on_queue(mut self, queue: &'static str, first: usize, stride: usize) -> Self {
        self.queue = Some(queue);
        self.commits.iter_mut().for_each(|commit| *commit = first + *commit * stride);
        self
    }

    pub fn on_cpus(mut self, cpu: impl Fn(usize) -> &'static str) -> Self {
        self.cpus = self.commits.iter().map(|&commit| cpu(commit)).collect();
        self
    }
}

#[derive(Debug, Clone, Default)]
pub struct Simulated {
    pub tracks: Vec<Track>,
}

impl FromIterator<Track> for Simulated {
    fn from_iter<I: IntoIterator<Item = Track>>(tracks: I) -> Self {
        let mut tracks: Vec<Track> = tracks.into_iter().collect();
        tracks.sort_by(|a, b| (&a.benchmark, a.queue).cmp(&(&b.benchmark, b.queue)));
        Self { tracks }
    }
}

/// A made-up hash. An odd multiplier keeps the hashes of different commits distinct.
pub fn commit_id(commit: usize) -> String {
    format!("{:010x}", (commit as u64 + 1).wrapping_mul(0x9e_3779_b97f) & 0xff_ffff_ffff)
}

/// Four commits a day from the first of January 2026.
pub fn commit_time(commit: usize) -> Timestamp {
    Timestamp::from_second(1_767_225_600 + commit as i64 * 6 * 3600).unwrap_or(Timestamp::MAX)
}

impl Simulated {
    fn commit_count(&self) -> usize {
        self.tracks.iter().filter_map(|track| track.commits.last()).max().map_or(0, |last| last + 1)
    }

    /// The history, with its series in the order of `tracks`.
    pub fn history(&self) -> History {
        let mut history = History::default();
        for commit in 0..self.commit_count() {
            history.commits.push(&commit_id(commit), Some(commit_time(commit)));
        }
        let labels = |key: &str, value: &str| Labels::from([(key.to_owned(), value.to_owned())]);
        let mut known_cpus = BTreeMap::new();
        for track in &self.tracks {
            let facts = track.cpus.iter().map(|&cpu| {
                *known_cpus.entry(cpu).or_insert_with(|| {
                    history.facts.push(labels("cpu", cpu));
                    FactsIndex(history.facts.len() as u32 - 1)
                })
            });
            let samples = Samples {
                commits: track.commits.iter().map(|&commit| CommitIndex(commit as u32)).collect(),
                values: track.values.clone(),
                facts: facts.collect(),
            };
            let key = SeriesKey {
                benchmark: track.benchmark.clone(),
                metric: "time".into(),
                config: track.queue.map(|queue| labels("queue", queue)).unwrap_or_default(),
                branch: None,
            };
            let unit = Unit::Unspecified;
            history.series.push(Series { key, unit, better: Better::Lower, exact: false, samples });
        }
        history
    }

    /// Writes the history table, with a `unit` column if one is given.
    pub fn write_table(&self, unit: Option<&str>, out: &mut impl Write) -> io::Result<()> {
        let commits: Vec<String> = (0..self.commit_count())
            .map(|commit| format!("{},{}", commit_id(commit), commit_time(commit)))
            .collect();
        let has_queues = self.tracks.iter().any(|track| track.queue.is_some());
        let has_cpus = self.tracks.iter().any(|track| !track.cpus.is_empty());
        let optional = [(unit.is_some(), ",unit"), (has_queues, ",config.queue"), (has_cpus, ",fact.cpu")];
        let optional: String =
            optional.iter().filter(|(present, _)| *present).map(|(_, name)| *name).collect();
        writeln!(out, "benchmark,commit,time,value{optional}")?;
        for track in &self.tracks {
            for (at, (&commit, value)) in track.commits.iter().zip(&track.values).enumerate() {
                let decimals = (5.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as usize;
                write!(out, "{},{},{value:.decimals$}", track.benchmark, commits[commit])?;
                let queue = has_queues.then(|| track.queue.unwrap_or(""));
                let cpu = has_cpus.then(|| track.cpus.get(at).copied().unwrap_or(""));
                [unit, queue, cpu].iter().flatten().try_for_each(|cell| write!(out, ",{cell}"))?;
                writeln!(out)?;
            }
        }
        Ok(())
    }

    /// Each changed benchmark's true steps, as JSON.
    pub fn truth(&self) -> serde_json::Value {
        let describe = |step: &TrueStep| json!({"commit": commit_id(step.commit), "index": step.commit, "ratio": step.ratio});
        let changed = self.tracks.iter().filter(|track| !track.steps.is_empty());
        changed
            .map(|track| {
                (track.benchmark.clone(), track.steps.iter().map(describe).collect::<serde_json::Value>())
            })
            .collect()
    }
}
