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
/// The most cuts in a row that rest on another. With more, the levels are likelier to be modes.
const MOST_IN_A_ROW: usize = 3;
/// The nats that a cut needs of its own, to rest on an earlier one and on a later one. With less than that, a
/// level's start was never shown while it was the newest.
const OWN_EVIDENCE: [f32; 2] = [LENIENT_EVIDENCE, 8.0];

/// As a place in [`Verdict::levels`].
#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

impl Window<'_> {
    /// The verdict on `bounds[cut]`, from the two segments that it parts.
    pub(super) fn between_neighbours(&self, bounds: &[usize], cut: usize) -> Verdict {
        self.remembered(bounds[cut - 1]..bounds[cut + 1], bounds[cut])
    }

    /// The same, with the evidence that the segments beyond them add.
    pub(super) fn verdict_among(&self, bounds: &[usize], cut: usize) -> Verdict {
        let [from_earlier, from_later] =
            [Side::Before, Side::After].map(|side| self.resting_on(side, bounds, cut, MOST_IN_A_ROW));
        from_earlier.as_sure_as(from_later)
    }

    /// One edge of a brief level is as sure as its other, if it returns to the level beyond that or is stark.
    /// The other edge lies on `side`, and may rest on up to `depth - 1` further cuts in turn.
    fn resting_on(&self, side: Side, bounds: &[usize], cut: usize, depth: usize) -> Verdict {
        let own = self.between_neighbours(bounds, cut);
        if own.evidence >= LEAST_EVIDENCE || !self.parts_two_levels(bounds, cut, own) {
            return own;
        }
        // A far smaller shift is mere noise beside this one, so the points beyond it count too.
        let matters = |&other: &usize| self.between_neighbours(bounds, other).size() >= NEAR * own.size();
        let (earlier, later) = ((1..cut).rev().find(matters), (cut + 1..bounds.len() - 1).find(matters));
        let wider = bounds[earlier.unwrap_or(0)]..bounds[later.unwrap_or(bounds.len() - 1)];
        let own = own.as_sure_as(self.remembered(wider, bounds[cut]));

        let is_close = |other: &usize| depth > 0 && bounds[*other].abs_diff(bounds[cut]) < BRIEF;
        let Some(other) = [earlier, later][side as usize].filter(is_close) else { return own };
        let other = self.resting_on(side, bounds, other, depth - 1);
        let returns =
            (own.levels[1 - side as usize] - other.levels[side as usize]).abs() < NEAR * other.size();
        // The other edge has vouched for the level already, so the points' modes are not in question.
        let evidence = if returns && self.has_two_modes() { own.levelled_evidence } else { own.evidence };
        let is_plain = evidence >= OWN_EVIDENCE[side as usize] && (returns || own.size() > STARK * own.noise);
        if is_plain && !other.is_faint { own.as_sure_as(other) } else { own }
    }

    /// A few spikes in a row are no level, since they do not agree with one another.
    fn parts_two_levels(&self, bounds: &[usize], cut: usize, verdict: Verdict) -> bool {
        let reach = (NEAR * verdict.size()).max(3.0 * verdict.noise.min(self.noise.spread()));
        let is_level = |side: usize| {
            let values = &self.levelled()[bounds[cut - 1 + side]..bounds[cut + side]];
            let agreeing =
                values.iter().filter(|&value| (value - verdict.levels[side]).abs() < reach).count();
            agreeing >= LEAST_POINTS.min(values.len()) && 4 * agreeing >= 3 * values.len()
        };
        !verdict.is_faint && is_level(0) && is_level(1)
    }
}
