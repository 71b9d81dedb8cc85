//! What a CI job's variables say it is building. Gitea and Forgejo set GitHub's.

use serde_json::Value;
use stepwatch_formats::parse_time;
use stepwatch_model::Timestamp;

use crate::stored::branches::PULL_REQUEST;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Job {
    pub commit: String,
    /// Of a pull request, whose job may have a merge or the base for its own commit.
    pub request_head: Option<String>,
    pub time: Option<Timestamp>,
    pub subject: Option<String>,
    /// A tag's job has none.
    pub branch: Option<String>,
    pub default_branch: Option<String>,
}

type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Job {
    pub fn from_environment() -> Option<Self> {
        Self::from(&|name| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|it| !it.is_empty())
        })
    }

    fn from(variable: Variables) -> Option<Self> {
        ["GITHUB", "GITEA"]
            .into_iter()
            .find_map(|prefix| Self::actions(prefix, variable))
            .or_else(|| Self::gitlab(variable))
    }

    fn actions(prefix: &str, variable: Variables) -> Option<Self> {
        let variable = |name: &str| variable(&format!("{prefix}_{name}"));
        let commit = variable("SHA")?;
        let event = variable("EVENT_PATH").and_then(|path| std::fs::read(path).ok());
        let event: Value = event.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let text = |pointer: &str| event.pointer(pointer).and_then(Value::as_str);
        let pushed = |pointer: &str| text(pointer).filter(|_| text("/head_commit/id") == Some(&commit));

        let reference = variable("REF").unwrap_or_default();
        // `pull_request_target` has the base branch for its reference, yet may check out the fork's code.
        let request = variable("HEAD_REF").filter(|_| !reference.starts_with("refs/pull/")).map(|head| {
            let number = event.pointer("/pull_request/number").and_then(Value::as_u64);
            format!("{PULL_REQUEST}{}", number.map_or(head, |number| number.to_string()))
        });
        let is_tag = reference.starts_with("refs/tags/") || variable("REF_TYPE").as_deref() == Some("tag");
        let branch = Some(reference).filter(|it| !it.is_empty()).or_else(|| variable("REF_NAME"));
        Some(Self {
            request_head: text("/pull_request/head/sha").map(str::to_owned),
            time: pushed("/head_commit/timestamp").and_then(parse_time),
            subject: pushed("/head_commit/message").and_then(|it| it.lines().next()).map(str::to_owned),
            branch: request.or(branch.filter(|_| !is_tag)),
            default_branch: text("/repository/default_branch").map(str::to_owned),
            commit,
        })
    }

    fn gitlab(variable: Variables) -> Option<Self> {
        let request = variable("CI_MERGE_REQUEST_IID").or_else(|| variable("CI_EXTERNAL_PULL_REQUEST_IID"));
        let reference = || variable("CI_COMMIT_REF_NAME").filter(|_| variable("CI_COMMIT_TAG").is_none());
        let branch = || variable("CI_COMMIT_BRANCH").or_else(reference);
        Some(Self {
            commit: variable("CI_COMMIT_SHA")?,
            request_head: variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
            time: variable("CI_COMMIT_TIMESTAMP").and_then(|time| parse_time(&time)),
            subject: variable("CI_COMMIT_TITLE"),
            branch: request.map(|number| format!("{PULL_REQUEST}{number}")).or_else(branch),
            default_branch: variable("CI_DEFAULT_BRANCH"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn branch(variables: &str) -> Option<String> {
        let variable = |name: &str| {
            variables
                .split(' ')
                .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
                .map(str::to_owned)
        };
        Job::from(&variable).unwrap().branch
    }

    #[test]
    fn each_kind_of_job_names_its_branch() {
        for (variables, expected) in [
            ("GITHUB_SHA=a GITHUB_REF=refs/heads/v2", Some("refs/heads/v2")),
            ("GITHUB_SHA=a GITHUB_REF=refs/pull/7/merge GITHUB_HEAD_REF=main", Some("refs/pull/7/merge")),
            ("GITHUB_SHA=a GITHUB_REF=refs/heads/main GITHUB_HEAD_REF=main", Some("pull/main")),
            ("GITHUB_SHA=a GITHUB_REF=refs/tags/v1 GITHUB_REF_NAME=v1", None),
            ("GITEA_SHA=a GITEA_REF_NAME=v2", Some("v2")),
            ("CI_COMMIT_SHA=a CI_COMMIT_BRANCH=v2", Some("v2")),
            ("CI_COMMIT_SHA=a CI_COMMIT_REF_NAME=main CI_MERGE_REQUEST_IID=7", Some("pull/7")),
            ("CI_COMMIT_SHA=a CI_COMMIT_REF_NAME=v1 CI_COMMIT_TAG=v1", None),
        ] {
            assert_eq!(branch(variables).as_deref(), expected, "{variables}");
        }
    }
}
