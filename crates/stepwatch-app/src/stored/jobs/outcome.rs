//! Stores what a job found in the incident.

use stepwatch_analysis::follow::{Measured, record_trials};
use stepwatch_git::Repository;
use stepwatch_model::{CommitRange, Culprit, IncidentId, Timestamp, Trial, TrialOutcome};
use stepwatch_store::IfMissing;

use super::inquiry::{Inquiry, Tried};
use super::lease::Worker;
use super::task::Task;
use crate::revisions::Verdict;
use crate::stored::commits::Named;
use crate::stored::view::View;
use crate::stored::{Database, Result};

const MOST_SUSPECTS: usize = 5;

/// Gives the sentences that this added to incidents' histories, or nothing if the worker has lost its lease.
pub(super) fn store(
    database: &Database,
    task: &Task,
    inquiry: &Inquiry,
    worker: Option<&Worker>,
    repository: &Repository,
) -> Result<Option<Vec<(IncidentId, String)>>> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write()?;
    if let Some(worker) = worker {
        if worker.own_lease(&store, task.incident)?.is_none() {
            return Ok(None);
        }
        store.end_lease(task.incident)?;
    }
    let view = View::open(&store)?;
    let (named, at) = (Named::new(&store, &view, Some(repository))?, Timestamp::now());
    let trials = inquiry.tried.iter().filter_map(|tried| {
        Some((tried.series.clone(), trial(tried, inquiry.is_cut_short, &view, &named, at)?))
    });
    let measured = Measured { trials: trials.collect(), innocent_of: inquiry.innocent_of.clone() };
    drop(named);

    let before = view.ledger(&store)?;
    let mut ledger = before.clone();
    record_trials(&mut ledger, task.incident, &measured, at, |rank| view.lineage.commit(rank).name.clone());
    view.save(&store, [&before, &ledger], |rank| rank)?;
    store.commit()?;
    let news = ledger.incidents.iter().flat_map(|incident| {
        let known = before.get(incident.id).map_or(0, |old| old.events.len());
        incident.events[known..].iter().map(|event| (incident.id, event.detail.clone()))
    });
    Ok(Some(news.collect()))
}

fn trial(
    Tried { kind, span, bisection, .. }: &Tried,
    is_cut_short: bool,
    view: &View,
    named: &Named,
    at: Timestamp,
) -> Option<Trial> {
    let rank = |hash: &str| named.find(hash).ok().flatten();
    let on_branch = |culprit: &Culprit| {
        let first_bad = rank(culprit.merge.as_ref().or(culprit.commits.last())?)?;
        let last_good =
            if culprit.merge.is_some() { view.lineage.parent(first_bad) } else { rank(&culprit.parent) }?;
        (last_good < first_bad).then_some(CommitRange { last_good, first_bad })
    };
    let ranges: Option<Vec<_>> = bisection.culprits.iter().map(on_branch).collect();
    let mut suspects: Vec<_> = bisection.suspects.iter().collect();
    suspects.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    Some(Trial {
        at,
        kind: *kind,
        is_cut_short,
        range: CommitRange {
            last_good: view.lineage.rank(span.ids[0])?,
            first_bad: view.lineage.rank(span.ids[1])?,
        },
        outcome: match bisection.whole.map(|whole| whole.verdict) {
            Some(Verdict::Differs) => TrialOutcome::Reproduced,
            Some(Verdict::Alike) => TrialOutcome::Refuted,
            Some(Verdict::Undecided) | None => TrialOutcome::Undecided,
        },
        effect: bisection.effect(),
        culprits: bisection.culprits.clone(),
        // Only proof narrows an incident, and only if it leaves nothing unexplained.
        narrowed: ranges
            .filter(|_| suspects.is_empty())
            .and_then(|it| it.into_iter().reduce(CommitRange::spanning)),
        suspects: suspects
            .iter()
            .filter(|_| suspects.len() <= MOST_SUSPECTS)
            .map(|it| it.commit.hash.clone())
            .collect(),
    })
}
