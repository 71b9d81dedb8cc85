//! Links into the measured repository.

use stepwatch_model::{CommitIndex, CommitRange, Commits};

use crate::{SourceKind, url};

const LONGEST_REF: usize = 255;

#[derive(Debug)]
pub(crate) struct Source {
    /// What comes before `/commit/` and `/compare/`.
    base: String,
}

impl Source {
    /// There is none unless the address is http(s).
    pub fn new(address: &str, kind: Option<SourceKind>) -> Option<Self> {
        let (scheme, rest) = url::split_web_address(address.trim())?;
        let (authority, path) = rest.split(['?', '#']).next()?.split_once('/')?;
        // A CI job's remote often carries a token, which must not reach a report.
        let host = authority.rsplit('@').next().filter(|host| !host.is_empty())?;
        let path = path.trim_end_matches('/').trim_end_matches(".git");
        let is_gitlab = kind.map_or(host.contains("gitlab"), |kind| kind == SourceKind::GitLab);
        let separator = if is_gitlab { "/-" } else { "" };
        Some(Self { base: url::encode_address(&format!("{scheme}://{host}/{path}{separator}")) })
    }

    pub fn commit(&self, commits: &Commits, commit: CommitIndex) -> Option<String> {
        self.commit_named(commits.id(commit))
    }

    pub fn commit_named(&self, id: &str) -> Option<String> {
        Some(format!("{}/commit/{}", self.base, revision(id)?))
    }

    /// GitHub and Gitea both lead from an issue's address to the pull request of that number.
    pub fn pull_request(&self, number: u64) -> String {
        format!("{}{number}", self.pull_requests())
    }

    /// What comes before a commit's id, before `OLD...NEW`, and before a pull request's number.
    pub fn prefixes(&self) -> [String; 3] {
        [format!("{}/commit/", self.base), format!("{}/compare/", self.base), self.pull_requests()]
    }

    fn pull_requests(&self) -> String {
        let kind = if self.base.ends_with("/-") { "merge_requests" } else { "issues" };
        // Through this host, a link leaves no mention on the pull request, which may be innocent.
        let base = self.base.replacen("https://github.com/", "https://redirect.github.com/", 1);
        format!("{base}/{kind}/")
    }

    pub fn diff(&self, commits: &Commits, range: CommitRange) -> Option<String> {
        let (from, to) = (revision(commits.id(range.last_good))?, revision(commits.id(range.first_bad))?);
        Some(format!("{}/compare/{from}...{to}", self.base))
    }
}

/// An id that git could not take for a hash or a tag, such as a time of day, would make a dead link.
fn revision(id: &str) -> Option<String> {
    let is_forbidden = |it: char| it.is_control() || " ~^:?*[\\".contains(it);
    let is_ref = (1..=LONGEST_REF).contains(&id.len()) && !id.contains(is_forbidden) && !id.contains("..");
    is_ref.then(|| url::encode_path(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(address: &str, kind: Option<SourceKind>, ids: [&str; 2]) -> Option<String> {
        let mut commits = Commits::default();
        let [last_good, first_bad] = ids.map(|id| commits.push(id, None));
        Source::new(address, kind)?.diff(&commits, CommitRange { last_good, first_bad })
    }

    #[test]
    fn each_forge_gets_its_own_shape() {
        for (address, kind, expected) in [
            ("https://github.com/a/b.git", None, "https://github.com/a/b/compare/v1...v2"),
            ("http://git.test:3000/a/b/", None, "http://git.test:3000/a/b/compare/v1...v2"),
            ("https://gitlab.com/a/b/c", None, "https://gitlab.com/a/b/c/-/compare/v1...v2"),
            ("https://git.test/a/b", Some(SourceKind::GitLab), "https://git.test/a/b/-/compare/v1...v2"),
            ("https://bot:secret@git.test/a/b?token=secret", None, "https://git.test/a/b/compare/v1...v2"),
            ("https://git.test/a (b)|c", None, "https://git.test/a%20%28b%29%7Cc/compare/v1...v2"),
        ] {
            assert_eq!(diff(address, kind, ["v1", "v2"]).as_deref(), Some(expected));
        }
    }

    #[test]
    fn only_web_addresses_and_possible_refs_are_linked() {
        for address in ["javascript://a/%0Aalert(1)", "git@github.com:a/b.git", "file:///a/b", "https:///a"] {
            assert_eq!(diff(address, None, ["v1", "v2"]), None, "{address}");
        }
        for id in ["2024-01-01T10:00:00Z", "row 7", "../../other", ""] {
            assert_eq!(diff("https://github.com/a/b", None, ["v1", id]), None, "{id}");
        }
    }
}
