//! Where exactly a cut lies, and how sure that is.

use std::ops::Range;

use super::Profile;
use super::noise::{CARRIED_ERROR, NoiseModel, TwoModes, likelihood};
use super::window::Window;
use crate::robust::{median, spread};

/// How many points on each side set the levels, and how far a cut may move.
const REACH: usize = 40;

/// The density of spikes. A point that fits neither level better than this says nothing of its side.
const SPIKE_DENSITY: f32 = 0.003;
/// Yet one that lies within this part of the step from a level is likelier to be on that side...
const LEANING_PART: f32 = 0.25;
/// ...by up to this factor, so that one spike alone rules no place out.
const MOST_NEARNESS: f32 = 20.0;
/// One side's noise is taken to be at least this part of the other's, or a very quiet side would
/// give away every point that is slightly off.
const LEAST_NOISE_RATIO: f32 = 0.05;

#[derive(Clone, Copy)]
struct SideNoise {
    level: f32,
    scale: f32,
    /// How far the other side's level is.
    apart: f32,
}

impl SideNoise {
    fn density(self, error: f32) -> f32 {
        let nearness =
            (LEANING_PART * self.apart / error.abs().max(self.scale)).powi(2).clamp(1.0, MOST_NEARNESS);
        likelihood(error / self.scale) / self.scale + SPIKE_DENSITY * nearness
    }
}

impl Window<'_> {
    /// How likely each position is for the cut that lies near `cut` in `stretch`.
    pub(super) fn locate(&self, stretch: Range<usize>, cut: usize) -> Profile {
        let near = stretch.start.max(cut.saturating_sub(REACH))..stretch.end.min(cut + REACH);
        let sides = [near.start..cut, cut..near.end].map(|side| self.side_noise(side));
        let wider = sides[0].scale.max(sides[1].scale);
        let apart = (sides[1].level - sides[0].level).abs();
        let sides =
            sides.map(|side| SideNoise { scale: side.scale.max(wider * LEAST_NOISE_RATIO), apart, ..side });
        let values = &self.values[near.clone()];
        let log_likelihoods = match self.noise {
            NoiseModel::OneMode(noise) => one_mode(values, sides, noise.correlation),
            NoiseModel::TwoModes(noise) => two_modes(values, sides, noise),
        };
        Profile::new(near.start + 1, &log_likelihoods)
    }

    fn side_noise(&self, side: Range<usize>) -> SideNoise {
        // The window's noise counts as this many points, which steadies a short side's own.
        const PRIOR_POINTS: f32 = 12.0;
        let values = &self.levelled()[side];
        let level = median(values.iter().copied());
        let weight = values.len() as f32 / (values.len() as f32 + PRIOR_POINTS);
        let variance = weight * spread(values, level).powi(2) + (1.0 - weight) * self.noise.spread().powi(2);
        SideNoise { level, scale: variance.sqrt(), apart: 0.0 }
    }
}

/// The log-likelihood of each cut from 1 to the last point, up to a constant.
fn one_mode(values: &[f32], sides: [SideNoise; 2], correlation: f32) -> Vec<f32> {
    let new_part = (1.0 - correlation * correlation).sqrt();
    let [before, after] = sides.map(|side| SideNoise { scale: side.scale * new_part, ..side });
    let density = |pair: &[f32], last: SideNoise, side: SideNoise| {
        let expected = correlation
            * (pair[0] - last.level).clamp(-CARRIED_ERROR * last.scale, CARRIED_ERROR * last.scale);
        side.density(pair[1] - side.level - expected)
    };
    let mut moved_before = 0.0;
    let at_each_cut = values.windows(2).map(|pair| {
        let as_after = density(pair, after, after);
        let here = moved_before + (density(pair, before, after) / as_after).ln();
        moved_before += (density(pair, before, before) / as_after).ln();
        here
    });
    at_each_cut.collect()
}

/// As [`one_mode`], summing over the modes with the forward and backward algorithms.
fn two_modes(values: &[f32], [before, after]: [SideNoise; 2], noise: TwoModes) -> Vec<f32> {
    let observe = |chances: [f32; 2], value: f32, side: SideNoise, log_total: &mut f32| {
        let joint =
            [0, 1].map(|mode| chances[mode] * side.density(value - side.level - mode as f32 * noise.gap));
        let total = joint[0] + joint[1];
        *log_total += total.ln();
        joint.map(|chance| chance / total)
    };
    let mut rest = vec![([1.0; 2], 0.0); values.len()];
    let (mut chances, mut log_total) = ([1.0; 2], 0.0);
    for (at, &value) in values.iter().enumerate().rev() {
        let seen = observe(chances, value, after, &mut log_total);
        chances =
            [0, 1].map(|from| noise.transition(from, 0) * seen[0] + noise.transition(from, 1) * seen[1]);
        rest[at] = (chances, log_total);
    }
    let (mut chances, mut log_total) = ([0.5; 2], 0.0);
    let at_each_cut = values.iter().zip(&rest[1..]).map(|(&value, (rest, log_rest))| {
        let seen = observe(chances, value, before, &mut log_total);
        chances = [0, 1].map(|to| seen[0] * noise.transition(0, to) + seen[1] * noise.transition(1, to));
        log_total + log_rest + (seen[0] * rest[0] + seen[1] * rest[1]).ln()
    });
    at_each_cut.collect()
}
