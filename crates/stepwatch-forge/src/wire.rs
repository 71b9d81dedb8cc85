//! The JSON of GitHub, which Gitea follows closely.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::accounts::Accounts;
use crate::common::text;
use crate::{Attachment, CloseReason, Comment, Commit, Issue, PullRequest, PullRequestState};

#[derive(Deserialize)]
pub(crate) struct User {
    pub login: String,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Label {
    pub id: u64,
    pub name: String,
}

#[derive(Deserialize)]
pub(crate) struct Milestone {
    pub id: u64,
    /// What GitHub takes in place of the id.
    pub number: Option<u64>,
    pub title: String,
}

#[derive(Deserialize)]
pub(crate) struct Repository {
    pub url: String,
    pub has_issues: bool,
}

#[derive(Deserialize)]
pub(crate) struct Asset {
    id: u64,
    name: String,
    browser_download_url: String,
}

impl From<Asset> for Attachment {
    fn from(asset: Asset) -> Self {
        Self { id: asset.id, name: asset.name, url: asset.browser_download_url }
    }
}

#[derive(Deserialize)]
pub(crate) struct WireIssue {
    number: u64,
    pub html_url: String,
    pub repository_url: Option<String>,
    title: String,
    body: Option<String>,
    user: Option<User>,
    state: String,
    state_reason: Option<String>,
    #[serde(alias = "is_locked")]
    locked: bool,
    labels: Option<Vec<Label>>,
    assignees: Option<Vec<User>>,
    milestone: Option<Milestone>,
    assets: Option<Vec<Asset>>,
    updated_at: String,
    pull_request: Option<IgnoredAny>,
}

impl WireIssue {
    pub fn is_pull_request(&self) -> bool {
        self.pull_request.is_some()
    }

    pub fn into_issue(self, accounts: &Accounts) -> Issue {
        let open = self.state == "open";
        Issue {
            number: self.number,
            url: self.html_url,
            title: self.title,
            body: text(self.body),
            author: accounts.author(login(self.user)),
            open,
            close_reason: match self.state_reason.as_deref().filter(|_| !open) {
                Some("completed") => Some(CloseReason::Completed),
                Some("not_planned") => Some(CloseReason::NotPlanned),
                Some("duplicate") => Some(CloseReason::Duplicate),
                _ => None,
            },
            transferred: false,
            locked: self.locked,
            labels: self.labels.into_iter().flatten().map(|label| label.name).collect(),
            assignees: self.assignees.into_iter().flatten().map(|user| user.login).collect(),
            milestone: self.milestone.map(|milestone| milestone.title),
            attachments: self.assets.into_iter().flatten().map(Attachment::from).collect(),
            updated: self.updated_at.parse().unwrap_or_default(),
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct WireComment {
    id: u64,
    html_url: String,
    user: Option<User>,
    body: Option<String>,
}

impl WireComment {
    pub fn into_comment(self, accounts: &Accounts) -> Comment {
        let author = accounts.author(login(self.user));
        Comment { id: self.id, url: self.html_url, author, body: text(self.body) }
    }
}

#[derive(Deserialize)]
pub(crate) struct WirePullRequest {
    number: u64,
    html_url: String,
    title: String,
    user: Option<User>,
    state: String,
    merged_at: Option<String>,
    head: Head,
}

#[derive(Deserialize)]
struct Head {
    sha: String,
}

impl From<WirePullRequest> for PullRequest {
    fn from(wire: WirePullRequest) -> Self {
        let state = match (wire.state.as_str(), wire.merged_at) {
            ("open", _) => PullRequestState::Open,
            (_, Some(_)) => PullRequestState::Merged,
            (_, None) => PullRequestState::Closed,
        };
        let WirePullRequest { number, html_url: url, title, user, head, .. } = wire;
        Self { number, url, title, author: login(user), head: head.sha, state }
    }
}

#[derive(Deserialize)]
pub(crate) struct WireCommit {
    /// A user, null or an empty object.
    #[serde(default)]
    author: Value,
    files: Option<Vec<ChangedFile>>,
}

#[derive(Deserialize)]
struct ChangedFile {
    filename: String,
}

impl From<WireCommit> for Commit {
    fn from(wire: WireCommit) -> Self {
        Self {
            author: wire.author["login"].as_str().filter(|login| !login.is_empty()).map(str::to_owned),
            files: wire.files.into_iter().flatten().map(|file| file.filename).collect(),
        }
    }
}

/// A deleted account has no login.
fn login(user: Option<User>) -> String {
    user.map(|user| user.login).unwrap_or_default()
}
