//! What a forge holds, in the same shape for each.

use jiff::Timestamp;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Author {
    pub login: String,
    /// Whether stepwatch writes, or wrote, under this account.
    pub trusted: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Issue {
    pub number: u64,
    pub url: String,
    pub title: String,
    /// Lines end in `\n`, also after an edit in a browser. A forge may trim the ends.
    pub body: String,
    pub author: Author,
    pub open: bool,
    /// GitHub records every reason, GitLab only duplicates and Gitea none.
    pub close_reason: Option<CloseReason>,
    /// GitLab keeps a closed copy of a transferred issue, and lists it.
    pub transferred: bool,
    pub locked: bool,
    pub labels: Vec<String>,
    pub assignees: Vec<String>,
    pub milestone: Option<String>,
    /// Only Gitea ties uploads to an issue.
    pub attachments: Vec<Attachment>,
    pub updated: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CloseReason {
    Completed,
    NotPlanned,
    Duplicate,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IssueLookup {
    Present(Box<Issue>),
    /// `url` is the new address, or the old one where the token may not see the new.
    Transferred {
        url: String,
    },
    /// Deleted, or moved out of sight, while the repository's issues can still be read.
    Deleted,
    /// Only in a dry run that cannot read the forge.
    Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NewIssue {
    pub title: String,
    pub body: String,
    pub labels: Vec<String>,
    pub assignees: Vec<String>,
    /// The title of an open milestone.
    pub milestone: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CreatedIssue {
    pub issue: Issue,
    pub dropped: Dropped,
}

impl CreatedIssue {
    pub(crate) fn new(wanted: &NewIssue, issue: Issue) -> Self {
        let dropped = Dropped {
            labels: missing(&wanted.labels, &issue.labels),
            assignees: missing(&wanted.assignees, &issue.assignees),
            milestone: wanted.milestone.clone().filter(|_| issue.milestone.is_none()),
        };
        Self { issue, dropped }
    }
}

/// What was asked for and is not on the issue: it is unknown, or the token lacks push access.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Dropped {
    pub labels: Vec<String>,
    pub assignees: Vec<String>,
    pub milestone: Option<String>,
}

impl Dropped {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// `None` leaves a part as it is.
#[derive(Debug, Clone, Copy, Default)]
pub struct IssueEdit<'a> {
    pub title: Option<&'a str>,
    pub body: Option<&'a str>,
}

/// What a comment is on. GitLab numbers the two apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Thread {
    Issue(u64),
    PullRequest(u64),
}

impl Thread {
    pub fn number(self) -> u64 {
        let (Self::Issue(number) | Self::PullRequest(number)) = self;
        number
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comment {
    /// A later comment has a larger id.
    pub id: u64,
    pub url: String,
    pub author: Author,
    pub body: String,
}

/// What came of trying to be the one who creates a label.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reservation {
    Ours,
    /// It exists, or the reply was lost.
    Taken,
    NotAllowed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attachment {
    pub id: u64,
    pub name: String,
    /// The address to embed. GitLab's is relative to the project.
    pub url: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PullRequest {
    pub number: u64,
    pub url: String,
    pub title: String,
    pub author: String,
    /// The full hash of its newest commit.
    pub head: String,
    pub state: PullRequestState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PullRequestState {
    Open,
    Merged,
    Closed,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Commit {
    /// The login, where the forge knows the author's address.
    pub author: Option<String>,
    /// Paths from the repository's root. GitHub gives the first 300.
    pub files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    pub state: StatusState,
    /// A status replaces an earlier one of the same name.
    pub name: String,
    pub description: String,
    pub url: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StatusState {
    Success,
    Failure,
}

/// Forges ignore case in logins, and GitHub in labels too.
pub(crate) fn same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

pub(crate) fn missing(wanted: &[String], present: &[String]) -> Vec<String> {
    wanted.iter().filter(|name| !present.iter().any(|other| same_name(name, other))).cloned().collect()
}
