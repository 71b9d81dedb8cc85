//! A real shift in one series, and the checks that decide whether it matters.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize};

use crate::{Better, CommitIndex, CommitRange, IncidentId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Direction {
    Regression,
    Improvement,
}

impl Direction {
    pub fn of(rose: bool, better: Better) -> Self {
        if rose == (better == Better::Lower) { Self::Regression } else { Self::Improvement }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Regression => "regression",
            Self::Improvement => "improvement",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChangeKind {
    /// The level moved between two points. With modes, they all moved together.
    Step,
    /// The level moved gradually, or in small steps that add up, over the change's `range`.
    Drift,
    /// The spread changed and the level did not. More noise is a regression.
    Noise,
    /// A mode appeared, vanished or moved alone, or the modes' shares shifted.
    Modes,
}

impl ChangeKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Step => "step",
            Self::Drift => "drift",
            Self::Noise => "noise",
            Self::Modes => "modes",
        }
    }
}

/// One of several levels that the same code falls into.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Mode {
    pub center: f64,
    /// The fraction of points in this mode.
    pub share: f64,
}

/// A series on one side of a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Side {
    /// The level, in the series' unit.
    pub value: f64,
    /// The points that the level was measured on.
    pub points: Range<usize>,
    /// A robust standard deviation, as a fraction of the level.
    pub noise: f64,
    /// Ascending by center; empty when there is only one.
    pub modes: Vec<Mode>,
}

/// The fact that records a person's word that the machine changed. It is always a machine fact.
pub const DECLARED_MACHINE: &str = "declared_machine";

/// A machine fact that took another value, for good, where a change happened.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MachineChange {
    pub fact: String,
    pub from: String,
    pub to: String,
}

/// One rule of the policy, applied to one change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    #[serde(deserialize_with = "intern")]
    pub name: CheckName,
    pub passed: bool,
    /// A plain sentence with the numbers. It may quote users' text, such as a unit or a CPU model.
    pub detail: String,
}

/// An alias, so that serde does not try to borrow it from the input.
type CheckName = &'static str;

/// Keeps each name for good. There are only as many as there are checks.
fn intern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<CheckName, D::Error> {
    static NAMES: Mutex<BTreeSet<CheckName>> = Mutex::new(BTreeSet::new());
    let name = <&str>::deserialize(deserializer)?;
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(names.get(name).copied().unwrap_or_else(|| {
        let name = &*name.to_owned().leak();
        names.insert(name);
        name
    }))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// A place in [`History::series`](crate::History::series).
    pub series: usize,
    pub kind: ChangeKind,
    pub direction: Direction,
    /// The first point at the new level; for a drift, the first that has begun to move.
    pub point: usize,
    /// The commit of `point`.
    pub commit: CommitIndex,
    /// The commit of the point before it.
    pub previous_commit: CommitIndex,
    /// Where the cause may lie. It reaches beyond the two commits above when the points around
    /// them could belong to either side, and spans the whole of a drift.
    pub range: CommitRange,
    pub before: Side,
    pub after: Side,
    /// After / before. There is none when the level was zero or changed sign.
    pub ratio: Option<f64>,
    /// The 95% interval of the ratio.
    pub interval: Option<[f64; 2]>,
    /// The noise over the size of the change: under 0.25 the two sides barely touch, over 1 they
    /// mostly overlap.
    pub quality: f64,
    /// The new level is a mode that the series has been flipping to and from.
    pub edge: bool,
    pub machine: Option<MachineChange>,
    /// The later commit at which the series returned to its old level.
    pub reverted_at: Option<CommitIndex>,
    /// The commit of the earlier change that this one undoes.
    pub reverts: Option<CommitIndex>,
    pub checks: Vec<Check>,
    /// The incident that the change belongs to, or that it recovers from.
    pub incident: Option<IncidentId>,
}

impl Change {
    /// Whether the change passes the policy, and so is worth a person's time.
    pub fn actionable(&self) -> bool {
        self.checks.iter().all(|check| check.passed)
    }

    /// Renumbers its commits by a strictly increasing `map`.
    pub fn map_commits(&mut self, map: impl Fn(CommitIndex) -> CommitIndex) {
        (self.commit, self.previous_commit) = (map(self.commit), map(self.previous_commit));
        (self.reverted_at, self.reverts) = (self.reverted_at.map(&map), self.reverts.map(&map));
        self.range = self.range.map(map);
    }

    /// How large the change is, for ranking: halving and doubling count alike, and a move from or
    /// through zero counts as doubling.
    pub fn magnitude(&self) -> f64 {
        magnitude(self.ratio)
    }
}

pub(crate) fn magnitude(ratio: Option<f64>) -> f64 {
    ratio.filter(|&ratio| ratio > 0.0).unwrap_or(2.0).ln().abs()
}
