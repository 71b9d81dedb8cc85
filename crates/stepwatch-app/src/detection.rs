//! A history with its findings.

use stepwatch_model::{Direction, Findings, IncidentState, Rules};
use stepwatch_report::{Report, ReportSettings};

use crate::{Input, Settings};

#[derive(Debug)]
pub struct Detection {
    pub input: Input,
    pub findings: Findings,
    report_settings: ReportSettings,
}

impl Detection {
    /// Analyses the input. `rules` overrides those of the settings.
    pub fn new(input: Input, settings: &Settings, rules: Option<Rules>) -> Self {
        let rules = rules.unwrap_or(settings.rules);
        let findings = stepwatch_analysis::analyze(&input.history, &settings.analysis, rules);
        Self { input, findings, report_settings: settings.report.clone() }
    }

    pub fn report<'a>(&'a self, html_link: Option<&'a str>) -> Report<'a> {
        Report {
            history: &self.input.history,
            findings: &self.findings,
            settings: &self.report_settings,
            source_url: self.input.source_url.as_deref(),
            html_link,
        }
    }

    /// How many incidents are regressions that have not been fixed.
    pub fn open_regressions(&self) -> usize {
        let incidents = self.findings.incidents.iter();
        incidents
            .filter(|it| it.direction == Direction::Regression && it.state == IncidentState::Open)
            .count()
    }
}
