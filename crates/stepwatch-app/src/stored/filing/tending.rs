//! Keeps an incident's issue true, and undoes nothing that a person did.

use stepwatch_forge::{CloseReason, Dropped, ForgeError, IssueEdit, IssueLookup};
use stepwatch_model::IncidentState;
use stepwatch_report::Case;

use super::ActionKind;
use super::content::{Writer, findings, recovered_in, standing};
use super::desk::{Desk, Known};

use super::marker::{Marker, hash};
use super::routing::{UNTRIAGED, is_triaged};
use crate::stored::{IncidentReport, Result};

const GRAPH_PREFIX: &str = "stepwatch-graph-";

/// Less room than this holds no report.
const LEAST_ROOM: usize = 12_000;

impl Desk<'_> {
    pub fn tend(&mut self, case: &Case, writer: &Writer) -> Result<()> {
        let numbers = self.numbers();
        let Some(known) = numbers.get(&case.incident.id).and_then(|number| self.issues.get(number)) else {
            return Ok(());
        };
        let number = known.issue.number;
        let is_anothers = self.stored_marker(number).is_some_and(|stored| stored.edits < known.marker.edits);
        if is_anothers && !writer.has_reached(case, &known.marker.through) {
            self.filed.notes.push(format!(
                "issue {number} was last written from newer runs than this store has, so it is left as it is"
            ));
            return Ok(());
        }
        let (facts, routing) = (writer.facts(case, &numbers)?, writer.routing(case));
        let is_open = case.incident.state == IncidentState::Open;
        let has_additions = is_open && routing.keys().any(|key| !known.marker.added.contains(&key));
        let is_current = known.marker.facts == facts && known.marker.told == standing(case) && !has_additions;
        if is_current && !self.has_unwritten_marker(known) {
            return Ok(());
        }
        let Some(mut known) = self.afresh(number)? else { return Ok(()) };
        let report = writer.report(case)?;

        self.tell(&mut known, &report)?;
        self.tell_findings(&mut known, &report)?;
        self.label(&mut known, case, writer)?;
        known.marker.claims = vec![writer.claim(&writer.subject(case), None)];
        let is_due = std::mem::replace(&mut known.marker.facts, facts) != known.marker.facts;
        known.marker.through = writer.through(case);
        let old_graphs = known.issue.attachments.clone();
        let written = self.link_to(number).map_or("", |link| &link.lines);
        let room = known.body.as_ref().filter(|_| is_due).map(|body| writer.room(body.other_bytes(written)));
        let Some(room) = room.filter(|&room| room >= LEAST_ROOM) else {
            if is_due {
                self.filed.notes.push(format!("people have replaced or filled the body of issue {number}, so its report is left as it is"));
            }
            return self.write(known, None, None);
        };
        let graph = self.upload_graph(number, &report)?;
        let mut body = writer.text(&report, &numbers, [graph.as_deref(), None], room)?;
        let needs_listing = writer.needs_listing(&body);
        if needs_listing | std::mem::replace(&mut known.marker.has_listing, needs_listing) {
            // People may add to a comment too.
            let pages =
                needs_listing.then(|| report.for_issue().issue_listing(case, writer.room(LEAST_ROOM / 2)));
            let listing = self.keep_listing(number, &pages.unwrap_or_default())?;
            body = writer.text(&report, &numbers, [graph.as_deref(), listing.as_deref()], room)?;
        }
        self.write(known, Some(body.text), Some(writer.title(case)))?;
        for old in old_graphs.iter().filter(|it| it.name.starts_with(GRAPH_PREFIX)) {
            self.forge.delete_attachment(number, old.id)?;
        }
        Ok(())
    }

    pub fn has_unwritten_marker(&self, known: &Known) -> bool {
        let standing = |it: &Marker| (it.heard_label.clone(), it.heard_closed, it.told.clone(), it.closed);
        self.stored_marker(known.issue.number).as_ref().map(standing) != Some(standing(&known.marker))
    }

    /// The issue as it is now, so that an edit of the last minutes is not lost. There is none if somebody
    /// has just closed, reopened or filed it: the next run listens to that first.
    pub fn afresh(&self, number: u64) -> Result<Option<Known>> {
        let known = &self.issues[&number];
        if known.is_new {
            return Ok(Some(known.clone()));
        }
        let IssueLookup::Present(issue) = self.forge.issue(number)? else { return Ok(None) };
        let fresh = Known::new(*issue, self.link_to(number));
        let fresh =
            fresh.filter(|it| it.issue.open == known.issue.open && it.marker.edits <= known.marker.edits);
        Ok(fresh.map(|fresh| Known { marker: known.marker.clone(), ..fresh }))
    }

    /// Comments on a new standing, and closes or reopens to match it.
    fn tell(&mut self, known: &mut Known, report: &IncidentReport) -> Result<()> {
        let (case, number, marker) = (report.case(), known.issue.number, &mut known.marker);
        let standing = standing(case);
        if marker.told == standing {
            return Ok(());
        }
        let is_news = match (recovered_in(&marker.told), recovered_in(&standing)) {
            (Some(before), Some(now)) => now > before,
            _ => true,
        };
        let mut was_told = false;
        if is_news {
            marker.comments += 1;
            let text = report.for_issue().issue_news(case, &self.numbers());
            was_told = self.comment_once(number, &format!("{} {standing}", marker.comments), &text)?;
        }
        marker.told = standing;
        let reason = match case.incident.state {
            IncidentState::Open => None,
            IncidentState::Fixed => Some(CloseReason::Completed),
            IncidentState::Merged => Some(CloseReason::Duplicate),
            IncidentState::Withdrawn | IncidentState::Accepted | IncidentState::Noise => {
                Some(CloseReason::NotPlanned)
            }
        };
        if reason.is_some() && was_told && marker.heard_closed {
            // A run that was cut short closed it, and no person.
            (marker.closed, marker.heard_closed) = (true, false);
        }
        self.set_state(known, reason)
    }

    /// Comments on a confirmation or a culprit, while somebody still has to act on it.
    fn tell_findings(&mut self, known: &mut Known, report: &IncidentReport) -> Result<()> {
        let (case, found) = (report.case(), findings(report.case()));
        if found != known.marker.found && !found.is_empty() && case.incident.state == IncidentState::Open {
            self.comment_once(known.issue.number, &found, &report.for_issue().issue_findings(case))?;
            known.marker.found = found;
        }
        Ok(())
    }

    /// Closes an open issue for a reason, or with none reopens one that stepwatch closed.
    pub fn set_state(&mut self, known: &mut Known, reason: Option<CloseReason>) -> Result<()> {
        let number = known.issue.number;
        match reason {
            Some(reason) if known.issue.open => self.forge.close_issue(number, reason)?,
            None if known.marker.closed => self.forge.reopen_issue(number)?,
            _ => return Ok(()),
        }
        (known.issue.open, known.marker.closed) = (reason.is_none(), reason.is_some());
        self.record(if known.issue.open { ActionKind::Reopened } else { ActionKind::Closed }, number);
        Ok(())
    }

    /// Adds what was never added before, so that what a person removed stays away.
    fn label(&mut self, known: &mut Known, case: &Case, writer: &Writer) -> Result<()> {
        let (number, added) = (known.issue.number, &mut known.marker.added);
        let mut routing = writer.routing(case);
        let is_open = case.incident.state == IncidentState::Open;
        routing.labels.retain(|label| is_open && added.insert(hash(label)));
        routing.assignees.retain(|login| is_open && added.insert(hash(&format!("@{login}"))));
        let [labels, assignees] = [routing.labels, routing.assignees].map(Vec::from_iter);
        let mut dropped = Dropped::default();
        if !labels.is_empty() {
            dropped.labels = self.forge.add_labels(number, &labels)?;
        }
        if !assignees.is_empty() {
            dropped.assignees = self.forge.add_assignees(number, &assignees)?;
        }
        let is_untriaged = known.issue.labels.iter().any(|label| label == UNTRIAGED);
        let unlabels = is_triaged(&case.incident) && added.remove(&hash(UNTRIAGED)) && is_untriaged;
        if unlabels {
            self.forge.remove_label(number, UNTRIAGED)?;
        }
        self.note_dropped(number, &dropped);
        if unlabels || labels.len() + assignees.len() > dropped.labels.len() + dropped.assignees.len() {
            self.record(ActionKind::Labelled, number);
        }
        Ok(())
    }

    /// Without an upload, the body has a chart that the forge draws.
    fn upload_graph(&self, number: u64, report: &IncidentReport) -> Result<Option<String>> {
        let Some(svg) = report.for_issue().issue_graph(report.case()).filter(|_| self.uploads_graphs())
        else {
            return Ok(None);
        };
        match self.forge.upload_graph(number, &format!("{GRAPH_PREFIX}{}.svg", hash(&svg)), &svg) {
            Err(ForgeError::MayHaveHappened { .. }) => Ok(None),
            uploaded => Ok(uploaded?.map(|attachment| attachment.url)),
        }
    }

    /// Writes the marker, and any new text and title. A title that a person gave stays.
    pub fn write(&mut self, mut known: Known, text: Option<String>, title: Option<String>) -> Result<()> {
        let number = known.issue.number;
        let title = title
            .filter(|title| *title != known.issue.title && hash(&known.issue.title) == known.marker.title);
        known.marker.title = title.as_deref().map_or(known.marker.title, hash);
        known.marker.edits += 1;
        if let Some(body) = &mut known.body {
            let claims = std::mem::take(&mut body.marker.claims);
            body.marker = Marker { text: body.marker.text.clone(), ..known.marker.clone() };
            if body.marker.claims.is_empty() {
                body.marker.claims = claims;
            }
            let is_edit = text.is_some() && !known.is_new;
            if let Some(text) = text {
                body.replace(text, self.link_to(number).map_or("", |link| &link.lines));
            }
            known.marker = body.marker.clone();
            match self
                .forge
                .edit_issue(number, IssueEdit { title: title.as_deref(), body: Some(&body.render()) })
            {
                Ok(()) if is_edit => self.record(ActionKind::Edited, number),
                Ok(()) => {}
                Err(ForgeError::Locked { .. }) => {
                    self.filed.notes.push(format!("issue {number} is locked, so it was not edited"))
                }
                Err(error) => return Err(error.into()),
            }
        }
        self.issues.insert(number, known);
        self.remember(number)
    }
}
