//! What a person can say of an incident. An operation that fails changes nothing.

use stepwatch_model::{
    Event, EventKind, IncidentId, IncidentState, Ledger, Member, Timestamp, TrackedIncident, Verdict,
};

use super::record::{self, benchmarks, dismissed_state, largest_first, shared};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TriageError {
    #[error("there is no incident {0}")]
    NoSuchIncident(IncidentId),
    #[error("incident {id} was merged into incident {into}; use that one")]
    Merged { id: IncidentId, into: IncidentId },
    #[error("incident {id} has no benchmark named {benchmark:?}; it has {known}")]
    NoSuchBenchmark { id: IncidentId, benchmark: String, known: String },
    #[error("incident {0} is fixed: its benchmarks are back at their old level, so it cannot be open")]
    Fixed(IncidentId),
    #[error("incident {0} cannot be merged into itself")]
    SameIncident(IncidentId),
    #[error("incidents {0} and {1} cannot be merged: one is a regression and the other an improvement")]
    OtherDirection(IncidentId, IncidentId),
    #[error("incidents {0} and {1} cannot be merged: they are on different branches")]
    OtherBranch(IncidentId, IncidentId),
    #[error("name the benchmarks to split from incident {0}")]
    NothingToSplit(IncidentId),
    #[error("that would leave incident {0} empty; name only some of its benchmarks")]
    NothingLeft(IncidentId),
}

/// When a person acted, and what they wrote.
#[derive(Debug, Clone, Copy)]
pub struct Remark<'a> {
    pub at: Timestamp,
    pub note: Option<&'a str>,
}

/// Who merges or splits.
#[derive(Debug, Clone, Copy)]
pub(super) enum Actor {
    Person,
    Bisection,
}

impl Actor {
    fn name(self) -> &'static str {
        match self {
            Self::Person => "A person",
            Self::Bisection => "Bisection",
        }
    }

    fn says(self, deed: std::fmt::Arguments, reason: &str) -> String {
        match self {
            Self::Person => format!("{} {deed}.", self.name()),
            Self::Bisection => format!("{} {deed}: {reason}.", self.name()),
        }
    }

    pub fn did(self, event: &Event) -> bool {
        event.detail.starts_with(self.name())
    }
}

impl Remark<'_> {
    fn log(self, incident: &mut TrackedIncident, kind: EventKind, detail: String) {
        incident.events.push(Event { at: self.at, kind, detail, note: self.note.map(str::to_owned) });
    }
}

/// Gives a verdict on the named benchmarks of an incident or, with no names, on all of it.
pub fn triage(
    ledger: &mut Ledger,
    id: IncidentId,
    names: &[String],
    verdict: Verdict,
    remark: Remark,
) -> Result<(), TriageError> {
    let at = place(ledger, id)?;
    let incident = &mut ledger.incidents[at];
    check_names(incident, names)?;
    let is_named = |member: &Member| names.is_empty() || names.contains(&member.series.benchmark);
    let named = || incident.members.iter().filter(|it| is_named(it));
    if verdict == Verdict::Open
        && incident.state == IncidentState::Fixed
        && named().all(|it| it.recovered_at.is_some() && !it.is_dismissed())
    {
        return Err(TriageError::Fixed(id));
    }
    let subject = if names.is_empty() { "the incident".into() } else { benchmarks(named()) };
    incident.members.iter_mut().filter(|it| is_named(it)).for_each(|it| it.verdict = Some(verdict));
    // Whoever opens an old incident wants it treated like a new one.
    incident.historical &= verdict != Verdict::Open;
    remark.log(incident, EventKind::Triaged, format!("A person marked {subject} as {}.", verdict.as_str()));
    restate(incident);
    Ok(())
}

/// Makes incident `id` part of incident `into`. Each series keeps its verdict.
pub fn merge(
    ledger: &mut Ledger,
    id: IncidentId,
    into: IncidentId,
    remark: Remark,
) -> Result<(), TriageError> {
    merge_as(ledger, id, into, remark, Actor::Person)
}

pub(super) fn merge_as(
    ledger: &mut Ledger,
    id: IncidentId,
    into: IncidentId,
    remark: Remark,
    actor: Actor,
) -> Result<(), TriageError> {
    const WHY: &str = "they have the same culprit";
    let places = [place(ledger, id)?, place(ledger, into)?];
    let [guest, host] =
        ledger.incidents.get_disjoint_mut(places).map_err(|_| TriageError::SameIncident(id))?;
    if guest.direction != host.direction {
        return Err(TriageError::OtherDirection(id, into));
    } else if guest.branch != host.branch {
        return Err(TriageError::OtherBranch(id, into));
    }
    // Merging a duplicate into a dismissed incident dismisses the duplicate.
    let inherited = host.state.dismissal();
    guest.members.iter_mut().for_each(|member| member.pinned = true);
    host.members
        .extend(guest.members.iter().map(|it| Member { verdict: it.verdict.or(inherited), ..it.clone() }));
    host.members.iter_mut().for_each(|member| member.pinned = true);
    host.members.sort_by(largest_first);
    host.range = host.range.intersection(guest.range).unwrap_or(host.range.spanning(guest.range));
    host.historical &= guest.historical;
    host.cause = host.cause.take().or_else(|| guest.cause.clone());
    host.earlier = host.earlier.filter(|&earlier| earlier != id);
    if host.state == IncidentState::Withdrawn && guest.state != IncidentState::Withdrawn {
        (host.state, host.withdrawal) = (IncidentState::Open, None);
    }
    record::mark_merged(guest, into);
    remark.log(guest, EventKind::Merged, actor.says(format_args!("merged it into incident {into}"), WHY));
    remark.log(host, EventKind::Merged, actor.says(format_args!("merged incident {id} into it"), WHY));
    restate(host);
    ledger.incidents.iter_mut().for_each(|incident| incident.related.retain(|&other| other != id));
    Ok(())
}

/// Moves the named benchmarks of an incident to a new one, and gives its id.
pub fn split(
    ledger: &mut Ledger,
    id: IncidentId,
    names: &[String],
    remark: Remark,
) -> Result<IncidentId, TriageError> {
    split_as(ledger, id, names, remark, (Actor::Person, ""))
}

pub(super) fn split_as(
    ledger: &mut Ledger,
    id: IncidentId,
    names: &[String],
    remark: Remark,
    (actor, why): (Actor, &str),
) -> Result<IncidentId, TriageError> {
    let (at, new_id) = (place(ledger, id)?, ledger.next_id());
    let old = &mut ledger.incidents[at];
    check_names(old, names)?;
    let is_named = |member: &Member| names.contains(&member.series.benchmark);
    if names.is_empty() {
        return Err(TriageError::NothingToSplit(id));
    } else if old.members.iter().all(is_named) {
        return Err(TriageError::NothingLeft(id));
    }
    old.members.iter_mut().for_each(|member| member.pinned = true);
    let mut new = TrackedIncident {
        state: old.state,
        historical: old.historical,
        withdrawal: old.withdrawal.clone(),
        members: old.members.extract_if(.., |member| is_named(member)).collect(),
        ..record::blank(new_id, old.direction, old.branch.clone(), old.range)
    };
    let moved = benchmarks(&new.members);
    remark.log(old, EventKind::Split, actor.says(format_args!("moved {moved} to incident {new_id}"), why));
    remark.log(&mut new, EventKind::Split, actor.says(format_args!("split {moved} from incident {id}"), why));
    for part in [old, &mut new] {
        // With another cause, the other part no longer narrows this one.
        part.range = shared(part.members.iter().map(|it| it.range)).unwrap_or(part.range);
        restate(part);
    }
    ledger.incidents.push(new);
    Ok(new_id)
}

/// Records the commit or pull request that a person blames. `None` takes it back.
pub fn record_cause(
    ledger: &mut Ledger,
    id: IncidentId,
    cause: Option<&str>,
    remark: Remark,
) -> Result<(), TriageError> {
    let at = place(ledger, id)?;
    let incident = &mut ledger.incidents[at];
    incident.cause = cause.map(str::trim).filter(|cause| !cause.is_empty()).map(str::to_owned);
    let detail = match &incident.cause {
        Some(cause) => format!("A person recorded {cause} as the cause."),
        None => "A person took the recorded cause back.".into(),
    };
    remark.log(incident, EventKind::CauseRecorded, detail);
    Ok(())
}

fn place(ledger: &Ledger, id: IncidentId) -> Result<usize, TriageError> {
    let at = ledger.position(id).ok_or(TriageError::NoSuchIncident(id))?;
    match ledger.survivor(id).map(|survivor| survivor.id) {
        Some(into) if into != id => Err(TriageError::Merged { id, into }),
        _ => Ok(at),
    }
}

fn check_names(incident: &TrackedIncident, names: &[String]) -> Result<(), TriageError> {
    let is_member = |name: &&String| incident.members.iter().any(|it| it.series.benchmark == **name);
    names.iter().find(|name| !is_member(name)).map_or(Ok(()), |name| {
        let known = benchmarks(&incident.members);
        Err(TriageError::NoSuchBenchmark { id: incident.id, benchmark: name.clone(), known })
    })
}

/// The state that the members' verdicts and recoveries give, until the next analysis.
pub fn restate(incident: &mut TrackedIncident) {
    let wanted = || incident.members.iter().filter(|it| !it.is_dismissed());
    if let Some(state) = dismissed_state(&incident.members) {
        incident.state = state;
    } else if incident.state == IncidentState::Withdrawn && wanted().all(|it| it.verdict.is_none()) {
        return;
    } else if wanted().all(|it| it.recovered_at.is_some()) {
        incident.fixed_by = incident.fixed_by.or(wanted().filter_map(|it| it.recovered_at).max());
        incident.state = IncidentState::Fixed;
    } else {
        (incident.state, incident.fixed_by) = (IncidentState::Open, None);
    }
    incident.withdrawal = None;
}
