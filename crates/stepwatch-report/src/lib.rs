//! Markdown, HTML and SVG reports. Internal to stepwatch: this API may change in any release.

mod settings;

use std::io;

pub use settings::{ReportSettings, SettingsError};
use stepwatch_model::{Findings, History, Incident};

/// Everything that a report is made from.
#[derive(Debug, Clone, Copy)]
pub struct Report<'a> {
    pub history: &'a History,
    pub findings: &'a Findings,
    pub settings: &'a ReportSettings,
    /// The measured repository's web address.
    pub source_url: Option<&'a str>,
    /// The way from the Markdown folder to the HTML report, if both are written.
    pub html_link: Option<&'a str>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReportFile {
    /// Relative to the Markdown folder.
    pub path: String,
    pub contents: String,
}

impl Report<'_> {
    pub fn title(&self, incident: &Incident) -> String {
        format!("[Perf] Incident {}", incident.id)
    }

    pub fn markdown(&self, incident: &Incident) -> Vec<ReportFile> {
        let contents = format!("# {}\n", self.title(incident));
        vec![ReportFile { path: format!("incident-{}.md", incident.id), contents }]
    }

    pub fn write_html(&self, out: &mut dyn io::Write) -> io::Result<()> {
        writeln!(out, "<!doctype html><p>{} incidents", self.findings.incidents.len())
    }
}
