//! What following needs to know beyond the findings, and what it tells.

use stepwatch_model::{CommitIndex, Event, IncidentId, SeriesKey, Timestamp};

use crate::AnalysisSettings;

pub struct Context<'a> {
    /// The time of the events that this analysis logs.
    pub now: Timestamp,
    /// The settings that the findings were made with.
    pub settings: &'a AnalysisSettings,
    /// Whether a branch is a pull request's, on which no incident opens. The main branch never is.
    pub is_pull_request: &'a dyn Fn(&str) -> bool,
    /// Whether an earlier analysis had already seen the series' branch and config at the commit.
    /// "The commit is no later than the one that they were analysed through" will do, but takes
    /// back-filled history for old news and so marks none of it historical.
    pub was_analysed: &'a dyn Fn(&SeriesKey, CommitIndex) -> bool,
    /// Whether the series' branch and config still have a run at the commit.
    pub has_run: &'a dyn Fn(&SeriesKey, CommitIndex) -> bool,
    pub old: Old,
}

impl<'a> Context<'a> {
    /// For a first analysis, with no pull requests and no deleted runs.
    pub fn new(now: Timestamp, settings: &'a AnalysisSettings) -> Self {
        Self {
            now,
            settings,
            is_pull_request: &|_| false,
            was_analysed: &|_, _| false,
            has_run: &|_, _| true,
            old: Old::default(),
        }
    }
}

/// The age past which an imported incident is historical.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Old {
    /// By commit time, before the newest commit of its branch.
    pub days: u32,
    /// It must be this many points ago as well.
    pub points: usize,
    /// The only measure where commits have no times.
    pub points_without_times: usize,
}

impl Default for Old {
    fn default() -> Self {
        Self { days: 90, points: 30, points_without_times: 100 }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct News {
    /// The events that this analysis added to the ledger, by incident.
    pub events: Vec<(IncidentId, Event)>,
    pub waiting: Vec<Waiting>,
}

/// Actionable changes that open no incident yet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Waiting {
    /// Places in [`Findings::changes`](stepwatch_model::Findings::changes), largest change first.
    pub changes: Vec<usize>,
    /// A plain sentence with the numbers.
    pub reason: String,
}
