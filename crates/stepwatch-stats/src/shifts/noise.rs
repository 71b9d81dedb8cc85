//! The two models of noise that a series is fitted under.
//!
//! Errors follow Student's t with five degrees of freedom. Its density is a rational function, so a
//! search can multiply probabilities and take almost no logarithms.

use std::ops::{Add, Div, Mul};

/// The density of an error of zero, times the scale.
pub(super) const PEAK_DENSITY: f32 = 0.3796;
/// A point's error counts as at most this many scales when predicting the next point's.
pub(super) const CARRIED_ERROR: f32 = 2.5;

/// The density of an error given in scales, relative to that of no error. Its floor, of about 14
/// nats, is the most that one spike can count against a level.
#[inline]
pub(super) fn likelihood<T>(error: T) -> T
where
    T: Copy + From<f32> + Add<Output = T> + Mul<Output = T> + Div<Output = T>,
{
    let weight = T::from(5.0) / (T::from(5.0) + error * error);
    weight * weight * weight + T::from(1e-6)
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

#[derive(Debug, Clone, Copy)]
pub(super) enum NoiseModel {
    OneMode(OneMode),
    TwoModes(TwoModes),
}

impl NoiseModel {
    /// The spread of the points around their mode.
    pub fn spread(self) -> f32 {
        match self {
            Self::OneMode(noise) => noise.scale / (1.0 - noise.correlation.powi(2)).sqrt(),
            Self::TwoModes(noise) => noise.scale,
        }
    }
}
