//! Finds the member of one ledger that stands for the same change as a member of another.

use std::collections::HashMap;

use stepwatch_model::{IncidentState, Ledger, Member, SeriesKey, TrackedIncident};

/// Two analyses of nearly the same runs put one change no further apart than this many points.
const NEAR: u32 = 5;

/// A member with its incident.
pub(super) type Held<'a> = (&'a TrackedIncident, &'a Member);

pub(super) struct Members<'a> {
    pub ledger: &'a Ledger,
    by_series: HashMap<&'a SeriesKey, Vec<Held<'a>>>,
}

/// For two members of one series and direction.
pub(super) fn is_same_change(a: &Member, b: &Member) -> bool {
    a.range == b.range
        || a.range.intersection(b.range).is_some()
        || a.point.abs_diff(b.point) <= NEAR
            && (a.after - b.after).abs() < (a.after - a.before).abs() / 2.0
            && (a.before - b.before).abs() < (a.after - a.before).abs() / 2.0
}

pub(super) fn is_merged(incident: &TrackedIncident) -> bool {
    incident.state == IncidentState::Merged
}

impl<'a> Members<'a> {
    pub fn of(ledger: &'a Ledger) -> Self {
        let mut by_series: HashMap<_, Vec<Held>> = HashMap::new();
        for incident in &ledger.incidents {
            incident
                .members
                .iter()
                .for_each(|it| by_series.entry(&it.series).or_default().push((incident, it)));
        }
        Self { ledger, by_series }
    }

    /// Every holder of the change, the likest first.
    pub fn holders(&self, (incident, member): Held) -> Vec<Held<'a>> {
        let mut holders = self.by_series.get(&member.series).cloned().unwrap_or_default();
        holders.retain(|(other, it)| other.direction == incident.direction && is_same_change(member, it));
        holders.sort_by_key(|(_, it)| (it.range != member.range, it.point.abs_diff(member.point)));
        holders
    }

    /// The change as this ledger's incident of the same id has it.
    pub fn in_same_incident(&self, held: Held) -> Option<&'a Member> {
        self.holders(held).into_iter().find(|(it, _)| it.id == held.0.id).map(|(_, member)| member)
    }

    /// The change wherever it is now. A merged incident only remembers its members.
    pub fn present(&self, held: Held) -> Option<Held<'a>> {
        let holders = self.holders(held).into_iter().filter(|(it, _)| !is_merged(it));
        holders.min_by_key(|(it, _)| (it.id != held.0.id, it.state == IncidentState::Withdrawn))
    }
}
