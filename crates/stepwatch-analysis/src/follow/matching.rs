//! Finds each member's change among this analysis' changes of its series.

use stepwatch_model::{Change, ChangeKind, Member};

use super::case::Case;
use super::proposals::Proposals;
use super::view::View;
use crate::measure::{WINDOW_POINTS, relative_size};

/// A change this many points from a member's place, and of a like size, is the same one.
pub(super) const NEAR: usize = 5;
const NEAR_UNDER_MODES: usize = 15;

/// Why a change is taken for a member's, the best reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    ProposedInPlace,
    ProposedBetweenSameLevels,
    InPlace,
    Near,
}

/// No change is given to two members.
pub(super) fn find_changes(cases: &mut [Case], proposals: &Proposals, view: View) {
    let mut offers = Vec::new();
    for (at, case) in cases.iter().enumerate() {
        for (place, part) in case.parts.iter().enumerate() {
            let member = &part.member;
            for index in part.series.map_or(0..0, |series| view.changes_in(series)) {
                let change = view.change(index);
                if change.direction != case.incident.direction
                    || change.kind == ChangeKind::Noise
                    || has_outgrown(member, index, view)
                {
                    continue;
                }
                let distance = member.range.last_good.0.abs_diff(change.range.last_good.0)
                    + member.range.first_bad.0.abs_diff(change.range.first_bad.0);
                let likeness = likeness(member, change, proposals.of(index).is_some());
                offers.extend(likeness.map(|it| (it, member.is_refuted(), distance, at, place, index)));
            }
        }
    }
    offers.sort_unstable();
    let mut taken = vec![false; view.findings.changes.len()];
    for (.., at, place, change) in offers {
        let found = &mut cases[at].parts[place].change;
        if found.is_none() && !std::mem::replace(&mut taken[change], true) {
            *found = Some(change);
        }
    }
}

/// Commits hold still when runs are back-filled, and points do when a branch is rebased.
fn likeness(member: &Member, change: &Change, is_proposed: bool) -> Option<Likeness> {
    if member.range.intersection(change.range).is_some() {
        return Some(if is_proposed { Likeness::ProposedInPlace } else { Likeness::InPlace });
    }
    let apart = change.point.abs_diff(member.point as usize);
    let may_move_far = !member.is_refuted() && member.recovered_at.is_none();
    let tolerance = (member.after - member.before).abs() / 2.0;
    let same_levels = (change.before.value - member.before).abs() < tolerance
        && (change.after.value - member.after).abs() < tolerance;
    if is_proposed && same_levels && apart <= if may_move_far { WINDOW_POINTS } else { NEAR } {
        return Some(Likeness::ProposedBetweenSameLevels);
    }
    let like_size = (0.5..=2.0).contains(&(change.magnitude() / member.magnitude()));
    // Under two modes a place is less sure, and the levels may now be those of the other mode.
    let has_modes = !change.before.modes.is_empty() || !change.after.modes.is_empty();
    let reach = if has_modes && is_proposed && may_move_far { NEAR_UNDER_MODES } else { NEAR };
    (apart <= reach && like_size).then_some(Likeness::Near)
}

/// Whether the change has gone on past the level that a person dismissed. What is beyond is news.
pub(super) fn has_outgrown(member: &Member, change: usize, view: View) -> bool {
    let Change { kind, range, after, .. } = view.change(change);
    member.is_dismissed()
        && (*kind == ChangeKind::Drift || member.range.intersection(*range).is_none())
        && (after.value > member.after) == (member.after > member.before)
        && relative_size(member.after, after.value) >= view.threshold(change)
}
