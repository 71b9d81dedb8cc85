//! The first-parent line that a history was measured along.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};

use crate::repository::References;
use crate::resolve::KnownCommits;
use crate::{GitError, Repository};

/// The main branch's commits from the oldest measured one on, unmeasured ones included.
#[derive(Debug, Clone, Default)]
pub struct FirstParentLine {
    /// Oldest first, so that a commit's place is its depth.
    pub(crate) hashes: Vec<String>,
    measured: usize,
}

impl FirstParentLine {
    pub fn hash_at(&self, depth: u32) -> Option<&str> {
        self.hashes.get(depth as usize).map(String::as_str)
    }
}

impl Repository {
    /// Of the lines that could be the main branch, the one with the most measured commits: a local
    /// branch may be behind its remote or ahead of it, and a CI checkout often has neither.
    pub(crate) fn main_line(
        &self,
        known: &KnownCommits,
        references: &References,
        main_branch: Option<&str>,
    ) -> Result<FirstParentLine, GitError> {
        let measured: HashSet<&str> = known.values().map(|commit| commit.hash.as_str()).collect();
        let mut tips = branch_tips(references, main_branch.as_slice());
        if tips.is_empty() {
            tips = branch_tips(references, &["HEAD", "main", "master"]);
            tips.push("HEAD");
            tips.extend(known.values().max_by_key(|commit| commit.time).map(|commit| commit.hash.as_str()));
        }
        let mut tried = HashSet::new();
        let mut best = FirstParentLine::default();
        for tip in tips {
            if best.measured < measured.len() && tried.insert(tip) {
                let line = self.walk(tip, &measured)?;
                if line.measured > best.measured {
                    best = line;
                }
            }
        }
        Ok(best)
    }

    /// A tip that leads nowhere, such as `HEAD` before the first commit, gives an empty line.
    fn walk(&self, tip: &str, measured: &HashSet<&str>) -> Result<FirstParentLine, GitError> {
        let mut command = self.command(&["rev-list", "--first-parent", tip, "--"]);
        let mut child = command.stderr(std::process::Stdio::null()).spawn()?;
        let mut line = FirstParentLine::default();
        let mut through_oldest_measured = 0;
        for hash in
            child.stdout.take().into_iter().flat_map(|out| BufReader::new(out).lines().map_while(Result::ok))
        {
            if measured.contains(hash.as_str()) {
                line.measured += 1;
                through_oldest_measured = line.hashes.len() + 1;
            }
            line.hashes.push(hash);
            if line.measured == measured.len() {
                break;
            }
        }
        // The pipe is closed by now, which spares git the rest of a long history.
        child.wait()?;
        line.hashes.truncate(through_oldest_measured);
        line.hashes.shrink_to_fit();
        line.hashes.reverse();
        Ok(line)
    }
}

pub(crate) fn branch_tips<'a>(references: &'a References, branches: &[&str]) -> Vec<&'a str> {
    branches
        .iter()
        .flat_map(|branch| [format!("refs/remotes/origin/{branch}"), format!("refs/heads/{branch}")])
        .filter_map(|name| references.get(&name).map(String::as_str))
        .collect()
}
