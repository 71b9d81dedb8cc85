//! Carries a [`Ledger`] of incidents from one analysis to the next. `docs/incidents.md` has the rules.
//!
//! After each [`analyze`](crate::analyze), call [`follow`] and store the incidents that differ from
//! before. Members can change without an event, so compare the incidents rather than read the
//! [`News`]. Before the call, renumber the ledger ([`Ledger::commits_mut`]) so that every commit that
//! it names is in `history.commits`, measured or not, with each range's ends in order.
//!
//! [`triage`], [`merge`], [`split`] and [`record_cause`] need only the ledger. No analysis undoes them.

mod context;
mod record;
mod triage;

pub use context::{Context, News, Old, Waiting};
use stepwatch_model::{EventKind, Findings, History, IncidentState, Ledger, Member};
pub use triage::{Remark, TriageError, merge, record_cause, split, triage};

/// Brings the ledger up to date with the findings of the whole history, and gives the findings the
/// ledger's incidents.
///
/// The history's series must be sorted by key, and need no samples. Afterwards `findings.incidents`
/// ascends by id but has gaps: it lacks the incidents that are merged, withdrawn or have no listed
/// change. An actionable change has no incident while it is [`Waiting`] or on a pull request's
/// branch. Following the same findings again changes nothing.
pub fn follow(ledger: &mut Ledger, history: &History, findings: &mut Findings, context: &Context) -> News {
    let mut news = News::default();
    let mut ids = std::collections::BTreeMap::new();
    for proposed in &findings.incidents {
        let changes = proposed.changes.iter().map(|&change| &findings.changes[change]);
        let members: Vec<Member> = changes
            .map(|change| Member {
                series: history.series[change.series].key.clone(),
                range: change.range,
                point: change.point as u32,
                before: change.before.value,
                after: change.after.value,
                ratio: change.ratio,
                unit: history.series[change.series].unit.clone(),
                recovered_at: change.reverted_at,
                verdict: None,
                pinned: false,
                seen: true,
                confirmed_with: None,
            })
            .collect();
        let branch = members[0].series.branch.clone();
        if branch.as_deref().is_some_and(context.is_pull_request) {
            continue;
        }
        let is_same =
            |a: &Member, b: &Member| a.series == b.series && a.range.intersection(b.range).is_some();
        let known = ledger.incidents.iter().position(|it| {
            it.state != IncidentState::Merged
                && it.direction == proposed.direction
                && it.members.iter().any(|old| members.iter().any(|new| is_same(old, new)))
        });
        let at = known.unwrap_or_else(|| {
            let mut new = record::blank(ledger.next_id(), proposed.direction, branch, proposed.range);
            record::log(
                &mut new,
                context.now,
                EventKind::Opened,
                format!("In {}.", record::benchmarks(&members)),
            );
            news.events.push((new.id, new.events[0].clone()));
            ledger.incidents.push(new);
            ledger.incidents.len() - 1
        });
        let incident = &mut ledger.incidents[at];
        if incident.members.iter().all(|it| it.verdict.is_none() && !it.pinned) {
            (incident.state, incident.range) = (proposed.state, proposed.range);
            (incident.fixed_by, incident.members) = (proposed.fixed_by, members);
        }
        ids.insert(proposed.id, (incident.id, incident.state));
    }
    let renamed = |id| ids.get(&id).map(|&(id, _)| id);
    findings.changes.iter_mut().for_each(|change| change.incident = change.incident.and_then(renamed));
    findings.incidents.retain(|incident| ids.contains_key(&incident.id));
    for incident in &mut findings.incidents {
        (incident.id, incident.state) = ids[&incident.id];
        incident.related = incident.related.iter().copied().filter_map(renamed).collect();
    }
    findings.incidents.sort_by_key(|incident| incident.id);
    news
}
