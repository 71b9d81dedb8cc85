//! Makes incidents that were merged one by one agree with each other, and with all that people said.

use stepwatch_analysis::follow::restate;
use stepwatch_model::{
    Event, EventKind, IncidentId, IncidentState, Ledger, Member, Timestamp, TrackedIncident, Verdict,
};

use super::members::{Held, Members, is_merged};
use super::pair::last;
use crate::stored::sync::sides::Sides;

pub(super) fn mend(ledger: &mut Ledger, sides: Sides<&Members>, now: Timestamp) {
    break_cycles(ledger, sides.theirs.ledger);
    restore_anchored_members(ledger, sides);
    part_with_doubles(ledger, sides, now);
    hand_on_causes(ledger, sides.base.ledger);
    let merged: Vec<IncidentId> =
        ledger.incidents.iter().filter(|it| is_merged(it)).map(|it| it.id).collect();
    for incident in ledger.incidents.iter_mut().filter(|it| !is_merged(it)) {
        let versions = sides.map(|side| side.ledger.get(incident.id));
        if versions.base == Some(&*incident) {
            continue;
        }
        let verdicts: Vec<_> = incident.members.iter().map(|it| verdict((incident, it), sides)).collect();
        incident.members.iter_mut().zip(verdicts).for_each(|(member, verdict)| member.verdict = verdict);
        if [versions.ours, versions.theirs].contains(&Some(&*incident)) {
            continue;
        }
        incident.related.retain(|other| !merged.contains(other));
        incident.members.sort_by(|a, b| b.magnitude().total_cmp(&a.magnitude()));
        if incident.members.iter().any(|it| it.verdict.is_some()) || incident.state.dismissal().is_some() {
            restate(incident);
        }
    }
}

/// Logs on both, like any merge.
pub(super) fn merge_away(ledger: &mut Ledger, id: IncidentId, into: IncidentId, why: &str, now: Timestamp) {
    for incident in &mut ledger.incidents {
        let detail = if incident.id == id {
            (incident.state, incident.merged_into, incident.withdrawal) =
                (IncidentState::Merged, Some(into), None);
            incident.related.clear();
            format!("It is the same as incident {into}: {why}.")
        } else if incident.id == into {
            format!("Incident {id} is the same, and is now part of it: {why}.")
        } else {
            continue;
        };
        incident.events.push(Event { at: now, kind: EventKind::Merged, detail, note: None });
    }
}

/// Where each side merged one incident into the other, the branch's merge stands.
fn break_cycles(ledger: &mut Ledger, theirs: &Ledger) {
    for place in 0..ledger.incidents.len() {
        let id = ledger.incidents[place].id;
        let chain = std::iter::successors(Some(id), |&id| ledger.get(id)?.merged_into);
        if !chain.skip(1).take(ledger.incidents.len()).any(|it| it == id) {
            continue;
        }
        if let Some(unmerged) = theirs.get(id).filter(|it| !is_merged(it)) {
            let incident = &mut ledger.incidents[place];
            (incident.state, incident.merged_into) = (unmerged.state, None);
            incident.withdrawal.clone_from(&unmerged.withdrawal);
        }
    }
}

fn survivor(ledger: &mut Ledger, id: IncidentId) -> Option<&mut TrackedIncident> {
    let place = ledger.position(ledger.survivor(id)?.id)?;
    ledger.incidents.get_mut(place)
}

/// A member that a person spoke of or a worker reproduced on one side stays, although the other dropped it.
fn restore_anchored_members(ledger: &mut Ledger, sides: Sides<&Members>) {
    for side in [sides.theirs, sides.ours] {
        let merged = Members::of(ledger);
        let mut lost = Vec::new();
        for incident in side.ledger.incidents.iter().filter(|it| !is_merged(it)) {
            let anchored =
                incident.members.iter().filter(|it| it.pinned || it.verdict.is_some() || it.is_reproduced());
            lost.extend(
                anchored.filter(|it| merged.present((incident, it)).is_none()).map(|it| (incident.id, it)),
            );
        }
        for (id, member) in lost {
            survivor(ledger, id).into_iter().for_each(|host| host.members.push(member.clone()));
        }
    }
}

/// A change that the sides put in different incidents stays where a person put it, else where the branch did.
fn part_with_doubles(ledger: &mut Ledger, sides: Sides<&Members>, now: Timestamp) {
    let stands = |it: &TrackedIncident| !is_merged(it) && it.state != IncidentState::Withdrawn;
    let has = |side: &Members, held: Held| side.in_same_incident(held).is_some();
    for place in 0..ledger.incidents.len() {
        let incident = &ledger.incidents[place];
        if !stands(incident) || sides.base.ledger.get(incident.id) == Some(incident) {
            continue;
        }
        let merged = Members::of(ledger);
        let better_holder = |member: &Member| {
            let held = (incident, member);
            let claim = |held: Held| (held.1.pinned, has(sides.theirs, held));
            let is_better = |&rival: &Held| {
                let is_old = [sides.ours, sides.theirs].iter().any(|it| has(it, held) && has(it, rival));
                rival.0.id != incident.id && stands(rival.0) && !is_old && claim(rival) > claim(held)
            };
            merged.holders(held).into_iter().find(is_better).map(|(rival, _)| rival.id)
        };
        let holders: Vec<Option<IncidentId>> = incident.members.iter().map(better_holder).collect();
        match holders.first() {
            Some(&Some(into)) if holders.iter().all(Option::is_some) => {
                let id = incident.id;
                merge_away(ledger, id, into, "two stores grouped its changes differently", now);
            }
            _ => {
                let mut holders = holders.into_iter();
                ledger.incidents[place].members.retain(|_| holders.next().flatten().is_none());
            }
        }
    }
}

/// A cause that was recorded on one side goes with an incident that the other side merged.
fn hand_on_causes(ledger: &mut Ledger, base: &Ledger) {
    let is_new = |it: &&TrackedIncident| base.get(it.id).is_none_or(|old| old.cause != it.cause);
    let merged = ledger.incidents.iter().filter(|it| is_merged(it)).filter(is_new);
    for (id, cause) in merged.filter_map(|it| Some((it.id, it.cause.clone()?))).collect::<Vec<_>>() {
        if let Some(host) = survivor(ledger, id) {
            host.cause.get_or_insert(cause);
        }
    }
}

/// A verdict follows its change to whichever incident has it. Of two, the later holds.
fn verdict(held: Held, sides: Sides<&Members>) -> Option<Verdict> {
    let old = sides.base.present(held).and_then(|(_, member)| member.verdict);
    let said = |side: &Members| {
        let (incident, verdict) = match side.present(held) {
            Some((incident, member)) => (incident, member.verdict?),
            // It joined on the other side, while a person dismissed the whole incident on this one.
            None => {
                let incident = side.ledger.get(held.0.id).filter(|_| held.1.verdict.is_none())?;
                let before = sides.base.ledger.get(incident.id).and_then(|it| it.state.dismissal());
                (incident, incident.state.dismissal().filter(|&it| Some(it) != before)?)
            }
        };
        (Some(verdict) != old).then(|| (last(incident, EventKind::Triaged), verdict))
    };
    let latest = [sides.theirs, sides.ours].into_iter().filter_map(said).max_by_key(|&(at, _)| at);
    latest.map(|(_, verdict)| verdict).or(held.1.verdict)
}
