//! Lists the commits of a range.

use std::collections::HashMap;

use stepwatch_model::{CommitIndex, CommitRange};

use crate::Input;

/// A longer list helps nobody, and a wide range in each of many incidents would swamp the output.
pub(crate) const MOST_SUSPECTS: usize = 1000;

pub(crate) struct Suspects<'a> {
    input: &'a Input,
    /// For each branch, whether it was measured at each commit.
    measured: HashMap<Option<&'a str>, Vec<bool>>,
}

impl<'a> Suspects<'a> {
    pub(crate) fn new(input: &'a Input) -> Self {
        let mut measured = HashMap::new();
        for series in &input.history.series {
            let on_branch = measured
                .entry(series.key.branch.as_deref())
                .or_insert_with(|| vec![false; input.history.commits.len()]);
            for commit in &series.samples.commits {
                on_branch[commit.get()] = true;
            }
        }
        Self { input, measured }
    }

    /// The range's commits, oldest first: git's where it knows both ends, else the measured ones.
    /// There is no list when they are too many.
    pub(crate) fn list(&self, range: CommitRange, branch: Option<&'a str>) -> Option<Vec<&'a str>> {
        let suspects = self.in_git(range).unwrap_or_else(|| self.measured_on(range, branch));
        (suspects.len() <= MOST_SUSPECTS).then_some(suspects)
    }

    fn in_git(&self, range: CommitRange) -> Option<Vec<&'a str>> {
        let commits = &self.input.history.commits;
        let depth = |commit| commits.details(commit)?.depth;
        let depths = depth(range.last_good)? + 1..=depth(range.first_bad)?;
        // A measured commit keeps the spelling that the rest of the output gives it.
        let ids: HashMap<u32, &str> =
            indexes(range).filter_map(|commit| Some((depth(commit)?, commits.id(commit)))).collect();
        depths
            .take(MOST_SUSPECTS + 1)
            .map(|depth| ids.get(&depth).copied().or_else(|| self.input.line.hash_at(depth)))
            .collect()
    }

    fn measured_on(&self, range: CommitRange, branch: Option<&'a str>) -> Vec<&'a str> {
        let measured = &self.measured[&branch];
        indexes(range)
            .filter(|commit| measured[commit.get()])
            .take(MOST_SUSPECTS + 1)
            .map(|commit| self.input.history.commits.id(commit))
            .collect()
    }
}

fn indexes(range: CommitRange) -> impl Iterator<Item = CommitIndex> {
    (range.last_good.0 + 1..=range.first_bad.0).map(CommitIndex)
}
