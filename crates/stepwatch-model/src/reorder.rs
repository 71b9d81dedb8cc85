//! Puts a history's commits in another order.

use crate::{CommitIndex, Commits, History, Samples};

impl History {
    /// Moves every sample from its commit to `new_indexes[commit]` in `commits`, one series at a
    /// time. Commits that are given the same index become one.
    pub fn replace_commits(&mut self, commits: Commits, new_indexes: &[CommitIndex]) {
        self.commits = commits;
        for series in &mut self.series {
            for commit in &mut series.samples.commits {
                *commit = new_indexes[commit.get()];
            }
            if !series.samples.commits.is_sorted() {
                sort_by_commit(&mut series.samples);
            }
        }
    }
}

fn sort_by_commit(samples: &mut Samples) {
    fn permute<T: Copy>(column: &mut Vec<T>, order: &[u32]) {
        if !column.is_empty() {
            *column = order.iter().map(|&sample| column[sample as usize]).collect();
        }
    }
    let mut order: Vec<u32> = (0..samples.commits.len() as u32).collect();
    order.sort_by_key(|&sample| samples.commits[sample as usize]);
    permute(&mut samples.commits, &order);
    permute(&mut samples.values, &order);
    permute(&mut samples.facts, &order);
}
