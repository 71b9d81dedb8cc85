//! Makes the ledger's incidents agree with the proposals. Both are named by their places.

mod joining;
mod merging;
mod roster;
mod splitting;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::{IncidentId, IncidentState};

use self::roster::Roster;
use super::case::{Case, Part, Standing};
use super::proposals::Proposals;
use super::view::View;
use super::{Waiting, record};

struct Regrouping<'a> {
    cases: &'a mut Vec<Case>,
    proposals: &'a Proposals,
    view: View<'a>,
    /// For each proposal, the cases that stand for it.
    hosts: Vec<Vec<usize>>,
    /// For each proposal, its changes that no case has.
    free: Vec<Vec<usize>>,
}

pub(super) fn regroup(cases: &mut Vec<Case>, proposals: &Proposals, view: View) -> Vec<Waiting> {
    let mut hosts = vec![Vec::new(); proposals.all.len()];
    let mut is_owned = vec![false; view.findings.changes.len()];
    for (at, case) in cases.iter().enumerate() {
        let anchored = case.parts.iter().filter(|part| part.is_anchored());
        let hosted = anchored.filter_map(|part| proposals.of_part(part)).chain(home(case, proposals, view));
        BTreeSet::from_iter(hosted).into_iter().for_each(|proposal| hosts[proposal].push(at));
        case.parts.iter().filter_map(|part| part.change).for_each(|change| is_owned[change] = true);
    }
    let unowned = |changes: &[usize]| changes.iter().copied().filter(|&change| !is_owned[change]).collect();
    let free = proposals.all.iter().map(|proposal| unowned(&proposal.changes)).collect();

    let known = cases.len();
    let mut regrouping = Regrouping { cases, proposals, view, hosts, free };
    (0..proposals.all.len()).for_each(|proposal| regrouping.merge_hosts(proposal));
    (0..known).for_each(|case| regrouping.send_off_strays(case));
    regrouping.place_free_changes()
}

/// The proposal that keeps the incident's id: the one with most of its members.
fn home(case: &Case, proposals: &Proposals, view: View) -> Option<usize> {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    for proposal in case.parts.iter().filter_map(|part| proposals.of_part(part)) {
        *counts.entry(proposal).or_default() += 1;
    }
    let is_in_place = |it: usize| proposals.all[it].range.intersection(case.incident.range).is_some();
    let most = counts.into_iter().max_by_key(|&(it, count)| (count, is_in_place(it), Reverse(it)));
    most.map(|(proposal, _)| proposal).or_else(|| absorbing(case, proposals, view))
}

/// The proposal with a change that has swallowed the incident's, as a drift does its first steps.
fn absorbing(case: &Case, proposals: &Proposals, view: View) -> Option<usize> {
    if !case.is(IncidentState::Open) || case.parts.iter().any(Part::is_anchored) {
        return None;
    }
    case.parts.iter().filter(|part| part.standing != Standing::Confirmed).find_map(|part| {
        let covers = |&change: &usize| {
            let change = view.change(change);
            change.direction == case.incident.direction
                && change.range.intersection(part.member.range).is_some()
        };
        view.changes_in(part.series?).filter(covers).find_map(|change| proposals.of(change))
    })
}

impl Regrouping<'_> {
    fn rosters(&self, proposal: usize) -> Vec<Roster<'_>> {
        self.hosts[proposal].iter().map(|&at| Roster::new(at, &self.cases[at], self.view)).collect()
    }

    fn add_case(&mut self, proposal: usize) -> usize {
        let (view, proposal) = (self.view, &self.proposals.all[proposal]);
        let id = IncidentId(self.cases.last().map_or(1, |last| last.incident.id.0 + 1));
        let (direction, key) = (view.change(proposal.changes[0]).direction, view.key_of(proposal.changes[0]));
        self.cases.push(Case::new(record::blank(id, direction, key.branch.clone(), proposal.range), view));
        self.cases.len() - 1
    }

    fn receive(&mut self, host: usize, mut parts: Vec<Part>) {
        let roster = Roster::new(host, &self.cases[host], self.view);
        parts.iter_mut().for_each(|part| part.member.verdict = roster.dismissal_of(&part.member.series));
        self.cases[host].parts.append(&mut parts);
    }
}
