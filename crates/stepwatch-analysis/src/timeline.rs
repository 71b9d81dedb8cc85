//! A series as one value for each measured commit.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use stepwatch_model::{Adjusted, Adjustment, Better, CommitIndex, CommitRange, Series};

pub(crate) struct Timeline<'a> {
    pub series: &'a Series,
    pub commits: Cow<'a, [CommitIndex]>,
    pub measured: Cow<'a, [f64]>,
    pub adjusted: Option<Adjusted>,
    /// The points at which adjusting for the run starts or stops, which can itself look like a shift.
    pub seams: Vec<usize>,
    /// Whether a machine's speed could scale it: it is noisy, and positive.
    pub scales_with_machine: bool,
}

impl<'a> Timeline<'a> {
    pub fn new(series: &'a Series) -> Self {
        let samples = &series.samples;
        let (commits, measured) = if samples.commits.is_sorted_by(|a, b| a < b) {
            (Cow::from(&samples.commits), Cow::from(&samples.values))
        } else {
            let (commits, values): (Vec<_>, Vec<_>) =
                series.points().map(|point| (point.commit, point.value)).unzip();
            (commits.into(), values.into())
        };
        let scales_with_machine = !series.exact && samples.values.iter().any(|&value| is_scalable(value));
        Self { series, commits, measured, adjusted: None, seams: Vec::new(), scales_with_machine }
    }

    pub fn len(&self) -> usize {
        self.commits.len()
    }

    /// The value that detection works on.
    pub fn value(&self, point: usize) -> f64 {
        self.adjusted.as_ref().map_or(self.measured[point], |adjusted| f64::from(adjusted.values[point]))
    }

    pub fn values(&self) -> Cow<'_, [f64]> {
        match &self.adjusted {
            Some(adjusted) => adjusted.values.iter().map(|&value| f64::from(value)).collect(),
            None => Cow::from(&*self.measured),
        }
    }

    /// The adjusted values, which start as the measured ones.
    pub fn adjust(&mut self, by: Adjustment) -> &mut [f32] {
        let measured = || self.measured.iter().map(|&value| value.clamp(-1e38, 1e38) as f32).collect();
        &mut self.adjusted.get_or_insert_with(|| Adjusted { by, values: measured() }).values
    }

    /// 1 where a rise is a regression, -1 where it is an improvement.
    pub fn worse(&self) -> f32 {
        if self.series.better == Better::Lower { 1.0 } else { -1.0 }
    }

    /// The first point at `commit` or after it.
    pub fn point_from(&self, commit: CommitIndex) -> usize {
        self.commits.partition_point(|&earlier| earlier < commit)
    }

    /// The points from the first of `commits` to the last.
    pub fn points_across(&self, commits: &[CommitIndex]) -> Range<usize> {
        match (commits.first(), commits.last()) {
            (Some(&first), Some(&last)) => {
                self.point_from(first)..self.commits.partition_point(|&it| it <= last)
            }
            _ => 0..0,
        }
    }

    /// The suspects of a change whose first point at the new level is one of `points`.
    pub fn range_of(&self, points: RangeInclusive<usize>) -> CommitRange {
        let at = |point: usize| self.commits[point.min(self.len() - 1)];
        CommitRange { last_good: at(points.start().saturating_sub(1)), first_bad: at(*points.end()) }
    }
}

/// Whether the value has a logarithm, and survives single precision.
pub(crate) fn is_scalable(value: f64) -> bool {
    (1e-30..1e30).contains(&value)
}
