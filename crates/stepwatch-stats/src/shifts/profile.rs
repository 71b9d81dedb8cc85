//! How likely each position is for one shift.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// Positions that are this many nats less likely than the best are ruled out.
const RULED_OUT: f32 = 9.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    first: usize,
    /// How many nats less likely than the best each position is, from `first` on.
    deficits: Vec<f32>,
}

impl Profile {
    /// `log_likelihoods` starts at position `first` and must not be empty.
    pub(super) fn new(first: usize, log_likelihoods: &[f32]) -> Self {
        let best = log_likelihoods.iter().copied().fold(f32::MIN, f32::max);
        let possible = |value: &f32| best - value < RULED_OUT;
        let start = log_likelihoods.iter().position(possible).unwrap_or(0);
        let end = log_likelihoods.iter().rposition(possible).unwrap_or(0);
        let deficits =
            log_likelihoods[start..=end].iter().map(|value| (best - value).min(RULED_OUT)).collect();
        Self { first: first + start, deficits }
    }

    /// A position that is known.
    pub fn certain(at: usize) -> Self {
        Self { first: at, deficits: vec![0.0] }
    }

    pub fn moved(self, by: usize) -> Self {
        Self { first: self.first + by, ..self }
    }

    /// The profile once each position is also given `support` nats from elsewhere.
    pub fn supported(&self, support: impl Fn(usize) -> f32) -> Self {
        let possible =
            |(at, deficit): (usize, f32)| if deficit < RULED_OUT { support(at) - deficit } else { -deficit };
        Self::new(self.first, &self.deficits().map(possible).collect::<Vec<_>>())
    }

    /// Each position that may be right, with how many nats less likely than the best it is.
    pub fn deficits(&self) -> impl Iterator<Item = (usize, f32)> + '_ {
        self.deficits.iter().enumerate().map(|(offset, &deficit)| (self.first + offset, deficit))
    }

    pub fn best(&self) -> usize {
        self.deficits().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(self.first, |(at, _)| at)
    }

    /// From the first to the last position that is at most `nats` less likely than the best.
    pub fn within(&self, nats: f32) -> RangeInclusive<usize> {
        let mut close = self.deficits().filter(|&(_, deficit)| deficit <= nats).map(|(at, _)| at);
        let first = close.next().unwrap_or(self.first);
        first..=close.last().unwrap_or(first)
    }
}
