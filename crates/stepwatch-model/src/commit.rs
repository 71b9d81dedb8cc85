//! Commits, in the order of history.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A commit's place in [`Commits`]. A later commit has a greater index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CommitIndex(pub u32);

impl CommitIndex {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

/// The commits after `last_good`, up to and including `first_bad`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitRange {
    pub last_good: CommitIndex,
    pub first_bad: CommitIndex,
}

impl CommitRange {
    /// How many known commits are suspects.
    pub fn width(self) -> u32 {
        self.first_bad.0 - self.last_good.0
    }

    /// The same range, with commits renumbered by a strictly increasing `map`.
    pub fn map(self, map: impl Fn(CommitIndex) -> CommitIndex) -> Self {
        Self { last_good: map(self.last_good), first_bad: map(self.first_bad) }
    }

    pub fn ends_mut(&mut self) -> [&mut CommitIndex; 2] {
        [&mut self.last_good, &mut self.first_bad]
    }

    /// The least range that holds both.
    pub fn spanning(self, other: Self) -> Self {
        Self {
            last_good: self.last_good.min(other.last_good),
            first_bad: self.first_bad.max(other.first_bad),
        }
    }

    /// The commits in both ranges, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let last_good = self.last_good.max(other.last_good);
        let first_bad = self.first_bad.min(other.first_bad);
        (last_good < first_bad).then_some(Self { last_good, first_bad })
    }
}

/// What git or a results file says of a commit, beyond its id and time.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CommitDetails {
    /// The first line of the message.
    pub subject: Option<String>,
    /// The commit's place on git's first-parent line. The difference between two of these counts
    /// the commits between them, measured or not.
    pub depth: Option<u32>,
}

/// Every measured commit, oldest first.
///
/// Ids share one buffer: in a history whose series share no commits there is a commit for each
/// point, and a `String` apiece would outweigh the samples.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Commits {
    ids: String,
    id_ends: Vec<usize>,
    seconds: Vec<i64>,
    details: BTreeMap<CommitIndex, CommitDetails>,
}

const NO_TIME: i64 = i64::MIN;

impl Commits {
    /// Adds the newest commit. Its time is kept to the second.
    pub fn push(&mut self, id: &str, time: Option<Timestamp>) -> CommitIndex {
        let index = CommitIndex(self.len() as u32);
        self.ids.push_str(id);
        self.id_ends.push(self.ids.len());
        self.seconds.push(time.map_or(NO_TIME, Timestamp::as_second));
        index
    }

    pub fn len(&self) -> usize {
        self.id_ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.id_ends.is_empty()
    }

    pub fn indexes(&self) -> impl Iterator<Item = CommitIndex> + use<> {
        (0..self.len() as u32).map(CommitIndex)
    }

    /// The id as the user gave it: any text, not always a hash.
    pub fn id(&self, commit: CommitIndex) -> &str {
        let start = commit.get().checked_sub(1).map_or(0, |before| self.id_ends[before]);
        &self.ids[start..self.id_ends[commit.get()]]
    }

    pub fn short_id(&self, commit: CommitIndex) -> &str {
        short_id(self.id(commit))
    }

    pub fn time(&self, commit: CommitIndex) -> Option<Timestamp> {
        let second = self.seconds[commit.get()];
        (second != NO_TIME).then(|| Timestamp::from_second(second).ok()).flatten()
    }

    pub fn details(&self, commit: CommitIndex) -> Option<&CommitDetails> {
        self.details.get(&commit)
    }

    pub fn details_mut(&mut self, commit: CommitIndex) -> &mut CommitDetails {
        self.details.entry(commit).or_default()
    }

    /// How many commits the range holds, unmeasured ones included. Only git can tell.
    pub fn count_in_git(&self, range: CommitRange) -> Option<u32> {
        let depth = |commit| self.details(commit)?.depth;
        depth(range.first_bad)?.checked_sub(depth(range.last_good)?)
    }
}

/// A commit's id for display: a long hash is cut to ten digits, other text stays whole.
pub fn short_id(id: &str) -> &str {
    if id.len() > 12 && id.bytes().all(|byte| byte.is_ascii_hexdigit()) { &id[..10] } else { id }
}

/// Whether an id is a number, and so no abbreviation of a hash that starts with the same digits.
pub fn is_build_number(id: &str) -> bool {
    id.len() < 40 && id.bytes().all(|byte| byte.is_ascii_digit())
}
