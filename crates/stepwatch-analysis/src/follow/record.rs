//! Edits to the ledger that analysis and triage share.

use std::collections::BTreeSet;

use stepwatch_model::{
    CommitRange, Direction, Event, EventKind, IncidentId, IncidentState, Member, Timestamp, TrackedIncident,
    Verdict,
};

/// An open incident that has yet to be given its members and its first event.
pub(super) fn blank(
    id: IncidentId,
    direction: Direction,
    branch: Option<String>,
    range: CommitRange,
) -> TrackedIncident {
    TrackedIncident {
        id,
        direction,
        branch,
        state: IncidentState::Open,
        range,
        fixed_by: None,
        historical: false,
        merged_into: None,
        withdrawal: None,
        cause: None,
        related: Vec::new(),
        earlier: None,
        members: Vec::new(),
        events: Vec::new(),
    }
}

pub(super) fn log(incident: &mut TrackedIncident, at: Timestamp, kind: EventKind, detail: String) {
    incident.events.push(Event { at, kind, detail, note: None });
}

pub(super) fn mark_merged(incident: &mut TrackedIncident, into: IncidentId) {
    incident.state = IncidentState::Merged;
    incident.merged_into = Some(into);
    incident.withdrawal = None;
    incident.related.clear();
}

/// The state of an incident none of whose members wants a fix.
pub(super) fn dismissed_state<'a>(members: impl IntoIterator<Item = &'a Member>) -> Option<IncidentState> {
    let mut state = None;
    for member in members {
        match member.verdict {
            Some(Verdict::Accepted) => state = Some(IncidentState::Accepted),
            Some(Verdict::Noise) => state = state.or(Some(IncidentState::Noise)),
            Some(Verdict::Open) | None => return None,
        }
    }
    state
}

pub(super) fn largest_first(a: &Member, b: &Member) -> std::cmp::Ordering {
    b.magnitude().total_cmp(&a.magnitude()).then_with(|| (&a.series, a.point).cmp(&(&b.series, b.point)))
}

/// The commits that all the ranges hold, if there are any.
pub(super) fn shared(ranges: impl IntoIterator<Item = CommitRange>) -> Option<CommitRange> {
    let mut ranges = ranges.into_iter();
    let first = ranges.next()?;
    ranges.try_fold(first, CommitRange::intersection)
}

pub(super) fn withdraw(incident: &mut TrackedIncident, at: Timestamp, reason: String) {
    log(incident, at, EventKind::Withdrawn, reason.clone());
    (incident.state, incident.withdrawal, incident.fixed_by) = (IncidentState::Withdrawn, Some(reason), None);
}

/// `a`, `a and b`, or `a, b and 7 more`.
pub(super) fn benchmarks<'a>(members: impl IntoIterator<Item = &'a Member>) -> String {
    let names: BTreeSet<&str> = members.into_iter().map(|it| it.series.benchmark.as_str()).collect();
    match Vec::from_iter(names)[..] {
        [] => String::new(),
        [only] => only.to_owned(),
        [first, second] => format!("{first} and {second}"),
        [first, second, ref rest @ ..] => format!("{first}, {second} and {} more", rest.len()),
    }
}

/// `parse (time, os=linux)` for one series, and `4 series of lex and parse` for more.
pub(super) fn series<'a>(members: impl IntoIterator<Item = &'a Member>) -> String {
    match Vec::from_iter(members)[..] {
        [Member { series: key, .. }] => {
            let config: String = key.config.iter().map(|(name, value)| format!(", {name}={value}")).collect();
            format!("{} ({}{config})", key.benchmark, key.metric)
        }
        ref members => format!("{} series of {}", members.len(), benchmarks(members.iter().copied())),
    }
}

/// `parse (time) went from 100 ns to 120 ns`.
pub(super) fn levels(member: &Member) -> String {
    let [before, after] = [member.before, member.after].map(|value| member.unit.format(value));
    format!("{} went from {before} to {after}", series([member]))
}
