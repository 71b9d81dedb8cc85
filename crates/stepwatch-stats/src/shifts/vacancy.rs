//! Evidence for a recent step: the newest points lie where hardly any point ever was.
//!
//! Ranks say little of a few points between two modes, or between a level and its spikes, however empty
//! that place has been.

use statrs::distribution::{Binomial, DiscreteCDF};

use super::noise::{NoiseModel, TwoModes};

/// With more new points, ranks do as well.
pub(super) const MOST_NEW: usize = 12;
/// Fewer earlier points do not show that a place is empty.
const LEAST_OLD: usize = 24;
/// A point this many scales from both modes is in neither.
const OUTSIDE: f32 = 3.0;

/// A step among spikes must be this many times the noise, so that its level has a place of its own.
const CLEAR: f32 = 5.0;
/// What it costs, in nats, to have chosen that place by the new points themselves.
const PLACE_SEARCH: f32 = 4.0;

/// In nats. `levels` are those before and after the step: with two modes, of the low one.
pub(super) fn vacancy_evidence([old, new]: [&[f32]; 2], levels: [f32; 2], noise: NoiseModel) -> f32 {
    match noise {
        _ if new.len() > MOST_NEW || old.len() < LEAST_OLD => 0.0,
        NoiseModel::TwoModes(noise) => between_modes([old, new], levels, noise),
        NoiseModel::OneMode(_) => among_spikes([old, new], levels, noise.spread()),
    }
}

fn among_spikes([old, new]: [&[f32]; 2], levels: [f32; 2], spread: f32) -> f32 {
    let size = levels[1] - levels[0];
    let reach = (OUTSIDE * spread).min(size.abs() / 2.0);
    let is_there = |value: &f32| (value - levels[1]).abs() <= reach;
    let has_spikes = old.iter().any(|value| (value - levels[1]) * size.signum() > reach);
    // A series that has stayed there before may have a mode there.
    let has_stayed = old.windows(2).any(|pair| pair.iter().all(is_there));
    if size.abs() < CLEAR * spread || !has_spikes || has_stayed {
        0.0
    } else {
        surprise([old, new], is_there) - PLACE_SEARCH
    }
}

fn between_modes([old, new]: [&[f32]; 2], levels: [f32; 2], noise: TwoModes) -> f32 {
    let modes = [levels[0], levels[0] + noise.gap];
    let is_outside = |value: &f32| modes.iter().all(|mode| (value - mode).abs() > OUTSIDE * noise.scale);
    surprise([old, new], is_outside)
}

/// How unlikely it is that so many new points are in a place, given how many old ones were.
fn surprise([old, new]: [&[f32]; 2], is_there: impl Fn(&f32) -> bool) -> f32 {
    let [before, now] = [old, new].map(|values| values.iter().filter(|value| is_there(value)).count());
    let rate = (before + 1) as f64 / (old.len() + 2) as f64;
    let chance = Binomial::new(rate, new.len() as u64).ok().zip(now.checked_sub(1));
    chance.map_or(0.0, |(strays, fewer)| -strays.sf(fewer as u64).max(f64::MIN_POSITIVE).ln() as f32)
}
