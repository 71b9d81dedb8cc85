//! What an incident's page shows beside the incident itself.

use stepwatch_model::IncidentId;
use stepwatch_report::dashboard::GraphSize;
use stepwatch_report::{ArtifactRow, CodeRow};

use super::Browser;
use crate::stored::analysis::stored_lanes;
use crate::stored::view::View;
use crate::stored::{Error, IncidentReport, Result, artifacts, code, report};

impl Browser<'_> {
    pub(crate) fn artifacts(&self, id: IncidentId) -> Result<Vec<ArtifactRow>> {
        let docket = self.docket()?;
        let case = docket.case(id)?;
        Ok(artifacts::of_case(
            &self.store,
            &self.view,
            case,
            docket.ranks(case.incident.range, &self.view.lineage),
        )?)
    }

    pub(crate) fn code(&self, id: IncidentId) -> Result<Vec<CodeRow>> {
        Ok(code::compared(&self.store, &self.artifacts(id)?)?)
    }

    /// That of its largest change. One that the data no longer shows leaves the series' newest points.
    pub fn incident_graph(&self, id: IncidentId, size: GraphSize) -> Result<String> {
        let docket = self.docket()?;
        let incident = &docket.case(id)?.incident;
        let key = &incident.members[0].series;
        let lane =
            self.view.lane_of(key).ok_or_else(|| Error::Absent("the incident's runs were deleted".into()))?;
        let plotted = self.plotted_on(key, &[lane], 1)?.for_graph();
        let owners = [Some(id), incident.merged_into];
        let mut changes = plotted.findings.changes.iter().filter(|it| it.direction == incident.direction);
        let change = changes.find(|it| it.incident.is_some() && owners.contains(&it.incident));
        Ok(self.report_of(&plotted).graph(0, change, size))
    }

    /// As of the last analysis.
    pub fn report(&self, id: IncidentId) -> Result<IncidentReport> {
        let view = View::as_analysed(&self.store)?;
        let mut report =
            report::of_lanes(&self.store, &view, stored_lanes(&self.store, &view)?, id, self.settings)?;
        report.cases.notes = self.notes();
        Ok(report)
    }

    pub(crate) fn notes_on_history(&self) -> Vec<String> {
        let remedy = "An upload from a full clone closes them";
        [self.view.note_on_force_pushes(), self.view.note_on_gaps_with(remedy)]
            .into_iter()
            .flatten()
            .collect()
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        Vec::from_iter((!self.is_analysed()).then(|| "the newest uploads are still being analysed".into()))
    }
}
