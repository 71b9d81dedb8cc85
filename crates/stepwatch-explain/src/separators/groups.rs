//! What a column holds in each group of observations.

use std::collections::BTreeMap;

use stepwatch_model::median;

use super::association::Column;
use super::candidates::{Candidate, Values};
use super::{Trial, Typical};
use crate::sorted::moments;

pub(super) fn by_group<T>(groups: &[usize], summarise: impl Fn(&[usize]) -> T) -> Vec<T> {
    let members = |group| (0..groups.len()).filter(|&at| groups[at] == group).collect::<Vec<_>>();
    (0..=groups.iter().copied().max().unwrap_or(0)).map(|group| summarise(&members(group))).collect()
}

pub(super) fn typical(trial: &Trial, members: &[usize]) -> Typical {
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

/// How many of its own spreads lie between the groups.
pub(super) fn clearance(candidate: &Candidate, groups: &[usize]) -> f64 {
    let Values::Numbers(numbers) = &candidate.values else { return f64::MAX };
    let values = by_group(groups, |members| members.iter().filter_map(|&at| numbers[at]).collect::<Vec<_>>());
    let moments: Vec<_> = values.iter().filter(|it| !it.is_empty()).map(|it| moments(it)).collect();
    let apart = |pair: &[(f64, f64)]| (pair[1].0 - pair[0].0).abs() / pair[0].1.midpoint(pair[1].1);
    moments.windows(2).map(apart).fold(0.0, f64::max).min(f64::MAX)
}

/// How much the groups differ, beside their size: from 0 to 1. It orders those that are equally strong.
pub(super) fn contrast(groups: &[Typical]) -> f64 {
    let apart = |pair: &[Typical]| match pair {
        [Typical::Median(a), Typical::Median(b)] => (a - b).abs() / (a.abs() + b.abs()),
        _ => 1.0,
    };
    groups.windows(2).map(apart).fold(0.0, f64::max)
}
