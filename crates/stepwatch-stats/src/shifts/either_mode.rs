//! A few newest points that all lie in one of two modes could be either of them, moved.

use super::noise::TwoModes;
use super::vacancy::MOST_NEW;

/// The lead, in nats, that settles the direction of a step: odds of twenty to one.
const CLEAR_LEAD: f32 = 3.0;

/// The two ways to read such points.
pub(super) struct Readings {
    /// The low mode's level if the points are in the other mode than the fit says.
    pub other_level: f32,
    /// How many nats likelier the fit's reading is.
    pub lead: f32,
}

impl Readings {
    /// `levels` are those of the low mode before and after the step. `last_old` is the point before `new`.
    pub fn of(last_old: f32, new: &[f32], levels: [f32; 2], noise: TwoModes) -> Option<Self> {
        let mode_of = |value: f32, level: f32| usize::from(value > level + noise.gap / 2.0);
        let (left, mode) = (mode_of(last_old, levels[0]), mode_of(new[0], levels[1]));
        if new.len() > MOST_NEW || new.iter().any(|&value| mode_of(value, levels[1]) != mode) {
            return None;
        }
        let log_chance = |mode: usize, level: f32| {
            let stay = noise.transition(left, mode).ln()
                + (new.len() - 1) as f32 * noise.transition(mode, mode).ln();
            // A step of twice the size is taken to be a quarter as common.
            stay - 2.0 * (level - levels[0]).abs().max(noise.scale).ln()
        };
        let other_level = levels[1] + if mode == 0 { -noise.gap } else { noise.gap };
        Some(Self { other_level, lead: log_chance(mode, levels[1]) - log_chance(1 - mode, other_level) })
    }

    /// Whether the other reading is a step the other way, and too likely to be dismissed.
    pub fn leave_direction_open(&self, levels: [f32; 2]) -> bool {
        (self.other_level > levels[0]) != (levels[1] > levels[0]) && self.lead < CLEAR_LEAD
    }
}
