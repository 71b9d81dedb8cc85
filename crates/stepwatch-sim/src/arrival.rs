//! The orders in which a history's runs can reach a store.

use std::collections::{BTreeMap, BTreeSet};

use rand::Rng;
use stepwatch_model::{CommitIndex, History, Labels, Samples, Series};

use crate::generator;

/// The commits at which each config was measured.
pub type Runs = BTreeMap<Labels, BTreeSet<CommitIndex>>;

pub fn runs_of(history: &History) -> Runs {
    let mut runs = Runs::new();
    for series in &history.series {
        runs.entry(series.key.config.clone()).or_default().extend(&series.samples.commits);
    }
    runs
}

/// The runs of each commit together, oldest first.
pub fn in_order(history: &History) -> Vec<Runs> {
    let mut by_commit: BTreeMap<CommitIndex, Runs> = BTreeMap::new();
    for (config, commits) in runs_of(history) {
        for commit in commits {
            by_commit.entry(commit).or_default().insert(config.clone(), [commit].into());
        }
    }
    by_commit.into_values().collect()
}

/// One run at a time. Each config lags by up to 24 commits and each run by up to 12 more, so that
/// runs overtake one another within a config too.
pub fn delayed(history: &History, seed: u64) -> Vec<Runs> {
    let random = &mut generator(seed, 0);
    let mut arrivals = Vec::new();
    for (config, commits) in runs_of(history) {
        let lag = random.random_range(0..=24);
        for commit in commits {
            let run = Runs::from([(config.clone(), [commit].into())]);
            arrivals.push((commit.0 + lag + random.random_range(0..=12), run));
        }
    }
    arrivals.sort_by_key(|&(time, _)| time);
    arrivals.into_iter().map(|(_, run)| run).collect()
}

/// The history with only the given runs. Its commits keep their indexes.
pub fn part_of(history: &History, runs: &Runs) -> History {
    let cut = |series: &Series| {
        let (all, commits) = (&series.samples, runs.get(&series.key.config)?);
        let kept: Vec<usize> =
            (0..all.commits.len()).filter(|&at| commits.contains(&all.commits[at])).collect();
        let samples = Samples {
            commits: kept.iter().map(|&at| all.commits[at]).collect(),
            values: kept.iter().map(|&at| all.values[at]).collect(),
            facts: kept.iter().filter_map(|&at| all.facts.get(at).copied()).collect(),
        };
        let (key, unit) = (series.key.clone(), series.unit.clone());
        (!kept.is_empty()).then_some(Series { key, unit, samples, ..*series })
    };
    History {
        commits: history.commits.clone(),
        series: history.series.iter().filter_map(cut).collect(),
        facts: history.facts.clone(),
        repository_url: history.repository_url.clone(),
    }
}
