//! One analysis, as following asks about it.

use std::ops::Range;

use stepwatch_model::{Change, CommitIndex, CommitRange, Findings, History, Series, SeriesKey};

use super::Context;

/// Series and changes are named by their places in the history and the findings.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub history: &'a History,
    pub findings: &'a Findings,
    pub context: &'a Context<'a>,
}

impl<'a> View<'a> {
    pub fn change(self, change: usize) -> &'a Change {
        &self.findings.changes[change]
    }

    pub fn series_of(self, change: usize) -> &'a Series {
        &self.history.series[self.change(change).series]
    }

    pub fn key_of(self, change: usize) -> &'a SeriesKey {
        &self.series_of(change).key
    }

    pub fn find(self, key: &SeriesKey) -> Option<usize> {
        self.history.series.binary_search_by(|series| series.key.cmp(key)).ok()
    }

    pub fn changes_in(self, series: usize) -> Range<usize> {
        let changes = &self.findings.changes;
        changes.partition_point(|it| it.series < series)..changes.partition_point(|it| it.series <= series)
    }

    pub fn points(self, series: usize) -> usize {
        self.findings.series[series].points
    }

    pub fn last_commit(self, series: usize) -> CommitIndex {
        self.findings.series[series].last_commit.unwrap_or(CommitIndex(0))
    }

    /// How many points the series has from its first at the new level on.
    pub fn age(self, change: usize) -> usize {
        let change = self.change(change);
        self.points(change.series).saturating_sub(change.after.points.start)
    }

    pub fn threshold(self, change: usize) -> f64 {
        self.context.settings.policy_for(self.series_of(change)).threshold
    }

    pub fn name(self, commit: CommitIndex) -> &'a str {
        self.history.commits.short_id(commit)
    }

    /// As git writes it: `good..bad`.
    pub fn name_range(self, range: CommitRange) -> String {
        format!("{}..{}", self.name(range.last_good), self.name(range.first_bad))
    }
}
