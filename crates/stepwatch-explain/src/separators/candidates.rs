//! The other metrics and the facts, as columns beside the observations.

use std::collections::BTreeSet;

use stepwatch_model::{Unit, median};

use super::{Source, Target};
use crate::observations::{Observation, Observations};
use crate::runs::Runs;
use crate::sorted::{correlation, ranks};

const RUN_ORDER: &str = "run order";

pub(crate) struct Candidate<'a> {
    pub name: &'a str,
    pub source: Source,
    pub unit: Unit,
    pub values: Values<'a>,
}

pub(crate) enum Values<'a> {
    Numbers(Vec<Option<f64>>),
    Words(Vec<Option<&'a str>>),
}

/// Each has a value, or none, for every observation after the first `skipped`.
pub(crate) fn candidates<'a>(
    runs: &'a Runs,
    explained: usize,
    observations: &Observations,
    skipped: usize,
) -> Vec<Candidate<'a>> {
    let others = runs.metrics.iter().enumerate().filter(|&(at, _)| at != explained);
    let metrics = others.map(|(_, metric)| Candidate {
        name: &metric.name,
        source: Source::Metric,
        unit: metric.unit.clone(),
        values: Values::Numbers(observations.align(metric).split_off(skipped)),
    });
    let mut candidates: Vec<_> = metrics.collect();
    // A fact holds for a whole process, so its samples would be the same evidence many times over.
    if observations.kind != Observation::Sample {
        let facts = || observations.runs[skipped..].iter().map(|&run| &runs.runs[run].facts);
        let names: BTreeSet<&String> = facts().flat_map(|facts| facts.keys()).collect();
        candidates.extend(names.into_iter().map(|name| {
            let words: Vec<_> = facts().map(|facts| facts.get(name).map(String::as_str)).collect();
            Candidate { name, source: Source::Fact, unit: Unit::Unspecified, values: Values::of_words(words) }
        }));
    }
    candidates
}

impl<'a> Values<'a> {
    fn of_words(words: Vec<Option<&'a str>>) -> Self {
        let number = |word: &str| word.replacen(',', ".", 1).parse().ok().filter(|it: &f64| it.is_finite());
        let numbers: Vec<_> = words.iter().map(|word| word.and_then(number)).collect();
        // A few cells may say `n/a`.
        let is_numeric = numbers.iter().flatten().count() * 10 >= words.iter().flatten().count() * 9;
        if is_numeric { Self::Numbers(numbers) } else { Self::Words(words) }
    }
}

impl Candidate<'_> {
    pub fn run_order(observations: std::ops::Range<usize>) -> Self {
        let values = Values::Numbers(observations.map(|at| Some((at + 1) as f64)).collect());
        Self { name: RUN_ORDER, source: Source::Order, unit: Unit::Unspecified, values }
    }

    /// Whether it is the explained metric over again, as user time is wall time: it keeps in proportion to it,
    /// or in inverse proportion, and is a measure of time or follows it run by run within the modes too.
    pub fn restates(&self, target: &Target) -> bool {
        let Target { values: explained, labels, is_timed, .. } = *target;
        let Values::Numbers(numbers) = &self.values else { return false };
        let rows = numbers.iter().zip(explained).zip(labels);
        let rows = rows
            .filter_map(|((own, &explained), &label)| Some((own.filter(|&it| it > 0.0)?, explained, label)));
        let rows: Vec<_> =
            rows.filter(|row| row.1 > 0.0).map(|(a, b, label)| (a.ln(), b.ln(), label)).collect();
        if rows.len() < 4 || self.source == Source::Order {
            return false;
        }
        let column = |value: &dyn Fn(&(f64, f64, usize)) -> f64| rows.iter().map(value).collect::<Vec<_>>();
        let scatter = |values: Vec<f64>| {
            let center = median(&values);
            values.iter().map(|value| (value - center).abs()).sum::<f64>()
        };
        let left = scatter(column(&|row| row.0 - row.1)).min(scatter(column(&|row| row.0 + row.1)));
        let left = left / scatter(column(&|row| row.1));
        let is_major_part =
            self.unit != Unit::Nanoseconds || median(&column(&|row| row.0 - row.1)) > 0.5f64.ln();
        let is_rate = matches!(self.unit, Unit::PerSecond(_) | Unit::BytesPerSecond);
        if is_timed
            && (self.unit == Unit::Nanoseconds || is_rate || is_named_like_time(self.name))
            && is_major_part
        {
            return left <= 0.75;
        }
        let in_first: Vec<_> = rows.iter().filter(|row| row.2 == 0).collect();
        let [own, explained] =
            [0, 1].map(|at| ranks(&in_first.iter().map(|row| [row.0, row.1][at]).collect::<Vec<_>>()));
        in_first.len() < rows.len() && left <= 0.3 && correlation(&own, &explained).abs() >= 0.9
    }
}

fn is_named_like_time(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(|it: char| !it.is_alphanumeric());
    words.any(|word| {
        ["user", "utime", "real", "wall", "elapsed", "cycles", "clock", "cputime"].contains(&word)
    }) || name.contains("cpu") && name.contains("time")
}
