//! An incident of the ledger, taken apart for one pass over an analysis.

use stepwatch_model::{EventKind, IncidentState, Member, TrackedIncident};

use super::record;
use super::view::View;

pub(super) struct Case {
    /// Its members are in `parts`, unless it is merged.
    pub incident: TrackedIncident,
    pub parts: Vec<Part>,
    /// How many events it had before this pass.
    old_events: usize,
}

/// A member, and what this analysis shows of it.
pub(super) struct Part {
    pub member: Member,
    pub series: Option<usize>,
    pub change: Option<usize>,
    pub recovery: Option<usize>,
    pub standing: Standing,
    /// [`Member::confirmed_with`] as it was before this pass.
    pub was_confirmed_with: Option<u32>,
    /// This analysis is the first to see it back at its old level.
    pub just_recovered: bool,
    /// This analysis gave up on its recovery.
    pub just_relapsed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Standing {
    Confirmed,
    /// Not borne out, but too briefly to act on.
    Doubted,
    /// With the reason.
    Refuted(String),
}

impl Case {
    pub fn new(mut incident: TrackedIncident, view: View) -> Self {
        let is_merged = incident.state == IncidentState::Merged;
        let members = if is_merged { Vec::new() } else { std::mem::take(&mut incident.members) };
        let parts = members.into_iter().map(|member| Part::new(view.find(&member.series), member)).collect();
        Self { old_events: incident.events.len(), incident, parts }
    }

    pub fn close(mut self) -> TrackedIncident {
        self.incident.members.extend(self.parts.into_iter().map(|part| part.member));
        self.incident.members.sort_by(record::largest_first);
        self.incident
    }

    pub fn has_news(&self) -> bool {
        self.incident.events.len() > self.old_events
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> + Clone {
        self.parts.iter().map(|part| &part.member)
    }

    pub fn is(&self, state: IncidentState) -> bool {
        self.incident.state == state
    }

    /// Neither merged nor withdrawn.
    pub fn stands(&self) -> bool {
        !self.is(IncidentState::Merged) && !self.is(IncidentState::Withdrawn)
    }

    /// A wait that doubles each time the incident has reopened, so that one that flaps calms down.
    pub fn patience(&self, at_first: usize) -> usize {
        const MOST_DOUBLINGS: usize = 4;
        let reopenings = self.incident.events.iter().filter(|event| event.kind == EventKind::Reopened);
        at_first << reopenings.take(MOST_DOUBLINGS).count()
    }

    pub fn log(&mut self, view: View, kind: EventKind, detail: String) {
        record::log(&mut self.incident, view.context.now, kind, detail);
    }
}

impl Part {
    pub fn new(series: Option<usize>, member: Member) -> Self {
        let standing = Standing::Doubted;
        Self {
            was_confirmed_with: member.confirmed_with,
            member,
            series,
            change: None,
            recovery: None,
            standing,
            just_recovered: false,
            just_relapsed: false,
        }
    }

    /// A person spoke of it or it was bisected, so it stays in its incident.
    pub fn is_anchored(&self) -> bool {
        self.member.pinned || self.member.verdict.is_some() || self.member.bisection().is_some()
    }

    pub fn is_refuted(&self) -> bool {
        matches!(self.standing, Standing::Refuted(_))
    }

    /// It has a say in its incident's state.
    pub fn counts(&self) -> bool {
        !self.is_refuted() || self.member.verdict.is_some()
    }
}
