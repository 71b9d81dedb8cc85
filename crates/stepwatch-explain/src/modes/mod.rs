//! Whether values fall into several modes, and where to cut between them.
//!
//! A cut needs a [`valley`], which skew and heavy tails do not have. Where its sides also stand apart as
//! two [`bumps`], or [`fit`] two bells well, a less certain valley will do.
//! The constants were set on simulated samples of one mode,
//! and `tests/explaining/figures.rs` holds them to their error rates.

mod bumps;
mod fit;
mod valley;

use self::bumps::Bumps;
use crate::sorted::sorted;

/// Fewer values show no modes.
pub const LEAST_RUNS: usize = 8;
const LEAST_IN_MODE: usize = 3;
const MOST_MODES: usize = 8;
/// The nats that a cut needs at 30 values, and how many more for each factor of e beyond them.
const NEEDED: [f64; 2] = [11.0, 0.5];
/// Likewise, how many of those the valley must bring. A long tail also stands apart from its peak.
const NEEDED_OF_VALLEY: [f64; 2] = [1.5, 0.8];
/// The nats that each standard error of separation adds, and the most of them that count.
const WORTH_OF_SEPARATION: f64 = 2.0;
const MOST_SEPARATION: f64 = 12.0;
/// From this many values on, two bells that fit better than chance has them make up for so many missing nats.
const LEAST_TO_FIT: usize = 50;
const FIT_BY_CHANCE: f64 = 2.0;
const WORTH_OF_FIT: f64 = 2.0;
const MOST_FROM_FIT: f64 = 7.0;
/// Each mode is another chance to find a cut by mistake, so a further one needs more.
const FURTHER_CUT: f64 = 2.0;

/// The least value of each mode but the first, ascending. Ticks must have been smoothed.
pub(crate) fn cuts(values: &[f64]) -> Vec<f64> {
    let values = sorted(values.iter().copied());
    let (mut cuts, mut open) = (Vec::new(), vec![values.as_slice()]);
    while let Some(part) = open.pop().filter(|_| cuts.len() + 1 < MOST_MODES) {
        let cut = if cuts.is_empty() {
            first_cut(part)
        } else {
            best_cut(part, values.len(), FURTHER_CUT).map(|it| it.0)
        };
        if let Some(at) = cut {
            cuts.push(part[at]);
            open.extend([&part[..at], &part[at..]]);
        }
    }
    sorted(cuts)
}

fn first_cut(sorted: &[f64]) -> Option<usize> {
    let (at, margin) = best_cut(sorted, sorted.len(), -MOST_FROM_FIT)?;
    let fit = || WORTH_OF_FIT * (fit::advantage_of_two(sorted, at) - FIT_BY_CHANCE);
    (margin > 0.0 || sorted.len() >= LEAST_TO_FIT && margin + fit() > 0.0).then_some(at)
}

/// The surest cut, if it falls short of proof by no more than `allowance` nats, and by how many it does.
pub(crate) fn near_cut(values: &[f64], allowance: f64) -> Option<(f64, f64)> {
    let values = sorted(values.iter().copied());
    best_cut(&values, values.len(), -allowance).map(|(at, margin)| (values[at], -margin))
}

/// The mode of each value, counted from the lowest.
pub(crate) fn labels(values: &[f64], cuts: &[f64]) -> Vec<usize> {
    values.iter().map(|value| cuts.partition_point(|cut| cut <= value)).collect()
}

/// The place of the surest cut, and by how many nats its evidence exceeds what is needed.
fn best_cut(part: &[f64], total: usize, least_margin: f64) -> Option<(usize, f64)> {
    let (low, high) = (*part.first()?, *part.last()?);
    let range = high / 2.0 - low / 2.0;
    let least = (total / 100).max(if total < 20 { LEAST_IN_MODE } else { LEAST_IN_MODE + 1 });
    if part.len() < LEAST_RUNS.max(2 * least) || !range.is_normal() {
        return None;
    }
    // Noise may add to a level or multiply it. Over a narrow range the two are the same.
    let as_given: Vec<f64> = part.iter().map(|value| (value / 2.0 - low / 2.0) / range).collect();
    let logarithms =
        (low > 0.0 && high > 1.2 * low).then(|| part.iter().map(|it| it.ln()).collect::<Vec<_>>());
    let for_size = |[base, growth]: [f64; 2]| base + growth * (part.len() as f64 / 30.0).ln().max(0.0);
    let mut best: Option<(usize, f64)> = None;
    for scaled in logarithms.iter().chain([&as_given]) {
        for gap in
            valley::gaps(scaled, least).into_iter().filter(|gap| gap.evidence >= for_size(NEEDED_OF_VALLEY))
        {
            let bumps = Bumps::new(scaled, gap.at);
            let separation = bumps.excess_separation();
            // What does not count only settles where in a wide valley the cut goes.
            let counted = separation.clamp(0.0, MOST_SEPARATION);
            let support = WORTH_OF_SEPARATION * counted + (separation - counted).clamp(-10.0, 100.0) / 100.0;
            let margin = gap.evidence + support - for_size(NEEDED);
            if margin > best.map_or(least_margin, |(_, margin)| margin)
                && part[gap.at - 1] < part[gap.at]
                && !Bumps::new(logarithms.as_ref().unwrap_or(scaled), gap.at).could_be_spikes(total)
            {
                best = Some((gap.at, margin));
            }
        }
    }
    best
}
