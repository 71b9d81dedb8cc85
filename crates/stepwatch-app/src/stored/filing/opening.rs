//! Makes new issues, each once.

use std::time::Duration;

use stepwatch_forge::{CreatedIssue, Dropped, ForgeError, ForgeKind, NewIssue};
use stepwatch_model::IncidentId;
use stepwatch_report::Case;

use super::ActionKind;
use super::body::Body;
use super::content::{Writer, findings, standing};
use super::desk::{Desk, Known};
use super::marker::{Marker, hash};
use super::routing::{UNTRIAGED, is_triaged};
use crate::stored::Result;

/// Of a create whose reply is lost and that turns out not to have happened.
const TRIES: usize = 3;
const PAUSE: Duration = Duration::from_secs(5);

impl Desk<'_> {
    pub fn open(&mut self, case: &Case, writer: &Writer) -> Result<()> {
        let (routing, numbers, title) = (writer.routing(case), self.numbers(), writer.title(case));
        let untriaged = (!is_triaged(&case.incident)).then(|| UNTRIAGED.to_owned());
        let mut body = Body::new(Marker {
            project: self.project.clone(),
            claims: vec![writer.claim(&writer.subject(case), None)],
            title: hash(&title),
            // Gitea takes a graph only for an issue that exists, so there the body is due again at once.
            facts: if self.uploads_graphs() { String::new() } else { writer.facts(case, &numbers)? },
            added: routing.keys().chain(untriaged.as_deref().map(hash)).collect(),
            told: standing(case),
            found: findings(case),
            through: writer.through(case),
            ..Marker::default()
        });
        let text =
            writer.text(&writer.report(case)?, &numbers, [None; 2], writer.room(body.other_bytes("")))?;
        if writer.needs_listing(&text) {
            // Likewise the comments that it is to link to.
            body.marker.facts.clear();
        }
        body.replace(text.text, "");
        let labels = routing.labels.into_iter().chain(untriaged).collect();
        let assignees = routing.assignees.into_iter().collect();
        let new = NewIssue { title, body: body.render(), labels, assignees, milestone: routing.milestone };
        self.create(&new, body, &[case.incident.id])
    }

    /// Only Gitea is known to show an uploaded SVG in place.
    pub fn uploads_graphs(&self) -> bool {
        self.forge.destination().kind == ForgeKind::Gitea
    }

    pub fn create(&mut self, new: &NewIssue, body: Body, incidents: &[IncidentId]) -> Result<()> {
        let mut tries = 0;
        let number = loop {
            tries += 1;
            match self.forge.create_issue(new) {
                Ok(CreatedIssue { issue, dropped }) => {
                    let number = issue.number;
                    self.note_dropped(number, &dropped);
                    self.issues.insert(
                        number,
                        Known { issue, marker: body.marker.clone(), body: Some(body), is_new: true },
                    );
                    break number;
                }
                Err(error @ ForgeError::MayHaveHappened { .. }) => {
                    // A forge that timed out may still be at work.
                    self.forge.destination().waiting.sleep(PAUSE);
                    self.list()?;
                    let is_it = |(number, known): &(&u64, &Known)| {
                        known.marker == body.marker && self.link_to(**number).is_none()
                    };
                    match self.issues.iter().find(is_it) {
                        Some((&number, _)) => break number,
                        None if tries == TRIES => return Err(error.into()),
                        None => {}
                    }
                }
                Err(error) => return Err(error.into()),
            }
        };
        self.link(incidents, number)?;
        self.record(ActionKind::Opened, number);
        Ok(())
    }

    pub fn note_dropped(&mut self, number: u64, Dropped { labels, assignees, milestone }: &Dropped) {
        let parts = [("labels", &labels[..]), ("assignees", assignees), ("milestone", milestone.as_slice())];
        for (what, names) in parts.into_iter().filter(|(_, names)| !names.is_empty()) {
            self.filed.notes.push(format!(
                "issue {number} did not get the {what} {}: the forge does not know them, or the token lacks push access",
                names.join(", ")
            ));
        }
    }
}
