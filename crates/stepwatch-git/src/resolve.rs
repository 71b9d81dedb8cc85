//! Finds which of a history's commits git knows.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use stepwatch_model::{CommitIndex, Commits, Timestamp};

use crate::repository::References;
use crate::{GitError, Repository};

/// Git's own shortest abbreviation. Fewer digits would match some commit by chance.
const SHORTEST_HASH: usize = 7;

/// A partial clone fetches a full hash that it lacks, but never an abbreviated one.
const LONGEST_QUERY: usize = 32;

/// How many ids are tried before all of them are.
const PROBES: usize = 64;

#[derive(Debug, Clone)]
pub struct GitCommit {
    pub hash: String,
    /// When it was committed.
    pub time: Option<Timestamp>,
    pub subject: String,
}

pub(crate) type KnownCommits = BTreeMap<CommitIndex, GitCommit>;

impl Repository {
    /// The commits that git has, by hash or tag. An unrelated repository has none.
    pub fn identify(&self, commits: &Commits) -> Result<BTreeMap<CommitIndex, GitCommit>, GitError> {
        let references = self.references()?;
        if self.knows_any(commits, &references)? {
            self.resolve(commits, &references)
        } else {
            Ok(BTreeMap::new())
        }
    }

    /// Tells a related repository from an unrelated one, at a cost that does not grow with the history.
    pub(crate) fn knows_any(&self, commits: &Commits, references: &References) -> Result<bool, GitError> {
        // Counting from the newest, since a shallow clone has only that end.
        let spread = (0..commits.len() as u32).rev().step_by(commits.len().div_ceil(PROBES).max(1));
        let newest = (0..commits.len() as u32).rev().take(PROBES / 4);
        // Build numbers and Unix times are hexadecimal too, and prove nothing by matching a hash.
        let probes = spread.chain(newest).map(CommitIndex).filter(|&commit| {
            let id = commits.id(commit);
            tagged(id, references).is_some() || !id.bytes().all(|byte| byte.is_ascii_digit())
        });
        Ok(!self.full_hashes(commits, probes, references)?.is_empty())
    }

    pub(crate) fn resolve(
        &self,
        commits: &Commits,
        references: &References,
    ) -> Result<KnownCommits, GitError> {
        let hashes = self.full_hashes(commits, commits.indexes(), references)?;
        let input: String = hashes.iter().flat_map(|(_, hash)| [hash, "\n"]).collect();
        let arguments =
            ["rev-list", "--no-walk=unsorted", "--encoding=UTF-8", "--format=%H %ct %s", "--stdin"];
        let listing = self.run(&arguments, &input)?;
        let details: HashMap<&str, (&str, &str)> = listing
            .lines()
            .filter_map(|line| line.split_once(' '))
            .filter_map(|(hash, rest)| Some((hash, rest.split_once(' ')?)))
            .collect();
        let describe = |(commit, hash): (CommitIndex, String)| {
            let &(seconds, subject) = details.get(hash.as_str())?;
            let time = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
            Some((commit, GitCommit { hash, time, subject: subject.to_owned() }))
        };
        Ok(hashes.into_iter().filter_map(describe).collect())
    }

    fn full_hashes(
        &self,
        commits: &Commits,
        wanted: impl Iterator<Item = CommitIndex>,
        references: &References,
    ) -> Result<Vec<(CommitIndex, String)>, GitError> {
        let queries: Vec<(CommitIndex, &str)> = wanted
            .filter_map(|commit| {
                let id = commits.id(commit);
                Some((commit, tagged(id, references).or(looks_like_hash(id).then_some(id))?))
            })
            .collect();
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let mut input = String::new();
        for (_, digits) in &queries {
            let _ = writeln!(input, "{}^{{commit}}", &digits[..digits.len().min(LONGEST_QUERY)]);
        }
        let answers = self.run(&["cat-file", "--batch-check=%(objectname)", "--buffer"], &input)?;
        // The prefix test turns away both `… missing` and a branch whose name is all digits.
        let is_answer = |digits: &str, hash: &str| {
            looks_like_hash(hash)
                && hash.get(..digits.len()).is_some_and(|it| it.eq_ignore_ascii_case(digits))
        };
        Ok(queries
            .into_iter()
            .zip(answers.lines())
            .filter(|&((_, digits), hash)| is_answer(digits, hash))
            .map(|((commit, _), hash)| (commit, hash.to_owned()))
            .collect())
    }
}

fn tagged<'a>(id: &str, references: &'a References) -> Option<&'a str> {
    references.get(&format!("refs/tags/{}", id.trim_start_matches("refs/tags/"))).map(String::as_str)
}

/// Whether the text could be a commit's hash, whole or abbreviated.
pub fn looks_like_hash(id: &str) -> bool {
    (SHORTEST_HASH..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}
