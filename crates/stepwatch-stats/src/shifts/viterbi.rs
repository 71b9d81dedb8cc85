//! The likeliest sequence of flat levels, by Viterbi's algorithm over a set of candidate levels.
//!
//! Noise follows Student's t with five degrees of freedom. Its density is a rational function, so
//! the search multiplies probabilities, rescaled at every point, and takes almost no logarithms.

use std::ops::Range;

const LANES: usize = 4;
type Lanes = [f32; LANES];

/// The density of the noise at zero, times its scale.
const PEAK_DENSITY: f32 = 0.3796;
/// A point's error counts as at most this many scales when predicting the next point's.
const CARRIED_ERROR: f32 = 2.5;

/// The density of an error given in scales, relative to that of no error. Its floor, of about 14
/// nats, is the most that one spike can count against a level.
#[inline]
pub(super) fn likelihood(error: f32) -> f32 {
    let weight = 5.0 / (5.0 + error * error);
    weight * weight * weight + 1e-6
}

#[inline]
pub(super) fn carried(error: f32) -> f32 {
    larger(-larger(-error, -CARRIED_ERROR), -CARRIED_ERROR)
}

/// Unlike `f32::max`, this compiles to one vector instruction.
#[inline]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// One mode, where each error keeps a part of the last.
#[derive(Debug, Clone, Copy)]
pub(super) struct OneMode {
    /// The scale of the part of an error that is new.
    pub scale: f32,
    pub correlation: f32,
}

/// Two modes a fixed gap apart, visited as a Markov chain.
#[derive(Debug, Clone, Copy)]
pub(super) struct TwoModes {
    pub scale: f32,
    pub gap: f32,
    /// The chance of leaving the low mode, and of leaving the high one, at each point.
    pub leave: [f32; 2],
}

impl TwoModes {
    pub fn transition(&self, from: usize, to: usize) -> f32 {
        if from == to { 1.0 - self.leave[from] } else { self.leave[from] }
    }
}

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

/// The best path up to each point: the level that it ends on, and since when it has been there.
struct Trail {
    ends: Vec<(u32, u32)>,
    log_likelihood: f64,
    pending: f64,
}

impl Trail {
    fn new(points: usize) -> Self {
        Self { ends: Vec::with_capacity(points), log_likelihood: 0.0, pending: 1.0 }
    }

    fn push(&mut self, level: usize, since: u32, gain: f32) {
        self.ends.push((level as u32, since));
        self.pending *= f64::from(gain);
        if self.pending < 1e-250 {
            self.log_likelihood += std::mem::replace(&mut self.pending, 1.0).ln();
        }
    }

    fn into_path(self, levels: &[f32], scale: f32) -> Path {
        let mut flats = Vec::new();
        let mut end = self.ends.len();
        while end > 0 {
            let (level, since) = self.ends[end - 1];
            flats.push(Flat {
                points: since as usize..end,
                level: levels[(level as usize).min(levels.len() - 1)],
            });
            end = since as usize;
        }
        flats.reverse();
        let density = self.ends.len() as f32 * (PEAK_DENSITY / scale).ln();
        Path { flats, log_likelihood: (self.log_likelihood + self.pending.ln()) as f32 + density }
    }
}

/// The levels in scales, padded to whole vectors with copies of the last.
fn in_lanes(levels: &[f32], scale: f32) -> Vec<Lanes> {
    let lanes = |chunk: &[f32]| std::array::from_fn(|lane| chunk[lane.min(chunk.len() - 1)] / scale);
    levels.chunks(LANES).map(lanes).collect()
}

/// The place of the highest score, which is usually where it was at the last point.
#[inline]
fn place_of(highest: f32, scores: &[Lanes], last_place: usize) -> usize {
    let scores = scores.as_flattened();
    if scores[last_place] == highest {
        return last_place;
    }
    scores.iter().position(|&score| score == highest).unwrap_or(last_place)
}

#[inline]
fn highest_of(lanes: Lanes) -> f32 {
    larger(larger(lanes[0], lanes[1]), larger(lanes[2], lanes[3]))
}

/// `penalty` is the cost of a change, in nats. `levels` must not be empty.
pub(super) fn fit_one_mode(values: &[f32], levels: &[f32], noise: OneMode, penalty: f32) -> Path {
    let centers = in_lanes(levels, noise.scale);
    let mut scores = vec![[1.0; LANES]; centers.len()];
    let mut expected = vec![[0.0; LANES]; centers.len()];
    let mut since = vec![[0_u32; LANES]; centers.len()];
    let (change, per_scale) = ((-penalty).exp(), noise.scale.recip());
    let mut trail = Trail::new(values.len());
    let (mut best, mut rescale) = (0, 1.0);
    for (at, value) in values.iter().enumerate() {
        let value = value * per_scale;
        let expected_after_change = expected.as_flattened()[best];
        let mut highest = [0.0; LANES];
        for (((center, score), expected), since) in
            centers.iter().zip(&mut scores).zip(&mut expected).zip(&mut since)
        {
            for lane in 0..LANES {
                let error = value - center[lane];
                let stayed = score[lane] * (rescale * likelihood(error - expected[lane]));
                let changed = change * likelihood(error - expected_after_change);
                since[lane] = if changed > stayed { at as u32 } else { since[lane] };
                score[lane] = larger(changed, stayed);
                expected[lane] = noise.correlation * carried(error);
                highest[lane] = larger(highest[lane], score[lane]);
            }
        }
        let highest = highest_of(highest);
        best = place_of(highest, &scores, best);
        rescale = highest.recip();
        trail.push(best, since.as_flattened()[best], highest);
    }
    trail.into_path(levels, noise.scale)
}

/// As [`fit_one_mode`], where a change moves both modes together.
pub(super) fn fit_two_modes(values: &[f32], levels: &[f32], noise: TwoModes, penalty: f32) -> Path {
    let centers = in_lanes(levels, noise.scale);
    let width = centers.len();
    // The states of the low mode, then those of the high one.
    let mut scores = vec![[1.0; LANES]; 2 * width];
    let mut since = vec![[0_u32; LANES]; 2 * width];
    let (change, per_scale) = ((-penalty).exp(), noise.scale.recip());
    let transitions = [0, 1].map(|from| [0, 1].map(|to| noise.transition(from, to)));
    let mut trail = Trail::new(values.len());
    let (mut best, mut rescale) = (0, 1.0);
    for (at, value) in values.iter().enumerate() {
        let value = [value * per_scale, (value - noise.gap) * per_scale];
        let changed = transitions[usize::from(best >= width * LANES)].map(|chance| chance * change);
        let moves = transitions.map(|row| row.map(|chance| chance * rescale));
        let mut highest = [0.0; LANES];
        let ((low, high), (low_since, high_since)) = (scores.split_at_mut(width), since.split_at_mut(width));
        for ((((center, low), high), low_since), high_since) in
            centers.iter().zip(low).zip(high).zip(low_since).zip(high_since)
        {
            let (was, was_since) = ([*low, *high], [*low_since, *high_since]);
            for (to, (score, since)) in [(low, low_since), (high, high_since)].into_iter().enumerate() {
                for lane in 0..LANES {
                    let (from_low, from_high) = (was[0][lane] * moves[0][to], was[1][lane] * moves[1][to]);
                    let stayed = larger(from_low, from_high);
                    let stayed_since =
                        if from_low > from_high { was_since[0][lane] } else { was_since[1][lane] };
                    since[lane] = if changed[to] > stayed { at as u32 } else { stayed_since };
                    score[lane] = larger(changed[to], stayed) * likelihood(value[to] - center[lane]);
                    highest[lane] = larger(highest[lane], score[lane]);
                }
            }
        }
        let highest = highest_of(highest);
        best = place_of(highest, &scores, best);
        rescale = highest.recip();
        let level = if best >= width * LANES { best - width * LANES } else { best };
        trail.push(level, since.as_flattened()[best], highest);
    }
    trail.into_path(levels, noise.scale)
}
