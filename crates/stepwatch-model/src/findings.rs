//! What analysis made of a history.

use serde::{Deserialize, Serialize};

use crate::{Change, CommitIndex, Incident, Labels, Mode};

/// Which set of checks decides whether a change is actionable.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rules {
    #[default]
    Default,
    /// The rules of .NET's performance autofiler.
    Autofiler,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Findings {
    pub rules: Rules,
    /// Every real change, actionable or not, by series and then by point.
    pub changes: Vec<Change>,
    /// By id.
    pub incidents: Vec<Incident>,
    /// One for each series of the history, in the same order.
    pub series: Vec<SeriesSummary>,
    pub bad_runs: Vec<BadRun>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SeriesSummary {
    pub points: usize,
    /// The newest measured commit, unless there are no points.
    pub last_commit: Option<CommitIndex>,
    /// A robust standard deviation of the newest points, as a fraction of their level.
    pub noise: f64,
    /// The modes of the newest points, ascending; empty when there is only one.
    pub modes: Vec<Mode>,
    /// Present when detection worked on other values than the measured ones.
    #[serde(skip)]
    pub adjusted: Option<Adjusted>,
}

/// A series with the machines' part taken out. The levels of its changes refer to these values.
#[derive(Debug, Clone, PartialEq)]
pub struct Adjusted {
    pub by: Adjustment,
    /// One for each point, in the series' unit. They serve graphs, so single precision is enough.
    pub values: Vec<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Adjustment {
    /// Each recorded machine's level was taken out.
    MachineFacts,
    /// What the benchmarks of each run did together was taken out.
    Neighbours,
}

/// A run in which most benchmarks were far worse than in the runs around it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BadRun {
    pub commit: CommitIndex,
    pub config: Labels,
    /// How many times worse its typical benchmark was.
    pub ratio: f64,
    /// How many series the run measured.
    pub series: usize,
}
