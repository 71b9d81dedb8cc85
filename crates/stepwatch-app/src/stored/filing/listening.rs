//! Turns what people did to issues into triage.

use stepwatch_analysis::follow::{self, Remark};
use stepwatch_model::{IncidentId, IncidentState, Ledger, Timestamp, Verdict};

use super::ActionKind;
use super::desk::{Desk, Known};
use crate::stored::Result;
use crate::stored::view::View;

pub(super) const CLOSED: &str = "closed";

/// What a person said on the forge.
#[derive(Debug, Clone)]
pub(super) enum Word {
    Verdict { id: IncidentId, verdict: Verdict, note: String },
    Merge { id: IncidentId, into: IncidentId, url: String },
}

impl Known {
    /// What people's labels and closing say now: a verdict's name, [`CLOSED`], or nothing.
    fn signal(&self) -> &'static str {
        let has = |name: &&str| self.issue.labels.iter().any(|label| label.eq_ignore_ascii_case(name));
        let by_label = [Verdict::Noise, Verdict::Accepted].map(Verdict::as_str).into_iter().find(has);
        by_label.unwrap_or(if !self.issue.open && !self.marker.closed { CLOSED } else { "" })
    }

    /// The verdict that is new, and how it was given. A store that has just found the issue has heard nothing yet.
    fn verdict(&self, is_adopted: bool) -> Option<(Verdict, &'static str)> {
        let named =
            |name: &str| [Verdict::Noise, Verdict::Accepted].into_iter().find(|it| it.as_str() == name);
        match self.signal() {
            "" if self.issue.open && (self.marker.closed || !self.marker.heard.is_empty()) => {
                Some((Verdict::Open, "Opened again"))
            }
            "" if is_adopted => Some((named(&self.marker.told)?, "Recorded")),
            signal if signal == self.marker.heard && !is_adopted => None,
            CLOSED => Some((Verdict::Accepted, "Closed")),
            label => Some((named(label)?, "Labelled so")),
        }
    }
}

impl Desk<'_> {
    pub fn listen(&mut self, ledger: &Ledger) -> Vec<Word> {
        let mut words = Vec::new();
        for number in self.issues.keys().copied().collect::<Vec<_>>() {
            let (incidents, before) = (self.incidents_of(number), words.len());
            let Some(known) = self.issues.get_mut(&number).filter(|_| !incidents.is_empty()) else {
                continue;
            };
            for incident in incidents.iter().filter_map(|&id| ledger.get(id)) {
                let Some((verdict, how)) = known.verdict(self.adopted.contains(&incident.id)) else {
                    continue;
                };
                let applies = match (incident.state, verdict) {
                    (IncidentState::Open, Verdict::Accepted | Verdict::Noise) => true,
                    // A summary speaks for many, and undoes no verdict on one of them.
                    _ if known.marker.summary => false,
                    (
                        IncidentState::Accepted | IncidentState::Noise | IncidentState::Withdrawn,
                        Verdict::Open,
                    ) => true,
                    (IncidentState::Accepted, Verdict::Noise) => true,
                    (IncidentState::Noise, Verdict::Accepted) => known.signal() != CLOSED,
                    _ => false,
                };
                if applies {
                    words.push(Word::Verdict {
                        id: incident.id,
                        verdict,
                        note: format!("{how} on the forge, in issue {number}."),
                    });
                    // They need not be told what they did.
                    known.marker.told = verdict.as_str().into();
                }
            }
            known.marker.heard = known.signal().into();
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
        let Some(store) = &mut self.store else { return Ok(()) };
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
            Word::Merge { id, into, url } => follow::merge(
                ledger,
                *id,
                *into,
                Remark { at, note: Some(&format!("They share the issue {url}")) },
            ),
        };
    }
}
