//! The steps of a timer or of rounding. Values pile up on them, and the piles are no modes.
//!
//! Each pile is spread evenly over the stretch that was rounded to it, which restores the shape of what
//! was measured and leaves real gaps open.

use std::ops::Range;

/// Gaps this many times the next smaller ones may lie between piles whose values are only nearly equal.
const BREAK: f64 = 5.0;
/// Rounding makes equal steps unequal: ticks of 2.5 that are printed whole lie 2 and 3 apart.
const NEIGHBOURING: f64 = 1.75;
/// A step that goes this many times into the value is small.
const SMALL_STEP: f64 = 8.0;
/// A value with more significant digits was not rounded for print.
const MOST_DIGITS: i32 = 6;

pub(crate) struct Smoothed {
    /// In the order given. No two are equal, unless all were.
    pub values: Vec<f64>,
    /// The step, where most values lie in piles.
    pub tick: Option<f64>,
}

struct Pile {
    level: f64,
    /// Places among the sorted values.
    members: Range<usize>,
}

/// `is_timed` says that a clock made the values.
pub(crate) fn smooth(values: &[f64], is_timed: bool) -> Smoothed {
    let mut order: Vec<usize> = (0..values.len()).collect();
    // Equal values are scrambled, or spreading them would make a drift.
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]).then_with(|| scramble(a).cmp(&scramble(b))));
    let sorted: Vec<f64> = order.iter().map(|&at| values[at]).collect();
    let piles = blurred_piles(&sorted).unwrap_or_else(|| piles(&sorted, 0.0));
    let mut smoothed = Smoothed { values: values.to_vec(), tick: None };
    if piles.len() < 2 || piles.len() == values.len() {
        return smoothed;
    }
    let (step, is_tick) = step(&piles, values.len(), is_timed);
    let digits = piles.iter().map(|pile| digits(pile.level)).max().filter(|&digits| digits <= MOST_DIGITS);
    for (at, pile) in piles.iter().enumerate() {
        // With three digits, 99.9 is followed by 100 and that by 101.
        let printed = digits.map_or(0.0, |digits| last_digit(pile.level, digits));
        let width = if is_tick { step.max(printed) } else { step / 100.0 };
        let reach = |neighbour: Option<&Pile>| {
            let gap = neighbour.map(|it| (it.level - pile.level).abs());
            gap.filter(|&gap| gap < NEIGHBOURING * width).unwrap_or(width) / 2.0
        };
        let (below, above) = (reach(piles.get(at.wrapping_sub(1))), reach(piles.get(at + 1)));
        for (place, member) in pile.members.clone().enumerate().filter(|_| pile.members.len() > 1) {
            let fraction = (place as f64 + 0.5) / pile.members.len() as f64;
            let value = pile.level - below + fraction * (below + above);
            smoothed.values[order[member]] = if value.is_finite() { value } else { pile.level };
        }
    }
    smoothed.tick = (is_tick && piles.len() * 2 <= values.len()).then_some(step);
    smoothed
}

fn scramble(index: usize) -> u64 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ (mixed >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Values no more than `blur` apart share a pile, and so do those that only arithmetic has parted.
fn piles(sorted: &[f64], blur: f64) -> Vec<Pile> {
    let mut start = 0;
    let pile = |values: &[f64]| {
        start += values.len();
        Pile { level: values[values.len() / 2], members: start - values.len()..start }
    };
    sorted.chunk_by(|a, b| b - a <= blur.max(a.abs() * 1e-13)).map(pile).collect()
}

/// Narrow piles at even steps, as differences of timestamps or a subtracted overhead leave them.
fn blurred_piles(sorted: &[f64]) -> Option<Vec<Pile>> {
    let gaps = crate::sorted::sorted(sorted.windows(2).map(|pair| pair[1] - pair[0]));
    let breaks = gaps.windows(2).skip(gaps.len() / 2).filter(|it| it[0] > 0.0 && it[1] > BREAK * it[0]);
    breaks.map(|it| (piles(sorted, it[0]), it[1])).find_map(|(piles, least_gap)| {
        let gaps = || piles.windows(2).map(|pair| pair[1].level - pair[0].level);
        let step = gaps().fold(f64::MAX, f64::min);
        let single_steps = gaps().filter(|gap| *gap < 1.2 * step).count();
        let width = |pile: &Pile| sorted[pile.members.end - 1] - sorted[pile.members.start];
        // Three true modes may well be evenly spaced, so fewer piles must be narrower.
        let widest = [0.0, 1e-4, 0.01].get(single_steps).unwrap_or(&0.25) * least_gap;
        piles.iter().all(|pile| width(pile) <= widest).then_some(piles)
    })
}

/// The least gap between piles, and whether it is a step of the measuring or parts two exact levels.
fn step(piles: &[Pile], count: usize, is_timed: bool) -> (f64, bool) {
    let gap = |pair: &[Pile]| pair[1].level - pair[0].level;
    // Spikes need not lie on the grid.
    let is_telling = |pair: &&[Pile]| {
        pair.iter().any(|pile| pile.members.len() > 1)
            || (count / 10..count - count / 10).contains(&pair[1].members.start)
    };
    let least = piles.windows(2).filter(is_telling).min_by(|a, b| gap(a).total_cmp(&gap(b)));
    let least = least.unwrap_or(&piles[..2]);
    let step = gap(least);
    let recurs = piles.windows(2).filter(|pair| gap(pair) < NEIGHBOURING * step).count() > 1;
    // 31.2 and 46.8 are two and three ticks, while 25 and 60 are no multiples of 35. A subtracted overhead
    // shifts the grid, so a small step is taken on trust.
    let steps = (least[0].level / step).abs();
    let fits_a_clock = steps >= SMALL_STEP || (steps - steps.round()).abs() <= 0.05 * steps.min(1.0);
    (step, recurs || if is_timed { fits_a_clock } else { step == 1.0 })
}

fn digits(value: f64) -> i32 {
    let is_enough = |&digits: &i32| {
        let steps = value / last_digit(value, digits);
        value == 0.0 || (steps - steps.round()).abs() < 1e-6
    };
    (1..=MOST_DIGITS).find(is_enough).unwrap_or(i32::MAX)
}

/// What the last of so many significant digits is worth.
fn last_digit(value: f64, digits: i32) -> f64 {
    if value == 0.0 { 0.0 } else { 10f64.powi((value.abs().log10() + 1e-9).floor() as i32 + 1 - digits) }
}
