//! Judges each proposed cut on the values around it, and drops the weakest until all that remain
//! pass. The proposal's model is fitted to the whole window; this test assumes almost nothing.

use std::ops::Range;

use super::window::Window;
use crate::robust::{MAD_TO_SPREAD, inflation, lag_correlation, median};
use crate::tune;

#[derive(Debug, Clone, Copy)]
pub(super) struct Verdict {
    /// In nats, net of what the search for so short a stretch costs.
    pub evidence: f32,
    /// The level before and the level after.
    pub levels: [f32; 2],
    /// The lowest ratio of what was measured to what is required. It passes at 1.
    pub strength: f32,
}

impl Window<'_> {
    /// Judges a cut of `stretch`, whose ends are other cuts or those of the window.
    pub(super) fn judge(&self, stretch: Range<usize>, cut: usize) -> Verdict {
        let (before, after) = (cut - stretch.start, stretch.end - cut);
        let shorter = before.min(after);
        let reaches_end = if before < after { stretch.start == 0 } else { stretch.end == self.values.len() };
        let least_points = if reaches_end { tune(7, 3.0) } else { tune(8, 4.0) };
        if (shorter as f32) < least_points {
            return Verdict {
                evidence: 0.0,
                levels: [0.0; 2],
                strength: shorter as f32 - least_points - 1.0 / stretch.len() as f32,
            };
        }

        let sides = self.ranked_levelled().sides(stretch.clone(), cut);
        let levels = sides.medians();
        let size = levels[1] - levels[0];
        let mut evidence = sides.threshold_evidence();
        if let Some(ranked) = self.ranked_apart_from_levelled() {
            // The fit chose each point's mode to suit its own cuts, so the raw values must agree.
            let raw = ranked.sides(stretch.clone(), cut);
            evidence = evidence.min(raw.threshold_evidence().max(raw.runs_evidence()));
        }
        let mut errors: Vec<f32> =
            stretch.clone().map(|at| self.levelled()[at] - levels[usize::from(at >= cut)]).collect();
        let noise = MAD_TO_SPREAD * median(errors.iter().map(|error| error.abs()));
        let noise = noise.max(tune(2, 0.35) * self.tick).max(f32::MIN_POSITIVE);

        let mut least_size = self.least_size;
        if size.abs() < tune(9, 3.0) * noise {
            // The sides overlap, so a wander of the noise could be mistaken for this.
            errors.iter_mut().for_each(|error| *error = error.clamp(-2.0 * noise, 2.0 * noise));
            evidence = (evidence - tune(10, 3.0)) / inflation(lag_correlation(&errors));
            least_size *= tune(11, 3.0);
        }
        if !reaches_end {
            // A stretch in the middle could have been picked from this many others.
            evidence -= tune(12, 1.0) * (stretch.len() as f32 / shorter as f32).ln();
            least_size =
                least_size.max(self.least_size * (tune(13, 30.0) / shorter as f32).powf(tune(14, 1.0)));
        }
        let strength = (evidence / tune(15, 7.0)).min(size.abs() / least_size.max(f32::MIN_POSITIVE));
        Verdict { evidence, levels, strength }
    }

    /// `bounds` are the cuts between the two ends of a stretch, all ascending.
    pub(super) fn prune(&self, bounds: &mut Vec<usize>) {
        let judge =
            |bounds: &[usize], cut: usize| self.judge(bounds[cut]..bounds[cut + 2], bounds[cut + 1]).strength;
        let mut strengths: Vec<f32> = (0..bounds.len() - 2).map(|cut| judge(bounds, cut)).collect();
        while let Some((weakest, _)) = strengths
            .iter()
            .enumerate()
            .filter(|(_, strength)| **strength < 1.0)
            .min_by(|a, b| a.1.total_cmp(b.1))
        {
            strengths.remove(weakest);
            bounds.remove(weakest + 1);
            for neighbour in weakest.saturating_sub(1)..strengths.len().min(weakest + 1) {
                strengths[neighbour] = judge(bounds, neighbour);
            }
        }
    }
}
