//! Ranks the other metrics and the facts by how well they go with the modes, or with the noise of one.

mod association;
mod candidates;
mod few_runs;
mod groups;

use stepwatch_model::Unit;
use stepwatch_stats::samples::holm;

use self::association::{Association, Column, associate};
use self::candidates::Values;
pub(crate) use self::candidates::{Candidate, candidates};
use self::groups::{by_group, clearance, contrast, typical};
use crate::sorted::{quantile, sorted};

/// The chance of naming anything when nothing separates the modes.
const MODES_RISK: f64 = 0.03;
/// The same for the noise of one mode.
pub(crate) const NOISE_RISK: f64 = 0.01;
/// A weaker link explains under a twentieth of the noise, however sure it is.
const LEAST_STRENGTH: f64 = 0.22;
/// Whole numbers with so few values may be names, as those of cores are.
const MOST_NUMBERED_CLASSES: usize = 16;
/// What goes with a step must change there and hardly anywhere else.
const COINCIDING: f64 = 0.97;

/// A counter that only grows parts the runs at every place, but never by this many of its spreads.
const LEAST_CLEARANCE: f64 = 4.5;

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
    /// What changes at one place and nowhere else. Any two things that each changed once go together somewhat.
    Coincidence,
    Noise,
}

pub(crate) struct Target<'a> {
    pub question: Question,
    pub values: &'a [f64],
    /// The mode or the side of each value. They are all 0 for noise.
    pub labels: &'a [usize],
    pub is_ordered: bool,
    pub is_timed: bool,
}

/// Those that do better than chance, the best first and restatements last, and how many were tried.
pub(crate) fn rank(target: &Target, candidates: &[Candidate]) -> (Vec<Separator>, usize) {
    let trials: Vec<_> = candidates.iter().flat_map(|it| trials(target, it)).collect();
    let risk = if target.question == Question::Noise { NOISE_RISK } else { MODES_RISK };
    let (is_ordered, level) =
        (target.is_ordered && target.question != Question::Coincidence, risk / trials.len() as f64);
    let test = |trial| {
        let Trial { target, column, .. } = &trial;
        Some((associate(target, column, is_ordered, level)?, trial))
    };
    let mut tested: Vec<(Association, Trial)> = trials.into_iter().filter_map(test).collect();
    let tried = tested.chunk_by(|a, b| std::ptr::eq(a.1.candidate, b.1.candidate)).count();
    let is_few = target.question == Question::Modes && target.labels.len() <= few_runs::MOST_RUNS;
    let adjusted = if is_few && tested.iter().any(|it| it.0.p_value <= risk) {
        few_runs::adjusted(target.labels, &tested.iter().map(|it| &it.1).collect::<Vec<_>>())
    } else {
        holm(&tested.iter().map(|it| it.0.p_value).collect::<Vec<_>>())
    };
    tested.iter_mut().zip(adjusted).for_each(|(it, adjusted)| it.0.p_value = adjusted);
    let least = if target.question == Question::Coincidence { COINCIDING } else { LEAST_STRENGTH };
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
        Separator {
            name: candidate.name.into(),
            source: candidate.source,
            unit: candidate.unit.clone(),
            strength: *strength,
            p_value: *p_value,
            restates: candidate.restates(target),
            groups: by_group(&groups, |members| typical(trial, members)),
        }
    };
    let is_credible = |(_, trial): &&(Association, Trial)| {
        target.question != Question::Coincidence || clearance(trial.candidate, &groups) >= LEAST_CLEARANCE
    };
    let mut found: Vec<Separator> = best.filter(is_credible).map(describe).collect();
    let key = |it: &Separator| (it.restates, -(it.strength * 100.0).round() as i64);
    found.sort_by(|a, b| key(a).cmp(&key(b)).then(contrast(&b.groups).total_cmp(&contrast(&a.groups))));
    (found, tried)
}

/// One reading of a candidate, on the observations that have it.
struct Trial<'a> {
    candidate: &'a Candidate<'a>,
    present: Vec<usize>,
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
        .map(|column| Trial { candidate, present: present.clone(), target: target.clone(), column })
        .collect()
}
