//! Follows which of a series' changes still stand, and which a later one undid.

use stepwatch_model::{Change, ChangeKind, Direction};

use crate::measure::{Measured, WINDOW_POINTS, relative_size};

/// A change that nothing has undone yet.
struct Standing {
    /// Its place among the series' changes.
    index: usize,
    direction: Direction,
    actionable: bool,
    point: usize,
    /// How many points the level before it had.
    points_before: usize,
    /// Its levels, as they would be on the series' present machine.
    before: f64,
    after: f64,
}

#[derive(Default)]
pub(crate) struct Undoing {
    standing: Vec<Standing>,
}

impl Undoing {
    /// The earlier changes that `change` would undo, oldest first.
    pub fn undone_by(&self, Measured { change, tick, modes, .. }: &Measured, threshold: f64) -> Vec<usize> {
        if change.kind == ChangeKind::Noise || change.machine.is_some() {
            return Vec::new();
        }
        // Each change gives the levels of its commonest mode, which need not be the last one's.
        let level = modes.zip(self.standing.last()).map_or(change.after.value, |([from, to], last)| {
            let mode_of = |level: f64| usize::from(level > from[0].midpoint(from[1]));
            let mode = mode_of(last.after);
            if mode == mode_of(change.before.value) { change.after.value } else { to[mode] }
        });
        // Two measurements of one level differ by a tick, or by the doubt in each.
        let one_tick = tick.map_or(0.0, |tick| relative_size(level.abs(), level.abs() + 1.1 * tick.size));
        let doubt = change.interval.map_or(0.0, |[low, high]| relative_size(low, high));
        let tolerance = threshold.max(one_tick).max(doubt);
        let is_undone = |earlier: &&Standing| {
            let remaining = (level - earlier.before) / (earlier.after - earlier.before);
            let (size, left) =
                (relative_size(earlier.before, earlier.after), relative_size(earlier.before, level));
            let is_back = if size.is_finite() {
                left <= tolerance && left.ln_1p() <= size.ln_1p() / 2.0
            } else {
                remaining.abs() <= 0.1
            };
            let is_bettered =
                remaining < 0.0 && earlier.actionable && earlier.direction == Direction::Regression;
            // A level that lasted is the series' level, whether or not the move to it was actionable.
            let lasted = change.point.saturating_sub(earlier.point);
            let is_blip = lasted <= WINDOW_POINTS.min(earlier.points_before);
            earlier.direction != change.direction
                && (is_back || is_bettered)
                && (earlier.actionable || is_blip)
        };
        // What was gained on top of an improvement is lost with it.
        let is_lost_too = |later: &&Standing| {
            later.actionable
                && later.direction != change.direction
                && (level - later.before) / (later.after - later.before) < 0.0
        };
        let since = self.standing.iter().skip_while(|earlier| !is_undone(earlier));
        since.filter(|it| is_undone(it) || is_lost_too(it)).map(|earlier| earlier.index).collect()
    }

    /// Takes note of the `index`-th change, once it has been judged.
    pub fn record(&mut self, index: usize, change: &Change, undone: &[usize], is_recovery: bool) {
        if change.machine.is_some() {
            let ratio = change.ratio.unwrap_or(1.0);
            self.standing
                .iter_mut()
                .for_each(|it| (it.before, it.after) = (it.before * ratio, it.after * ratio));
        } else if change.kind != ChangeKind::Noise {
            // A change that nobody need act on is only worth remembering until the next.
            self.standing.retain(|earlier| earlier.actionable && !undone.contains(&earlier.index));
            if !is_recovery {
                let (before, after) = (change.before.value, change.after.value);
                let (direction, actionable) = (change.direction, change.actionable());
                self.standing.push(Standing {
                    index,
                    direction,
                    actionable,
                    point: change.point,
                    points_before: change.before.points.len(),
                    before,
                    after,
                });
            }
        }
    }
}
