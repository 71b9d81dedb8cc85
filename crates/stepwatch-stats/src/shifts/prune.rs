//! Drops the weakest cut, and judges its neighbours again, until all that remain pass.

use super::LEAST_EVIDENCE;
use super::judge::SHORT_SERIES;
use super::window::Window;
use crate::robust::median;

/// The fewest points in a segment between two cuts. Fewer are spikes.
pub(super) const LEAST_POINTS: usize = 4;
/// The same at an end of the window, where the segment may yet grow.
const LEAST_POINTS_AT_END: usize = 2;
/// A level of fewer points than this must differ by more than the least size, in proportion: a
/// small excursion that ends by itself is not worth a line.
const LASTING: f32 = 90.0;
/// The same for a level that has not ended, or whose start is unknown.
const LASTING_AT_END: f32 = 40.0;
/// The evidence, in nats, that a burst needs where bursts are known to be real.
pub(super) const LENIENT_EVIDENCE: f32 = 3.5;
/// The longest burst. Its points are correlated by nature, which is not held against it.
const BURST_POINTS: usize = 16;
/// The evidence that a stark step needs to be shown: two new points after thirty have it...
const STARK_EVIDENCE: f32 = 6.0;
/// ...and in a short series, four points on each side.
const STARK_EVIDENCE_IF_SHORT: f32 = 4.2;
/// A level that is this many times nearer than another is where a few stray points belong.
const FAR_NEARER: f32 = 10.0;

#[derive(Debug, Clone, Copy)]
pub(super) enum Standard {
    /// Enough for one burst among many.
    Lenient,
    /// Enough on its own.
    Strict,
}

impl Window<'_> {
    /// The lowest ratio of what was measured to what is required of `bounds[cut]`. It passes at 1.
    fn strength(&self, bounds: &[usize], cut: usize, standard: Standard) -> f32 {
        let (before, after) = (bounds[cut] - bounds[cut - 1], bounds[cut + 1] - bounds[cut]);
        let (verdict, shorter) = (self.verdict_among(bounds, cut), before.min(after));
        // As the policy measures it: a fraction of the level that the series leaves.
        let rise = verdict.levels[1] - verdict.levels[0];
        let departure = if before < after { -rise } else { rise }.exp_m1().abs();
        let (size, lasting) = if self.reaches_end(bounds[cut - 1]..bounds[cut + 1], bounds[cut]) {
            (departure, LASTING_AT_END)
        } else {
            // A brief level is listed or not as a whole, so its other edge counts too.
            let other_edge = self.between_neighbours(bounds, if before < after { cut - 1 } else { cut + 1 });
            (departure * (other_edge.size() / verdict.size().max(1e-9)).sqrt().max(1.0), LASTING)
        };
        let least_if_brief = self.sensitivity.least_size * lasting / shorter as f32;
        let size_margin = f32::min(
            verdict.size() / verdict.least_size.max(f32::MIN_POSITIVE),
            size / least_if_brief.min(self.sensitivity.least_brief_size).max(f32::MIN_POSITIVE),
        );
        size_margin.min(match standard {
            Standard::Lenient if shorter < BURST_POINTS => verdict.plain_evidence / LENIENT_EVIDENCE,
            Standard::Lenient => verdict.evidence / LENIENT_EVIDENCE,

            Standard::Strict if verdict.is_stark && before + after < SHORT_SERIES => {
                verdict.evidence / STARK_EVIDENCE_IF_SHORT
            }
            Standard::Strict if verdict.is_stark => verdict.evidence / STARK_EVIDENCE,
            Standard::Strict => verdict.evidence / LEAST_EVIDENCE,
        })
    }

    /// `bounds` are the window's two ends and the cuts between them, all ascending.
    pub(super) fn prune(&self, bounds: &mut Vec<usize>, standard: Standard) {
        absorb_spikes(bounds, self.levelled());
        while let Some((weakest, _)) = (1..bounds.len() - 1)
            .map(|cut| (cut, self.strength(bounds, cut, standard)))
            .filter(|&(_, strength)| strength < 1.0)
            .min_by(|a, b| a.1.total_cmp(&b.1))
        {
            bounds.remove(weakest);
        }
    }
}

/// Merges each segment that is too short, the shortest first, into a neighbour: one whose level is far
/// nearer than the other's, or else the shorter.
fn absorb_spikes(bounds: &mut Vec<usize>, values: &[f32]) {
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
        let mut joins_next = length(segment + 1) < length(segment.wrapping_sub(1));
        if 0 < segment && segment < last {
            let [before, own, after] = [segment - 1, segment, segment + 1]
                .map(|segment| median(values[bounds[segment]..bounds[segment + 1]].iter().copied()));
            let [to_before, to_after] = [before, after].map(|level| (level - own).abs());
            if FAR_NEARER * to_before.min(to_after) < to_before.max(to_after) {
                joins_next = to_after < to_before;
            }
        }
        bounds.remove(segment + usize::from(joins_next));
    }
}
