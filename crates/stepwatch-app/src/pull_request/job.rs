//! What a CI job's variables say of the pull request that it is for.

use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;

use super::Head;

#[derive(Debug, Default)]
pub struct Job {
    pub number: Option<u64>,
    /// Not the commit that is checked out, which is often a merge made for the job.
    head: Option<Head>,
    /// In a `workflow_run` job, the commit of the run that started it. The forge vouches for this one.
    head_of_earlier_run: Option<Head>,
    pub(super) summary: Option<PathBuf>,
}

impl Job {
    pub fn from_environment() -> Self {
        let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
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
