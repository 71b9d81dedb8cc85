//! Weighs one cut on the values around it. The model that proposed it was fitted to the whole
//! window; these tests assume almost nothing, so they also hold where that model is wrong.

use std::ops::Range;

use super::vacancy::vacancy_evidence;
use super::window::Window;
use crate::robust::{MAD_TO_SPREAD, inflation, lag_correlation, median, spread_of_moves, stickiness};

/// A shift of less than this many times the noise is faint: its two sides overlap.
const CLEAR: f32 = 3.0;
/// A faint shift must be this many times the least size, since noise that wanders makes small ones.
const FAINT_SIZE: f32 = 2.5;
/// A shift of this many times the noise leaves a wide empty gap between its sides.
const STARK: f32 = 8.0;
/// Fewer points than this hold little evidence on either side of any cut.
pub(super) const SHORT_SERIES: usize = 24;
/// What it costs, in nats, to have also searched for the threshold between overlapping sides...
const THRESHOLD_SEARCH: f32 = 2.0;
/// ...and for each point's mode.
const MODE_SEARCH: f32 = 2.5;
/// Fewer separate visits to the other side's level are no habit.
const LEAST_VISITS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub(super) struct Verdict {
    /// In nats, net of what the search for the cut costs and of the noise's memory.
    pub evidence: f32,
    /// The same, taking the points to be independent.
    pub plain_evidence: f32,
    /// The level before and the level after.
    pub levels: [f32; 2],
    /// The least size that is listed, if the two levels last.
    pub least_size: f32,
    /// The two sides are the whole window, a wide empty gap lies between them, and all that the cut
    /// lacks is more points.
    pub is_stark: bool,
}

impl Verdict {
    pub fn size(self) -> f32 {
        (self.levels[1] - self.levels[0]).abs()
    }
}

impl Window<'_> {
    /// Judges a cut of `stretch`, whose ends are other cuts or those of the window.
    pub(super) fn judge(&self, stretch: Range<usize>, cut: usize) -> Verdict {
        let (levels, plain_evidence) = self.separation(stretch.clone(), cut);
        let size = (levels[1] - levels[0]).abs();
        let (values, before) = (&self.levelled()[stretch.clone()], cut - stretch.start);
        let distances = |own: usize| -> Vec<f32> {
            let from_level = |side: usize| move |value: &f32| value - levels[side];
            let (earlier, later) = values.split_at(before);
            earlier.iter().map(from_level(own)).chain(later.iter().map(from_level(1 - own))).collect()
        };
        let mut errors = distances(0);
        let strays: Vec<bool> =
            errors.iter().zip(distances(1)).map(|(own, other)| other.abs() < own.abs()).collect();
        let visits = strays.chunk_by(|a, b| a == b).filter(|run| run[0]).count();

        // Ramps and shifts too small to list widen the errors, but not the moves between nearby points.
        let spread =
            (MAD_TO_SPREAD * median(errors.iter().map(|error| error.abs()))).max(self.rounding_noise());
        let noise =
            spread.min(spread_of_moves(values, (values.len() / 8).clamp(1, 3))).max(self.rounding_noise());

        let is_faint = size < CLEAR * noise;
        let memory = if is_faint {
            errors.iter_mut().for_each(|error| *error = error.clamp(-2.0 * spread, 2.0 * spread));
            lag_correlation(&errors)
        } else if visits >= LEAST_VISITS {
            stickiness(&strays)
        } else {
            0.0
        };
        let search = if is_faint || visits > 1 { THRESHOLD_SEARCH } else { 0.0 };
        let is_young = 2 * before > values.len() || values.len() < SHORT_SERIES;
        let is_whole = values.len() == self.values.len() && !self.has_two_modes();
        Verdict {
            evidence: (plain_evidence - search) / inflation(memory),
            plain_evidence,
            levels,
            least_size: self.sensitivity.least_size * if is_faint { FAINT_SIZE } else { 1.0 },
            is_stark: is_young && is_whole && visits == 0 && size > STARK * noise,
        }
    }

    /// The two sides' medians, and the evidence that they differ if points are independent.
    fn separation(&self, stretch: Range<usize>, cut: usize) -> ([f32; 2], f32) {
        let sides = self.ranked_levelled().sides(stretch.clone(), cut);
        let mut evidence = sides.threshold_evidence();
        let parts = [&self.values[stretch.start..cut], &self.values[cut..stretch.end]];
        let is_newest = stretch.end == self.values.len();
        let vacancy = if is_newest { vacancy_evidence(parts, sides.medians(), self.noise) } else { 0.0 };
        if self.has_two_modes() {
            // The fit chose each point's mode to suit its own cuts, so the raw values must agree.
            let raw = self.ranked().sides(stretch.clone(), cut);
            evidence =
                evidence.min(raw.threshold_evidence().max(raw.runs_evidence()).max(vacancy)) - MODE_SEARCH;
        } else if vacancy > 0.0 {
            evidence = evidence.max(vacancy);
        }
        if !self.reaches_end(stretch.clone(), cut) {
            // A stretch in the middle could have been picked from this many others.
            evidence -= (stretch.len() as f32 / (cut - stretch.start).min(stretch.end - cut) as f32).ln();
        }
        (sides.medians(), evidence)
    }

    /// Whether the shorter side of the cut lies at an end of the window.
    pub(super) fn reaches_end(&self, stretch: Range<usize>, cut: usize) -> bool {
        if cut - stretch.start < stretch.end - cut {
            stretch.start == 0
        } else {
            stretch.end == self.values.len()
        }
    }
}
