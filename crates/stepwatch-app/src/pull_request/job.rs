//! What a CI job's variables say of the pull request that it is for, and of where it may push.

use std::path::PathBuf;
use std::{env, fs};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use stepwatch_forge::Token;

use super::Head;

#[derive(Debug, Default)]
pub struct Job {
    pub number: Option<u64>,
    /// The branch that the pull request is for.
    pub base: Option<String>,
    /// Not the commit that is checked out, which is often a merge made for the job.
    head: Option<Head>,
    /// In a `workflow_run` job, the commit of the run that started it. The forge vouches for this one.
    head_of_earlier_run: Option<Head>,
    pub(super) summary: Option<PathBuf>,
}

impl Job {
    pub fn from_environment() -> Self {
        let event = variable("GITHUB_EVENT_PATH").and_then(|path| fs::read(path).ok());
        let event: Value = event.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let hash = |value: &Value| value.as_str()?.parse().ok();

        let merge_request = variable("CI_MERGE_REQUEST_IID").and_then(|number| number.parse().ok());
        // GitLab sets the first only where the second is a merge.
        let merge_request_head = || {
            merge_request?;
            variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").or_else(|| variable("CI_COMMIT_SHA"))?.parse().ok()
        };
        Self {
            number: event["pull_request"]["number"].as_u64().or(merge_request),
            base: variable("GITHUB_BASE_REF")
                .or_else(|| variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"))
                .or_else(|| Some(event["pull_request"]["base"]["ref"].as_str()?.into())),
            head: hash(&event["pull_request"]["head"]["sha"]).or_else(merge_request_head),
            head_of_earlier_run: hash(&event["workflow_run"]["head_sha"]),
            summary: variable("GITHUB_STEP_SUMMARY").map(PathBuf::from),
        }
    }

    /// The commit that the job is about, if it is a pull request's job or follows one.
    pub fn head(&self) -> Option<&Head> {
        self.head.as_ref().or(self.head_of_earlier_run.as_ref())
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Makes git push to a GitLab job's project with the forge's token, which thus stays out of the checkout's files.
pub fn gitlab_push_variables(remote: &str) -> Result<Vec<(String, String)>, String> {
    let needed =
        |name: &str| variable(name).ok_or_else(|| format!("--push-with-forge-token needs {name} to be set"));
    let (project, token) = (needed("CI_PROJECT_URL")?, needed(Token::VARIABLE)?);
    let (scheme, place) = project.split_once("://").ok_or("CI_PROJECT_URL is no address")?;
    let token = utf8_percent_encode(token.trim(), NON_ALPHANUMERIC);
    // The runner may have given git settings of its own this way.
    let taken: u16 = variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
    Ok(vec![
        ("GIT_CONFIG_COUNT".into(), (u32::from(taken) + 1).to_string()),
        (format!("GIT_CONFIG_KEY_{taken}"), format!("remote.{remote}.pushurl")),
        (format!("GIT_CONFIG_VALUE_{taken}"), format!("{scheme}://oauth2:{token}@{place}.git")),
    ])
}
