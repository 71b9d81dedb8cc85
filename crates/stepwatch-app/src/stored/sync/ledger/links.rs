//! Merges the links from incidents to issues.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::{IncidentId, Ledger, Timestamp, TrackedIncident};
use stepwatch_store::IssueLink;

use super::mending::merge_away;
use crate::stored::sync::sides::Sides;

type Links = BTreeMap<IncidentId, IssueLink>;

/// An incident has one issue. A second gets a merged incident, so that filing closes it as a duplicate.
pub(super) fn merge(ledger: &mut Ledger, sides: Sides<&Links>, now: Timestamp) -> Links {
    let ids: BTreeSet<IncidentId> = sides.ours.keys().chain(sides.theirs.keys()).copied().collect();
    let mut links = Links::new();
    for id in ids {
        let mut second = None;
        let link = sides.map(|side| side.get(&id)).merge(|ours, theirs| match ours.zip(theirs) {
            None => ours.or(theirs),
            // The store that syncs later has most likely written the issue later.
            Some((own, other)) if (&own.repository, own.number) == (&other.repository, other.number) => {
                if other.is_gone {
                    theirs
                } else {
                    ours
                }
            }
            Some((own, _)) if own.is_summary => theirs,
            Some((_, other)) if other.is_summary => ours,
            // Filing keeps the lower number too, so the two never close both.
            Some((own, other)) => {
                let (kept, closed) = if own.number < other.number { (ours, theirs) } else { (theirs, ours) };
                second = closed;
                kept
            }
        });
        links.extend(link.map(|link| (id, link.clone())));
        if let Some((link, incident)) = second.zip(ledger.get(id)) {
            let (duplicate, events) = (ledger.next_id(), incident.events.iter().take(1).cloned().collect());
            ledger.incidents.push(TrackedIncident { id: duplicate, events, ..incident.clone() });
            merge_away(ledger, duplicate, id, "two jobs filed it at once", now);
            links.insert(duplicate, link.clone());
        }
    }
    links
}
