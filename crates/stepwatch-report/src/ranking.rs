//! The order in which every report lists its findings.

use std::cmp::Ordering;

use stepwatch_model::{Change, Direction, Incident, IncidentState};

use crate::Report;

impl<'a> Report<'a> {
    /// Open regressions, then improvements that still hold, then what is over; each largest first.
    pub fn incidents_worst_first(&self) -> Vec<&'a Incident> {
        let standing = |incident: &Incident| {
            (incident.state != IncidentState::Open, incident.direction != Direction::Regression)
        };
        let size = |incident: &Incident| {
            incident.changes.first().map_or(0.0, |&index| self.findings.changes[index].magnitude())
        };
        let mut incidents: Vec<_> = self.findings.incidents.iter().collect();
        incidents.sort_by(|a, b| standing(a).cmp(&standing(b)).then(size(b).total_cmp(&size(a))));
        incidents
    }

    /// Actionable changes before the rest; each largest first.
    pub fn changes_largest_first(&self) -> Vec<&'a Change> {
        let mut changes: Vec<_> = self.findings.changes.iter().collect();
        changes.sort_by(|a, b| largest_first(a, b));
        changes
    }
}

fn largest_first(a: &Change, b: &Change) -> Ordering {
    b.actionable().cmp(&a.actionable()).then(b.magnitude().total_cmp(&a.magnitude()))
}
