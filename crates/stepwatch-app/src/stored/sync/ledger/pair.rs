//! Merges the two versions of one incident. Where two analyses disagree the branch's stands, since the
//! next analysis has the runs of both and decides.

use stepwatch_model::{Event, EventKind, Member, Timestamp, TrackedIncident};

use super::members::{Members, is_merged};
use crate::stored::sync::sides::Sides;

pub(super) fn merge(
    versions: Sides<Option<&TrackedIncident>>,
    members: Sides<&Members>,
) -> Option<TrackedIncident> {
    let Sides { base, ours: Some(ours), theirs: Some(theirs) } = versions else {
        return versions.theirs.or(versions.ours).cloned();
    };
    if base == Some(ours) || base == Some(theirs) || ours == theirs {
        return versions.pick().cloned();
    }
    // Of an incident that both opened, whatever we have counts as unchanged, unless a person said it.
    let sides = Sides { base: base.unwrap_or(ours), ours, theirs };
    let fate = if is_merged(ours) && !is_merged(theirs) && !base.is_some_and(is_merged) {
        ours
    } else if sides.map(|it| (it.state, it.merged_into, it.fixed_by)).pick()
        == (theirs.state, theirs.merged_into, theirs.fixed_by)
    {
        theirs
    } else {
        ours
    };
    let cause = Sides {
        base: base.and_then(|it| it.cause.as_ref()),
        ours: ours.cause.as_ref(),
        theirs: theirs.cause.as_ref(),
    };
    let is_ours_later = last(ours, EventKind::CauseRecorded) >= last(theirs, EventKind::CauseRecorded);
    Some(TrackedIncident {
        range: sides.map(|it| it.range).pick(),
        historical: ours.historical && theirs.historical,
        cause: cause.merge(|ours, theirs| if is_ours_later { ours } else { theirs }).cloned(),
        related: sides.map(|it| &it.related).pick().clone(),
        earlier: sides.map(|it| it.earlier).pick(),
        members: merge_members(ours, theirs, members),
        events: merge_events(base.map_or(&[], |it| &it.events), &ours.events, &theirs.events),
        ..fate.clone()
    })
}

/// When the incident last had such an event.
pub(super) fn last(incident: &TrackedIncident, kind: EventKind) -> Option<Timestamp> {
    incident.events.iter().filter(|event| event.kind == kind).map(|event| event.at).max()
}

/// One that either side gained is in, and one that either lost is out.
fn merge_members(ours: &TrackedIncident, theirs: &TrackedIncident, all: Sides<&Members>) -> Vec<Member> {
    let mut members = Vec::new();
    for member in &theirs.members {
        let versions = all.map(|side| side.in_same_incident((theirs, member)));
        if versions.ours.is_some() || versions.base.is_none() {
            let pinned = member.pinned || versions.ours.is_some_and(|it| it.pinned);
            let merged = Sides { theirs: Some(member), ..versions }.pick().unwrap_or(member);
            let mut trials = member.trials.clone();
            trials.extend(
                versions
                    .ours
                    .iter()
                    .flat_map(|it| &it.trials)
                    .filter(|it| !member.trials.contains(it))
                    .cloned(),
            );
            trials.sort_by_key(|trial| trial.at);
            members.push(Member { pinned, trials, ..merged.clone() });
        }
    }
    let is_new = |member: &&Member| {
        [all.base, all.theirs].iter().all(|side| side.in_same_incident((ours, member)).is_none())
    };
    members.extend(ours.members.iter().filter(is_new).cloned());
    if members.is_empty() { theirs.members.clone() } else { members }
}

/// Ours follow the branch's, which never change their places. What both logged is there once.
fn merge_events(base: &[Event], ours: &[Event], theirs: &[Event]) -> Vec<Event> {
    use EventKind::{Fixed, Opened, Reopened, Withdrawn};
    let mut unmatched: Vec<&Event> = theirs.iter().skip(base.len()).collect();
    let is_new = |event: &&Event| {
        let is_same = |other: &&Event| {
            // Each side gives these with the numbers of its own runs.
            let is_of_state = matches!(event.kind, Opened | Fixed | Reopened | Withdrawn);
            other.kind == event.kind
                && (is_of_state || other.detail == event.detail && other.note == event.note)
        };
        unmatched.iter().position(is_same).map(|place| unmatched.remove(place)).is_none()
    };
    theirs.iter().chain(ours.iter().skip(base.len()).filter(is_new)).cloned().collect()
}
