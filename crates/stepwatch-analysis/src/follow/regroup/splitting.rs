//! Moves the members that turn out to have another cause than the rest of their incident.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::{EventKind, IncidentId, IncidentState, Member};

use super::Regrouping;
use super::roster::closest;
use crate::follow::case::{Case, Part};
use crate::follow::matching::NEAR;
use crate::follow::record::benchmarks;
use crate::follow::review::points_in_doubt;

/// For how many new points in a row a member must belong elsewhere before it moves.
const PATIENCE: usize = 12;

impl Regrouping<'_> {
    pub(super) fn send_off_strays(&mut self, at: usize) {
        let proposals = self.proposals;
        let loose = self.cases[at].parts.iter().filter(|part| !part.is_anchored());
        let mut others: BTreeSet<usize> = loose.filter_map(|part| proposals.of_part(part)).collect();
        others.retain(|&other| !self.hosts[other].contains(&at));
        for other in others {
            if self.is_ripe_to_split(at, other) {
                self.split(at, other);
            }
        }
    }

    /// A noisy change wanders between commits as points come in, so it must stay away for a while.
    /// What another config shows needs no wait.
    fn is_ripe_to_split(&mut self, at: usize, proposal: usize) -> bool {
        let (view, proposals, case) = (self.view, self.proposals, &mut self.cases[at]);
        let patience = case.patience(PATIENCE);
        let arrivals = self.free[proposal].iter().map(|&change| view.key_of(change));
        let arrivals: BTreeMap<_, _> = arrivals.map(|key| (&key.benchmark, &key.config)).collect();
        let (mut longest, mut has_witness) = (0, false);
        for part in case.parts.iter_mut().filter(|part| proposals.of_part(part) == Some(proposal)) {
            let key = &part.member.series;
            has_witness |= arrivals.get(&key.benchmark).is_some_and(|&config| *config != key.config);
            part.member.confirmed_with = part.was_confirmed_with;
            longest =
                part.series.map_or(0, |series| points_in_doubt(&mut part.member, series, view)).max(longest);
        }
        has_witness || !(1..patience).contains(&longest)
    }

    fn split(&mut self, from: usize, proposal: usize) {
        let (view, proposals, case) = (self.view, self.proposals, &self.cases[from]);
        let is_stray = |part: &Part| proposals.of_part(part) == Some(proposal);
        let strays: Vec<&Part> = case.parts.iter().filter(|part| is_stray(part)).collect();
        let (id, names) = (case.incident.id, benchmarks(strays.iter().map(|part| &part.member)));
        let range = view.name_range(proposals.all[proposal].range);
        let moved = |way: &str, other: IncidentId| {
            format!("{names} moved {way} incident {other}, since the change there is in {range}.")
        };

        let rosters = self.rosters(proposal);
        let host = closest(rosters.iter().filter(|host| strays.iter().all(|it| host.takes(it))), strays[0]);
        if strays.len() == case.parts.len() {
            return;
        }
        let (to, kind) = match (host.map(|host| host.at), self.merged_with(&strays)) {
            (Some(host), _) => (host, EventKind::Joined),
            (None, Some(former)) => (former, EventKind::Reopened),
            (None, None) => (self.add_case(proposal), EventKind::Split),
        };
        if kind != EventKind::Joined {
            let historical = self.cases[from].incident.historical;
            let incident = &mut self.cases[to].incident;
            (incident.state, incident.merged_into, incident.fixed_by) = (IncidentState::Open, None, None);
            (incident.historical, incident.members) = (historical, Vec::new());
            self.hosts[proposal].push(to);
        }
        let detail = moved("to", self.cases[to].incident.id);
        self.cases[from].log(view, EventKind::Split, detail);
        self.cases[to].log(view, kind, moved("here from", id));
        let strays = self.cases[from].parts.extract_if(.., |part| is_stray(part)).collect();
        self.receive(to, strays);
    }

    /// The incident that analysis merged these changes out of. They go back to it, and get no third id.
    fn merged_with(&self, strays: &[&Part]) -> Option<usize> {
        let strays: BTreeMap<_, _> = strays.iter().map(|part| (&part.member.series, &part.member)).collect();
        let is_stray = |old: &Member| {
            strays.get(&old.series).is_some_and(|new| {
                old.point.abs_diff(new.point) as usize <= NEAR
                    && (old.after > old.before) == (new.after > new.before)
            })
        };
        let was_theirs = |case: &Case| {
            case.is(IncidentState::Merged)
                && case.incident.members.iter().any(|old| !old.pinned && is_stray(old))
        };
        self.cases.iter().position(was_theirs)
    }
}
