//! How much slower or faster each machine of a pool runs one benchmark.
//!
//! Only machines that take turns can be compared. One that replaced another for good gets no
//! offset: the step at the swap may be the machine's or the code's, and must stay visible.

use std::collections::BTreeMap;

use crate::robust::{median, median_of_sorted};

/// How many times two machines must have followed one another to count as taking turns.
const LEAST_TURNS: usize = 3;
/// How many samples on each side set the level that a sample is compared with.
const REACH: usize = 4;

/// Each machine, ascending, with the amount to subtract from its `values`, which were measured in
/// this order on `machines`. The commonest machine of each pool keeps its level.
pub fn machine_offsets(values: &[f32], machines: &[u32]) -> Vec<(u32, f32)> {
    let mut known = machines.to_vec();
    known.sort_unstable();
    known.dedup();
    let machines: Vec<usize> =
        machines.iter().map(|machine| known.partition_point(|it| it < machine)).collect();
    let mut samples = vec![Vec::new(); known.len()];
    machines.iter().enumerate().for_each(|(at, &machine)| samples[machine].push(at));

    let (mut offsets, anchors) = link(values, &machines, &samples);
    for _ in 0..2 {
        refine(values, &samples, &anchors, &mut offsets);
    }
    known.into_iter().zip(offsets).collect()
}

/// First offsets, from the moves between neighbours, and the machine that each is relative to.
/// Grows each pool from its commonest machine, always taking next the machine with the most turns
/// beside those already in it.
fn link(values: &[f32], machines: &[usize], samples: &[Vec<usize>]) -> (Vec<f32>, Vec<usize>) {
    let mut offsets = vec![0.0; samples.len()];
    let mut anchors: Vec<Option<usize>> = vec![None; samples.len()];
    let mut by_commonness: Vec<usize> = (0..samples.len()).collect();
    by_commonness.sort_by_key(|&machine| std::cmp::Reverse(samples[machine].len()));
    for anchor in by_commonness {
        if anchors[anchor].is_some() {
            continue;
        }
        let mut estimates: BTreeMap<usize, Vec<f32>> = BTreeMap::new();
        let mut joining = Some((anchor, 0.0));
        while let Some((machine, offset)) = joining {
            (anchors[machine], offsets[machine]) = (Some(anchor), offset);
            estimates.remove(&machine);
            for &at in &samples[machine] {
                for beside in [at.wrapping_sub(1), at + 1] {
                    if let Some(&other) = machines.get(beside).filter(|&&other| anchors[other].is_none()) {
                        estimates.entry(other).or_default().push(offset + values[beside] - values[at]);
                    }
                }
            }
            let most_turns = estimates.iter().max_by_key(|(_, turns)| turns.len());
            joining = most_turns
                .filter(|(_, turns)| turns.len() >= LEAST_TURNS)
                .map(|(&machine, turns)| (machine, median(turns.iter().copied())));
        }
    }
    (offsets, anchors.into_iter().flatten().collect())
}

/// Compares each sample with the nearby samples of its pool's other machines, which is less noisy
/// than comparing it with one neighbour.
fn refine(values: &[f32], samples: &[Vec<usize>], anchors: &[usize], offsets: &mut [f32]) {
    for machine in (0..samples.len()).filter(|&machine| anchors[machine] != machine) {
        // Each sample's level, or infinity where it is not to be compared with, as beyond the ends.
        let mut levels = vec![f32::INFINITY; values.len() + 2 * REACH];
        let others =
            (0..samples.len()).filter(|&other| other != machine && anchors[other] == anchors[machine]);
        for other in others {
            samples[other].iter().for_each(|&at| levels[at + REACH] = values[at] - offsets[other]);
        }
        let estimates = samples[machine].iter().filter_map(|&at| {
            let nearby = sorted(std::array::from_fn(|near| levels[at + near + usize::from(near >= REACH)]));
            let count = nearby.iter().filter(|level| level.is_finite()).count();
            (count > 0).then(|| values[at] - median_of_sorted(&nearby[..count]))
        });
        offsets[machine] = median(estimates.collect::<Vec<_>>());
    }
}

/// A network of comparisons, which has no branches to mispredict.
fn sorted(mut values: [f32; 2 * REACH]) -> [f32; 2 * REACH] {
    for round in 0..values.len() {
        for low in (round % 2..values.len() - 1).step_by(2) {
            let (a, b) = (values[low], values[low + 1]);
            (values[low], values[low + 1]) = (if a < b { a } else { b }, if a < b { b } else { a });
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn machines_that_take_turns_are_levelled_across_a_step() {
        let machines: Vec<u32> = (0..60).map(|at| [7, 7, 9, 7, 4][at % 5]).collect();
        let speed = |machine| match machine {
            7 => 0.0,
            9 => 0.25,
            _ => -0.5,
        };
        let values: Vec<f32> =
            machines.iter().enumerate().map(|(at, &machine)| speed(machine) + f32::from(at >= 32)).collect();
        assert_eq!(machine_offsets(&values, &machines), [4, 7, 9].map(|it| (it, speed(it))));
    }

    #[test]
    fn a_replaced_machine_keeps_its_step() {
        let machines: Vec<u32> = (0..40).map(|at| u32::from(at >= 20)).collect();
        let values: Vec<f32> = machines.iter().map(|&machine| machine as f32).collect();
        assert_eq!(machine_offsets(&values, &machines), [(0, 0.0), (1, 0.0)]);
    }
}
