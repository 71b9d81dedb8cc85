//! Decides whether each change matters, as named checks with their numbers.

mod autofiler;
mod default;

pub(crate) use default::{CLEAR_QUALITY, WIDEST_MODES};
use serde::{Deserialize, Serialize};
use stepwatch_model::{Change, Check, CommitRange, Direction, Rules, Series, Unit};

use crate::measure::{Measured, WINDOW_POINTS};
use crate::settings::Policy;
use crate::ticks::Tick;
use crate::timeline::Timeline;
use crate::undo::Undoing;

/// About one processor cycle, in nanoseconds.
const LEAST_TIME_DIFFERENCE: f64 = 0.25;
/// Under this many nanoseconds a harness mostly measures itself.
const LEAST_TIME: f64 = 1.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Judged {
    pub change: Change,
    /// See [`Measured::possible`].
    pub possible: CommitRange,
    /// How many places back, among all changes, lie the actionable changes that it undoes.
    pub recovers: Vec<usize>,
    /// It only returns to an earlier level, and opens no incident. Losing an improvement that had
    /// lasted is more than that.
    pub is_recovery: bool,
}

/// What a change undoes, as far as the checks care.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Undoes {
    Nothing,
    /// A change that was not actionable.
    Blip,
    /// An actionable regression.
    Regression,
    /// An actionable improvement.
    Improvement,
}

pub(crate) fn judge_all(
    measured: Vec<Measured>,
    timeline: &Timeline,
    policy: Policy,
    rules: Rules,
) -> Vec<Judged> {
    let mut judged: Vec<Judged> = Vec::with_capacity(measured.len());
    let mut undoing = Undoing::default();
    let mut last_actionable = None;
    for mut measured in measured {
        let index = judged.len();
        let mut parts = judged.iter().rev().take_while(|part| part.change.point >= measured.change.point);
        if measured.parts > 0 && parts.any(|part| part.is_recovery) {
            // One of the small steps has already ended the regression that together they undo.
            continue;
        }
        let mut undone = undoing.undone_by(&measured, policy.threshold);
        let is_actionable = |&earlier: &usize| judged[earlier].change.actionable();
        let undoes = match (undone.iter().any(is_actionable), measured.change.direction) {
            (true, Direction::Improvement) => Undoes::Regression,
            (true, Direction::Regression) => Undoes::Improvement,
            (false, _) if undone.is_empty() => Undoes::Nothing,
            (false, _) => Undoes::Blip,
        };
        let mut checks = match rules {
            Rules::Default => {
                // What came before a fix is no baseline for the same regression, landed again.
                measured.start_window_at(last_actionable.unwrap_or(0), timeline);
                default::checks(&measured, timeline.series, policy, undoes, last_actionable.is_none())
            }
            Rules::Autofiler => autofiler::checks(&measured, timeline, policy),
        };
        if policy.ignore {
            checks.push(check("ignore", false, "The settings ignore this benchmark.".into()));
        }
        let mut change = Change { checks, ..measured.change };
        last_actionable = change.actionable().then_some(change.point).or(last_actionable);
        // Only a change that can be trusted itself ends one that was.
        undone.retain(|earlier| change.actionable() || !is_actionable(earlier));
        let recovers = undone.iter().copied().filter(is_actionable).map(|earlier| index - earlier).collect();
        let had_lasted =
            |&earlier: &usize| change.point.saturating_sub(judged[earlier].change.point) > WINDOW_POINTS;
        let is_loss = undoes == Undoes::Improvement && undone.iter().any(had_lasted);
        let is_recovery = !undone.is_empty() && !is_loss;
        change.reverts = undone.last().map(|&earlier| judged[earlier].change.commit);
        undone.iter().for_each(|&earlier| judged[earlier].change.reverted_at = Some(change.commit));
        undoing.record(index, &change, &undone, is_recovery);
        judged.push(Judged {
            change,
            possible: measured.possible,
            recovers,
            is_recovery: is_recovery && undoes != Undoes::Blip,
        });
    }
    judged
}

fn check(name: &'static str, passed: bool, detail: String) -> Check {
    Check { name, passed, detail }
}

/// Whether a move between two values is large enough to measure at all, and why.
fn floor(series: &Series, policy: Policy, tick: Option<Tick>, from: f64, to: f64) -> (bool, String) {
    let show = |value: f64| series.unit.format(value);
    let difference = (to - from).abs();
    let is_time = series.unit == Unit::Nanoseconds && !series.exact;
    let (passed, against) = match (policy.floor, tick) {
        (Some(floor), _) => (difference >= floor, format!("the settings ask for at least {}", show(floor))),
        _ if is_time && from.abs().max(to.abs()) < LEAST_TIME => {
            (false, format!("both levels are under {}, which is too small to measure", show(LEAST_TIME)))
        }
        (_, Some(Tick { size, means_moved: true })) if !is_time || size >= LEAST_TIME_DIFFERENCE => {
            (true, format!("values flicker between ticks of {}, and their means moved too", show(size)))
        }
        (_, Some(Tick { size: tick, .. })) if !is_time || tick >= LEAST_TIME_DIFFERENCE => (
            difference > 1.5 * tick,
            format!("values move in ticks of {}, and one tick can be rounding", show(tick)),
        ),
        _ if is_time => (
            difference >= LEAST_TIME_DIFFERENCE,
            format!("the least that can be measured is {}", show(LEAST_TIME_DIFFERENCE)),
        ),
        _ => (true, "no floor applies".into()),
    };
    (passed, format!("The difference is {}; {against}.", show(difference)))
}
