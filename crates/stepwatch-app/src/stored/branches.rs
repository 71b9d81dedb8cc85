//! The names that runs are stored under. The main branch has none.

use crate::Settings;

/// A pull request's own branch name is never used: a fork may call its branch `main`.
pub(super) const PULL_REQUEST: &str = "pull/";
/// Before a branch's name, for its runs whose commits its first-parent line has since left behind.
const NOT_ON: &str = "not-on-";
/// Runs of a commit that no branch holds.
pub(super) const DETACHED: &str = "detached";

/// Whether the branch is only kept for comparisons, and is never analysed.
pub(super) fn is_pull_request(branch: &str) -> bool {
    [PULL_REQUEST, "gh-readonly-queue/"].iter().any(|prefix| branch.starts_with(prefix))
}

/// Whether an incident on the branch would concern nobody.
pub(super) fn has_no_incidents(branch: &str) -> bool {
    is_pull_request(branch) || branch == DETACHED || left_behind_by(branch).is_some()
}

pub(super) fn left_behind(branch: Option<&str>) -> String {
    format!("{NOT_ON}{}", branch.unwrap_or("main"))
}

/// Undoes [`left_behind`].
pub(super) fn left_behind_by(branch: &str) -> Option<Option<&str>> {
    branch.strip_prefix(NOT_ON).map(|branch| Some(branch).filter(|&branch| branch != "main"))
}

/// The names that stand for the main branch, the likeliest first.
pub(crate) struct MainNames(Vec<String>);

impl MainNames {
    /// `default_branch` is what the forge or the clone says, for when the settings do not.
    pub fn new(settings: &Settings, default_branch: impl FnOnce() -> Option<String>) -> Self {
        Self(match &settings.source.branch {
            Some(branch) => vec![branch.clone()],
            None => default_branch().into_iter().chain(["main".into(), "master".into()]).collect(),
        })
    }

    /// Those that a client names, if any.
    pub fn given(names: &[String], settings: &Settings) -> Self {
        if names.is_empty() { Self::new(settings, || None) } else { Self(names.to_vec()) }
    }

    pub fn all(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }

    /// The stored form of a branch or reference.
    pub fn stored(&self, branch: &str) -> Option<String> {
        let prefixes = ["refs/heads/", "refs/remotes/origin/", "origin/"];
        let branch = prefixes.iter().find_map(|prefix| branch.strip_prefix(prefix)).unwrap_or(branch);
        let request =
            ["refs/pull/", "refs/merge-requests/"].iter().find_map(|prefix| branch.strip_prefix(prefix));
        match request.and_then(|rest| rest.split('/').next()) {
            Some(number) => Some(format!("{PULL_REQUEST}{number}")),
            None if branch.is_empty() || self.0.iter().any(|main| main == branch) => None,
            None => Some(branch.into()),
        }
    }
}
