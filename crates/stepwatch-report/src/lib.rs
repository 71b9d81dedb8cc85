//! Markdown, HTML and SVG reports. Internal to stepwatch: this API may change in any release.
//!
//! A [`Report`] turns a history and its findings into text and does no I/O of its own. Names, units,
//! configs and commit ids are other people's text: each format has one place that makes them inert.

mod case;
pub mod code;
pub mod comparison;
pub mod dashboard;
mod excerpt;
mod explanation;
mod graph;
mod html;
mod instructions;
mod issue;
mod markdown;
pub mod matrix;
pub mod modes;
pub mod parting;
mod ranking;
mod settings;
mod source;
mod template;
mod title;
mod url;
pub mod wording;

use std::io;

pub use case::{ArtifactLink, ArtifactRow, Case, CodeRow, Origin, Suspect};
pub use graph::Sparkline;
pub use issue::{IssueBody, IssueOptions};
pub use markdown::flood_summary;
pub use settings::{GraphFormat, LinkSettings, ReportSettings, SettingsError, SourceKind};
use stepwatch_model::{Change, Findings, History, Incident, Series};

use crate::source::Source;
use crate::title::Title;

/// Everything that a report is made from.
#[derive(Debug, Clone, Copy)]
pub struct Report<'a> {
    pub history: &'a History,
    pub findings: &'a Findings,
    pub settings: &'a ReportSettings,
    /// The measured repository's web address. Without it, the history's own is used.
    pub source_url: Option<&'a str>,
    /// The relative path from the Markdown folder to the HTML report, if both are written.
    pub html_link: Option<&'a str>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReportFile {
    /// Relative to the Markdown folder.
    pub path: String,
    pub contents: String,
}

impl<'a> Report<'a> {
    /// One line of plain text, such as `[Perf] Linux/arm64: 4 Regressions on 2023-09-22`.
    pub fn title(&self, incident: &Incident) -> String {
        format!("[Perf] {}", self.headline(incident))
    }

    /// The title without its `[Perf]` tag, for lists in which every line would have it.
    pub fn headline(&self, incident: &Incident) -> String {
        Title::of(self, incident).render(wording::printable)
    }

    /// `incident-<id>.md`, followed by the graphs that it shows.
    pub fn markdown(&self, incident: &Incident) -> Vec<ReportFile> {
        markdown::files(self, incident, None)
    }

    /// The same for a stored incident. One whose changes are no longer among the findings has no graphs.
    pub fn case_markdown(&self, case: &Case) -> Vec<ReportFile> {
        match self.incident_of(case) {
            Some(incident) => markdown::files(self, incident, Some(case)),
            None => vec![markdown::closed_file(self, case)],
        }
    }

    fn incident_of(&self, case: &Case) -> Option<&'a Incident> {
        self.findings.incidents.iter().find(|incident| incident.id == case.incident.id)
    }

    /// Writes one page that needs no other file, a series at a time.
    pub fn write_html(&self, out: &mut dyn io::Write) -> io::Result<()> {
        html::write(self, &[], out)
    }

    /// The same for a stored incident, with its machine code.
    pub fn write_case_html(&self, case: &Case, out: &mut dyn io::Write) -> io::Result<()> {
        html::write(self, &case.code, out)
    }

    pub fn series_of(&self, change: &Change) -> &'a Series {
        &self.history.series[change.series]
    }

    /// The incident's changes, largest first.
    pub fn changes_of(&self, incident: &Incident) -> Vec<&'a Change> {
        incident.changes.iter().map(|&index| &self.findings.changes[index]).collect()
    }

    fn source(&self) -> Option<Source> {
        let url = self.source_url.or(self.history.repository_url.as_deref())?;
        Source::new(url, self.settings.source_kind)
    }
}
