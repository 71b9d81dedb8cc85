//! The jobs that the incidents call for.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::{
    Direction, IncidentId, IncidentState, Labels, Ledger, Member, Timestamp, TrackedIncident, TrialKind,
};
use stepwatch_store::{IfMissing, Lease};

use crate::Settings;
use crate::stored::view::View;
use crate::stored::{Database, Result};

/// A job that has failed so often waits for a person.
const MOST_FAILURES: u32 = 3;
/// A job that its budget has ended goes on, until it has had this many.
const MOST_BUDGETS: usize = 3;

#[derive(Debug, Clone)]
pub struct Job {
    pub incident: IncidentId,
    pub kind: TrialKind,
    /// A machine of any one of these can do it.
    pub configs: BTreeSet<Labels>,
    /// The first of those that this machine is.
    pub own_config: Option<Labels>,
    pub state: JobState,
    pub failures: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum JobState {
    Pending,
    Leased {
        worker: String,
        until: Timestamp,
    },
    /// Without a time, it is not tried again.
    Failed {
        reason: String,
        until: Option<Timestamp>,
    },
}

/// Most urgent first. `own` is this machine's config.
pub fn jobs(database: &Database, own: &Labels, settings: &Settings) -> Result<Vec<Job>> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.read()?;
    let view = View::open(&store)?;
    Ok(queue(&view, &view.ledger(&store)?, &store.leases()?, own, settings))
}

/// Makes the failed jobs pending.
pub fn retry_jobs(database: &Database) -> Result<()> {
    let mut store = database.open(IfMissing::Fail)?;
    let store = store.write()?;
    for (incident, _) in store.leases()?.into_iter().filter(|(_, lease)| lease.worker.is_none()) {
        store.end_lease(incident)?;
    }
    Ok(store.commit()?)
}

pub(super) fn queue(
    view: &View,
    ledger: &Ledger,
    leases: &BTreeMap<IncidentId, Lease>,
    own: &Labels,
    settings: &Settings,
) -> Vec<Job> {
    let is_wanted = |it: &&TrackedIncident| {
        let is_current = it.state == IncidentState::Open && !it.historical && it.branch.is_none();
        is_current && (settings.issues.improvements || it.direction == Direction::Regression)
    };
    let mut incidents: Vec<&TrackedIncident> = ledger.incidents.iter().filter(is_wanted).collect();
    // Confirming is quick, and may be all that keeps an issue from being filed.
    let urgency = |it: &TrackedIncident| (it.direction != Direction::Regression, it.is_confirmed());
    incidents.sort_by(|a, b| {
        urgency(a).cmp(&urgency(b)).then(b.members[0].magnitude().total_cmp(&a.members[0].magnitude()))
    });
    let now = Timestamp::now();
    let job = |incident: &TrackedIncident| {
        let (kind, configs) = called_for(incident)?;
        let lease = leases.get(&incident.id);
        Some(Job {
            incident: incident.id,
            kind,
            own_config: configs.iter().find(|config| is_machine_of(view, own, config)).cloned(),
            configs,
            state: lease.map_or(JobState::Pending, |lease| state(lease, now)),
            failures: lease.map_or(0, |lease| lease.failures),
        })
    };
    incidents.into_iter().filter_map(job).collect()
}

fn called_for(incident: &TrackedIncident) -> Option<(TrialKind, BTreeSet<Labels>)> {
    let away = || {
        incident
            .members
            .iter()
            .filter(|it| it.recovered_at.is_none() && !it.is_dismissed() && !it.is_refuted())
    };
    let (kind, mut configs): (_, BTreeSet<&Labels>) = if !incident.is_confirmed() {
        (TrialKind::Confirm, away().map(|it| &it.series.config).collect())
    } else if incident.members.iter().all(|it| it.bisection().is_none() || goes_on(it, TrialKind::Bisect)) {
        let is_untried = |it: &&Member| {
            goes_on(it, TrialKind::Bisect)
                || it.standing_trials().all(|trial| trial.kind != TrialKind::Bisect)
        };
        (
            TrialKind::Bisect,
            away().filter(|it| it.is_reproduced()).filter(is_untried).map(|it| &it.series.config).collect(),
        )
    } else {
        return None;
    };
    let is_open = |config: &Labels| {
        incident.outcomes_on(config).next().is_none()
            || away().any(|it| it.series.config == *config && goes_on(it, TrialKind::Confirm))
    };
    configs.retain(|config| kind == TrialKind::Bisect || is_open(config));
    (!configs.is_empty()).then(|| (kind, configs.into_iter().cloned().collect()))
}

fn goes_on(member: &Member, kind: TrialKind) -> bool {
    let cut_short = member.standing_trials().filter(|it| it.kind == kind).take_while(|it| it.is_cut_short);
    (1..MOST_BUDGETS).contains(&cut_short.count())
}

/// A machine that does not say what it is counts only where the project has one config. The wrong machine
/// would refute what is real.
pub(super) fn is_machine_of(view: &View, own: &Labels, config: &Labels) -> bool {
    if own.is_empty() {
        config.is_empty() || view.lanes.iter().all(|lane| lane.config == *config)
    } else {
        own.iter().all(|(key, value)| config.get(key) == Some(value))
    }
}

fn state(Lease { worker, expires_at, failures, remark }: &Lease, now: Timestamp) -> JobState {
    match worker {
        None if *failures >= MOST_FAILURES => JobState::Failed { reason: remark.clone(), until: None },
        _ if *expires_at < now => JobState::Pending,
        Some(worker) => JobState::Leased { worker: worker.clone(), until: *expires_at },
        None => JobState::Failed { reason: remark.clone(), until: Some(*expires_at) },
    }
}
