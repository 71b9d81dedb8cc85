//! The rules of .NET's performance autofiler, as its issues state them. They look at the measured
//! values: the baseline is the last point before a change, and the compare the first after it.
//! `docs/policy.md` lists the choices made where those issues leave a rule open.

use stepwatch_model::{ChangeKind, Check, Direction, format_number, format_percent, median};
use stepwatch_stats::{Moments, TTest};

use super::{check, default, floor};
use crate::measure::{Measured, WINDOW_POINTS};
use crate::settings::Policy;
use crate::timeline::Timeline;

pub(super) fn checks(measured: &Measured, timeline: &Timeline, policy: Policy) -> Vec<Check> {
    let (change, series, values) = (&measured.change, timeline.series, &*timeline.measured);
    let show = |value: f64| series.unit.format(value);
    let (baseline, compare) = (values[change.point - 1], values[change.point]);
    let rose = (change.direction == Direction::Regression) == (timeline.worse() > 0.0);
    let (sign, side) = if rose { (1.0, "above") } else { (-1.0, "below") };
    let limit_from = |base: f64| base + sign * policy.threshold * base.abs();
    let is_beyond = |value: f64, base: f64| sign * (value - limit_from(base)) > 0.0;
    let margin = format!("{} {side}", format_percent(policy.threshold));

    let size = format!(
        "The compare is {} and the baseline {}; it must be more than {margin} that, at {}.",
        show(compare),
        show(baseline),
        show(limit_from(baseline)),
    );
    let (measurable, why) = floor(series, policy, measured.tick, baseline, compare);

    let check_points = values[change.point + 1..].iter().take(policy.hold);
    let holding = check_points.filter(|&&value| is_beyond(value, baseline)).count();
    let held =
        format!("{holding} of the {} check points after the compare are {margin} the baseline.", policy.hold);

    let earlier = &values[change.point.saturating_sub(WINDOW_POINTS)..change.point];
    let window = format!(
        "The compare is {}; it must be {side} {}, which is {margin} the median of the {} points before it.",
        show(compare),
        show(limit_from(median(earlier))),
        earlier.len(),
    );

    let is_sudden = matches!(change.kind, ChangeKind::Step | ChangeKind::Modes);
    let change_point = match is_sudden {
        true => "A change point falls between the baseline and the compare.",
        false => "The level has no change point between the baseline and the compare.",
    };

    let [before, after] =
        [&change.before, &change.after].map(|side| Moments::of(values[side.points.clone()].iter().copied()));
    vec![
        check("size", is_beyond(compare, baseline), size),
        check("floor", measurable, why),
        check("held", holding == policy.hold, held),
        check("window", is_beyond(compare, median(earlier)), window),
        check("change_point", is_sudden, change_point.into()),
        t_test(before, after, -sign, policy.threshold),
        default::edge(measured),
    ]
}

/// `sign` is that of `t` for a change in the expected direction.
fn t_test(before: Moments, after: Moments, sign: f64, threshold: f64) -> Check {
    let test = TTest::new(before, after);
    let side = if sign < 0.0 { "below" } else { "above" };
    let detail = format!(
        "t = ({} - {}) / sqrt({} / {} + {} / {}) = {} must be {side} {}, the 2.5% tail of Student's t with {} \
         degrees of freedom, and (before - after) / before = {} must be {side} {}.",
        before.mean,
        after.mean,
        before.variance,
        before.count,
        after.variance,
        after.count,
        test.t,
        sign * test.critical,
        test.freedom,
        test.relative,
        format_number(sign * threshold),
    );
    check("t_test", sign * test.t > test.critical && sign * test.relative > threshold, detail)
}
