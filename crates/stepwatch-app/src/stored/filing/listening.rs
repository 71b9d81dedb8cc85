//! Turns what people did to issues into triage.

use stepwatch_analysis::follow::{self, Remark};
use stepwatch_model::{EventKind, IncidentId, IncidentState, Ledger, Timestamp, Verdict};

use super::ActionKind;
use super::desk::{Desk, Known};
use crate::stored::Result;
use crate::stored::view::View;

/// What a person said on the forge.
#[derive(Debug, Clone)]
pub(super) enum Word {
    Verdict { id: IncidentId, verdict: Verdict, note: String },
    Merge { id: IncidentId, into: IncidentId, url: String },
    Split { id: IncidentId, benchmarks: Vec<String>, url: String },
}

fn dismissal(name: &str) -> Option<Verdict> {
    [Verdict::Noise, Verdict::Accepted]
        .into_iter()
        .find(|verdict| name.eq_ignore_ascii_case(verdict.as_str()))
}

impl Known {
    fn labelled_verdict(&self) -> Option<Verdict> {
        self.issue.labels.iter().filter_map(|label| dismissal(label)).max_by_key(|&it| it == Verdict::Noise)
    }

    fn is_closed_by_person(&self) -> bool {
        !self.issue.open && !self.marker.closed
    }

    /// The verdict that is new to this store, and how it was given. `told_here` is the standing that this
    /// store last gave the issue, unless it has just found it.
    fn verdict(&self, told_here: Option<&str>) -> Option<(Verdict, &'static str)> {
        let Self { issue, marker, .. } = self;
        let (label, label_before) = (self.labelled_verdict(), dismissal(&marker.heard_label));
        if let Some(label) = label.filter(|_| label != label_before) {
            return Some((label, "Labelled so"));
        }
        if self.is_closed_by_person() && !marker.heard_closed {
            return Some((label.unwrap_or(Verdict::Accepted), CLOSED));
        }
        if issue.open && (marker.closed || marker.heard_closed || label != label_before) {
            return Some((Verdict::Open, "Opened again"));
        }
        // Another store heard it, or was told.
        let verdict = match told_here {
            Some(told) if told == marker.told => None,
            None if marker.summary && marker.closed => Some(Verdict::Accepted),
            Some(told) if dismissal(told).is_some() && marker.told == Verdict::Open.as_str() => {
                Some(Verdict::Open)
            }
            _ => dismissal(&marker.told),
        };
        verdict.map(|verdict| (verdict, "Recorded"))
    }
}

const CLOSED: &str = "Closed";

impl Desk<'_> {
    pub fn listen(&mut self, ledger: &Ledger) -> Vec<Word> {
        let mut words = Vec::new();
        for number in self.issues.keys().copied().collect::<Vec<_>>() {
            let (incidents, before) = (self.incidents_of(number), words.len());
            let told_here = self.stored_marker(number).map(|marker| marker.told);
            let Some(known) = self.issues.get_mut(&number).filter(|_| !incidents.is_empty()) else {
                continue;
            };
            let (mut told, place) = (None, format!("on the forge, in issue {number}."));
            for incident in incidents.iter().filter_map(|&id| ledger.get(id)) {
                let told_here = told_here.as_deref().filter(|_| !self.adopted.contains(&incident.id));
                let Some((verdict, how)) = known.verdict(told_here) else { continue };
                let last_triage = incident.events.iter().rev().find(|event| event.kind == EventKind::Triaged);
                let is_from_here =
                    last_triage.and_then(|event| event.note.as_ref()).is_some_and(|it| it.ends_with(&place));
                let applies = match (incident.state, verdict) {
                    (IncidentState::Open, Verdict::Accepted | Verdict::Noise) => true,
                    // A summary speaks for many, and undoes only the verdicts that came through it.
                    _ if known.marker.summary && !is_from_here => false,
                    (
                        IncidentState::Accepted | IncidentState::Noise | IncidentState::Withdrawn,
                        Verdict::Open,
                    ) => true,
                    (IncidentState::Accepted, Verdict::Noise) => true,
                    (IncidentState::Noise, Verdict::Accepted) => how != CLOSED,
                    _ => false,
                };
                if applies {
                    words.push(Word::Verdict { id: incident.id, verdict, note: format!("{how} {place}") });
                    told = Some(verdict.as_str());
                }
            }
            // They need not be told what they did.
            known.marker.told = told.map_or(std::mem::take(&mut known.marker.told), str::to_owned);
            known.marker.heard_label = known.labelled_verdict().map_or("", Verdict::as_str).into();
            known.marker.heard_closed = known.is_closed_by_person();
            known.marker.closed &= !known.issue.open;
            if words.len() > before {
                self.record(ActionKind::Triaged, number);
            }
        }
        words
    }

    /// Applies the words to this ledger, and to the store's.
    pub fn pass_on(&mut self, words: &[Word], ledger: &mut Ledger) -> Result<()> {
        let at = Timestamp::now();
        apply(words, ledger, at);
        let Some(store) = self.store.as_mut().filter(|_| !words.is_empty()) else { return Ok(()) };
        let store = store.write()?;
        let view = View::open(&store)?;
        let before = view.ledger(&store)?;
        let mut after = before.clone();
        apply(words, &mut after, at);
        view.save(&store, [&before, &after], |rank| rank)?;
        Ok(store.commit()?)
    }
}

/// A word that no longer applies, as after a merge, is passed over.
fn apply(words: &[Word], ledger: &mut Ledger, at: Timestamp) {
    for word in words {
        let _ = match word {
            Word::Verdict { id, verdict, note } => {
                follow::triage(ledger, *id, &[], *verdict, Remark { at, note: Some(note) })
            }
            Word::Split { id, benchmarks, url } => {
                let note = format!("They have the issue {url}");
                follow::split(ledger, *id, benchmarks, Remark { at, note: Some(&note) }).map(drop)
            }
            Word::Merge { id, into, url } => follow::merge(
                ledger,
                *id,
                *into,
                Remark { at, note: Some(&format!("They share the issue {url}")) },
            ),
        };
    }
}
