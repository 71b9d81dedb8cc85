//! What measuring again does to an incident. It outranks the history, and a person outranks both.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::{
    CommitIndex, CommitRange, EventKind, IncidentId, IncidentState, Ledger, Member, SeriesKey, Timestamp,
    TrackedIncident, Trial, TrialKind, TrialOutcome, Verdict, short_id,
};

use super::triage::{Actor, merge_as, split_as};
use super::{Remark, record};

/// What one job found.
#[derive(Debug, Clone, Default)]
pub struct Measured {
    pub trials: Vec<(SeriesKey, Trial)>,
    /// Benchmarks that changed between the ends, but not at the culprit.
    pub innocent_of: Vec<String>,
}

/// Gives the trials to the incident's series. `name` gives a commit's id.
pub fn record_trials(
    ledger: &mut Ledger,
    id: IncidentId,
    measured: &Measured,
    at: Timestamp,
    name: impl Fn(CommitIndex) -> String,
) {
    // It may have been merged while the job ran.
    let Some(place) = ledger.survivor(id).and_then(|survivor| ledger.position(survivor.id)) else {
        return;
    };
    let incident = &mut ledger.incidents[place];
    let (id, remark) = (incident.id, Remark { at, note: None });
    for (series, trial) in &measured.trials {
        let Some(member) = incident.members.iter_mut().find(|member| member.series == *series) else {
            continue;
        };
        member.trials.push(trial.clone());
        let (kind, detail) = describe(member, trial, &name);
        record::log(incident, at, kind, detail);
    }
    restate(incident, at);

    let mut changed = BTreeSet::from([id]);
    let refuted = refuted_beside_confirmed(&ledger.incidents[place]);
    let innocent = Vec::from_iter(measured.innocent_of.iter().filter(|it| !refuted.contains(it)).cloned());
    for (names, why) in [
        (&refuted, "that change does not reproduce"),
        (&innocent, "the culprit does not explain that change"),
    ] {
        changed.extend(split_as(ledger, id, names, remark, (Actor::Bisection, why)).ok());
    }
    for incident in ledger.incidents.iter_mut().filter(|incident| changed.contains(&incident.id)) {
        restate(incident, at);
        incident.range = narrowed(&incident.members).unwrap_or(incident.range);
    }
    if let Some(twin) = twin(ledger, &ledger.incidents[place]) {
        // Both are open and alike, which is all that a merge asks.
        let _ = merge_as(ledger, id.max(twin), id.min(twin), remark, Actor::Bisection);
    }
}

fn restate(incident: &mut TrackedIncident, at: Timestamp) {
    match (incident.state, disproof(&incident.members)) {
        (IncidentState::Open, Some(reason)) => record::withdraw(incident, at, reason),
        (IncidentState::Withdrawn, None) if incident.is_confirmed() => {
            record::log(incident, at, EventKind::Reopened, "Measuring it again shows the change.".into());
            (incident.state, incident.withdrawal) = (IncidentState::Open, None);
        }
        _ => {}
    }
}

/// The benchmarks of a confirmed incident that are refuted on each of their configs.
fn refuted_beside_confirmed(incident: &TrackedIncident) -> Vec<String> {
    let tried = incident.members.iter().filter(|it| !it.trials.is_empty() && incident.is_confirmed());
    let is_refuted = |name: &&String| {
        let own = || incident.members.iter().filter(|it| it.series.benchmark == **name);
        own().all(|it| it.last_word().is_some()) && disproof(own()).is_some()
    };
    tried.map(|it| &it.series.benchmark).filter(is_refuted).cloned().collect()
}

/// Another open incident with the same one culprit.
fn twin(ledger: &Ledger, incident: &TrackedIncident) -> Option<IncidentId> {
    let is_single = |it: &TrackedIncident| it.state == IncidentState::Open && it.culprits().len() == 1;
    let culprit = incident.culprit().filter(|_| is_single(incident))?;
    let is_twin = |it: &&TrackedIncident| {
        // What a person split stays apart.
        let was_split =
            it.events.iter().any(|event| event.kind == EventKind::Split && Actor::Person.did(event));
        let is_alike = (it.direction, &it.branch) == (incident.direction, &incident.branch);
        it.id != incident.id && is_alike && !was_split && is_single(it) && it.culprit() == Some(culprit)
    };
    ledger.incidents.iter().find(is_twin).map(|twin| twin.id)
}

/// Why the incident is no change in the code: on each of its configs, all that was measured again is refuted.
pub(super) fn disproof<'a>(members: impl IntoIterator<Item = &'a Member>) -> Option<String> {
    let mut by_config: BTreeMap<_, Vec<(&Member, &Trial)>> = BTreeMap::new();
    let mut all = 0;
    for member in members {
        all += 1;
        if member.verdict == Some(Verdict::Open) {
            return None;
        }
        by_config
            .entry(&member.series.config)
            .or_default()
            .extend(member.last_word().map(|trial| (member, trial)));
    }
    let is_refuted = |tried: &Vec<(&Member, &Trial)>| {
        !tried.is_empty() && tried.iter().all(|(_, trial)| trial.outcome == TrialOutcome::Refuted)
    };
    let &(member, trial) =
        by_config.values().next().filter(|_| by_config.values().all(is_refuted))?.first()?;
    let tried: usize = by_config.values().map(Vec::len).sum();
    let scope =
        if tried < all { format!(" in the {tried} clearest of its {all} series") } else { String::new() };
    Some(format!(
        "It does not reproduce{scope}. In the history {}, but with the commits before and after it on one machine it goes from {}. \
         Something outside the code changed.",
        record::levels(member),
        trial.effect?.describe(&member.unit)
    ))
}

/// The range that bisection has left.
pub(super) fn narrowed<'a>(members: impl IntoIterator<Item = &'a Member>) -> Option<CommitRange> {
    members.into_iter().filter_map(|member| member.bisection()?.narrowed).reduce(CommitRange::spanning)
}

fn describe(member: &Member, trial: &Trial, name: impl Fn(CommitIndex) -> String) -> (EventKind, String) {
    let what = record::series([member]);
    if let Some(first) = trial.culprits.first() {
        let names = trial.culprits.iter().map(|culprit| match (culprit.commit(), culprit.commits.last()) {
            (Some(commit), _) => short_id(commit).to_owned(),
            (None, last) => format!("{}..{}", short_id(&culprit.parent), short_id(last.map_or("", |it| it))),
        });
        let names = names.collect::<Vec<_>>().join(" and ");
        let sizes = first.effect.describe(&member.unit);
        return (EventKind::CulpritFound, format!("Bisection of {what} names {names}: {sizes}."));
    }
    let [good, bad] = [trial.range.last_good, trial.range.first_bad].map(name);
    let ends = format!("{} and {}", short_id(&good), short_id(&bad));
    let sizes = trial.effect.map_or("too few runs".into(), |effect| effect.describe(&member.unit));
    match (trial.outcome, trial.kind) {
        (TrialOutcome::Reproduced, TrialKind::Confirm) => {
            (EventKind::Confirmed, format!("{what} differs between {ends}: {sizes}."))
        }
        (TrialOutcome::Reproduced, TrialKind::Bisect) => {
            (EventKind::Measured, format!("Bisection of {what} between {ends} proved no single commit."))
        }
        (TrialOutcome::Refuted, _) => {
            (EventKind::Measured, format!("{what} does not reproduce between {ends}: {sizes}."))
        }
        (TrialOutcome::Undecided, _) => {
            (EventKind::Measured, format!("Measuring {what} at {ends} could not decide: {sizes}."))
        }
    }
}
