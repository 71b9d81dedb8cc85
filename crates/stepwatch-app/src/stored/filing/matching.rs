//! Finds the issues that stand for incidents without the store knowing: after a crash, a lost reply, a
//! rebuilt store, or another job's run.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_forge::CloseReason;
use stepwatch_model::{EventKind, IncidentId, IncidentState, Ledger, TrackedIncident};

use super::ActionKind;
use super::desk::{Desk, Known};
use super::listening::Word;
use super::marker::{Claim, Claims, Subject};
use crate::stored::Result;

impl Desk<'_> {
    /// The issues that no incident has, and that were not closed in favour of another.
    fn unlinked(&self) -> impl Iterator<Item = (u64, &Known)> {
        let linked: BTreeSet<u64> = self.links.values().map(|link| link.number).collect();
        let all = self.issues.iter().map(|(&number, known)| (number, known));
        all.filter(move |(number, known)| {
            !linked.contains(number) && known.marker.told != IncidentState::Merged.as_str()
        })
    }

    /// An incident whose series have separate issues was split by a person, or came to be in parts.
    pub fn splits(&self, ledger: &Ledger, claims: &Claims) -> Vec<Word> {
        let own_issues: Vec<&Known> =
            self.unlinked().map(|(_, known)| known).filter(|it| !it.marker.summary).collect();
        let is_free = |it: &&TrackedIncident| own_issues.len() > 1 && !self.links.contains_key(&it.id);
        let subjects: Vec<_> =
            ledger.incidents.iter().filter(is_free).map(|it| (it, Subject::of(it, |rank| rank))).collect();
        let mut by_incident: BTreeMap<IncidentId, Vec<(&Claim, &Known)>> = BTreeMap::new();
        for (known, claim) in
            own_issues.iter().filter_map(|&known| Some((known, known.marker.claims.first()?)))
        {
            let fits = subjects
                .iter()
                .filter_map(|(incident, subject)| Some((claims.fit(claim, subject)?, incident.id)));
            if let Some((_, id)) = fits.max_by(|a, b| a.0.total_cmp(&b.0)) {
                by_incident.entry(id).or_default().push((claim, known));
            }
        }
        let mut words = Vec::new();
        for (incident, issues) in
            by_incident.into_iter().filter_map(|(id, issues)| Some((ledger.get(id)?, issues)))
        {
            for (place, (claim, known)) in issues.iter().enumerate().skip(1) {
                if issues[..place].iter().all(|(earlier, _)| !earlier.shares_series(claim)) {
                    let members = incident.members.iter().filter(|member| claim.has(&member.series));
                    let benchmarks = members.map(|member| member.series.benchmark.clone()).collect();
                    words.push(Word::Split { id: incident.id, benchmarks, url: known.issue.url.clone() });
                }
            }
        }
        words
    }

    /// Says which open issues no incident accounts for. Only a person can tell whether they still matter.
    pub fn note_orphans(&mut self) {
        let orphans = self.unlinked().filter(|(_, known)| known.issue.open).map(|(number, _)| {
            format!("issue {number} is stepwatch's, but this store has no such incident; close it if it no longer matters")
        });
        let notes: Vec<_> = orphans.collect();
        self.filed.notes.extend(notes);
    }

    /// Gives each incident without an issue the one that fits it best. The ledger has ranks for its commits.
    pub fn adopt(&mut self, ledger: &Ledger, claims: &Claims) -> Result<Vec<Word>> {
        let is_free = |it: &&TrackedIncident| {
            it.state != IncidentState::Merged && self.links.get(&it.id).is_none_or(|link| link.is_summary)
        };
        let subjects: BTreeMap<_, _> =
            ledger.incidents.iter().filter(is_free).map(|it| (it.id, Subject::of(it, |rank| rank))).collect();
        let mut fits = Vec::new();
        for (number, Known { marker, .. }) in self.unlinked() {
            for (&id, subject) in &subjects {
                let best =
                    marker.claims.iter().filter_map(|claim| claims.fit(claim, subject)).reduce(f64::max);
                fits.extend(best.map(|fit| (marker.summary, fit, number, id)));
            }
        }
        fits.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then((a.2, a.3).cmp(&(b.2, b.3))));

        let mut found: BTreeMap<u64, Vec<IncidentId>> = BTreeMap::new();
        for &(is_summary, _, number, id) in &fits {
            let is_taken =
                if is_summary { self.links.contains_key(&id) } else { found.contains_key(&number) };
            if !is_taken && self.adopted.insert(id) {
                found.entry(number).or_default().push(id);
            }
        }
        // An issue whose other series are another incident's now was merged by a person.
        let mut words = Vec::new();
        for &(_, _, number, id) in fits.iter().filter(|(is_summary, ..)| !is_summary) {
            let is_split = ledger
                .get(id)
                .and_then(|it| it.events.first())
                .is_some_and(|first| first.kind == EventKind::Split);
            let Some(&[into]) = found.get(&number).map(Vec::as_slice) else { continue };
            if !is_split && !subjects[&id].shares_series(&subjects[&into]) && self.adopted.insert(id) {
                words.push(Word::Merge { id, into, url: self.issues[&number].issue.url.clone() });
            }
        }
        for (number, incidents) in found {
            self.link(&incidents, number)?;
            self.record(ActionKind::Found, number);
        }
        Ok(words)
    }

    /// Lets an incident without an issue of its own take over that of one that was merged into it.
    pub fn hand_over(&mut self, ledger: &Ledger) -> Result<()> {
        for (id, number) in self.numbers() {
            let survivor = ledger.survivor(id).map_or(id, |survivor| survivor.id);
            if self.issues.contains_key(&number)
                && self.links.get(&survivor).is_none_or(|link| link.is_summary)
            {
                self.link(&[survivor], number)?;
            }
        }
        Ok(())
    }

    /// Two jobs with a store each can both find no issue and both make one. The lower number stays.
    pub fn close_duplicates(&mut self, ledger: &Ledger, claims: &Claims) -> Result<()> {
        if self.unlinked().next().is_none() {
            return Ok(());
        }
        for (id, own) in self.numbers() {
            let Some(incident) = ledger.get(id).filter(|incident| incident.state != IncidentState::Merged)
            else {
                continue;
            };
            let Some(claim) = self.issues.get(&own).and_then(|known| known.marker.claims.first()) else {
                continue;
            };
            let subject = Subject::of(incident, |rank| rank);
            let is_twin = |(_, Known { marker, .. }): &(u64, &Known)| {
                !marker.summary
                    && marker
                        .claims
                        .iter()
                        .any(|it| it.shares_series(claim) && claims.fit(it, &subject).is_some())
            };
            let mut twins: BTreeSet<u64> =
                self.unlinked().filter(is_twin).map(|(number, _)| number).chain([own]).collect();
            let first = twins.pop_first().unwrap_or(own);
            twins.into_iter().try_for_each(|twin| self.attempt(|desk| desk.close_duplicate(twin, first)))?;
            if first != own {
                self.link(&[id], first)?;
                self.record(ActionKind::Found, first);
            }
        }
        Ok(())
    }

    fn close_duplicate(&mut self, number: u64, of: u64) -> Result<()> {
        let mut known = self.issues[&number].clone();
        if known.issue.open {
            self.comment_once(number, "duplicate", &format!("Duplicate of #{of}"))?;
            self.forge.close_issue(number, CloseReason::Duplicate)?;
            self.record(ActionKind::Closed, number);
        }
        (known.marker.told, known.marker.closed) = (IncidentState::Merged.as_str().into(), known.issue.open);
        self.write(known, None, None)
    }
}
