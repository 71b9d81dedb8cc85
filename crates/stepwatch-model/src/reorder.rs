//! Puts a history's commits in another order.

use crate::{CommitIndex, Commits, History, Samples};

impl History {
    /// Moves every sample from its commit to `new_indexes[commit]` in `commits`, one series at a
    /// time. Commits that are given the same index become one.
    pub fn replace_commits(&mut self, commits: Commits, new_indexes: &[CommitIndex]) {
        self.commits = commits;
        for series in &mut self.series {
            series.samples.renumber(new_indexes);
        }
    }
}

impl Samples {
    /// Moves each sample to `new_indexes[commit]`, and sorts by that. The samples of one commit keep their order.
    pub fn renumber(&mut self, new_indexes: &[CommitIndex]) {
        for commit in &mut self.commits {
            *commit = new_indexes[commit.get()];
        }
        if !self.commits.is_sorted() {
            let mut order: Vec<u32> = (0..self.commits.len() as u32).collect();
            order.sort_by_key(|&sample| self.commits[sample as usize]);
            permute(&mut self.commits, &order);
            permute(&mut self.values, &order);
            permute(&mut self.facts, &order);
        }
    }
}

fn permute<T: Copy>(column: &mut Vec<T>, order: &[u32]) {
    if !column.is_empty() {
        *column = order.iter().map(|&sample| column[sample as usize]).collect();
    }
}
