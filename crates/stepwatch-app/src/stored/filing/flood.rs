//! One issue for more new incidents than a run may file.

use stepwatch_forge::{CloseReason, NewIssue};
use stepwatch_model::IncidentState;
use stepwatch_report::wording::count;
use stepwatch_report::{Case, flood_summary};

use super::body::Body;
use super::content::{Writer, rough_size, standing};
use super::desk::Desk;
use super::marker::{Marker, Subject, hash};
use super::routing::UNTRIAGED;
use crate::stored::Result;

/// More claims would crowd the table out of the body, so a larger flood claims its whole span.
const MOST_CLAIMS: usize = 120;
const SERIES_PER_CLAIM: usize = 3;

impl Desk<'_> {
    /// `cases` are worst first.
    pub fn open_summary(&mut self, cases: &[&Case], writer: &Writer) -> Result<()> {
        let mut subjects: Vec<Subject> = cases.iter().map(|case| writer.subject(case)).collect();
        if subjects.len() > MOST_CLAIMS {
            subjects = Subject::spans(&subjects);
        }
        let title = format!("[Perf] {} at once", count(cases.len(), "incident"));
        let mut body = Body::new(Marker {
            project: self.project.clone(),
            claims: subjects.iter().map(|subject| writer.claim(subject, Some(SERIES_PER_CLAIM))).collect(),
            summary: true,
            title: hash(&title),
            facts: facts(cases, writer),
            told: IncidentState::Open.as_str().into(),
            ..Marker::default()
        });
        body.replace(self.summary(cases, &body, writer), "");
        let labels = writer.common_labels().iter().cloned().chain([UNTRIAGED.into()]).collect();
        let new = NewIssue { title, body: body.render(), labels, ..NewIssue::default() };
        self.create(&new, body, &cases.iter().map(|case| case.incident.id).collect::<Vec<_>>())
    }

    fn summary(&self, cases: &[&Case], body: &Body, writer: &Writer) -> String {
        let source = (&writer.cases.commits, writer.cases.source_url.as_deref());
        flood_summary(cases, source, writer.room(body.other_bytes("")))
    }

    /// Keeps the table true, and closes the issue once none of its incidents is open.
    pub fn tend_summary(&mut self, number: u64, writer: &Writer) -> Result<()> {
        let Some(known) = self.issues.get(&number) else { return Ok(()) };
        let mut cases: Vec<&Case> =
            writer.cases.cases.iter().filter(|it| self.number_of(it.incident.id) == Some(number)).collect();
        cases.sort_by(Case::worst_first);
        let facts = facts(&cases, writer);
        if known.marker.facts == facts && !self.has_unwritten_marker(known) {
            return Ok(());
        }
        let Some(mut known) = self.afresh(number)? else { return Ok(()) };
        let is_open = cases.iter().any(|case| case.incident.state == IncidentState::Open);
        let told = if is_open { IncidentState::Open.as_str() } else { "over" };
        let is_peoples = known.marker.heard_closed || !known.marker.heard_label.is_empty();
        if !is_peoples && std::mem::replace(&mut known.marker.told, told.into()) != told {
            self.set_state(&mut known, (!is_open).then_some(CloseReason::Completed))?;
        }
        known.marker.facts = facts;
        let text =
            known.body.as_ref().filter(|_| !cases.is_empty()).map(|body| self.summary(&cases, body, writer));
        self.write(known, text, None)
    }
}

/// Stands for what the table shows.
fn facts(cases: &[&Case], writer: &Writer) -> String {
    let row = |case: &&Case| {
        let (incident, first_bad) = (&case.incident, writer.cases.commits.id(case.incident.range.first_bad));
        format!(
            "{:?}",
            (
                standing(case),
                incident.is_confirmed(),
                incident.members.len(),
                rough_size(incident),
                first_bad
            )
        )
    };
    let mut rows: Vec<String> = cases.iter().map(row).collect();
    rows.sort();
    hash(&rows.join(" "))
}
