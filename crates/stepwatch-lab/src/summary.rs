//! Each measurement in a few numbers, and whether it deserves a closer look.

use std::collections::HashSet;

use stepwatch_explain::{Metric, Questions, Run, Runs, count_modes, explain};
use stepwatch_model::{Labels, Measurement, Unit, median};
use stepwatch_stats::Moments;

use crate::engine::{Measured, Plan, Role};

/// A standard deviation of this share of the mean hides the changes that most people care about.
const NOISY: f64 = 0.1;
const LEAST_RUNS_FOR_NOISE: usize = 5;

/// Of one variant's runs, each of which counts as the median of its samples.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    pub variant: String,
    pub benchmark: String,
    pub metric: String,
    pub config: Labels,
    pub unit: Unit,
    pub runs: usize,
    pub median: f64,
    pub range: [f64; 2],
    /// The standard deviation, as a fraction of the mean.
    pub spread: Option<f64>,
    /// It is one that verdicts or scores rest on.
    pub decides: bool,
    /// Ascending, and empty where there is only one.
    pub modes: Vec<f64>,
}

impl Summary {
    pub fn all(plan: &Plan, measured: &Measured) -> Vec<Self> {
        let readings = measured.runs.iter().flat_map(|run| run.outcome.iter().flatten());
        let is_named =
            |metric: &String| plan.also_deciding.contains(metric) || plan.options.metrics.contains(metric);
        let bounded: HashSet<_> =
            readings.clone().filter(|it| it.role == Role::Bound).map(|it| it.series()).collect();
        let deciding: HashSet<_> = readings
            .filter(|it| it.role == Role::Decides || is_named(&it.metric))
            .map(|it| it.series())
            .collect();
        let mut all = Vec::new();
        for (variant, results) in plan.variants.iter().zip(&measured.results) {
            for it in &results.measurements {
                let series = (it.benchmark.as_str(), &*it.metric, &*it.config);
                let mut summary = Self::new(variant, it, deciding.contains(&series));
                // A bound is not in the table, where `explain` would look.
                if summary.decides && !bounded.contains(&series) {
                    summary.modes = modes(it);
                }
                all.push(summary);
            }
        }
        all
    }

    fn new(variant: &str, measurement: &Measurement, decides: bool) -> Self {
        let values: Vec<f64> = measurement.processes.iter().map(|process| median(&process.values)).collect();
        let range =
            values.iter().fold([f64::MAX, f64::MIN], |[least, most], &it| [least.min(it), most.max(it)]);
        let middle = median(&values);
        let moments = (values.len() > 1).then(|| Moments::of(values.iter().copied()));
        let spread = moments.map(|it| it.variance.sqrt() / it.mean.abs());
        Self {
            variant: variant.into(),
            benchmark: measurement.benchmark.clone(),
            metric: measurement.metric.to_string(),
            config: Labels::clone(&measurement.config),
            unit: measurement.unit.clone(),
            runs: values.len(),
            median: middle,
            range,
            spread: spread.filter(|spread| spread.is_finite()),
            decides,
            modes: Vec::new(),
        }
    }

    pub fn is_noisy(&self) -> bool {
        self.decides && self.runs >= LEAST_RUNS_FOR_NOISE && self.spread.is_some_and(|spread| spread >= NOISY)
    }
}

/// By `explain`'s own test, since that is where the user is sent.
fn modes(measurement: &Measurement) -> Vec<f64> {
    let Measurement { metric, unit, better, processes, .. } = measurement;
    let samples =
        processes.iter().enumerate().flat_map(|(run, it)| it.values.iter().map(move |&it| (run, it)));
    let metric =
        Metric { name: metric.to_string(), unit: unit.clone(), better: *better, samples: samples.collect() };
    let runs = vec![Run::default(); processes.len()];
    let runs = Runs { is_ordered: true, runs, metrics: vec![metric], ..Runs::default() };
    if count_modes(&runs, 0) < 2 {
        return Vec::new();
    }
    explain(&runs, 0, &Questions::default()).modes.iter().map(|mode| mode.center).collect()
}
