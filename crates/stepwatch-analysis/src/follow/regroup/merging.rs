//! Merges incidents that turn out to be one into the oldest.

use stepwatch_model::EventKind;

use super::Regrouping;
use super::roster::{Kinship, Roster, closest};
use crate::follow::case::{Case, Part, Standing};
use crate::follow::record;

/// This many series that agree on a range are no accident of the newest points.
const CROWD: usize = 3;
/// Fewer merge once their changes are this many points old.
const RIPE: usize = 12;

impl Regrouping<'_> {
    /// An incident that a person has triaged, merged or split is never merged away.
    pub(super) fn merge_hosts(&mut self, proposal: usize) {
        for guest in std::mem::take(&mut self.hosts[proposal]) {
            let case = &self.cases[guest];
            let older =
                if case.parts.iter().any(Part::is_anchored) { Vec::new() } else { self.rosters(proposal) };
            let willing = older.iter().filter(|host| is_welcome(case, host) && self.is_ripe(case, host));
            match closest(willing, &case.parts[0]).map(|host| host.at) {
                Some(host) => self.merge(guest, host),
                None => self.hosts[proposal].push(guest),
            }
        }
    }

    /// Different benchmarks can share a range for as long as the newest points leave it in doubt.
    fn is_ripe(&self, guest: &Case, host: &Roster) -> bool {
        let confirmed =
            guest.parts.iter().chain(&host.case.parts).filter(|it| it.standing == Standing::Confirmed);
        let age = confirmed.filter_map(|part| part.change).map(|change| self.view.age(change)).min();
        let is_plain = guest.parts.len().min(host.case.parts.len()) >= CROWD
            || guest.members().any(|member| host.kinship(&member.series) == Kinship::Benchmark);
        let patience = guest.patience(RIPE);
        age.is_none_or(|age| age >= patience) || is_plain && patience == RIPE
    }

    fn merge(&mut self, guest: usize, host: usize) {
        let (view, id, into) = (self.view, self.cases[guest].incident.id, self.cases[host].incident.id);
        let guest = &mut self.cases[guest];
        guest.incident.members = guest.members().cloned().collect();
        guest.log(view, EventKind::Merged, format!("It has the same cause as incident {into}."));
        record::mark_merged(&mut guest.incident, into);
        let (historical, cause) = (guest.incident.historical, guest.incident.cause.clone());
        let parts = std::mem::take(&mut guest.parts);
        self.receive(host, parts);

        let host = &mut self.cases[host];
        host.log(
            view,
            EventKind::Merged,
            format!("Incident {id} has the same cause, and is now part of it."),
        );
        host.incident.historical &= historical;
        host.incident.cause = host.incident.cause.take().or(cause);
    }
}

fn is_welcome(guest: &Case, host: &Roster) -> bool {
    let causes = host.case.incident.cause.as_ref().zip(guest.incident.cause.as_ref());
    // Sharing a commit is too little to dismiss what has been reported on its own.
    let is_foreign = |key| host.dismissal_of(key).is_some() && host.kinship(key) == Kinship::Nothing;
    causes.is_none_or(|(one, other)| one == other)
        && guest.parts.iter().all(|part| host.takes(part) && !is_foreign(&part.member.series))
}
