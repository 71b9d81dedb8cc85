//! Judges each proposed cut on the values around it, and drops the weakest until all that remain
//! pass. The proposal's model is fitted to the whole window; this test assumes almost nothing.

use std::ops::Range;

use super::ramp::Ramp;
use super::window::{TICK_NOISE, Window};
use crate::robust::{MAD_TO_SPREAD, inflation, lag_correlation, median, spread_of_moves, stickiness};
use crate::tune;

/// The fewest points in a segment between two cuts. Fewer are spikes.
const LEAST_POINTS: usize = 4;
/// The same at an end of the window, where the segment may yet grow.
const LEAST_POINTS_AT_END: usize = 2;

const SHORT_SERIES: usize = 24;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Verdict {
    /// In nats, net of what the search for the cut costs and of the noise's memory.
    pub evidence: f32,
    /// The same, taking the points to be independent.
    plain_evidence: f32,
    /// The level before and the level after.
    pub levels: [f32; 2],
    /// The least size that is listed, if the two levels last.
    least_size: f32,
    /// The two sides are the whole window, a wide empty gap lies between them, and all that the cut
    /// lacks is more points.
    is_stark: bool,
}

impl Verdict {
    fn size(self) -> f32 {
        (self.levels[1] - self.levels[0]).abs()
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Standard {
    /// Enough for one burst among many.
    Lenient,
    /// Enough on its own.
    Strict,
}

impl Window<'_> {
    /// Judges a cut of `stretch`, whose ends are other cuts or those of the window.
    pub(super) fn judge(&self, stretch: Range<usize>, cut: usize) -> Verdict {
        let (before, after) = (cut - stretch.start, stretch.end - cut);
        let shorter = before.min(after);

        let sides = self.ranked_levelled().sides(stretch.clone(), cut);
        let levels = sides.medians();
        let size = (levels[1] - levels[0]).abs();
        let mut evidence = sides.threshold_evidence();
        if let Some(ranked) = self.ranked_apart_from_levelled() {
            // The fit chose each point's mode to suit its own cuts, so the raw values must agree.
            let raw = ranked.sides(stretch.clone(), cut);
            evidence = evidence.min(raw.threshold_evidence().max(raw.runs_evidence())) - tune(38, 2.5);
        }
        let values = &self.levelled()[stretch.clone()];
        let side = |at: usize| usize::from(at >= before);
        let errors: Vec<f32> =
            values.iter().enumerate().map(|(at, value)| value - levels[side(at)]).collect();
        // Shifts too small to list widen the errors, but not the moves between nearby points.
        let nearby = spread_of_moves(values, (values.len() / 8).clamp(1, tune(31, 3.0) as usize))
            .max(TICK_NOISE * self.tick);
        let noise = self.noise_of(&errors).min(nearby.max(1e-7));
        let is_astray = |(at, value): (usize, &f32)| (value - levels[1 - side(at)]).abs() < errors[at].abs();
        let strays: Vec<bool> = values.iter().enumerate().map(is_astray).collect();
        let stray_runs = strays.chunk_by(|a, b| a == b).filter(|run| run[0]).count();
        if !self.reaches_end(stretch.clone(), cut) {
            // A stretch in the middle could have been picked from this many others.
            evidence -= tune(12, 1.0) * (stretch.len() as f32 / shorter as f32).ln();
        }
        let plain_evidence = evidence;
        let is_faint = size < tune(9, 3.0) * noise;
        if is_faint || stray_runs > 1 {
            // Where the sides overlap, the threshold between them was searched for too.
            evidence -= tune(10, 2.0);
        }

        let mut least_size = self.sensitivity.least_size;
        if is_faint {
            // A wander of the noise could be mistaken for this.
            let (memory, is_clear_ramp) = self.memory(values, before, errors, size);
            evidence /= inflation(memory);
            least_size *= if is_clear_ramp { 1.0 } else { tune(11, 2.5) };
        } else if stray_runs >= tune(25, 3.0) as usize {
            // One side visits the other's level, and points that do so in runs count as fewer.
            evidence /= inflation(stickiness(&strays));
        }
        let is_young = after < before || stretch.len() < SHORT_SERIES;
        let is_whole = stretch.len() == self.values.len() && self.ranked_apart_from_levelled().is_none();
        let is_stark = is_young && is_whole && stray_runs == 0 && size > 8.0 * noise;
        Verdict { evidence, plain_evidence, levels, least_size, is_stark }
    }

    /// Whether the shorter side of the cut lies at an end of the window.
    fn reaches_end(&self, stretch: Range<usize>, cut: usize) -> bool {
        if cut - stretch.start < stretch.end - cut {
            stretch.start == 0
        } else {
            stretch.end == self.values.len()
        }
    }

    fn noise_of(&self, errors: &[f32]) -> f32 {
        let noise = MAD_TO_SPREAD * median(errors.iter().map(|error| error.abs()));
        noise.max(TICK_NOISE * self.tick).max(1e-7)
    }

    /// The correlation between the errors of neighbours, and whether `size` stands clear of the
    /// noise around a ramp. A ramp's own slope would pass for both noise and correlation.
    fn memory(&self, values: &[f32], cut: usize, errors: Vec<f32>, size: f32) -> (f32, bool) {
        let correlation = |mut errors: Vec<f32>, noise: f32| {
            errors.iter_mut().for_each(|error| *error = error.clamp(-2.0 * noise, 2.0 * noise));
            lag_correlation(&errors)
        };
        let noise = self.noise_of(&errors);
        let around_step = correlation(errors, noise);
        if around_step < 0.2 {
            return (around_step, false);
        }
        let Some(ramp) = Ramp::fit(values, cut, self.least_noise()) else { return (around_step, false) };
        let errors: Vec<f32> = values.iter().enumerate().map(|(at, value)| value - ramp.at(at)).collect();
        let noise = self.noise_of(&errors);
        if size > tune(26, 5.0) * noise {
            (0.0, true)
        } else {
            (correlation(errors, noise), size > 3.0 * noise)
        }
    }

    /// The lowest ratio of what was measured to what is required of `bounds[cut]`. It passes at 1.
    fn strength(&self, bounds: &[usize], cut: usize, standard: Standard) -> f32 {
        let verdict_at = |cut: usize| self.remembered(bounds[cut - 1]..bounds[cut + 1], bounds[cut]);
        let (before, after) = (bounds[cut] - bounds[cut - 1], bounds[cut + 1] - bounds[cut]);
        let (verdict, shorter) = (verdict_at(cut), before.min(after));
        // As the policy measures it: a fraction of the level that the series leaves.
        let departure = ((verdict.levels[1] - verdict.levels[0]) * if before < after { -1.0 } else { 1.0 })
            .exp_m1()
            .abs();
        let (size, lasting) = if self.reaches_end(bounds[cut - 1]..bounds[cut + 1], bounds[cut]) {
            (departure, tune(14, 40.0))
        } else {
            // A brief level is listed or not as a whole, so its other edge counts too.
            let other_edge = verdict_at(if before < after { cut - 1 } else { cut + 1 });
            (departure * (other_edge.size() / verdict.size().max(1e-9)).sqrt().max(1.0), tune(13, 90.0))
        };
        let least_if_brief = self.sensitivity.least_size * lasting / shorter as f32;
        let size_margin = f32::min(
            verdict.size() / verdict.least_size.max(f32::MIN_POSITIVE),
            size / least_if_brief.min(self.sensitivity.least_brief_size).max(f32::MIN_POSITIVE),
        );
        size_margin.min(match standard {
            Standard::Lenient if shorter < tune(32, 16.0) as usize => verdict.plain_evidence / tune(24, 3.5),
            Standard::Lenient => verdict.evidence / tune(24, 3.5),
            // A short series cannot hold much evidence, however plain its step.
            Standard::Strict if verdict.is_stark => verdict.evidence / 6.0,
            Standard::Strict => verdict.evidence / tune(15, 9.0),
        })
    }

    /// `bounds` are the window's two ends and the cuts between them, all ascending.
    pub(super) fn prune(&self, bounds: &mut Vec<usize>, standard: Standard) {
        absorb_spikes(bounds);
        while let Some((weakest, _)) = (1..bounds.len() - 1)
            .map(|cut| (cut, self.strength(bounds, cut, standard)))
            .filter(|&(_, strength)| strength < 1.0)
            .min_by(|a, b| a.1.total_cmp(&b.1))
        {
            bounds.remove(weakest);
        }
    }
}

/// Merges each segment that is too short into its shorter neighbour, the shortest first.
fn absorb_spikes(bounds: &mut Vec<usize>) {
    while bounds.len() > 2 {
        let last = bounds.len() - 2;
        let length =
            |segment: usize| if segment <= last { bounds[segment + 1] - bounds[segment] } else { usize::MAX };
        let least =
            |segment: usize| if segment == 0 || segment == last { LEAST_POINTS_AT_END } else { LEAST_POINTS };
        let shorter_neighbour = |segment: usize| length(segment.wrapping_sub(1)).min(length(segment + 1));
        let too_short = (0..=last).filter(|&segment| length(segment) < least(segment));
        let Some(segment) = too_short.min_by_key(|&segment| (length(segment), shorter_neighbour(segment)))
        else {
            return;
        };
        bounds.remove(segment + usize::from(length(segment + 1) < length(segment.wrapping_sub(1))));
    }
}
