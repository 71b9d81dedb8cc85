//! Whether a proposal may open an incident yet.
//!
//! In a short series a stay in a second mode looks exactly like a step, so something must vouch for it.

use std::collections::BTreeSet;

use stepwatch_model::{Change, ChangeKind};

use super::view::View;
use crate::checks::{CLEAR_QUALITY, WIDEST_MODES};
use crate::edge::{LASTING_STAY, YOUNG};

/// A series with this many points has had time to show its modes.
const GROWN: usize = 30;
/// A step of this factor need not wait, if it is clear and the series shows nothing else.
const OBVIOUS: f64 = 1.5;
/// A first level of fewer points, or of twice as many if more changes follow, may be one stay in a mode.
const SHORT_BASELINE: usize = 10;

pub(super) struct Opening<'a> {
    view: View<'a>,
    /// How many benchmarks must step at one commit to vouch for one another.
    quorum: usize,
}

impl<'a> Opening<'a> {
    pub fn new(view: View<'a>) -> Self {
        // The more short series there are, the more of them flip at one commit by chance.
        let short = (0..view.history.series.len()).filter(|&series| view.points(series) < GROWN).count();
        Self { view, quorum: 2 + (short / 16).isqrt() }
    }

    /// Why the changes must wait, if they must.
    pub fn objection(&self, changes: &[usize]) -> Option<String> {
        let view = self.view;
        let points = |change: usize| view.points(view.change(change).series);
        let stands_alone = |&change: &usize| {
            points(change) >= self.points_needed(change)
                || view.series_of(change).exact
                || view.change(change).magnitude() > WIDEST_MODES.ln()
        };
        if changes.iter().any(stands_alone) || self.agree(changes) {
            return None;
        }
        Some(format!(
            "The series has {} points, too few to tell a step from a stay in another mode. An incident opens at {} points, or when another config or {} benchmarks in all show the change.",
            points(changes[0]),
            self.points_needed(changes[0]),
            self.quorum,
        ))
    }

    fn points_needed(&self, index: usize) -> usize {
        let change = self.view.change(index);
        let all = self.view.changes_in(change.series);
        let is_clear = change.kind == ChangeKind::Step && change.quality <= CLEAR_QUALITY;
        let goes_back = self.goes_back(index);
        let flips = self.view.points(change.series) < YOUNG
            && all.clone().filter(|&change| self.goes_back(change)).count() >= 2;
        let began_unsettled = self.view.change(all.start).point < 2 * SHORT_BASELINE;
        if all.len() == 1 && is_clear && change.magnitude() >= OBVIOUS.ln() {
            0
        } else if began_unsettled && goes_back {
            (change.point + LASTING_STAY).min(2 * YOUNG)
        } else if flips
            || change.kind == ChangeKind::Modes
            || began_unsettled && index == all.start && all.len() > 1
        {
            YOUNG
        } else if change.point < SHORT_BASELINE {
            GROWN + SHORT_BASELINE
        } else {
            GROWN
        }
    }

    /// Whether the change is to a level that its series had left.
    fn goes_back(&self, index: usize) -> bool {
        let Change { series, before, after, .. } = self.view.change(index);
        let is_its_level =
            |value: f64| (value - after.value).abs() < (after.value - before.value).abs() / 3.0;
        (self.view.changes_in(*series).start..index)
            .any(|earlier| is_its_level(self.view.change(earlier).before.value))
    }

    fn agree(&self, changes: &[usize]) -> bool {
        // The metrics of one benchmark come from one process, and share its mode.
        let keys = changes.iter().map(|&change| self.view.key_of(change));
        let witnesses: BTreeSet<_> = keys.map(|key| (&key.benchmark, &key.config)).collect();
        let benchmarks: BTreeSet<_> = witnesses.iter().map(|(benchmark, _)| benchmark).collect();
        witnesses.len() > benchmarks.len() || benchmarks.len() >= self.quorum
    }
}
