//! Ranks the other metrics and the facts by how well they go with the modes, or with the noise of one.

mod association;
mod candidates;

use std::collections::BTreeMap;

use stepwatch_model::{Unit, median};
use stepwatch_stats::samples::holm;

use self::association::{Association, Column, associate};
use self::candidates::Values;
pub(crate) use self::candidates::{Candidate, candidates};
use crate::sorted::{moments, quantile, sorted};

/// The chance of naming anything when nothing separates the modes.
const MODES_RISK: f64 = 0.03;
/// The same for noise, which is asked of nearly every benchmark.
const NOISE_RISK: f64 = 0.01;
/// A weaker link explains under a twentieth of the noise, however sure it is.
const LEAST_STRENGTH: f64 = 0.22;
/// Whole numbers with so few values may be names, as those of cores are.
const MOST_NUMBERED_CLASSES: usize = 16;
/// What goes with a step must change there and hardly anywhere else.
const COINCIDING: f64 = 0.97;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Metric,
    Fact,
    Order,
}

impl Source {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Metric => "metric",
            Self::Fact => "fact",
            Self::Order => "order",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Separator {
    pub name: String,
    pub source: Source,
    pub unit: Unit,
    /// From 0 to 1, where it tells the groups apart without fail or follows the noise exactly.
    pub strength: f64,
    /// Adjusted for the number tried.
    pub p_value: f64,
    /// It measures the same thing again, as user time does wall time.
    pub restates: bool,
    /// What it is in each group: each mode, each side of a step, or the lower and upper half of one mode.
    pub groups: Vec<Typical>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Typical {
    Median(f64),
    /// The commonest value, how many observations have it, and how many have any.
    Mostly(String, usize, usize),
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Question {
    Modes,
    /// Any two things that each changed once go together somewhat, so only a coincidence counts.
    Step,
    Noise,
}

pub(crate) struct Target<'a> {
    pub question: Question,
    pub values: &'a [f64],
    /// The mode or the side of each value. They are all 0 for noise.
    pub labels: &'a [usize],
    pub is_ordered: bool,
}

/// Those that do better than chance, the best first and restatements last, and how many were tried.
pub(crate) fn rank(target: &Target, candidates: &[Candidate]) -> (Vec<Separator>, usize) {
    let trials: Vec<_> = candidates.iter().flat_map(|it| trials(target, it)).collect();
    let risk = if target.question == Question::Noise { NOISE_RISK } else { MODES_RISK };
    let (is_ordered, level) =
        (target.is_ordered && target.question != Question::Step, risk / trials.len() as f64);
    let test = |trial| {
        let Trial { target, column, .. } = &trial;
        Some((associate(target, column, is_ordered, level)?, trial))
    };
    let mut tested: Vec<(Association, Trial)> = trials.into_iter().filter_map(test).collect();
    let tried = tested.chunk_by(|a, b| std::ptr::eq(a.1.candidate, b.1.candidate)).count();
    let adjusted = holm(&tested.iter().map(|it| it.0.p_value).collect::<Vec<_>>());
    tested.iter_mut().zip(adjusted).for_each(|(it, adjusted)| it.0.p_value = adjusted);
    let least = if target.question == Question::Step { COINCIDING } else { LEAST_STRENGTH };
    tested.retain(|(association, _)| association.p_value <= risk && association.strength >= least);

    let middle = quantile(&sorted(target.values.iter().copied()), 0.5);
    let has_upper = target.values.iter().any(|&value| value > middle);
    let halves =
        target.values.iter().map(|&value| usize::from(value > middle || !has_upper && value == middle));
    let groups: Vec<usize> =
        if target.question == Question::Noise { halves.collect() } else { target.labels.to_vec() };
    let readings = tested.chunk_by(|a, b| std::ptr::eq(a.1.candidate, b.1.candidate));
    let best = readings.filter_map(|it| it.iter().rev().max_by(|a, b| a.0.strength.total_cmp(&b.0.strength)));
    let describe = |(association, trial): &(Association, Trial)| {
        let (candidate, Association { strength, p_value }) = (trial.candidate, association);
        let separator = Separator {
            name: candidate.name.into(),
            source: candidate.source,
            unit: candidate.unit.clone(),
            strength: *strength,
            p_value: *p_value,
            restates: candidate.restates(target.values, target.labels),
            groups: by_group(&groups, |members| typical(trial, members)),
        };
        (separator, clearance(candidate, &groups))
    };
    let mut found: Vec<_> = best.map(describe).collect();
    if target.question == Question::Step {
        // A counter that only grows parts the runs at every place.
        found.retain(|(_, clearance)| *clearance >= 4.5);
    }
    let key = |(it, _): &(Separator, f64)| (it.restates, -(it.strength * 1e6) as i64);
    found.sort_by(|a, b| key(a).cmp(&key(b)).then(b.1.total_cmp(&a.1)));
    (found.into_iter().map(|(separator, _)| separator).collect(), tried)
}

/// One reading of a candidate, on the observations that have it.
struct Trial<'a> {
    candidate: &'a Candidate<'a>,
    target: Column,
    column: Column,
}

fn trials<'a>(target: &Target, candidate: &'a Candidate<'a>) -> Vec<Trial<'a>> {
    let (present, columns): (Vec<usize>, Vec<Column>) = match &candidate.values {
        Values::Words(words) => ((0..words.len()).collect(), vec![Column::of_classes(words)]),
        Values::Numbers(numbers) => {
            let values: Vec<f64> = numbers.iter().flatten().copied().collect();
            let is_whole = candidate.source == Source::Fact && values.iter().all(|it| it.fract() == 0.0);
            let classes = Column::of_classes(&values.iter().map(|&it| it as i64).collect::<Vec<_>>());
            let may_be_names = is_whole
                && (3..=MOST_NUMBERED_CLASSES.min(values.len() / 4)).contains(&classes.sizes().len());
            let columns = [Column::of_numbers(&values)].into_iter().chain(may_be_names.then_some(classes));
            ((0..numbers.len()).filter(|&at| numbers[at].is_some()).collect(), columns.collect())
        }
    };
    let target = match target.question {
        Question::Noise => {
            Column::of_numbers(&present.iter().map(|&at| target.values[at]).collect::<Vec<_>>())
        }
        _ => Column::of_classes(&present.iter().map(|&at| target.labels[at]).collect::<Vec<_>>()),
    };
    // A value that hardly recurs, such as a run's id, would tell any groups apart.
    let varies = |column: &Column| (2..=(present.len() / 2).max(2)).contains(&column.sizes().len());
    columns
        .into_iter()
        .filter(varies)
        .map(|column| Trial { candidate, target: target.clone(), column })
        .collect()
}

fn by_group<T>(groups: &[usize], summarise: impl Fn(&[usize]) -> T) -> Vec<T> {
    let members = |group| (0..groups.len()).filter(|&at| groups[at] == group).collect::<Vec<_>>();
    (0..=groups.iter().copied().max().unwrap_or(0)).map(|group| summarise(&members(group))).collect()
}

fn typical(trial: &Trial, members: &[usize]) -> Typical {
    let words: Vec<String> = match (&trial.candidate.values, &trial.column) {
        (Values::Numbers(numbers), Column::Ranks(_)) => {
            let values: Vec<f64> = members.iter().filter_map(|&at| numbers[at]).collect();
            return if values.is_empty() { Typical::Unknown } else { Typical::Median(median(&values)) };
        }
        (Values::Numbers(numbers), _) => {
            members.iter().filter_map(|&at| Some(numbers[at]?.to_string())).collect()
        }
        (Values::Words(words), _) => {
            members.iter().map(|&at| words[at].unwrap_or("not recorded").into()).collect()
        }
    };
    let mut counts = BTreeMap::new();
    words.iter().for_each(|word| *counts.entry(word).or_insert(0) += 1);
    let commonest = counts.into_iter().rev().max_by_key(|&(_, count)| count);
    commonest.map_or(Typical::Unknown, |(word, count)| Typical::Mostly(word.clone(), count, words.len()))
}

/// How many of its own spreads lie between the groups. It orders those that are equally strong.
fn clearance(candidate: &Candidate, groups: &[usize]) -> f64 {
    let Values::Numbers(numbers) = &candidate.values else { return f64::MAX };
    let values = by_group(groups, |members| members.iter().filter_map(|&at| numbers[at]).collect::<Vec<_>>());
    let moments: Vec<_> = values.iter().filter(|it| !it.is_empty()).map(|it| moments(it)).collect();
    let apart = |pair: &[(f64, f64)]| (pair[1].0 - pair[0].0).abs() / pair[0].1.midpoint(pair[1].1);
    moments.windows(2).map(apart).fold(0.0, f64::max).min(f64::MAX)
}
