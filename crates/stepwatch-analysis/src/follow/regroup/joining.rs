//! Finds an incident for each change that has none: one that it joins, or a new one.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::{EventKind, IncidentState, benchmark_group};

use super::Regrouping;
use super::roster::{Kinship, Roster, closest};
use crate::follow::case::Part;
use crate::follow::opening::Opening;
use crate::follow::{Waiting, record, review};

/// Cases by the benchmark groups that they have.
type ByGroup = BTreeMap<String, Vec<usize>>;

impl Regrouping<'_> {
    pub(super) fn place_free_changes(&mut self) -> Vec<Waiting> {
        let view = self.view;
        let (opening, homeless) = (Opening::new(view), self.homeless());
        let mut waiting = Vec::new();
        for (proposal, changes) in std::mem::take(&mut self.free).into_iter().enumerate() {
            let Some(&first) = changes.first() else { continue };
            if view.key_of(first).branch.as_deref().is_some_and(view.context.is_pull_request) {
                continue;
            }
            if self.hosts[proposal].is_empty() {
                let host = self.borne_out_by(proposal, &homeless);
                if !host.is_some_and(|host| self.cases[host].stands())
                    && let Some(reason) = opening.objection(&self.proposals.all[proposal].changes)
                {
                    waiting.push(Waiting { changes, reason });
                    continue;
                }
                self.hosts[proposal].extend(host);
            }
            self.place(&changes, proposal);
        }
        waiting
    }

    fn place(&mut self, changes: &[usize], proposal: usize) {
        let (view, rosters) = (self.view, self.rosters(proposal));
        let mut arrivals: BTreeMap<Option<usize>, Vec<Part>> = BTreeMap::new();
        for part in changes.iter().map(|&change| review::admit(change, self.proposals, view)) {
            let host = closest(rosters.iter().filter(|host| host.takes(&part)), &part);
            arrivals.entry(host.map(|host| host.at)).or_default().push(part);
        }
        let range = view.name_range(self.proposals.all[proposal].range);
        for (host, parts) in arrivals {
            let what = record::series(parts.iter().map(|part| &part.member));
            let (at, kind, detail) = match host {
                Some(host) => (host, EventKind::Joined, format!("The change shows in {what} too.")),
                None => (self.add_case(proposal), EventKind::Opened, format!("{what} changed in {range}.")),
            };
            self.cases[at].log(view, kind, detail);
            self.receive(at, parts);
        }
    }

    /// The cases none of whose changes is actionable just now.
    fn homeless(&self) -> ByGroup {
        let mut by_group = ByGroup::new();
        for at in (0..self.cases.len()).filter(|&at| self.is_homeless(at)) {
            let groups = self.cases[at].members().map(|member| benchmark_group(&member.series.benchmark));
            for group in BTreeSet::from_iter(groups) {
                by_group.entry(group.to_owned()).or_default().push(at);
            }
        }
        by_group
    }

    fn is_homeless(&self, at: usize) -> bool {
        self.cases[at].parts.iter().all(|part| self.proposals.of_part(part).is_none())
    }

    /// The oldest homeless case that the proposal shows in other series.
    fn borne_out_by(&self, proposal: usize, homeless: &ByGroup) -> Option<usize> {
        let (view, proposal) = (self.view, &self.proposals.all[proposal]);
        let keys = || proposal.changes.iter().map(|&change| view.key_of(change));
        let (direction, branch) = (view.change(proposal.changes[0]).direction, &keys().next()?.branch);
        let is_alike = |&at: &usize| {
            let incident = &self.cases[at].incident;
            incident.range.intersection(proposal.range).is_some()
                && (incident.direction, &incident.branch) == (direction, branch)
        };
        let groups: BTreeSet<&str> = keys().map(|key| benchmark_group(&key.benchmark)).collect();
        let near = groups.into_iter().filter_map(|group| homeless.get(group)).flatten().copied();
        BTreeSet::from_iter(near.filter(is_alike)).into_iter().find(|&at| {
            let (case, roster) = (&self.cases[at], Roster::new(at, &self.cases[at], view));
            // Another benchmark is no reason to bring an incident back, to share a verdict, or to end a drift.
            let is_as_narrow = case.incident.range.width() / 3 <= proposal.range.width();
            let needed = if case.is(IncidentState::Open) && is_as_narrow {
                Kinship::Group
            } else {
                Kinship::Benchmark
            };
            self.is_homeless(at) && keys().any(|key| roster.kinship(key) >= needed)
        })
    }
}
