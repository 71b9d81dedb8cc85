//! Decides what counts as one observation. The samples of a process share its luck, so they count only
//! where there is no other process, or where the modes lie within each.

use stepwatch_model::median;

use crate::order::{Settled, TrendKind, settle};
use crate::runs::{Metric, RunKind};
use crate::sorted::{robust_spread, sorted};

/// A process with fewer samples is not searched for modes or a warm-up of its own.
const LEAST_SAMPLES: usize = 10;
/// Enough to tell what most processes do.
const MOST_SEARCHED: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Observation {
    /// The median of a process.
    Run,
    /// The median of a commit.
    Commit,
    Sample,
}

impl Observation {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Commit => "commit",
            Self::Sample => "sample",
        }
    }
}

/// The samples behind observations that are medians.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Within {
    pub samples: usize,
    /// The usual spread of one run's samples.
    pub spread: f64,
    /// How many samples most runs take to warm up; 0 if they do not.
    pub warm_up: usize,
}

pub(crate) struct Observations {
    pub kind: Observation,
    pub values: Vec<f64>,
    /// The run of each.
    pub runs: Vec<usize>,
    pub within: Option<Within>,
    pub is_timed: bool,
}

impl Observations {
    pub fn of(metric: &Metric, kind: RunKind) -> Self {
        let runs: Vec<(usize, Vec<f64>)> = metric.by_run().collect();
        let has_several_samples = runs.len() < metric.samples.len();
        let searched = if runs.len() > 1 { search(&runs, metric, kind) } else { Vec::new() };
        let most = |test: &dyn Fn(&Settled) -> bool| {
            searched.iter().filter(|it| test(it)).count() * 2 >= runs.len().min(MOST_SEARCHED)
        };
        if has_several_samples && (runs.len() == 1 || most(&|run| run.labels.contains(&1))) {
            let (runs, values) = metric.samples.iter().copied().unzip();
            return Self {
                kind: Observation::Sample,
                values,
                runs,
                within: None,
                is_timed: metric.is_timed(),
            };
        }
        let within = has_several_samples.then(|| {
            let several = runs.iter().filter(|(_, values)| values.len() > 1);
            let spreads = sorted(several.map(|(_, values)| robust_spread(&sorted(values.iter().copied()))));
            let cold = |run: &Settled| {
                run.trends.first().filter(|it| it.kind == TrendKind::WarmUp).map(|it| it.span.end)
            };
            let lengths = sorted(searched.iter().filter_map(cold).map(|length| length as f64));
            let warm_up = if most(&|run| cold(run).is_some()) { median(&lengths) as usize } else { 0 };
            Within { samples: metric.samples.len(), spread: median(&spreads), warm_up }
        });
        let (runs, values) = runs.iter().map(|(run, values)| (*run, median(values))).unzip();
        let kind = if kind == RunKind::Commit { Observation::Commit } else { Observation::Run };
        Self { kind, values, runs, within, is_timed: metric.is_timed() }
    }

    /// Another metric's value at each observation, where it has one.
    pub fn align(&self, other: &Metric) -> Vec<Option<f64>> {
        let others: Vec<(usize, Vec<f64>)> = other.by_run().collect();
        let mut aligned = Vec::with_capacity(self.runs.len());
        for same in self.runs.chunk_by(|a, b| a == b) {
            let values = others.binary_search_by_key(&same[0], |it| it.0).ok().map(|at| &others[at].1);
            match values {
                Some(values) if self.kind != Observation::Sample => aligned.push(Some(median(values))),
                Some(values) if values.len() == same.len() => {
                    aligned.extend(values.iter().copied().map(Some))
                }
                _ => aligned.extend(same.iter().map(|_| None)),
            }
        }
        aligned
    }

    /// Whether they are the samples of several runs, whose levels differ by luck alone.
    pub fn are_pooled(&self) -> bool {
        self.kind == Observation::Sample && self.runs.first() != self.runs.last()
    }

    /// The modes of pooled samples. The luck of the runs could split a mode further, so the pool may have no
    /// more of them than a run usually has.
    pub fn settle_pooled(&self) -> Settled {
        let mut pooled = settle(&self.values, self.is_timed, false, None);
        let mut start = 0;
        let counts = sorted(self.runs.chunk_by(|a, b| a == b).take(MOST_SEARCHED).map(|same| {
            start += same.len();
            let labels = settle(&self.values[start - same.len()..start], self.is_timed, false, None).labels;
            labels.into_iter().max().unwrap_or(0) as f64
        }));
        let center = |labels: &[usize], mode: usize| {
            median(&sorted(self.values.iter().zip(labels).filter(|it| *it.1 == mode).map(|it| *it.0)))
        };
        let usual_cuts = (median(&counts) as usize).max(1);
        for cuts in (usual_cuts + 1..=pooled.labels.iter().copied().max().unwrap_or(0)).rev() {
            let gap = |upper: &usize| {
                let [low, high] = [upper - 1, *upper].map(|mode| center(&pooled.labels, mode));
                (high - low) / (high.abs() + low.abs())
            };
            let closest = (1..=cuts).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(cuts);
            pooled.labels.iter_mut().for_each(|label| *label -= usize::from(*label >= closest));
        }
        pooled
    }

    /// A harness that sorts its samples leaves no order to look at.
    pub fn are_sorted(&self) -> bool {
        let distinct = self.values.chunk_by(|a, b| a == b).count();
        distinct >= 8 && (self.values.is_sorted() || self.values.iter().rev().is_sorted())
    }
}

fn search(runs: &[(usize, Vec<f64>)], metric: &Metric, kind: RunKind) -> Vec<Settled> {
    let spaced = runs.iter().step_by((runs.len() / MOST_SEARCHED).max(1)).take(MOST_SEARCHED);
    let long = spaced.filter(|(_, values)| values.len() >= LEAST_SAMPLES);
    long.map(|(_, values)| settle(values, metric.is_timed(), kind == RunKind::Process, Some(metric.better)))
        .collect()
}
