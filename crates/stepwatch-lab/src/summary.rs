//! Each measurement in a few numbers, and whether it deserves a closer look.

use std::collections::HashSet;

use stepwatch_model::{Labels, Measurement, Unit, median};
use stepwatch_stats::{Moments, find_modes};

use crate::engine::{Measured, Plan, Role};

/// A standard deviation of this share of the mean hides the changes that most people care about.
const NOISY: f64 = 0.1;
const LEAST_RUNS_FOR_NOISE: usize = 5;
/// Modes closer than this, as logarithms, are not worth a word.
const LEAST_GAP: f32 = 0.05;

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
        let deciding: HashSet<_> = readings
            .filter(|it| it.role == Role::Decides || is_named(&it.metric))
            .map(|it| it.series())
            .collect();
        let mut all = Vec::new();
        for (variant, results) in plan.variants.iter().zip(&measured.results) {
            for it in &results.measurements {
                all.push(Self::new(variant, it, deciding.contains(&(&it.benchmark, &it.metric, &it.config))));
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
        let logarithms: Vec<f32> = values.iter().map(|value| (value / middle).ln() as f32).collect();
        let modes = if decides && range[0] > 0.0 { find_modes(&logarithms, LEAST_GAP) } else { Vec::new() };
        Self {
            variant: variant.into(),
            benchmark: measurement.benchmark.clone(),
            metric: measurement.metric.clone(),
            config: measurement.config.clone(),
            unit: measurement.unit.clone(),
            runs: values.len(),
            median: middle,
            range,
            spread: spread.filter(|spread| spread.is_finite()),
            decides,
            modes: modes
                .iter()
                .filter(|_| modes.len() > 1)
                .map(|it| middle * f64::from(it.center).exp())
                .collect(),
        }
    }

    pub fn is_noisy(&self) -> bool {
        self.decides && self.runs >= LEAST_RUNS_FOR_NOISE && self.spread.is_some_and(|spread| spread >= NOISY)
    }
}
