//! The likeliest sequence of flat levels, by Viterbi's algorithm over a set of candidate levels.
//!
//! Every change costs the same, so a state either continues or starts from the best path so far,
//! and each point costs one step per level. Four levels share each vector operation.

use std::ops::Range;

use wide::{CmpEq, CmpGt, f32x4};

use super::noise::{CARRIED_ERROR, OneMode, PEAK_DENSITY, TwoModes, likelihood};

const LANES: usize = 4;
/// What a change costs, in nats. It is low, since the cuts are judged again.
const PENALTY: f32 = 8.0;

#[derive(Debug, Clone)]
pub(super) struct Flat {
    pub points: Range<usize>,
    /// With two modes, that of the low one.
    pub level: f32,
}

#[derive(Debug, Clone)]
pub(super) struct Path {
    pub flats: Vec<Flat>,
    /// Includes the penalties for its changes.
    pub log_likelihood: f32,
}

/// The best paths that end on four levels, in one mode.
#[derive(Clone, Copy)]
struct States {
    center: f32x4,
    /// The likelihood, on a scale that all states share.
    score: f32x4,
    /// The point at which the path came to this level.
    since: f32x4,
    /// The part of the last error that the next one is expected to keep.
    expected: f32x4,
}

/// A search in progress.
struct Trellis {
    states: Vec<States>,
    /// For each point so far, the state that the best path ends in and since when it has been there.
    trail: Vec<(u32, f32)>,
    /// The best state, counted in lanes, and its score.
    best: usize,
    highest: f32,
    /// The logarithm of what the scores have been divided by.
    log_scale: f32,
}

impl Trellis {
    /// One state for each level in each mode; those of one mode are padded to whole vectors.
    fn new(levels: &[f32], scale: f32, modes: usize, points: usize) -> Self {
        let states = |chunk: &[f32]| States {
            center: f32x4::new(std::array::from_fn(|lane| chunk[lane.min(chunk.len() - 1)] / scale)),
            score: f32x4::ONE,
            since: f32x4::ZERO,
            expected: f32x4::ZERO,
        };
        let states = (0..modes).flat_map(|_| levels.chunks(LANES).map(states)).collect();
        Self { states, trail: Vec::with_capacity(points), best: 0, highest: 1.0, log_scale: 0.0 }
    }

    /// Ends a point, given the highest score in each lane.
    #[inline(always)]
    fn advance(&mut self, highest: f32x4) {
        let [a, b, c, d] = highest.to_array();
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        self.highest = larger(larger(a, b), larger(c, d));
        // The best state is usually the one that was best at the last point.
        if self.best_of(|states| &states.score) != self.highest {
            let matches = self.states.iter().map(|states| states.score.cmp_eq(self.highest).move_mask());
            let found = matches.enumerate().find(|&(_, mask)| mask != 0);
            self.best = found.map_or(0, |(vector, mask)| vector * LANES + mask.trailing_zeros() as usize);
        }
        self.trail.push((self.best as u32, self.best_of(|states| &states.since)));
        // Scores only fall. One point costs at most 1e-12 more, which single precision still holds.
        if self.highest < 1e-12 {
            self.states.iter_mut().for_each(|states| states.score = states.score / self.highest);
            self.log_scale += std::mem::replace(&mut self.highest, 1.0).ln();
        }
    }

    #[inline]
    fn best_of(&self, field: impl Fn(&States) -> &f32x4) -> f32 {
        field(&self.states[self.best / LANES]).as_array_ref()[self.best % LANES]
    }

    fn into_path(self, levels: &[f32], scale: f32) -> Path {
        let mut flats = Vec::new();
        let mut end = self.trail.len();
        while end > 0 {
            let (state, since) = self.trail[end - 1];
            let level = (state as usize % levels.len().next_multiple_of(LANES)).min(levels.len() - 1);
            flats.push(Flat { points: since as usize..end, level: levels[level] });
            end = since as usize;
        }
        flats.reverse();
        let density = self.trail.len() as f32 * (PEAK_DENSITY / scale).ln();
        Path { flats, log_likelihood: self.log_scale + self.highest.ln() + density }
    }
}

/// `levels` must not be empty.
pub(super) fn fit_one_mode(values: &[f32], levels: &[f32], noise: OneMode) -> Path {
    let mut trellis = Trellis::new(levels, noise.scale, 1, values.len());
    let (change, per_scale) = ((-PENALTY).exp(), noise.scale.recip());
    let (low, high) = (f32x4::from(-CARRIED_ERROR), f32x4::from(CARRIED_ERROR));
    for (at, value) in values.iter().enumerate() {
        let (at, value) = (f32x4::from(at as f32), f32x4::from(value * per_scale));
        let entry = f32x4::from(change * trellis.highest);
        let mut highest = f32x4::ZERO;
        if noise.correlation == 0.0 {
            for states in &mut trellis.states {
                states.since = entry.cmp_gt(states.score).blend(at, states.since);
                states.score = entry.fast_max(states.score) * likelihood(value - states.center);
                highest = highest.fast_max(states.score);
            }
        } else {
            let expected_on_entry = trellis.best_of(|states| &states.expected);
            for states in &mut trellis.states {
                let error = value - states.center;
                let stayed = states.score * likelihood(error - states.expected);
                let entered = entry * likelihood(error - expected_on_entry);
                states.since = entered.cmp_gt(stayed).blend(at, states.since);
                states.score = entered.fast_max(stayed);
                states.expected = error.fast_max(low).fast_min(high) * noise.correlation;
                highest = highest.fast_max(states.score);
            }
        }
        trellis.advance(highest);
    }
    trellis.into_path(levels, noise.scale)
}

/// As [`fit_one_mode`], where a change moves both modes together.
pub(super) fn fit_two_modes(values: &[f32], levels: &[f32], noise: TwoModes) -> Path {
    let mut trellis = Trellis::new(levels, noise.scale, 2, values.len());
    let width = trellis.states.len() / 2;
    let (change, per_scale) = ((-PENALTY).exp(), noise.scale.recip());
    let transitions = [0, 1].map(|from| [0, 1].map(|to| f32x4::from(noise.transition(from, to))));
    for (at, value) in values.iter().enumerate() {
        let (at, value) = (f32x4::from(at as f32), [value * per_scale, (value - noise.gap) * per_scale]);
        let (from_best, entry) =
            (&transitions[usize::from(trellis.best >= width * LANES)], change * trellis.highest);
        let entry = [from_best[0] * entry, from_best[1] * entry];
        let mut highest = f32x4::ZERO;
        let (low, high) = trellis.states.split_at_mut(width);
        for (low, high) in low.iter_mut().zip(high) {
            let arrive = |to: usize| {
                let (from_low, from_high) = (low.score * transitions[0][to], high.score * transitions[1][to]);
                let stayed = from_low.fast_max(from_high);
                let since = entry[to]
                    .cmp_gt(stayed)
                    .blend(at, from_low.cmp_gt(from_high).blend(low.since, high.since));
                (entry[to].fast_max(stayed) * likelihood(value[to] - low.center), since)
            };
            ((low.score, low.since), (high.score, high.since)) = (arrive(0), arrive(1));
            highest = highest.fast_max(low.score.fast_max(high.score));
        }
        trellis.advance(highest);
    }
    trellis.into_path(levels, noise.scale)
}
