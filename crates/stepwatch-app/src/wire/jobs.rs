//! What a worker and its store say of a job, whether or not a server stands between them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use stepwatch_model::{Culprit, Effect, TrialKind};
use stepwatch_store::finite;
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum JobKind {
    Confirm,
    Bisect,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = Job)]
pub struct ListedJob {
    pub incident: u32,
    pub kind: JobKind,
    /// A machine of any one of these can do it.
    pub configs: Vec<BTreeMap<String, String>>,
    pub for_this_machine: bool,
    /// `pending`, `leased` or `failed`.
    pub state: String,
    pub worker: Option<String>,
    /// The end of the lease, or of the rest after a failure. A job that was given up has none.
    pub until: Option<String>,
    pub error: Option<String>,
    /// What its worker is doing.
    pub progress: Option<String>,
}

/// Asks for the most urgent job. Asking again gives the one that the worker holds already.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// A name that no other worker has.
    pub worker: String,
    pub lease_seconds: f64,
    /// What the machine is.
    #[serde(default)]
    pub config: BTreeMap<String, String>,
    /// The incidents to leave.
    #[serde(default)]
    pub passed_over: BTreeSet<u32>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Claimed {
    /// Null if no job is pending for this machine.
    pub task: Option<Task>,
}

/// What to measure for an incident.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Task {
    pub incident: u32,
    pub kind: JobKind,
    pub config: BTreeMap<String, String>,
    pub branch: Option<String>,
    pub improvement: bool,
    /// The first is the one that a bisection follows.
    pub targets: Vec<Target>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Target {
    pub benchmark: String,
    pub former_names: Vec<String>,
    pub metric: String,
    /// What the history has before the change.
    pub level: f64,
    /// As `literal_unit` of an upload.
    pub unit: String,
    pub goes_up: bool,
    /// A change under this fraction refutes it.
    pub threshold: f64,
    /// The ends to try in turn: the change's own, then those a few points further out.
    pub spans: Vec<[String; 2]>,
    /// The benchmarks that are taken to share its cause, itself included.
    pub kin: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Renewal {
    pub worker: String,
    pub lease_seconds: f64,
    /// What the worker is doing.
    #[serde(default)]
    pub progress: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Release {
    pub worker: String,
    /// Without one, another worker may take the job at once.
    pub failure: Option<String>,
}

/// What a job found. Sending it again stores nothing twice.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JobOutcome {
    pub worker: String,
    /// When the job ended.
    pub time: String,
    pub config: BTreeMap<String, String>,
    pub branch: Option<String>,
    /// Its budget ended it.
    pub cut_short: bool,
    /// Benchmarks that changed between their ends, but not at the culprit.
    pub innocent_of: Vec<String>,
    pub findings: Vec<Finding>,
}

/// Of one series.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    pub benchmark: String,
    pub metric: String,
    pub kind: JobKind,
    pub span: [String; 2],
    /// Whether its ends differ. Null is undecided.
    pub reproduced: Option<bool>,
    pub effect: Option<FoundEffect>,
    pub culprits: Vec<FoundCulprit>,
    /// For what no culprit explains, the likeliest first.
    pub suspects: Vec<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
pub struct FoundEffect {
    pub levels: [f64; 2],
    pub interval: [f64; 2],
    pub runs: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct FoundCulprit {
    /// Several where those between could not be measured.
    pub commits: Vec<String>,
    pub parent: String,
    pub subject: String,
    pub merge: Option<String>,
    pub effect: FoundEffect,
    pub share: f64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Finished {
    /// Null if the lease had gone to another worker, and the outcome was dropped.
    pub news: Option<Vec<News>>,
}

/// A sentence that was added to an incident's history.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct News {
    pub incident: u32,
    pub detail: String,
}

impl From<TrialKind> for JobKind {
    fn from(kind: TrialKind) -> Self {
        match kind {
            TrialKind::Confirm => Self::Confirm,
            TrialKind::Bisect => Self::Bisect,
        }
    }
}

impl From<JobKind> for TrialKind {
    fn from(kind: JobKind) -> Self {
        match kind {
            JobKind::Confirm => Self::Confirm,
            JobKind::Bisect => Self::Bisect,
        }
    }
}

impl JobKind {
    pub fn as_str(self) -> &'static str {
        TrialKind::from(self).as_str()
    }
}

impl From<Effect> for FoundEffect {
    fn from(Effect { levels, interval, runs }: Effect) -> Self {
        Self { levels: levels.map(finite), interval: interval.map(finite), runs }
    }
}

impl From<FoundEffect> for Effect {
    fn from(FoundEffect { levels, interval, runs }: FoundEffect) -> Self {
        Self { levels, interval, runs }
    }
}

impl From<Culprit> for FoundCulprit {
    fn from(Culprit { commits, parent, subject, merge, effect, share }: Culprit) -> Self {
        Self { commits, parent, subject, merge, effect: effect.into(), share: finite(share) }
    }
}

impl From<FoundCulprit> for Culprit {
    fn from(FoundCulprit { commits, parent, subject, merge, effect, share }: FoundCulprit) -> Self {
        Self { commits, parent, subject, merge, effect: effect.into(), share }
    }
}
