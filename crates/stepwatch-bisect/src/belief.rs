//! The probability of each commit holding the largest step, given all runs so far.
//!
//! It sums over histories with one step or two, on a machine that is steady or that drifts from block to
//! block. Commits between the same two measured ones cannot be told apart, and form one *stretch*.

use std::collections::{BTreeMap, BTreeSet};

use crate::noise::Law;
use crate::trial::Block;

/// The progress that a commit may have. The middle ones lie between two steps.
const PROGRESS: [f64; 5] = [0.0, 0.3, 0.5, 0.7, 1.0];
const BAD: usize = PROGRESS.len() - 1;
const TWO_STEPS: f64 = 0.1;
const DRIFT: f64 = 0.03;
/// The probability that a commit lies beyond an end, as when a later one took a part of the step back.
const BEYOND: f64 = 0.02;

pub(crate) struct Belief {
    /// The good end.
    pub start: usize,
    /// For each commit from the good end on, which itself has none.
    pub of_commit: Vec<f64>,
    pub of_drift: f64,
}

/// The likelihood of one commit's runs in one block, for each progress.
type Cell = [f64; PROGRESS.len()];

struct Evidence {
    /// The places of the block's commits among the measured ones.
    places: Vec<usize>,
    steady: Vec<Cell>,
    /// For each level that the machine may have had, with its weight.
    drifted: Vec<(f64, Vec<Cell>)>,
}

impl Belief {
    /// No step is at a commit that is `cleared`.
    pub fn new([good, bad]: [usize; 2], blocks: &[Block], law: &Law, cleared: &BTreeSet<usize>) -> Self {
        let is_inside = |commit: &usize| (good..=bad).contains(commit);
        let measured: BTreeSet<usize> =
            blocks.iter().flatten().map(|run| run.0).filter(is_inside).chain([good, bad]).collect();
        let measured = Vec::from_iter(measured);
        let evidence: Vec<Evidence> =
            blocks.iter().filter_map(|block| Evidence::new(block, &measured, law)).collect();
        // Stretch `n` ends at the measured commit `n + 1`.
        let members = |stretch: usize| {
            (measured[stretch] + 1..=measured[stretch + 1]).filter(|it| !cleared.contains(it))
        };
        let widths: Vec<f64> =
            (0..measured.len() - 1).map(|it| members(it).count() as f64 / (bad - good) as f64).collect();

        let mut histories = Vec::new();
        for first in (0..widths.len()).filter(|&it| widths[it] > 0.0) {
            let mut add = |second: usize, middle: usize, prior: f64| {
                let progress = |place| {
                    if place <= first {
                        0
                    } else if place <= second {
                        middle
                    } else {
                        BAD
                    }
                };
                let sums = evidence.iter().map(|it| it.likelihoods(progress));
                let [steady, drifted] =
                    sums.fold([0.0; 2], |sum, it| [sum[0] + it[0].ln(), sum[1] + it[1].ln()]);
                let larger =
                    if (1..BAD).contains(&middle) && PROGRESS[middle] < 0.5 { second } else { first };
                histories.push((larger, false, (prior * (1.0 - DRIFT)).ln() + steady));
                histories.push((larger, true, (prior * DRIFT).ln() + drifted));
            };
            add(first, 0, (1.0 - TWO_STEPS) * widths[first]);
            for second in (first + 1..widths.len()).filter(|&it| widths[it] > 0.0) {
                let prior = 2.0 * TWO_STEPS * widths[first] * widths[second] / (BAD - 1) as f64;
                (1..BAD).for_each(|middle| add(second, middle, prior));
            }
        }
        let top = histories.iter().map(|it| it.2).fold(f64::MIN, f64::max);
        let total: f64 = histories.iter().map(|it| (it.2 - top).exp()).sum();
        let (mut of_stretch, mut of_drift) = (vec![0.0; widths.len()], 0.0);
        for (stretch, drifts, likelihood) in histories {
            let probability = (likelihood - top).exp() / total;
            of_stretch[stretch] += probability;
            of_drift += f64::from(drifts) * probability;
        }
        let mut of_commit = vec![0.0; bad - good + 1];
        for (stretch, probability) in of_stretch.into_iter().enumerate() {
            let count = members(stretch).count() as f64;
            members(stretch).for_each(|commit| of_commit[commit - good] = probability / count);
        }
        Self { start: good, of_commit, of_drift }
    }

    /// That the step is after one commit and no later than the other.
    pub fn between(&self, [before, after]: [usize; 2]) -> f64 {
        self.of_commit[before + 1 - self.start..=after - self.start].iter().sum()
    }

    /// The fewest commits that together have this probability, the likeliest first.
    pub fn likeliest(&self, together: f64) -> Vec<(usize, f64)> {
        let mut commits: Vec<(usize, f64)> = (self.start..).zip(self.of_commit.iter().copied()).collect();
        commits.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (mut sum, mut last) = (0.0, f64::NAN);
        // Commits that cannot be told apart are in or out together.
        commits.retain(|&(_, probability)| {
            let is_in = probability > 0.0 && (sum < together || probability == last);
            if is_in {
                (sum, last) = (sum + probability, probability);
            }
            is_in
        });
        commits
    }
}

impl Evidence {
    fn new(block: &Block, measured: &[usize], law: &Law) -> Option<Self> {
        let mut by_place: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for &(commit, score) in block {
            measured
                .binary_search(&commit)
                .into_iter()
                .for_each(|place| by_place.entry(place).or_default().push(score));
        }
        by_place.first_key_value()?;
        let cells = |level: f64| by_place.values().map(|scores| cell(scores, level, law)).collect();
        let levels = law.drifted_levels(by_place.values().flatten().copied());
        Some(Self {
            steady: cells(law.level),
            drifted: levels.into_iter().map(|(level, weight)| (weight, cells(level))).collect(),
            places: by_place.into_keys().collect(),
        })
    }

    /// On a steady machine, and on one that drifts.
    fn likelihoods(&self, progress: impl Fn(usize) -> usize) -> [f64; 2] {
        let of = |cells: &[Cell]| {
            cells.iter().zip(&self.places).map(|(cell, &place)| cell[progress(place)]).product::<f64>()
        };
        [of(&self.steady), self.drifted.iter().map(|(weight, cells)| weight * of(cells)).sum()]
            .map(|it: f64| it.max(f64::MIN_POSITIVE))
    }
}

fn cell(scores: &[f64], level: f64, law: &Law) -> Cell {
    let at = |progress: f64| {
        scores.iter().map(|score| law.density(score - level, progress) * law.spread).product::<f64>()
    };
    let mut cell = PROGRESS.map(at);
    // One far run may be a stray, but several that agree show where the commit is.
    let own = stepwatch_model::median(scores) - level;
    if law.step > 0.0 && scores.len() > 1 && !(0.0..=law.step).contains(&own) {
        let closeness = law.spread / (law.spread + law.step + own.abs());
        cell[if own < 0.0 { 0 } else { BAD }] += BEYOND * closeness * at(own / law.step);
    }
    cell
}
