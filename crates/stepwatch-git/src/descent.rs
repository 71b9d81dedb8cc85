//! The commits that lead from one to another.

use std::collections::{HashMap, HashSet};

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

    /// The commits up to `tip` whose message says that they revert this one, as git and the forges word it.
    pub fn reverts_of(&self, commit: &Descendant, tip: &str) -> Vec<String> {
        // A squashed pull request has its number after the title, and its revert has not.
        let title = commit.subject.rsplit_once(" (#").map_or(&*commit.subject, |(title, _)| title);
        let by_hash = format!("--grep=reverts commit {}", &commit.hash[..7]);
        let (by_title, range) = (format!("--grep=Revert \"{title}"), format!("{}..{tip}", commit.hash));
        let found = self.run(&["rev-list", "--fixed-strings", "-i", &by_hash, &by_title, &range, "--"], "");
        found.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The commits that only `tip` has, but whose change `other` has as well, as after a cherry-pick.
    pub fn also_in(&self, other: &str, tip: &str) -> HashSet<String> {
        let range = format!("{other}...{tip}");
        let marked = self.run(&["rev-list", "--cherry-mark", "--right-only", &range, "--"], "");
        marked.unwrap_or_default().lines().filter_map(|line| line.strip_prefix('=')).map(Into::into).collect()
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
