//! The jobs that the incidents call for.

use std::collections::{BTreeMap, BTreeSet};

use stepwatch_model::{
    Direction, IncidentId, IncidentState, Labels, Member, Timestamp, TrackedIncident, TrialKind, has_labels,
};
use stepwatch_store::Lease;

use crate::Settings;
use crate::stored::view::View;
use crate::wire::ListedJob;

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
        progress: String,
    },
    /// Without a time, it is not tried again.
    Failed {
        reason: String,
        until: Option<Timestamp>,
    },
}

impl From<Job> for ListedJob {
    fn from(job: Job) -> Self {
        let (state, worker, until, error, progress) = match job.state {
            JobState::Pending => ("pending", None, None, None, None),
            JobState::Leased { worker, until, progress } => {
                ("leased", Some(worker), Some(until), None, Some(progress))
            }
            JobState::Failed { reason, until } => ("failed", None, until, Some(reason), None),
        };
        Self {
            incident: job.incident.0,
            kind: job.kind.into(),
            configs: job.configs.into_iter().collect(),
            for_this_machine: job.own_config.is_some(),
            state: state.into(),
            worker,
            until: until.map(|time| time.to_string()),
            error,
            progress: progress.filter(|it| !it.is_empty()),
        }
    }
}

/// Most urgent first. `own` is this machine's config.
pub(in crate::stored) fn queue<'a>(
    view: &View,
    incidents: impl IntoIterator<Item = &'a TrackedIncident>,
    leases: &BTreeMap<IncidentId, Lease>,
    own: &Labels,
    settings: &Settings,
) -> Vec<Job> {
    let is_wanted = |it: &&TrackedIncident| {
        let is_current = it.state == IncidentState::Open && !it.historical && it.branch.is_none();
        is_current && (settings.issues.improvements || it.direction == Direction::Regression)
    };
    let mut incidents: Vec<&TrackedIncident> = incidents.into_iter().filter(is_wanted).collect();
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
        has_labels(config, own)
    }
}

fn state(Lease { worker, expires_at, failures, remark }: &Lease, now: Timestamp) -> JobState {
    match worker {
        None if *failures >= MOST_FAILURES => JobState::Failed { reason: remark.clone(), until: None },
        _ if *expires_at < now => JobState::Pending,
        Some(worker) => {
            JobState::Leased { worker: worker.clone(), until: *expires_at, progress: remark.clone() }
        }
        None => JobState::Failed { reason: remark.clone(), until: Some(*expires_at) },
    }
}
