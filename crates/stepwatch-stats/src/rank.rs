//! Evidence that two sets of values differ, assuming only that order does not matter otherwise.
//!
//! Evidence is the negative natural logarithm of a probability, in nats. These tests hold for any
//! noise without memory, however many modes, spikes or ties it has.

use std::ops::Range;
use std::sync::LazyLock;

use statrs::function::factorial::ln_factorial;

use crate::robust::sort_key;

/// The most values that can be ranked together.
pub(crate) const MOST_VALUES: usize = 1024;

static LN_FACTORIALS: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=MOST_VALUES as u64).map(|count| ln_factorial(count) as f32).collect());

fn ln_choose(factorials: &[f32], count: usize, chosen: usize) -> f32 {
    factorials[count] - factorials[chosen] - factorials[count - chosen]
}

/// How unlikely it is that marked points follow one another so often, if order did not matter.
pub(crate) fn clustering_evidence(marks: &[bool]) -> f32 {
    let marked = marks.iter().filter(|&&mark| mark).count();
    let runs = marks.chunk_by(|a, b| a == b).count();
    few_runs_evidence(runs, marked, marks.len() - marked)
}

/// The runs test of Wald and Wolfowitz (1940), for a sequence of two kinds of value.
fn few_runs_evidence(runs: usize, of_one: usize, of_other: usize) -> f32 {
    let factorials = LN_FACTORIALS.as_slice();
    if runs * (of_one + of_other) >= 2 * of_one * of_other {
        return 0.0;
    }
    let groupings = |values: usize, groups: usize| {
        if (1..=values).contains(&groups) {
            ln_choose(factorials, values - 1, groups - 1)
        } else {
            f32::MIN / 4.0
        }
    };
    let (fewer, more) = (runs / 2, runs.div_ceil(2));
    let ways = f32::max(
        groupings(of_one, fewer) + groupings(of_other, more),
        groupings(of_one, more) + groupings(of_other, fewer),
    );
    ln_choose(factorials, of_one + of_other, of_one) - ways - std::f32::consts::LN_2
}

/// Values sorted once, so that any stretch of them can be read in order without sorting again.
pub(crate) struct Ranked {
    ascending: Vec<(f32, u32)>,
}

impl Ranked {
    pub fn new(values: &[f32]) -> Self {
        let mut keys: Vec<u64> = values
            .iter()
            .enumerate()
            .map(|(at, &value)| u64::from(sort_key(value)) << 32 | at as u64)
            .collect();
        keys.sort_unstable();
        Self { ascending: keys.into_iter().map(|key| (values[key as u32 as usize], key as u32)).collect() }
    }

    /// The values in `stretch`, split at `cut`.
    pub fn sides(&self, stretch: Range<usize>, cut: usize) -> Sides {
        let mut pooled = vec![(0.0, false); stretch.len() + 1];
        let mut count = 0;
        for &(value, at) in &self.ascending {
            // Writing every time and counting only some avoids a branch that cannot be predicted.
            pooled[count] = (value, at as usize >= cut);
            count += usize::from((at as usize).wrapping_sub(stretch.start) < stretch.len());
        }
        pooled.pop();
        Sides { pooled, after: stretch.end - cut }
    }
}

/// Two sets of values in one ascending list, each marked with whether it lies after the cut.
pub(crate) struct Sides {
    pooled: Vec<(f32, bool)>,
    after: usize,
}

impl Sides {
    /// The medians before and after the cut.
    pub fn medians(&self) -> [f32; 2] {
        let counts = [self.pooled.len() - self.after, self.after];
        let mut seen = [0; 2];
        let mut middles = [[0.0; 2]; 2];
        for &(value, is_after) in &self.pooled {
            let side = usize::from(is_after);
            if seen[side] == (counts[side] - 1) / 2 {
                middles[side][0] = value;
            }
            if seen[side] == counts[side] / 2 {
                middles[side][1] = value;
            }
            seen[side] += 1;
        }
        middles.map(|[lower, upper]| lower.midpoint(upper))
    }

    /// How unlikely the best threshold between the sides is: Fisher's exact test at each distinct
    /// value, in the manner of Berk and Jones (1979). Unlike a rank sum, it is strong for a few
    /// extreme points and for one mode that moved.
    pub fn threshold_evidence(&self) -> f32 {
        let factorials = LN_FACTORIALS.as_slice();
        let (count, after) = (self.pooled.len(), self.after);
        let before = count - after;
        let mut after_below = 0;
        let mut best = 0.0_f32;
        for (at, pair) in self.pooled.windows(2).enumerate() {
            after_below += usize::from(pair[0].1);
            let below = at + 1;
            let evidence = ln_choose(factorials, count, below)
                - ln_choose(factorials, after, after_below)
                - ln_choose(factorials, before, below - after_below);
            if pair[0].0 < pair[1].0 && evidence > best {
                best = evidence;
            }
        }
        best
    }

    /// The rank-sum statistic of Mann and Whitney (1947) in standard deviations, positive when the
    /// later side is higher. It is the strongest of the three for a small shift at a known place.
    pub fn rank_sum(&self) -> f32 {
        let (count, after) = (self.pooled.len() as f32, self.after as f32);
        let (mut below, mut sum, mut power) = (0.0, 0.0, 0.0);
        for tied in self.pooled.chunk_by(|a, b| a.0 == b.0) {
            let rank = below + (tied.len() as f32 - count) / 2.0;
            sum += rank * tied.iter().filter(|(_, is_after)| *is_after).count() as f32;
            power += rank * rank * tied.len() as f32;
            below += tied.len() as f32;
        }
        let variance = power * after * (count - after) / (count * (count - 1.0));
        if variance > 0.0 { sum / variance.sqrt() } else { 0.0 }
    }

    /// How unlikely it is that the sorted values change sides so seldom. This sees modes that all
    /// moved by less than the gap between them.
    pub fn runs_evidence(&self) -> f32 {
        let mut runs = 0;
        let mut last_side = None;
        for tied in self.pooled.chunk_by(|a, b| a.0 == b.0) {
            let tied_after = tied.iter().filter(|(_, is_after)| *is_after).count();
            // Ties count as interleaved as they can be.
            let mixed = tied_after.min(tied.len() - tied_after);
            let side = (mixed == 0).then_some(tied[0].1);
            runs += 2 * mixed + usize::from(side.is_some() && side != last_side);
            last_side = side;
        }
        few_runs_evidence(runs, self.pooled.len() - self.after, self.after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sides(values: &[f32], cut: usize) -> Sides {
        Ranked::new(values).sides(0..values.len(), cut)
    }

    #[test]
    fn complete_separation_is_one_ordering_out_of_all() {
        let separated = sides(&[1.0, 3.0, 2.0, 4.0, 9.0, 7.0, 8.0], 4);
        assert!((separated.threshold_evidence() - 35_f32.ln()).abs() < 1e-4);
        assert!((separated.runs_evidence() - 17.5_f32.ln()).abs() < 1e-4);
        assert_eq!(separated.medians(), [2.5, 8.0]);
    }

    #[test]
    fn ties_are_no_evidence() {
        let tied = sides(&[5.0; 40], 20);
        assert_eq!((tied.threshold_evidence(), tied.runs_evidence()), (0.0, 0.0));
    }

    #[test]
    fn runs_see_two_modes_that_both_moved_a_little() {
        let values: Vec<f32> = (0..40).map(|at| (at % 2 * 1000 + at) as f32).collect();
        let moved = sides(&values, 20);
        assert!(moved.runs_evidence() > 2.0 * moved.threshold_evidence());
    }
}
