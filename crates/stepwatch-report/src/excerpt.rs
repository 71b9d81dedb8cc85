//! The values of one series, as its changes were found in them.

use std::ops::{Deref, Range};

use stepwatch_model::{Adjustment, Change, CommitIndex};

use crate::Report;

/// How many points a graph shows on either side of a change's range, at most.
const REACH: usize = 80;
/// How far a graph looks past the points that a level was measured on, to show what came next.
const CONTEXT: usize = 15;

#[derive(Debug)]
pub(crate) struct Excerpt<'a> {
    pub change: &'a Change,
    points: Points,
}

#[derive(Debug)]
pub(crate) struct Points {
    /// One for each point of the series.
    pub commits: Vec<CommitIndex>,
    /// One for each point; the adjusted ones where detection used those.
    pub values: Vec<f64>,
    /// The measured values, and what was taken out of them, where `values` are adjusted.
    pub measured: Option<(Vec<f64>, Adjustment)>,
}

impl Points {
    /// `series` is a place in the history.
    pub fn of(report: &Report, series: usize) -> Self {
        let (commits, values): (Vec<_>, Vec<_>) =
            report.history.series[series].points().map(|point| (point.commit, point.value)).unzip();
        let adjusted = report.findings.series.get(series).and_then(|it| it.adjusted.as_ref());
        match adjusted.filter(|adjusted| adjusted.values.iter().all(|value| value.is_finite())) {
            Some(adjusted) => Self {
                commits,
                values: adjusted.values.iter().copied().map(f64::from).collect(),
                measured: Some((values, adjusted.by)),
            },
            None => Self { commits, values, measured: None },
        }
    }

    /// The first point at or after a commit.
    pub fn point_at(&self, commit: CommitIndex) -> usize {
        self.commits.partition_point(|&it| it < commit)
    }

    pub fn values_at(&self, points: Range<usize>) -> &[f64] {
        self.values.get(points).unwrap_or_default()
    }
}

impl Deref for Excerpt<'_> {
    type Target = Points;

    fn deref(&self) -> &Points {
        &self.points
    }
}

impl<'a> Excerpt<'a> {
    pub fn of(report: &Report, change: &'a Change) -> Self {
        Self { change, points: Points::of(report, change.series) }
    }

    /// The points worth drawing: the change's range, and enough on both sides to judge it by.
    pub fn window(&self) -> Range<usize> {
        let Change { range, before, after, .. } = self.change;
        let start = self.point_at(range.last_good).saturating_sub(REACH);
        let end = (self.point_at(range.first_bad) + REACH).min(self.values.len());
        start.max(before.points.start.saturating_sub(CONTEXT))..end.min(after.points.end + CONTEXT)
    }
}

pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values = Vec::from_iter(values);
    (!values.is_empty()).then(|| stepwatch_model::median(&values))
}

/// The medians of `count` equal stretches, or the values themselves if there are no more than that.
pub(crate) fn condense(values: &[f64], count: usize) -> Vec<f64> {
    let count = count.min(values.len());
    let stretch = |index: usize| &values[index * values.len() / count..(index + 1) * values.len() / count];
    (0..count).filter_map(|index| median(stretch(index).iter().copied())).collect()
}
