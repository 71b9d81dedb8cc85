//! Picks the commit whose runs teach most for what they cost.

use crate::belief::Belief;
use crate::noise::Law;
use crate::trial::Trial;

/// Settling whether a commit is good takes about this many times the runs that one bit does.
const BITS_TO_SETTLE: f64 = 2.0;
/// Another run of a built commit mostly puts off a build, and saves only about this much of one.
const AVOIDABLE: f64 = 0.4;
/// The chance that the neighbour of a commit that does not build is broken too.
const CONTAGION: f64 = 0.8;
/// A commit that this many runs have not placed is between the levels, and more would not help.
const PATIENCE: f64 = 16.0;

/// The runs of the next block, as commits and counts. There are none if no commit is in doubt.
pub(crate) fn next_block(belief: &Belief, law: &Law, trial: &Trial) -> Option<Vec<(usize, usize)>> {
    let (good, bad) = (belief.start, belief.start + belief.of_commit.len() - 1);
    let runs_per_bit = 1.0 / law.bits_per_run().max(0.02);
    let mut runs = vec![0_u32; belief.of_commit.len()];
    trial
        .blocks
        .iter()
        .flatten()
        .filter(|run| (good..=bad).contains(&run.0))
        .for_each(|run| runs[run.0 - good] += 1);

    let (mut is_bad, mut best, build_cost) = (0.0, None, trial.build_cost());
    for commit in good + 1..bad {
        is_bad += belief.of_commit[commit - good];
        let cost = BITS_TO_SETTLE * runs_per_bit
            + if trial.built.contains(&commit) { 0.0 } else { build_cost * AVOIDABLE };
        let weariness = 1.0 + (f64::from(runs[commit - good]) / (PATIENCE * runs_per_bit)).powi(2);
        let worth = entropy(is_bad) * chance_to_build(commit, trial) / cost / weariness;
        if worth > best.map_or(0.0, |(_, worth)| worth) {
            best = Some((commit, worth));
        }
    }
    let (commit, _) = best?;
    // A second look takes two runs, which can show that the first was no stray.
    let count = ((runs_per_bit / 2.0).round() as usize).clamp(1 + usize::from(runs[commit - good] > 1), 4);
    // On a drifting machine a run means something only beside runs of known commits.
    let is_drifting = belief.of_drift > 0.5;
    Some(if is_drifting {
        vec![(good, count), (commit, count + 1), (bad, count)]
    } else {
        vec![(commit, count)]
    })
}

fn entropy(probability: f64) -> f64 {
    [probability, 1.0 - probability]
        .into_iter()
        .filter(|&it| it > 0.0 && it < 1.0)
        .map(|it| -it * it.log2())
        .sum()
}

/// Broken commits come in stretches.
fn chance_to_build(commit: usize, trial: &Trial) -> f64 {
    let nearest =
        trial.skipped.range(..=commit).next_back().into_iter().chain(trial.skipped.range(commit..).next());
    match nearest.map(|skipped| skipped.abs_diff(commit)).min() {
        Some(0) => 0.0,
        Some(distance) if !trial.built.contains(&commit) => 1.0 - CONTAGION.powf(distance as f64),
        _ => 1.0,
    }
}
