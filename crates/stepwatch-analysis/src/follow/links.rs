//! Links incidents to those that may share their cause, and to those that went before.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::IncidentId;

use super::case::Case;
use super::proposals::Proposals;

/// Incidents are related where their proposals are, or where they share one.
pub(super) fn relate(cases: &mut [Case], proposals: &Proposals) {
    let held = |case: &Case| case.parts.iter().filter_map(|part| proposals.of_part(part)).collect();
    let held: Vec<BTreeSet<usize>> = cases.iter().map(held).collect();
    let mut holders = vec![Vec::new(); proposals.all.len()];
    for (case, held) in cases.iter().zip(&held) {
        held.iter().for_each(|&proposal| holders[proposal].push(case.incident.id));
    }
    let standing: BTreeSet<IncidentId> =
        cases.iter().filter(|it| it.stands()).map(|it| it.incident.id).collect();
    for (Case { incident, .. }, held) in cases.iter_mut().zip(&held) {
        if !held.is_empty() {
            let near = held.iter().flat_map(|&proposal| &proposals.all[proposal].related).chain(held);
            let ids: BTreeSet<_> = near.flat_map(|&proposal| &holders[proposal]).copied().collect();
            incident.related = ids.into_iter().collect();
        }
        let id = incident.id;
        incident.related.retain(|other| *other != id && standing.contains(other) && standing.contains(&id));
    }
}

/// A link is looked for afresh each time, since history can be back-filled and incidents withdrawn.
pub(super) fn link_earlier(cases: &mut [Case]) {
    let mut order: Vec<usize> = (0..cases.len()).filter(|&at| cases[at].stands()).collect();
    order.sort_by_key(|&at| cases[at].incident.range.first_bad);
    // For each series and direction, the place in `order` of its latest incident so far.
    let mut latest = BTreeMap::new();
    for (place, &at) in order.iter().enumerate() {
        let direction = cases[at].incident.direction;
        let series = cases[at].parts.iter().filter_map(|part| part.series);
        let before =
            series.filter_map(|it| latest.insert((it, direction), place)).filter(|&it| it != place).max();
        cases[at].incident.earlier = before.map(|before| cases[order[before]].incident.id);
    }
}
