//! GitLab's JSON.

use serde::Deserialize;
use serde_json::Value;

use crate::wire::Milestone;
use crate::{PullRequest, PullRequestState};

#[derive(Deserialize)]
pub(super) struct User {
    pub id: u64,
    pub username: String,
    pub public_email: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct WireIssue {
    pub iid: u64,
    pub web_url: String,
    pub title: String,
    pub description: Option<String>,
    pub author: Option<User>,
    pub state: String,
    pub discussion_locked: Option<bool>,
    pub labels: Vec<String>,
    #[serde(default)]
    pub assignees: Vec<User>,
    pub milestone: Option<Milestone>,
    pub moved_to_id: Option<u64>,
    pub updated_at: String,
    #[serde(default, rename = "_links")]
    pub links: Value,
}

#[derive(Deserialize)]
pub(super) struct Note {
    pub id: u64,
    pub body: Option<String>,
    pub author: Option<User>,
    pub system: bool,
}

#[derive(Deserialize)]
pub(super) struct MergeRequest {
    pub iid: u64,
    pub web_url: String,
    pub title: String,
    pub author: Option<User>,
    pub state: String,
    pub sha: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Upload {
    #[serde(default)]
    pub id: u64,
    pub url: String,
}

#[derive(Deserialize)]
pub(super) struct Diff {
    pub new_path: String,
}

impl From<MergeRequest> for PullRequest {
    fn from(wire: MergeRequest) -> Self {
        let state = match wire.state.as_str() {
            "merged" => PullRequestState::Merged,
            "closed" => PullRequestState::Closed,
            _ => PullRequestState::Open,
        };
        let MergeRequest { iid: number, web_url: url, title, author, sha, .. } = wire;
        Self { number, url, title, author: username(author), head: sha.unwrap_or_default(), state }
    }
}

pub(super) fn username(user: Option<User>) -> String {
    user.map(|user| user.username).unwrap_or_default()
}
