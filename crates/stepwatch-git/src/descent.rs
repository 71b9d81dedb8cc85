//! The commits that lead from one to another.

use std::collections::HashMap;

use crate::{GitError, Repository};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Descendant {
    pub hash: String,
    pub parents: Vec<String>,
    pub subject: String,
}

impl Repository {
    /// From `ancestor` to `commit`, which are hashes, with both of them. Each is a parent of the next: its
    /// first, wherever that descends from `ancestor`. It is empty if `commit` does not.
    pub fn descent(&self, ancestor: &str, commit: &str) -> Result<Vec<Descendant>, GitError> {
        let mut known = self.list(&["--ancestry-path", &format!("{ancestor}..{commit}")])?;
        known.extend(self.list(&["--no-walk", ancestor])?);
        let mut line = Vec::from_iter(known.remove(commit));
        while let Some(parent) =
            line.last().and_then(|last| last.parents.iter().find_map(|it| known.remove(it)))
        {
            line.push(parent);
        }
        line.reverse();
        Ok(line)
    }

    fn list(&self, revisions: &[&str]) -> Result<HashMap<String, Descendant>, GitError> {
        let arguments =
            [&["rev-list", "--encoding=UTF-8", "--format=%x00%H%x00%P%x00%s"], revisions, &["--"]].concat();
        let commit = |line: &str| {
            let mut fields = line.strip_prefix('\0')?.splitn(3, '\0').map(str::to_owned);
            let (hash, parents, subject) = (fields.next()?, fields.next()?, fields.next()?);
            let parents = parents.split_ascii_whitespace().map(str::to_owned).collect();
            Some((hash.clone(), Descendant { hash, parents, subject }))
        };
        Ok(self.run(&arguments, "")?.lines().filter_map(commit).collect())
    }

    /// Whether `tip` is the commit or descends from it. Both are hashes.
    pub fn contains(&self, tip: &str, commit: &str) -> bool {
        self.run(&["merge-base", "--is-ancestor", commit, tip], "").is_ok()
    }

    /// Brings what this clone knows of a branch of `origin` up to date.
    pub fn fetch_branch(&self, branch: &str) -> Result<(), GitError> {
        let names = format!("+refs/heads/{branch}:refs/remotes/origin/{branch}");
        self.run(&["fetch", "--quiet", "--no-write-fetch-head", "origin", &names], "").map(drop)
    }
}
