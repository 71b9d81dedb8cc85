//! Merges two ledgers that grew apart, with their issue links.
//!
//! An id is final once it is on the branch. `numbering` gives the store's other incidents theirs, `pair`
//! merges the two versions of each incident, and `mending` sees to what spans several.

mod links;
mod members;
mod mending;
mod numbering;
mod pair;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::{IncidentId, Ledger, Timestamp};
use stepwatch_store::IssueLink;

use self::members::Members;
use super::sides::Sides;

/// Incidents and their issues.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Filed {
    pub ledger: Ledger,
    pub links: BTreeMap<IncidentId, IssueLink>,
}

/// Also gives the former and the present id of each of our incidents that got another.
pub(super) fn merge(mut sides: Sides<Filed>, now: Timestamp) -> (Filed, BTreeMap<IncidentId, IncidentId>) {
    if sides.ours == sides.base || sides.ours == sides.theirs {
        return (sides.theirs, BTreeMap::new());
    } else if sides.theirs == sides.base {
        return (sides.ours, BTreeMap::new());
    }
    let renumbered = numbering::renumber(&mut sides);
    let sides = Sides { base: &sides.base, ours: &sides.ours, theirs: &sides.theirs };
    let members = sides.map(|side| Members::of(&side.ledger));
    let members = Sides { base: &members.base, ours: &members.ours, theirs: &members.theirs };

    let all = sides.ours.ledger.incidents.iter().chain(&sides.theirs.ledger.incidents);
    let ids: BTreeSet<IncidentId> = all.map(|incident| incident.id).collect();
    let incidents = ids.into_iter().filter_map(|id| pair::merge(sides.map(|it| it.ledger.get(id)), members));
    let mut ledger = Ledger { incidents: incidents.collect() };
    mending::mend(&mut ledger, members, now);
    let links = links::merge(&mut ledger, sides.map(|side| &side.links), now);
    (Filed { ledger, links }, renumbered)
}
