//! An incident as an issue on a forge: its body, the comments on its news, and the summary of a flood.

use std::collections::BTreeMap;

use stepwatch_model::IncidentId;

use crate::excerpt::Excerpt;
use crate::graph::svg;
use crate::{Case, Report, markdown};

/// What a forge adds to a report, and what it limits.
#[derive(Debug, Clone, Copy)]
pub struct IssueOptions<'a> {
    pub most_bytes: usize,
    /// The address of the uploaded [`Report::issue_graph`]. Without one, the forge draws a Mermaid chart.
    pub graph: Option<&'a str>,
    /// The address of a report that leaves nothing out.
    pub full_report: Option<&'a str>,
    /// That of the comments with [`Report::issue_listing`], for where there is no such report.
    pub listing: Option<&'a str>,
    /// The numbers of other incidents' issues.
    pub numbers: &'a BTreeMap<IncidentId, u64>,
    /// People and teams to mention, without their `@`. They come from the project, never from its data.
    pub owners: &'a [String],
}

#[derive(Debug, Clone)]
pub struct IssueBody {
    pub text: String,
    /// Some changes did not fit.
    pub is_cut: bool,
}

impl Report<'_> {
    /// All the incident's changes, as pages of at most this size.
    pub fn issue_listing(&self, case: &Case, most_bytes: usize) -> Vec<String> {
        markdown::listing(self, case, most_bytes)
    }

    pub fn issue_body(&self, case: &Case, options: &IssueOptions) -> IssueBody {
        markdown::issue_body(self, case, options)
    }

    /// The SVG graph of the incident's largest change, if the data still shows one.
    pub fn issue_graph(&self, case: &Case) -> Option<String> {
        let change = *self.changes_of(self.incident_of(case)?).first()?;
        Some(svg::draw(self, &Excerpt::of(self, change)))
    }

    /// What a comment says of a confirmation or a culprit.
    pub fn issue_findings(&self, case: &Case) -> String {
        markdown::findings(self, case)
    }

    /// What a comment says of the state that the incident has come to.
    pub fn issue_news(&self, case: &Case, numbers: &BTreeMap<IncidentId, u64>) -> String {
        markdown::news(self, case, numbers)
    }
}
