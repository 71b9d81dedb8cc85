//! Weighs one cut on the values around it. The model that proposed it was fitted to the whole
//! window; these tests assume almost nothing, so they also hold where that model is wrong.

use std::ops::Range;

use super::either_mode::Readings;
use super::noise::NoiseModel;
use super::vacancy::vacancy_evidence;
use super::window::Window;
use crate::robust::{MAD_TO_SPREAD, inflation, lag_correlation, median, spread_of_moves, stickiness};

/// A shift of less than this many times the noise is faint: its two sides overlap.
const CLEAR: f32 = 3.0;
/// A faint shift must be this many times the least size, since noise that wanders makes small ones.
const FAINT_SIZE: f32 = 2.5;
/// A shift of this many times the noise leaves a wide empty gap between its sides.
pub(super) const STARK: f32 = 8.0;
/// Fewer points than this hold little evidence on either side of any cut.
pub(super) const SHORT_SERIES: usize = 24;
/// What it costs, in nats, to have also searched for the threshold between overlapping sides...
const THRESHOLD_SEARCH: f32 = 2.0;
/// ...and for each point's mode, unless the shift is so many gaps that no choice of modes could make it.
const MODE_SEARCH: f32 = 2.5;
const BEYOND_MODES: f32 = 2.0;
/// Fewer separate visits to the other side's level are no habit.
const LEAST_VISITS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub(super) struct Verdict {
    /// In nats, net of what the search for the cut costs and of the noise's memory.
    pub evidence: f32,
    /// The same, taking the points to be independent.
    pub plain_evidence: f32,
    /// By rank alone, taking the fit's word for each point's mode, and with no search paid for.
    pub levelled_evidence: f32,
    /// The level before and the level after.
    pub levels: [f32; 2],
    /// Of the points around their levels.
    pub noise: f32,
    /// The two sides overlap.
    pub is_faint: bool,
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

    pub fn as_sure_as(self, other: Self) -> Self {
        let (evidence, plain_evidence) =
            (self.evidence.max(other.evidence), self.plain_evidence.max(other.plain_evidence));
        Self { evidence, plain_evidence, ..self }
    }
}

/// The two sides' medians, and the evidence that they differ if points are independent.
struct Separation {
    levels: [f32; 2],
    by_rank: f32,
    by_levelled_rank: f32,
    /// That the newest points lie among spikes, where hardly any point was. It needs no threshold.
    by_place: f32,
}

impl Window<'_> {
    /// Judges a cut of `stretch`, whose ends are other cuts or those of the window.
    pub(super) fn judge(&self, stretch: Range<usize>, cut: usize) -> Verdict {
        let Separation { levels, by_rank, by_levelled_rank, by_place } =
            self.separation(stretch.clone(), cut);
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
        let visits = visits(&strays);

        // Ramps and shifts too small to list widen the errors, but not the moves between nearby points.
        let spread =
            (MAD_TO_SPREAD * median(errors.iter().map(|error| error.abs()))).max(self.rounding_noise());
        let noise =
            spread.min(spread_of_moves(values, (values.len() / 8).clamp(1, 3))).max(self.rounding_noise());

        let is_faint = size < CLEAR * noise;
        let memory = if is_faint {
            errors.iter_mut().for_each(|error| *error = error.clamp(-2.0 * spread, 2.0 * spread));
            lag_correlation(&errors)
        } else {
            memory_of_strays(&strays)
        };
        let search = if is_faint || visits > 1 { THRESHOLD_SEARCH } else { 0.0 };
        let is_young = 2 * before > values.len() || values.len() < SHORT_SERIES;
        let is_whole = values.len() == self.values.len() && !self.has_two_modes();
        Verdict {
            evidence: (by_rank - search).max(by_place) / inflation(memory),
            levelled_evidence: by_levelled_rank,
            plain_evidence: by_rank.max(by_place),
            levels,
            noise,
            is_faint,
            least_size: self.sensitivity.least_size * if is_faint { FAINT_SIZE } else { 1.0 },
            is_stark: is_young && is_whole && visits == 0 && size > STARK * noise,
        }
    }

    fn separation(&self, stretch: Range<usize>, cut: usize) -> Separation {
        let sides = self.ranked_levelled().sides(stretch.clone(), cut);
        let (levels, by_levelled_rank) = (sides.medians(), sides.threshold_evidence());
        let mut by_rank = by_levelled_rank;
        let parts = [&self.values[stretch.start..cut], &self.values[cut..stretch.end]];
        let is_newest = stretch.end == self.values.len();
        let mut by_place = if is_newest { vacancy_evidence(parts, levels, self.noise) } else { 0.0 };
        if let NoiseModel::TwoModes(noise) = self.noise {
            // The fit chose each point's mode to suit its own cuts, so the raw values must agree.
            let raw = self.ranked().sides(stretch.clone(), cut);
            by_rank = by_rank.min(raw.threshold_evidence().max(raw.runs_evidence()).max(by_place));
            by_place = 0.0;
            if (levels[1] - levels[0]).abs() < BEYOND_MODES * noise.gap {
                by_rank -= MODE_SEARCH;
            }
            let readings = Readings::of(self.values[cut - 1], parts[1], levels, noise);
            if is_newest && readings.is_some_and(|it| it.leave_direction_open(levels)) {
                by_rank = 0.0;
            }
        }
        if !self.reaches_end(stretch.clone(), cut) {
            // A stretch in the middle could have been picked from this many others.
            let choice = (stretch.len() as f32 / (cut - stretch.start).min(stretch.end - cut) as f32).ln();
            (by_rank, by_place) = (by_rank - choice, by_place - choice);
        }
        Separation { levels, by_rank, by_levelled_rank, by_place }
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

/// How many separate times the points stray to the other side's level.
fn visits(strays: &[bool]) -> usize {
    strays.chunk_by(|a, b| a == b).filter(|run| run[0]).count()
}

/// How sticky the visits to the other side's level are, if they are a habit.
pub(super) fn memory_of_strays(strays: &[bool]) -> f32 {
    if visits(strays) >= LEAST_VISITS { stickiness(strays) } else { 0.0 }
}
