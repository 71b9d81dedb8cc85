//! Decides whether this analysis confirms, doubts or refutes each member.

use stepwatch_model::{Change, ChangeKind, Check, CommitIndex, Member, Verdict};

use super::case::{Case, Part, Standing};
use super::proposals::Proposals;
use super::view::View;
use crate::measure::relative_size;

/// For how many new points in a row a change or a recovery must be missing before it is given up.
const PATIENCE: usize = 5;
/// Nobody is waiting on a series that is back, and a brief regression can fade and show again.
const PATIENCE_ONCE_BACK: usize = 30;
/// A change that was once actionable stays in its incident down to this share of the threshold.
const BORDERLINE: f64 = 0.75;
/// After this many points, new ones no longer move a change's levels.
const SETTLED: usize = 64;

pub(super) fn review(case: &mut Case, proposals: &Proposals, view: View) {
    let patience = case.patience(PATIENCE);
    for part in &mut case.parts {
        match part.change {
            Some(change) if proposals.of(change).is_some() || is_kept(&part.member, change, view) => {
                confirm(part, change, proposals, patience, view);
            }
            _ => doubt(part, patience, view),
        }
    }
}

/// A new member.
pub(super) fn admit(change: usize, proposals: &Proposals, view: View) -> Part {
    let (found, series) = (view.change(change), view.series_of(change));
    let member = Member {
        series: series.key.clone(),
        range: found.range,
        point: found.point as u32,
        before: found.before.value,
        after: found.after.value,
        ratio: found.ratio,
        unit: series.unit.clone(),
        recovered_at: None,
        verdict: None,
        pinned: false,
        seen: true,
        confirmed_with: None,
        trials: Vec::new(),
    };
    let mut part = Part { change: Some(change), ..Part::new(Some(found.series), member) };
    confirm(&mut part, change, proposals, PATIENCE, view);
    part
}

/// Whether a member holds on to a change that is not actionable.
pub(super) fn is_kept(member: &Member, change: usize, view: View) -> bool {
    let Change { before, after, checks, edge, .. } = view.change(change);
    let is_excused = |check: &Check| match check.name {
        "size" => relative_size(before.value, after.value) >= BORDERLINE * view.threshold(change),
        // In a short series, the first points of a fix look like a flip.
        "edge" => !edge,
        _ => false,
    };
    let is_ignored = || checks.iter().any(|check| check.name == "ignore" && !check.passed);
    let is_borderline =
        || !view.change(change).actionable() && checks.iter().all(|it| it.passed || is_excused(it));
    member.verdict == Some(Verdict::Open)
        || member.is_reproduced() && !is_ignored()
        || !member.is_refuted() && is_borderline()
}

fn confirm(part: &mut Part, change: usize, proposals: &Proposals, patience: usize, view: View) {
    let (found, member) = (view.change(change), &mut part.member);
    (member.range, member.point, member.seen) = (found.range, found.point as u32, true);
    if !member.is_dismissed() {
        (member.before, member.after, member.ratio) = (found.before.value, found.after.value, found.ratio);
        member.unit.clone_from(&view.series_of(change).unit);
    }
    part.standing = Standing::Confirmed;
    part.recovery = proposals.recovery_from(change);
    if let (Some(commit), None) = (member.recovered_at, part.recovery)
        && (view.context.has_run)(&member.series, commit)
        && !has_waited(member, found.series, patience, view)
    {
        return;
    }
    part.just_recovered = member.recovered_at.is_none() && part.recovery.is_some();
    part.just_relapsed = member.recovered_at.is_some() && part.recovery.is_none();
    member.recovered_at = part.recovery.map(|recovery| back_at(view.change(recovery)).1);
    let is_settled = view.age(part.recovery.unwrap_or(change)) >= SETTLED;
    member.confirmed_with = (!is_settled).then(|| view.points(found.series) as u32);
}

/// The last commit at which the series was still away, and the first at which it was back.
pub(super) fn back_at(recovery: &Change) -> (CommitIndex, CommitIndex) {
    match recovery.kind {
        ChangeKind::Drift => (CommitIndex(recovery.range.first_bad.0 - 1), recovery.range.first_bad),
        _ => (recovery.previous_commit, recovery.commit),
    }
}

fn doubt(part: &mut Part, patience: usize, view: View) {
    let (reason, is_certain) = objection(part, view);
    let member = &mut part.member;
    let patience = if member.recovered_at.is_some() { patience.max(PATIENCE_ONCE_BACK) } else { patience };
    let is_refuted = member.is_refuted()
        || is_certain
        || !member.is_reproduced()
            && part.series.is_none_or(|series| has_waited(member, series, patience, view));
    member.seen = false;
    if is_refuted {
        member.confirmed_with = None;
        part.standing = Standing::Refuted(reason);
    }
}

/// A doubt that comes without a new point comes from other settings or repeated runs, and is no flicker.
fn has_waited(member: &mut Member, series: usize, patience: usize, view: View) -> bool {
    !(1..patience).contains(&points_in_doubt(member, series, view))
}

/// Doubt is counted in new points, so that it does not matter how often analysis runs.
pub(super) fn points_in_doubt(member: &mut Member, series: usize, view: View) -> usize {
    let points = view.points(series);
    let confirmed_with = *member.confirmed_with.get_or_insert_with(|| {
        let has_grown = !(view.context.was_analysed)(&member.series, view.last_commit(series));
        points.saturating_sub(has_grown.into()) as u32
    });
    points.saturating_sub(confirmed_with as usize)
}

/// Why the member is not borne out, and whether more points could make no difference to that.
fn objection(Part { member, series, change, .. }: &Part, view: View) -> (String, bool) {
    let show = |value: f64| member.unit.format(value);
    let commit = member.range.first_bad;
    let what =
        format!("change from {} to {} at {}", show(member.before), show(member.after), view.name(commit));
    let Some(change) = change.map(|change| view.change(change)) else {
        let series = series.filter(|&series| {
            view.last_commit(series) >= commit && (view.context.has_run)(&member.series, commit)
        });
        return match series {
            None => (format!("The runs that showed the {what} were deleted or have left the branch."), true),
            Some(series) => {
                let points = view.points(series);
                (format!("The {what} no longer shows in the series, which now has {points} points."), false)
            }
        };
    };
    let failed = || change.checks.iter().filter(|check| !check.passed);
    let certain = failed().find(|check| matches!(check.name, "machine" | "ignore"));
    let reason = match (certain.or_else(|| failed().next()), change.reverts) {
        (Some(check), _) => format!("The {what} now fails the {} check. {}", check.name, check.detail),
        (None, Some(earlier)) => format!("The {what} only undoes the one at {}.", view.name(earlier)),
        (None, None) => format!("The {what} only undoes an earlier one."),
    };
    (reason, certain.is_some())
}
