//! Gives the findings the ledger's incidents in place of their own.

use stepwatch_model::{Findings, Incident, IncidentId, IncidentState};

use super::case::{Case, Part, Standing};

pub(super) fn publish(cases: &[Case], findings: &mut Findings) {
    let changes = &mut findings.changes;
    changes.iter_mut().for_each(|change| change.incident = None);
    let mut incidents = Vec::new();
    let mut undone = Vec::new();
    for Case { incident, parts, .. } in cases.iter().filter(|case| case.stands()) {
        // A change in doubt is shown with the check that it fails. If it fails none, it is another's recovery.
        let listed = |part: &Part| {
            part.change.filter(|&it| part.standing == Standing::Confirmed || !changes[it].actionable())
        };
        let mut own: Vec<usize> = parts.iter().filter_map(listed).collect();
        if own.is_empty() {
            continue;
        }
        own.sort_by(|&a, &b| changes[b].magnitude().total_cmp(&changes[a].magnitude()).then(a.cmp(&b)));
        own.iter().for_each(|&change| changes[change].incident = Some(incident.id));
        let mut recoveries: Vec<usize> = parts.iter().filter_map(|part| part.recovery).collect();
        recoveries.sort_unstable();
        undone.extend(parts.iter().filter_map(|part| Some((part.change?, part.recovery?, incident.id))));
        incidents.push(Incident {
            id: incident.id,
            direction: incident.direction,
            state: incident.state,
            range: incident.range,
            changes: own,
            recoveries,
            fixed_by: incident.fixed_by.filter(|_| incident.state == IncidentState::Fixed),
            related: incident.related.clone(),
        });
    }
    // A recovery from several changes is listed under the latest.
    undone.sort_unstable();
    for &(_, recovery, id) in undone.iter().rev() {
        changes[recovery].incident.get_or_insert(id);
    }
    let listed: Vec<IncidentId> = incidents.iter().map(|incident| incident.id).collect();
    incidents.iter_mut().for_each(|incident| incident.related.retain(|id| listed.binary_search(id).is_ok()));
    findings.incidents = incidents;
}
