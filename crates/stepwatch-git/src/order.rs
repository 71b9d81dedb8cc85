//! Puts a history in git's order.

use std::collections::HashMap;

use stepwatch_model::{CommitIndex, Commits, History};

use crate::placement::{self, Clues};
use crate::resolve::KnownCommits;
use crate::{FirstParentLine, GitError, Repository};

/// What a repository knew of a history's commits.
#[derive(Debug, Clone)]
pub struct Ancestry {
    pub line: FirstParentLine,
    /// How many commits git does not have.
    pub unknown: usize,
}

impl Repository {
    /// Orders the history's commits by first-parent ancestry, makes one commit of ids that name the
    /// same, and fills in depths, subjects and missing times. An unrelated repository gives `None`
    /// and, like an error, leaves the history as it was.
    pub fn order(
        &self,
        history: &mut History,
        main_branch: Option<&str>,
    ) -> Result<Option<Ancestry>, GitError> {
        let references = self.references()?;
        if !self.knows_any(&history.commits, &references)? {
            return Ok(None);
        }
        let known = self.resolve(&history.commits, &references)?;
        let line = self.main_line(&known, &references, main_branch)?;
        let unknown = history.commits.len() - known.len();
        let (commits, new_indexes) = reorder(&history.commits, &known, &line);
        history.replace_commits(commits, &new_indexes);
        Ok(Some(Ancestry { line, unknown }))
    }
}

/// The commits in their new order, and the new index of each old one.
fn reorder(old: &Commits, known: &KnownCommits, line: &FirstParentLine) -> (Commits, Vec<CommitIndex>) {
    let depths: HashMap<&str, u32> = line.hashes.iter().map(String::as_str).zip(0..).collect();
    let clues = |commit| {
        let in_git = known.get(&commit);
        Clues {
            depth: in_git.and_then(|it| depths.get(it.hash.as_str()).copied()),
            time: old.time(commit).or_else(|| in_git?.time),
        }
    };
    let clues: Vec<Clues> = old.indexes().map(clues).collect();

    let mut commits = Commits::default();
    let mut new_indexes = vec![CommitIndex(0); old.len()];
    let mut placed: HashMap<&str, CommitIndex> = HashMap::new();
    for row in placement::order(&clues) {
        let commit = CommitIndex(row as u32);
        let in_git = known.get(&commit);
        let mut push = || commits.push(old.id(commit), clues[row].time);
        let index = match in_git {
            Some(in_git) => *placed.entry(&in_git.hash).or_insert_with(push),
            None => push(),
        };
        new_indexes[row] = index;
        if let Some(in_git) = in_git {
            let details = commits.details_mut(index);
            details.depth = clues[row].depth;
            details.subject = Some(in_git.subject.clone()).filter(|subject| !subject.is_empty());
        } else if let Some(details) = old.details(commit) {
            *commits.details_mut(index) = details.clone();
        }
    }
    (commits, new_indexes)
}
