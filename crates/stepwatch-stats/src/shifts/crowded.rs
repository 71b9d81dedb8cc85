//! Judges a cut that has another close by.
//!
//! Ranks say little of a few points, however far apart they lie. A cut that failed for that alone would
//! merge its two sides, and take the cut at their other end down with it: a quick revert would erase the
//! regression.

use super::LEAST_EVIDENCE;
use super::judge::{STARK, Verdict};
use super::prune::{LEAST_POINTS, LENIENT_EVIDENCE};
use super::window::Window;

/// What lies within this part of a shift from a level is at that level.
const NEAR: f32 = 0.25;
/// After this many points at a level, the next four can speak for themselves.
const BRIEF: usize = 20;
/// The most cuts in a row that rest on an earlier one. With more, the levels are likelier to be modes.
const MOST_IN_A_ROW: usize = 3;

impl Window<'_> {
    /// The verdict on `bounds[cut]`, from the two segments that it parts.
    pub(super) fn between_neighbours(&self, bounds: &[usize], cut: usize) -> Verdict {
        self.remembered(bounds[cut - 1]..bounds[cut + 1], bounds[cut])
    }

    /// The same, with the evidence that the segments beyond them add.
    pub(super) fn verdict_among(&self, bounds: &[usize], cut: usize) -> Verdict {
        self.following_on(bounds, cut, MOST_IN_A_ROW)
    }

    /// The end of a brief level is as sure as its start, if it undoes that or is stark.
    fn following_on(&self, bounds: &[usize], cut: usize, most_before: usize) -> Verdict {
        let own = self.between_neighbours(bounds, cut);
        if own.evidence >= LEAST_EVIDENCE || !self.parts_two_levels(bounds, cut, own) {
            return own;
        }
        // A far smaller shift is mere noise beside this one, so the points beyond it count too.
        let matters = |&other: &usize| self.between_neighbours(bounds, other).size() >= NEAR * own.size();
        let first = (1..cut).rev().find(matters).unwrap_or(0);
        let last = (cut + 1..bounds.len() - 1).find(matters).unwrap_or(bounds.len() - 1);
        let own = own.as_sure_as(self.remembered(bounds[first]..bounds[last], bounds[cut]));
        if first == 0 || most_before == 0 || bounds[cut] - bounds[first] >= BRIEF {
            return own;
        }
        let start = self.following_on(bounds, first, most_before - 1);
        let undoes = (own.levels[1] - start.levels[0]).abs() < NEAR * start.size();
        // The start has vouched for the level already, so the points' modes are not in question.
        let evidence = if undoes && self.has_two_modes() { own.levelled_evidence } else { own.evidence };
        let follows = undoes || own.size() > STARK * self.noise.spread();
        if follows && evidence >= LENIENT_EVIDENCE && !start.is_faint { own.as_sure_as(start) } else { own }
    }

    /// A few spikes in a row are no level, since they do not agree with one another.
    fn parts_two_levels(&self, bounds: &[usize], cut: usize, verdict: Verdict) -> bool {
        let reach = (NEAR * verdict.size()).max(3.0 * self.noise.spread());
        let is_level = |side: usize| {
            let values = &self.levelled()[bounds[cut - 1 + side]..bounds[cut + side]];
            let agreeing =
                values.iter().filter(|&value| (value - verdict.levels[side]).abs() < reach).count();
            agreeing >= LEAST_POINTS.min(values.len()) && 4 * agreeing >= 3 * values.len()
        };
        !verdict.is_faint && is_level(0) && is_level(1)
    }
}
