//! Actionable changes that share a cause.

use serde::{Deserialize, Serialize};

use crate::{CommitIndex, CommitRange, Direction, Verdict};

/// Counts from 1: in the order of history, or in a [`Ledger`](crate::Ledger) in the order of opening.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct IncidentId(pub u32);

impl std::fmt::Display for IncidentId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IncidentState {
    Open,
    /// Every series of the incident is back at its old level.
    Fixed,
    /// More data refuted it.
    Withdrawn,
    /// It is part of another incident.
    Merged,
    /// A person took its new level as the baseline.
    Accepted,
    /// A person found it to be no real change.
    Noise,
}

impl IncidentState {
    pub const ALL: [Self; 6] =
        [Self::Open, Self::Fixed, Self::Withdrawn, Self::Merged, Self::Accepted, Self::Noise];

    /// The verdict that it gives to all of an incident.
    pub fn dismissal(self) -> Option<Verdict> {
        match self {
            Self::Accepted => Some(Verdict::Accepted),
            Self::Noise => Some(Verdict::Noise),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Fixed => "fixed",
            Self::Withdrawn => "withdrawn",
            Self::Merged => "merged",
            Self::Accepted => "accepted",
            Self::Noise => "noise",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Incident {
    pub id: IncidentId,
    pub direction: Direction,
    pub state: IncidentState,
    /// The suspects that all its changes agree on.
    pub range: CommitRange,
    /// Places in [`Findings::changes`](crate::Findings::changes), largest change first. Never
    /// empty, all on one branch, at most one for each series unless incidents were merged.
    pub changes: Vec<usize>,
    /// The changes that brought its series back. An open incident with some is partly fixed.
    pub recoveries: Vec<usize>,
    /// The first commit measured with every series back.
    pub fixed_by: Option<CommitIndex>,
    /// Incidents whose ranges overlap this one's, with nothing to show that the cause is the same.
    pub related: Vec<IncidentId>,
}
