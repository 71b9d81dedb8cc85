//! What is known of every series of a lane without its values.

use std::borrow::Cow;

use stepwatch_model::{CommitIndex, Series};

use crate::coverage::Coverage;

pub(crate) struct Survey<'a> {
    /// The heads, sorted by key.
    pub series: &'a [&'a Series],
    /// Every commit that the lane measured, ascending.
    pub commits: Vec<CommitIndex>,
    /// One for each series.
    pub outlines: Vec<Outline>,
}

#[derive(Clone, Default)]
pub(crate) struct Outline {
    /// Empty for a series with no samples.
    pub coverage: Coverage,
    /// See [`Timeline::scales_with_machine`](crate::timeline::Timeline::scales_with_machine).
    pub scales_with_machine: bool,
}

impl Survey<'_> {
    pub fn commits_of(&self, series: usize) -> Cow<'_, [CommitIndex]> {
        self.outlines[series].coverage.commits(&self.commits)
    }
}
