//! stepwatch's own checks.

use stepwatch_model::phrases::counted;
use stepwatch_model::{Change, ChangeKind, Check, DECLARED_MACHINE, Series, format_number, format_percent};

use stepwatch_stats::LEAST_EVIDENCE;

use super::{Undoes, check, floor};
use crate::edge::LASTING_STAY;
use crate::machine::MachineVerdict;
use crate::measure::{Measured, WINDOW_POINTS, relative_size};
use crate::settings::Policy;

/// Modes are seldom further apart than this factor.
pub(crate) const WIDEST_MODES: f64 = 2.5;
/// The `quality` under which two levels barely touch.
pub(crate) const CLEAR_QUALITY: f64 = 0.25;

/// `is_first` says that no earlier change of the series is actionable.
pub(super) fn checks(
    measured: &Measured,
    series: &Series,
    policy: Policy,
    undoes: Undoes,
    is_first: bool,
) -> Vec<Check> {
    let Change { before, after, .. } = &measured.change;
    if measured.change.kind == ChangeKind::Noise {
        // The other checks are about the level, which did not move.
        return vec![size(measured, series, policy, undoes), change_point(measured)];
    }
    let (measurable, why) = floor(series, policy, measured.tick, before.value, after.value);
    vec![
        size(measured, series, policy, undoes),
        check("floor", measurable, why),
        held(measured, policy),
        window(measured, series, policy, undoes),
        change_point(measured),
        t_test(measured),
        early_flip(measured).filter(|_| is_first && !series.exact).unwrap_or_else(|| edge(measured)),
        quality(measured, policy),
        machine(measured),
    ]
}

fn points(count: usize) -> String {
    counted(count, "point")
}

fn size(measured: &Measured, series: &Series, policy: Policy, undoes: Undoes) -> Check {
    let Change { before, after, kind, .. } = &measured.change;
    let levels = format!("from {} to {}", series.unit.format(before.value), series.unit.format(after.value));
    if *kind == ChangeKind::Noise {
        let [from, to] = [before.noise, after.noise].map(format_percent);
        return check(
            "size",
            false,
            format!("The noise went from {from} to {to}, with no step in the level."),
        );
    }
    let size = measured.size();
    let subject = match (kind, measured.parts) {
        (ChangeKind::Modes, _) => "The mean over the modes went".into(),
        (ChangeKind::Drift, 0) => "The level drifted".into(),
        (ChangeKind::Drift, parts) => format!("Over {parts} small changes the level went"),
        _ => "The level went".into(),
    };
    let apart =
        if size.is_finite() { format!("by {}", format_percent(size)) } else { "away from zero".into() };
    // The slack lets a change of exactly the threshold pass despite rounding.
    let large = size >= policy.threshold * (1.0 - 1e-6);
    let recovers = undoes == Undoes::Regression;
    let verdict = match large || !recovers {
        true => format!("the threshold is {}", format_percent(policy.threshold)),
        false => "that undoes a regression, so no threshold applies".into(),
    };
    check("size", large || recovers, format!("{subject} {levels}, {apart}; {verdict}."))
}

fn held(measured: &Measured, policy: Policy) -> Check {
    let more = measured.held.saturating_sub(1);
    let detail =
        format!("The new level held for {} after the first; it must for {}.", points(more), policy.hold);
    check("held", more >= policy.hold, detail)
}

/// Whether the level is new, rather than the end of a blip.
fn window(measured: &Measured, series: &Series, policy: Policy, undoes: Undoes) -> Check {
    let Change { after, point, kind, .. } = &measured.change;
    let distance = relative_size(measured.window_median, after.value);
    let least = policy.threshold.min(measured.size()) / 2.0;
    let median = format!(
        "The median of the {} before is {}",
        points(measured.window_points),
        series.unit.format(measured.window_median)
    );
    let (passed, verdict) = match undoes {
        Undoes::Regression => (true, "the change undoes an actionable regression".into()),
        Undoes::Improvement => (true, "the change undoes an actionable improvement".into()),
        Undoes::Blip => (false, "the change only undoes one that was not actionable".into()),
        Undoes::Nothing if *kind != ChangeKind::Step => (true, "only a step is compared with that".into()),
        Undoes::Nothing if WINDOW_POINTS.min(*point) <= policy.hold && !series.exact => {
            (false, format!("a baseline needs {}", points(policy.hold + 1)))
        }
        Undoes::Nothing if distance.is_infinite() => (true, "the new level is not zero".into()),
        Undoes::Nothing => (
            distance >= least,
            format!(
                "the new level is {} from that, and must be {}",
                format_percent(distance),
                format_percent(least)
            ),
        ),
    };
    check("window", passed, format!("{median}; {verdict}."))
}

fn odds(nats: f32) -> String {
    match f64::from(nats).exp() {
        odds if odds >= 1e12 => "less than once in a trillion tries".into(),
        odds => format!("about once in {} tries", format_number(odds.round())),
    }
}

fn change_point(measured: &Measured) -> Check {
    let Measured { evidence, companions, .. } = *measured;
    if evidence.is_infinite() {
        return check("change_point", true, "The count is exact, so any difference is a change.".into());
    }
    let alone = format!("Noise alone would separate the two sides this well {}", odds(evidence));
    let detail = match companions {
        0 => format!("{alone} ({evidence:.1} nats; {LEAST_EVIDENCE} are needed)."),
        _ => format!("{alone} ({evidence:.1} nats), and {companions} other series moved at the same commit."),
    };
    check("change_point", evidence >= LEAST_EVIDENCE || companions > 0, detail)
}

fn t_test(measured: &Measured) -> Check {
    let (test, change) = (measured.t_test, &measured.change);
    let counts =
        format!("{} before and {} after", points(change.before.points.len()), change.after.points.len());
    let detail = match test.t.abs() {
        t if t.is_finite() => {
            format!("Over {counts}, t is {}; it must exceed {:.2}.", format_number(t), test.critical)
        }
        _ => format!("Over {counts}, the two sides differ and neither varies."),
    };
    check("t_test", test.t.abs() > test.critical, detail)
}

pub(super) fn edge(measured: &Measured) -> Check {
    let edge = measured.edge;
    let visits = format!(
        "{} other visits to the new level nearby, the longest of {}",
        edge.visits,
        points(edge.longest_visit)
    );
    let detail = match (edge.is_flip, edge.visits) {
        (true, _) => format!("The series flips between these two levels: it has {visits}."),
        (false, 0 | 1) => "The series has not been flipping to the new level and back.".into(),
        (false, _) => format!("The series has {visits}, but this move is unlike its flips."),
    };
    check("edge", !edge.is_flip, detail)
}

/// Fails a move that only more points can tell from a flip, unless something else vouches for it.
fn early_flip(Measured { edge, change, companions, .. }: &Measured) -> Option<Check> {
    let is_like_a_mode = change.quality <= CLEAR_QUALITY && change.magnitude() <= WIDEST_MODES.ln();
    (edge.may_be_flip && !edge.is_flip && is_like_a_mode && *companions == 0).then(|| {
        let detail = format!(
            "The series is short and has moved between these two levels more than once, so they may be modes; it has stayed for {} and must for {LASTING_STAY}.",
            points(change.after.points.len())
        );
        check("edge", false, detail)
    })
}

fn quality(measured: &Measured, policy: Policy) -> Check {
    let quality = measured.change.quality;
    let detail = format!(
        "The noise (1.48 times the median distance from each side's level) is {quality:.2} times the change; it may be {} times.",
        format_number(policy.quality),
    );
    check("quality", quality <= policy.quality, detail)
}

fn machine(measured: &Measured) -> Check {
    let detail = match &measured.machine {
        MachineVerdict::Unrecorded => "No recorded machine fact changed.".into(),
        MachineVerdict::Same => "The change shows between runs on the same kind of machine.".into(),
        MachineVerdict::Explained(it) if it.fact == DECLARED_MACHINE => {
            format!("A change of machine was declared here: {}.", it.to)
        }
        MachineVerdict::Explained(it) => {
            format!("The machine's {} changed from {} to {} here.", it.fact, it.from, it.to)
        }
    };
    check("machine", measured.change.machine.is_none(), detail)
}
