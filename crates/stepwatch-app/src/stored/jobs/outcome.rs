//! Stores what a job found in the incident.

use stepwatch_analysis::follow::{Measured, record_trials};
use stepwatch_model::{CommitRange, Culprit, IncidentId, SeriesKey, Timestamp, Trial, TrialOutcome};
use stepwatch_store::Transaction;

use crate::stored::commits::Named;
use crate::stored::view::View;
use crate::stored::{Error, Result};
use crate::wire::{self, Finding, JobOutcome, News};

const MOST_SUSPECTS: usize = 5;

fn series_of(outcome: &JobOutcome, finding: &Finding) -> SeriesKey {
    let (benchmark, metric) = (finding.benchmark.clone(), finding.metric.clone());
    SeriesKey { benchmark, metric, config: outcome.config.clone(), branch: outcome.branch.clone() }
}

/// Gives the sentences that this added to incidents' histories.
pub(super) fn store(store: &Transaction, incident: IncidentId, outcome: &JobOutcome) -> Result<Vec<News>> {
    if outcome.findings.iter().flat_map(|it| &it.culprits).any(|culprit| culprit.commits.is_empty()) {
        return Err(Error::Refused("a culprit names no commit".into()));
    }
    let view = View::open(store)?;
    let (named, at) = (Named::new(store, &view, None)?, wire::time(&outcome.time)?);
    let trials = outcome.findings.iter().filter_map(|finding| {
        Some((series_of(outcome, finding), trial(finding, outcome.cut_short, &view, &named, at)?))
    });
    let measured = Measured { trials: trials.collect(), innocent_of: outcome.innocent_of.clone() };

    let before = view.ledger(store)?;
    let mut ledger = before.clone();
    record_trials(&mut ledger, incident, &measured, at, |rank| view.lineage.commit(rank).name.clone());
    view.save(store, [&before, &ledger], |rank| rank)?;
    let news = ledger.incidents.iter().flat_map(|incident| {
        let known = before.get(incident.id).map_or(0, |old| old.events.len());
        incident.events[known..]
            .iter()
            .map(|event| News { incident: incident.id.0, detail: event.detail.clone() })
    });
    Ok(news.collect())
}

/// The sentences of an outcome whose answer was lost on the way, if this is one. Its time tells it from others.
pub(super) fn stored_before(store: &Transaction, outcome: &JobOutcome) -> Result<Option<Vec<News>>> {
    let (at, ledger) = (wire::time(&outcome.time)?, View::open(store)?.ledger(store)?);
    let Some(first) = outcome.findings.first() else { return Ok(None) };
    let is_it = |trial: &Trial| trial.at == at && trial.kind == first.kind.into();
    let series = series_of(outcome, first);
    let holder = ledger.incidents.iter().find(|incident| {
        incident.members.iter().any(|it| it.series == series && it.trials.iter().any(is_it))
    });
    Ok(holder.map(|incident| {
        let events = incident.events.iter().filter(|event| event.at == at);
        events.map(|event| News { incident: incident.id.0, detail: event.detail.clone() }).collect()
    }))
}

fn trial(finding: &Finding, is_cut_short: bool, view: &View, named: &Named, at: Timestamp) -> Option<Trial> {
    let Finding { kind, span, reproduced, effect, suspects, .. } = finding;
    let rank = |hash: &str| named.find(hash).ok().flatten();
    let on_branch = |culprit: &Culprit| {
        let first_bad = rank(culprit.merge.as_ref().or(culprit.commits.last())?)?;
        let last_good =
            if culprit.merge.is_some() { view.lineage.parent(first_bad) } else { rank(&culprit.parent) }?;
        (last_good < first_bad).then_some(CommitRange { last_good, first_bad })
    };
    let culprits: Vec<Culprit> = finding.culprits.iter().cloned().map(Into::into).collect();
    let ranges: Option<Vec<_>> = culprits.iter().map(on_branch).collect();
    let ends = [rank(&span[0])?, rank(&span[1])?];
    Some(Trial {
        at,
        kind: (*kind).into(),
        is_cut_short,
        range: CommitRange { last_good: ends[0].min(ends[1]), first_bad: ends[0].max(ends[1]) },
        outcome: match reproduced {
            Some(true) => TrialOutcome::Reproduced,
            Some(false) => TrialOutcome::Refuted,
            None => TrialOutcome::Undecided,
        },
        effect: effect.map(Into::into),
        culprits,
        // Only proof narrows an incident, and only if it leaves nothing unexplained.
        narrowed: ranges
            .filter(|_| suspects.is_empty())
            .and_then(|it| it.into_iter().reduce(CommitRange::spanning)),
        suspects: suspects.iter().filter(|_| suspects.len() <= MOST_SUSPECTS).cloned().collect(),
    })
}
