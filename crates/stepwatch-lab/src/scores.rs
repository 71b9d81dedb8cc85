//! Weighted scores over several metrics, by the formulas of .NET's GC benchmarks. Lower is better.
//!
//! Each metric is the median of all runs, and the interval is a percentile bootstrap over runs (Efron 1979).

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use stepwatch_events::par_factor;
use stepwatch_model::{Labels, Unit, median};

use crate::engine::{Plan, Reading, Run, measured_series};

const RESAMPLES: usize = 1000;
/// Of fewer runs, even the whole range holds the median less than 95% of the time.
const LEAST_RUNS: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub struct Score {
    pub name: String,
    /// Never empty.
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    pub metric: String,
    /// Not zero. It is negative where higher is better.
    pub weight: f64,
    /// In the unit that the metric's name says, else in seconds or bytes.
    pub par: Option<f64>,
}

/// One score of one variant of one benchmark.
#[derive(Debug, Clone, PartialEq)]
pub struct Scored {
    pub score: String,
    pub benchmark: String,
    pub config: Labels,
    pub variant: String,
    /// The weighted sum of percentages above par, or without pars a geometric mean.
    pub value: Option<Figure>,
    pub is_against_par: bool,
    /// The weighted mean change from the base, in percent. The base has none.
    pub change: Option<Figure>,
    /// The metrics that no run gave.
    pub missing: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Figure {
    pub value: f64,
    /// 95%.
    pub interval: Option<[f64; 2]>,
}

/// For each run, the value of each part.
type Rows = Vec<Vec<f64>>;

impl Score {
    pub fn apply(&self, plan: &Plan, runs: &[Run]) -> Vec<Scored> {
        let measured = measured_series(runs);
        // For each benchmark and config, each variant's runs, with what they have of the parts.
        let mut found = BTreeMap::<_, Vec<Vec<Vec<Option<f64>>>>>::new();
        for (run, readings) in runs.iter().filter_map(|run| Some((run, run.outcome.as_ref().ok()?))) {
            let mut rows = BTreeMap::new();
            for reading in readings.iter().filter(|it| measured.contains(&it.series())) {
                let row = rows.entry((&reading.benchmark, &reading.config));
                let row = row.or_insert_with(|| vec![None; self.parts.len()]);
                if let Some(part) = self.parts.iter().position(|part| part.metric == reading.metric) {
                    row[part] = Some(in_named_unit(reading));
                }
            }
            for (key, row) in rows {
                let sides = found.entry(key).or_insert_with(|| vec![Vec::new(); plan.variants.len()]);
                sides[plan.cells[run.slot.cell].variant].push(row);
            }
        }
        let mut scored = Vec::new();
        for ((benchmark, config), sides) in found {
            let whole = |side: usize| -> Rows {
                sides[side].iter().filter_map(|row| row.iter().copied().collect()).collect()
            };
            for (side, rows) in sides.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
                let lacking = self
                    .parts
                    .iter()
                    .enumerate()
                    .filter(|&(part, _)| rows.iter().all(|row| row[part].is_none()));
                scored.push(Scored {
                    score: self.name.clone(),
                    benchmark: benchmark.clone(),
                    config: config.clone(),
                    variant: plan.variants[side].clone(),
                    value: figure([whole(side)], |[values]| self.value(values)),
                    is_against_par: self.is_against_par(),
                    change: (side > 0)
                        .then(|| figure([whole(0), whole(side)], |[old, new]| self.change(old, new)))
                        .flatten(),
                    missing: lacking.map(|(_, part)| part.metric.clone()).collect(),
                });
            }
        }
        // A score is not meant for a benchmark that has none of its metrics, unless all are like that.
        if scored.iter().any(|it| it.missing.len() < self.parts.len()) {
            scored.retain(|it| it.missing.len() < self.parts.len());
        }
        scored
    }

    fn is_against_par(&self) -> bool {
        self.parts.iter().all(|part| part.par.is_some())
    }

    fn value(&self, values: &[f64]) -> f64 {
        let parts = self.parts.iter().zip(values);
        if self.is_against_par() {
            return parts
                .filter_map(|(part, value)| Some(100.0 * part.weight * (value / part.par? - 1.0)))
                .sum();
        }
        let logarithms = parts.map(|(part, value)| part.weight * value).map(|it| it.signum() * it.abs().ln());
        (logarithms.sum::<f64>() / values.len() as f64).exp()
    }

    /// Dividing by the weights' sizes, not their sum, keeps weights of both signs from cancelling.
    fn change(&self, old: &[f64], new: &[f64]) -> f64 {
        let relative = |part: usize| {
            if new[part] == old[part] { 0.0 } else { (new[part] - old[part]) / old[part].abs() }
        };
        let sum: f64 = self.parts.iter().enumerate().map(|(place, part)| part.weight * relative(place)).sum();
        100.0 * sum / self.parts.iter().map(|part| part.weight.abs()).sum::<f64>()
    }
}

fn in_named_unit(reading: &Reading) -> f64 {
    let factor = match par_factor(&reading.metric) {
        1.0 if reading.unit == Unit::Nanoseconds => 1e9,
        factor if matches!(reading.unit, Unit::Nanoseconds | Unit::Bytes) => factor,
        _ => 1.0,
    };
    median(&reading.values) / factor
}

/// There is none without runs, or where a zero leaves the formula without a value.
fn figure<const N: usize>(sides: [Rows; N], formula: impl Fn(&[Vec<f64>; N]) -> f64) -> Option<Figure> {
    let fewest = sides.iter().map(Vec::len).min().filter(|&runs| runs > 0)?;
    let medians = |rows: Vec<&Vec<f64>>| -> Vec<f64> {
        (0..rows[0].len()).map(|part| median(&rows.iter().map(|row| row[part]).collect::<Vec<_>>())).collect()
    };
    let value = Some(formula(&sides.each_ref().map(|rows| medians(rows.iter().collect()))))
        .filter(|it| it.is_finite())?;
    let mut random = Pcg64::seed_from_u64(0);
    let mut resample = |rows: &Rows| {
        medians(rows.iter().map(|_| &rows[random.random_range(0..rows.len() as u32) as usize]).collect())
    };
    let count = if fewest >= LEAST_RUNS { RESAMPLES } else { 0 };
    let mut values: Vec<f64> = (0..count).map(|_| formula(&sides.each_ref().map(&mut resample))).collect();
    values.sort_unstable_by(f64::total_cmp);
    let is_usable = count > 0 && values.iter().all(|it| it.is_finite());
    Some(Figure { value, interval: is_usable.then(|| [values[count / 40], values[count - 1 - count / 40]]) })
}
