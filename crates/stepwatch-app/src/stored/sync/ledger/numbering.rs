//! Gives the incidents that only the store has their final ids.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use stepwatch_model::{EventKind, IncidentId, TrackedIncident};

use super::Filed;
use super::members::{is_merged, is_same_change};
use crate::stored::sync::sides::Sides;

type Ids = BTreeMap<IncidentId, IncidentId>;

/// One that the branch has opened too takes its id there, and the others follow the branch's last.
pub(super) fn renumber(Sides { base, ours, theirs }: &mut Sides<Filed>) -> Ids {
    let [own, others] = [&*ours, &*theirs].map(|side| {
        side.ledger.incidents.iter().filter(|it| base.ledger.get(it.id).is_none()).collect::<Vec<_>>()
    });
    let mut ids = twins(&own, &others);
    let single: Vec<IncidentId> = own.iter().map(|it| it.id).filter(|id| !ids.contains_key(id)).collect();
    ids.extend(single.into_iter().zip((theirs.ledger.next_id().0..).map(IncidentId)));
    ids.retain(|from, to| from != to);

    let present = |id: IncidentId| ids.get(&id).copied().unwrap_or(id);
    for incident in &mut ours.ledger.incidents {
        let old_events = base.ledger.get(incident.id).map_or(0, |old| old.events.len());
        let TrackedIncident { id, merged_into, earlier, related, events, .. } = incident;
        [id].into_iter().chain(merged_into).chain(earlier).chain(related).for_each(|id| *id = present(*id));
        // A recorded cause is in a person's own words.
        for event in events.iter_mut().skip(old_events).filter(|it| it.kind != EventKind::CauseRecorded) {
            event.detail = with_ids(&event.detail, present);
        }
    }
    ours.ledger.incidents.sort_by_key(|incident| incident.id);
    ours.links = std::mem::take(&mut ours.links).into_iter().map(|(id, link)| (present(id), link)).collect();
    ids
}

/// Pairs incidents off, those with the most in common first.
fn twins(own: &[&TrackedIncident], others: &[&TrackedIncident]) -> Ids {
    let mut by_benchmark: HashMap<_, Vec<_>> = HashMap::new();
    for &other in others {
        for member in &other.members {
            by_benchmark
                .entry((&member.series.benchmark, &member.series.metric))
                .or_default()
                .push((other, member));
        }
    }
    // How many changes each pair shares, and how many benchmarks it has on different configs.
    let mut shared: BTreeMap<_, [usize; 2]> = BTreeMap::new();
    for (incident, member) in own.iter().flat_map(|&it| it.members.iter().map(move |member| (it, member))) {
        let alike =
            by_benchmark.get(&(&member.series.benchmark, &member.series.metric)).into_iter().flatten();
        for (other, its) in
            alike.filter(|(it, _)| it.direction == incident.direction && it.branch == incident.branch)
        {
            let is_same_series = member.series == its.series;
            let is_twin = if is_same_series {
                is_same_change(member, its)
            } else {
                incident.range.intersection(other.range).is_some()
            };
            if is_twin {
                let pair = (is_merged(incident) != is_merged(other), incident.id, other.id);
                shared.entry(pair).or_default()[usize::from(!is_same_series)] += 1;
            }
        }
    }
    let mut pairs: Vec<_> = shared.into_iter().collect();
    pairs.sort_by_key(|&((is_unlike, own, other), counts)| (is_unlike, Reverse(counts), own != other));
    let (mut ids, mut taken) = (Ids::new(), BTreeSet::new());
    for ((_, own, other), _) in pairs {
        if !ids.contains_key(&own) && taken.insert(other) {
            ids.insert(own, other);
        }
    }
    ids
}

/// Renumbers each `incident 7` of a sentence.
fn with_ids(detail: &str, present: impl Fn(IncidentId) -> IncidentId) -> String {
    let mut is_id = false;
    let words = detail.split(' ').map(|word| {
        let digits = word.trim_end_matches(['.', ',']);
        match digits.parse().ok().filter(|_| is_id).map(IncidentId) {
            Some(id) => {
                is_id = false;
                format!("{}{}", present(id), &word[digits.len()..])
            }
            None => {
                is_id = word.eq_ignore_ascii_case("incident");
                word.to_owned()
            }
        }
    });
    words.collect::<Vec<_>>().join(" ")
}
