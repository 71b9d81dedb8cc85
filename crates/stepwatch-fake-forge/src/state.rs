//! What the forge holds, and what people can do to it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;

use crate::http::Request;
use crate::{BOT, MAINTAINER, STRANGER, STRANGER_TOKEN, TOKEN};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Push,
    /// May open issues and comment. Labels, assignees and milestones are dropped in silence.
    NoPush,
    /// As in a fork's job.
    ReadOnly,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Present,
    /// To `acme/other`, under the same number.
    Transferred,
    Deleted,
}

#[derive(Debug, Clone, Default)]
pub struct Issue {
    pub number: u64,
    pub author: String,
    pub title: String,
    pub body: String,
    pub open: bool,
    /// As GitHub spells it: `completed`, `not_planned`, `duplicate`, `reopened`.
    pub state_reason: Option<String>,
    pub locked: bool,
    pub fate: Fate,
    pub labels: Vec<String>,
    pub assignees: Vec<String>,
    pub milestone: Option<String>,
    pub comments: Vec<Comment>,
    pub updated: Timestamp,
}

impl Issue {
    pub fn close(&mut self, reason: &str) {
        (self.open, self.state_reason) = (false, Some(reason.into()));
    }
}

#[derive(Debug, Clone)]
pub struct Comment {
    pub id: u64,
    pub author: String,
    pub body: String,
}

#[derive(Debug, Clone, Default)]
pub struct PullRequest {
    pub number: u64,
    pub author: String,
    pub title: String,
    pub head: String,
    pub open: bool,
    pub merged: bool,
    pub locked: bool,
    pub comments: Vec<Comment>,
}

#[derive(Debug, Clone, Default)]
pub struct Commit {
    pub author: Option<String>,
    pub files: Vec<String>,
    pub pull_requests: Vec<u64>,
}

#[derive(Debug, Clone)]
pub struct Status {
    pub commit: String,
    /// As sent: GitHub's `failure` is GitLab's `failed`.
    pub state: String,
    pub name: String,
    pub description: String,
    pub url: Option<String>,
}

#[derive(Debug)]
pub struct State {
    /// Whose token `TOKEN` is. On GitHub, a login that ends in `[bot]` may not call `/user`.
    pub account: String,
    pub access: Access,
    pub has_issues: bool,
    /// GitHub redirects every request for a repository's old name.
    pub is_renamed: bool,
    pub largest_page: usize,
    /// Those who can be assigned.
    pub members: Vec<String>,
    pub labels: Vec<String>,
    pub milestones: Vec<String>,
    pub issues: Vec<Issue>,
    pub pull_requests: Vec<PullRequest>,
    /// By hash, in whichever repository is asked about.
    pub commits: BTreeMap<String, Commit>,
    /// By path, in whichever repository is asked about.
    pub files: BTreeMap<String, String>,
    pub statuses: Vec<Status>,
    /// The text of each file uploaded to GitLab.
    pub uploads: Vec<String>,
    pub(crate) root: String,
    last_comment: u64,
}

impl Default for State {
    fn default() -> Self {
        Self {
            account: BOT.into(),
            access: Access::Push,
            has_issues: true,
            is_renamed: false,
            largest_page: 100,
            members: vec![BOT.into(), MAINTAINER.into()],
            labels: Vec::new(),
            milestones: Vec::new(),
            issues: Vec::new(),
            pull_requests: Vec::new(),
            commits: BTreeMap::new(),
            files: BTreeMap::new(),
            statuses: Vec::new(),
            uploads: Vec::new(),
            root: String::new(),
            last_comment: 1000,
        }
    }
}

/// Who makes a request.
pub(crate) struct Caller {
    pub login: String,
    pub access: Access,
}

impl State {
    /// Gives its number.
    pub fn open_issue(&mut self, author: &str, title: &str, body: &str) -> u64 {
        let (number, updated) = (self.next_number(), Timestamp::now());
        let (author, title, body) = (author.into(), title.into(), body.into());
        self.issues.push(Issue { number, author, title, body, open: true, updated, ..Issue::default() });
        number
    }

    /// Gives its number.
    pub fn open_pull_request(&mut self, author: &str, head: &str) -> u64 {
        let (number, author, head, title) =
            (self.next_number(), author.into(), head.into(), "A change".into());
        self.pull_requests.push(PullRequest {
            number,
            author,
            head,
            title,
            open: true,
            ..PullRequest::default()
        });
        number
    }

    /// To read or to change, as a person would. It counts as updated.
    pub fn issue(&mut self, number: u64) -> &mut Issue {
        let issue = self.issues.iter_mut().find(|it| it.number == number).expect("an issue has this number");
        issue.updated = Timestamp::now();
        issue
    }

    pub fn pull_request(&mut self, number: u64) -> &mut PullRequest {
        self.pull_requests.iter_mut().find(|it| it.number == number).expect("a pull request has this number")
    }

    /// On an issue or a pull request.
    pub fn comment(&mut self, number: u64, author: &str, body: &str) -> Comment {
        self.last_comment += 1;
        let comment = Comment { id: self.last_comment, author: author.into(), body: body.into() };
        match self.find_pull_request(number) {
            Some(_) => self.pull_request(number).comments.push(comment.clone()),
            None => self.issue(number).comments.push(comment.clone()),
        }
        comment
    }

    fn next_number(&self) -> u64 {
        (self.issues.len() + self.pull_requests.len() + 1) as u64
    }

    pub(crate) fn caller(&self, request: &Request) -> Option<Caller> {
        match request.token() {
            TOKEN => Some(Caller { login: self.account.clone(), access: self.access }),
            STRANGER_TOKEN => Some(Caller { login: STRANGER.into(), access: Access::NoPush }),
            _ => None,
        }
    }

    pub(crate) fn find_issue(&self, number: u64) -> Option<&Issue> {
        self.issues.iter().find(|it| it.number == number)
    }

    pub(crate) fn find_pull_request(&self, number: u64) -> Option<&PullRequest> {
        self.pull_requests.iter().find(|it| it.number == number)
    }

    /// The comments of an issue or a pull request, and whether it is locked.
    pub(crate) fn thread(&self, number: u64) -> Option<(&[Comment], bool)> {
        let of_issue = self.find_issue(number).map(|it| (&*it.comments, it.locked));
        of_issue.or(self.find_pull_request(number).map(|it| (&*it.comments, it.locked)))
    }

    /// The list that holds a comment, and its place there.
    pub(crate) fn place_of_comment(&mut self, id: &str) -> Option<(&mut Vec<Comment>, usize)> {
        let of_issues = self.issues.iter_mut().map(|it| &mut it.comments);
        let mut lists = of_issues.chain(self.pull_requests.iter_mut().map(|it| &mut it.comments));
        lists.find_map(|list| list.iter().position(|it| it.id.to_string() == id).map(|at| (list, at)))
    }

    /// There is nothing if the label does not exist.
    pub(crate) fn delete_label(&mut self, name: &str) -> Option<()> {
        self.labels.iter().position(|label| label == name).map(|place| drop(self.labels.remove(place)))
    }

    pub(crate) fn add_labels(&mut self, number: u64, labels: &[String]) {
        extend(&mut self.labels, labels);
        extend(&mut self.issue(number).labels, labels);
    }

    pub(crate) fn add_status(&mut self, commit: &str, body: &Value) {
        let field = |name: &str| text(&body[name]).unwrap_or_default();
        self.statuses.push(Status {
            commit: commit.into(),
            state: field("state"),
            name: field("context"),
            description: field("description"),
            url: text(&body["target_url"]),
        });
    }

    /// Milestones are numbered from 1.
    pub(crate) fn milestone(&self, number: &Value) -> Option<String> {
        self.milestones.get(usize::try_from(number.as_u64()?).ok()?.checked_sub(1)?).cloned()
    }
}

pub(crate) fn extend(names: &mut Vec<String>, more: &[String]) {
    for name in more {
        if !names.contains(name) {
            names.push(name.clone());
        }
    }
}

/// Counts from 1. A name that a test has put on an issue alone gets 0.
pub(crate) fn id_of(names: &[String], name: &str) -> usize {
    names.iter().position(|it| it == name).map_or(0, |at| at + 1)
}

pub(crate) fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

pub(crate) fn is_longer(value: &Value, limit: usize) -> bool {
    value.as_str().is_some_and(|text| text.chars().count() > limit)
}

pub(crate) fn is_updated_since(issue: &Issue, time: Option<&str>) -> bool {
    time.is_none_or(|time| issue.updated >= time.parse::<Timestamp>().expect("a time in ISO 8601"))
}
