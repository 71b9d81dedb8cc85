//! GitHub's REST API, version 2022-11-28.

use std::cell::RefCell;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::accounts::GITHUB_ACTIONS;
use crate::error::{ForgeError, Result, if_allowed, if_found};
use crate::transport::{Method, Request, Scope, Transport, encode, encode_path};
use crate::turn::reserve_unique_label;
use crate::types::{missing, same_name};
use crate::wire::{Label, Milestone, Repository, User, WireComment, WireCommit, WireIssue, WirePullRequest};
use crate::{
    Attachment, CloseReason, Comment, Commit, CreatedIssue, Forge, Issue, IssueEdit, IssueLookup, NewIssue,
    PullRequest, Reservation, Status, Thread, common,
};

const MAX_ASSIGNEES: usize = 10;

pub(crate) struct GitHub {
    transport: Transport,
    known_labels: RefCell<Vec<String>>,
}

impl GitHub {
    pub fn new(transport: Transport) -> Self {
        Self { transport, known_labels: RefCell::default() }
    }

    fn url(&self, path: &str) -> String {
        self.url_in(&self.destination().repository, path)
    }

    fn url_in(&self, repository: &str, path: &str) -> String {
        format!("{}/repos/{}{path}", self.destination().api, encode_path(repository))
    }

    fn identify(&self) -> Result<()> {
        let request = Request::get(format!("{}/user", self.destination().api)).needing(Scope::Account);
        self.transport.accounts.identify(|| match self.transport.read::<User>(request) {
            Err(refusal @ ForgeError::Permission { .. }) => self.installation_login()?.ok_or(refusal),
            user => Ok(user?.login),
        })
    }

    /// The tokens of Actions and of Apps may not call `/user`, but GraphQL names them.
    fn installation_login(&self) -> Result<Option<String>> {
        let api = &self.destination().api;
        let url = format!("{}/graphql", api.strip_suffix("/v3").unwrap_or(api));
        let reply = if_allowed(self.transport.read::<Value>(Request::query(url, "{ viewer { login } }")))?;
        let viewer = &reply.unwrap_or_default()["data"]["viewer"];
        Ok(match viewer["login"].as_str() {
            Some(login) => Some(format!("{}[bot]", login.trim_end_matches("[bot]"))),
            None => self.destination().is_in_job.then(|| GITHUB_ACTIONS.into()),
        })
    }

    fn patch(&self, number: u64, body: Value) -> Result<()> {
        self.transport.change(Request::set(Method::PATCH, self.url(&format!("/issues/{number}")), body))
    }

    fn issues_disabled(&self) -> ForgeError {
        ForgeError::IssuesDisabled { repository: self.destination().repository.clone() }
    }

    fn repository(&self) -> Result<Repository> {
        self.transport.read(Request::get(self.url("")))
    }

    fn usable_labels(&self, names: &[String]) -> Result<Vec<String>> {
        let mut usable = Vec::new();
        for name in names.iter().filter(|name| name.chars().count() <= self.limits().label) {
            if !self.known_labels.borrow().contains(name) {
                self.create_label_if_missing(name)?;
                self.known_labels.borrow_mut().push(name.clone());
            }
            usable.push(name.clone());
        }
        Ok(usable)
    }

    fn create_label_if_missing(&self, name: &str) -> Result<()> {
        let lookup = Request::get(self.url(&format!("/labels/{}", encode(name))));
        if if_allowed(self.transport.send(&lookup))?.is_none() {
            // GitHub refuses a second label of one name, so this is safe to repeat.
            let body = json!({ "name": name, "color": common::LABEL_COLOR });
            if_allowed(self.transport.change(Request::set(Method::POST, self.url("/labels"), body)))?;
        }
        Ok(())
    }

    /// One login that cannot be assigned would fail the whole request.
    fn assignable(&self, logins: &[String]) -> Result<Vec<String>> {
        let mut assignable = Vec::new();
        for login in logins {
            let check = Request::get(self.url(&format!("/assignees/{}", encode(login))));
            if if_allowed(self.transport.send(&check))?.is_some() || self.transport.is_offline() {
                assignable.push(login.clone());
            }
        }
        assignable.truncate(MAX_ASSIGNEES);
        Ok(assignable)
    }

    fn milestone(&self, title: Option<&str>) -> Result<Option<Milestone>> {
        let Some(title) = title else { return Ok(None) };
        let request = Request::get(self.url("/milestones?per_page=100"));
        let all = if_allowed(self.transport.list::<Milestone>(request))?;
        Ok(all.into_iter().flatten().find(|milestone| same_name(&milestone.title, title)))
    }
}

impl Forge for GitHub {
    fn transport(&self) -> &Transport {
        &self.transport
    }

    fn our_issues(&self, updated_since: Option<Timestamp>) -> Result<Vec<Issue>> {
        self.identify()?;
        let since = common::time_filter("since", updated_since);
        let mut issues: Vec<WireIssue> = Vec::new();
        for login in self.transport.accounts.logins() {
            // Oldest first, so that an issue opened meanwhile shifts no page.
            let query =
                format!("state=all&creator={}&sort=created&direction=asc&per_page=100", encode(&login));
            match self.transport.list(Request::get(self.url(&format!("/issues?{query}{since}")))) {
                Err(ForgeError::Refused { status: 410, .. }) => return Err(self.issues_disabled()),
                // No such account, as on a server without Actions.
                Err(ForgeError::Refused { status: 422, message, .. }) if message.contains("creator") => {}
                listed => issues.extend(listed?),
            }
        }
        let issues = issues.into_iter().filter(|issue| !issue.is_pull_request());
        Ok(common::ours_in_order(issues.map(|issue| issue.into_issue(&self.transport.accounts))))
    }

    fn issue(&self, number: u64) -> Result<IssueLookup> {
        self.identify()?;
        let request = Request::get(self.url(&format!("/issues/{number}")));
        let reply = match self.transport.send(&request) {
            Err(ForgeError::NotRead) => return Ok(IssueLookup::Unknown),
            Err(ForgeError::NotFound { .. } | ForgeError::Refused { status: 410, .. }) => {
                let has_issues = self.repository()?.has_issues;
                return if has_issues { Ok(IssueLookup::Deleted) } else { Err(self.issues_disabled()) };
            }
            reply => reply?,
        };
        let issue: WireIssue = self.transport.parse(&request, &reply)?;
        // A renamed repository redirects too.
        if reply.was_redirected && issue.repository_url != Some(self.repository()?.url) {
            return Ok(IssueLookup::Transferred { url: issue.html_url });
        }
        if issue.is_pull_request() {
            return Ok(IssueLookup::Deleted);
        }
        Ok(IssueLookup::Present(Box::new(issue.into_issue(&self.transport.accounts))))
    }

    fn create_issue(&self, wanted: &NewIssue) -> Result<CreatedIssue> {
        let milestone = self.milestone(wanted.milestone.as_deref())?;
        let sent = NewIssue {
            labels: self.usable_labels(&wanted.labels)?,
            assignees: self.assignable(&wanted.assignees)?,
            milestone: milestone.as_ref().map(|milestone| milestone.title.clone()),
            ..wanted.clone()
        };
        let body = json!({
            "title": sent.title,
            "body": sent.body,
            "labels": sent.labels,
            "assignees": sent.assignees,
            "milestone": milestone.and_then(|milestone| milestone.number),
        });
        let reply = match self.transport.write::<WireIssue>(Request::create(self.url("/issues"), body)) {
            Err(ForgeError::Refused { status: 410, .. }) => return Err(self.issues_disabled()),
            reply => reply?.map(|issue| issue.into_issue(&self.transport.accounts)),
        };
        Ok(CreatedIssue::new(wanted, common::own_issue(reply, sent, &self.transport)))
    }

    fn edit_issue(&self, number: u64, edit: IssueEdit<'_>) -> Result<()> {
        self.patch(number, json!({ "title": edit.title, "body": edit.body }))
    }

    fn close_issue(&self, number: u64, reason: CloseReason) -> Result<()> {
        let close = |reason| self.patch(number, json!({ "state": "closed", "state_reason": reason }));
        match reason {
            CloseReason::Completed => close("completed"),
            CloseReason::NotPlanned => close("not_planned"),
            CloseReason::Duplicate => match close("duplicate") {
                // Older Enterprise Servers lack this reason.
                Err(ForgeError::Refused { status: 422, .. }) => close("not_planned"),
                closed => closed,
            },
        }
    }

    fn reopen_issue(&self, number: u64) -> Result<()> {
        self.patch(number, json!({ "state": "open", "state_reason": "reopened" }))
    }

    fn add_labels(&self, number: u64, labels: &[String]) -> Result<Vec<String>> {
        let usable = self.usable_labels(labels)?;
        if usable.is_empty() {
            return Ok(labels.to_vec());
        }
        let url = self.url(&format!("/issues/{number}/labels"));
        let request = Request::set(Method::POST, url, json!({ "labels": usable }));
        let present = match self.transport.write::<Vec<Label>>(request) {
            Err(ForgeError::Permission { .. }) => Vec::new(),
            reply => reply?.map_or(usable, |labels| labels.into_iter().map(|label| label.name).collect()),
        };
        Ok(missing(labels, &present))
    }

    fn remove_label(&self, number: u64, label: &str) -> Result<()> {
        let url = self.url(&format!("/issues/{number}/labels/{}", encode(label)));
        if_found(self.transport.change(Request::delete(url))).map(drop)
    }

    fn reserve_label(&self, name: &str) -> Result<Reservation> {
        reserve_unique_label(&self.transport, self.url("/labels"), name, common::LABEL_COLOR)
    }

    fn delete_label(&self, name: &str) -> Result<()> {
        if_allowed(self.transport.change(Request::delete(self.url(&format!("/labels/{}", encode(name))))))
            .map(drop)
    }

    fn add_assignees(&self, number: u64, logins: &[String]) -> Result<Vec<String>> {
        let assignable = self.assignable(logins)?;
        if assignable.is_empty() {
            return Ok(logins.to_vec());
        }
        let url = self.url(&format!("/issues/{number}/assignees"));
        let reply: Option<WireIssue> =
            self.transport.write(Request::set(Method::POST, url, json!({ "assignees": assignable })))?;
        Ok(missing(
            logins,
            &reply.map_or(assignable, |issue| issue.into_issue(&self.transport.accounts).assignees),
        ))
    }

    fn comments(&self, thread: Thread) -> Result<Vec<Comment>> {
        self.identify()?;
        let url = self.url(&format!("/issues/{}/comments?per_page=100", thread.number()));
        let comments: Vec<WireComment> = self.transport.list(Request::get(url).needing(scope_of(thread)))?;
        Ok(comments.into_iter().map(|comment| comment.into_comment(&self.transport.accounts)).collect())
    }

    fn comment(&self, thread: Thread, body: &str) -> Result<Comment> {
        let url = self.url(&format!("/issues/{}/comments", thread.number()));
        let request = Request::create(url, json!({ "body": body })).needing(scope_of(thread));
        let reply =
            self.transport.write::<WireComment>(request)?.map(|it| it.into_comment(&self.transport.accounts));
        Ok(common::own_comment(reply, body, &self.transport))
    }

    fn edit_comment(&self, thread: Thread, id: u64, body: &str) -> Result<()> {
        let url = self.url(&format!("/issues/comments/{id}"));
        let request = Request::set(Method::PATCH, url, json!({ "body": body }));
        self.transport.change(request.needing(scope_of(thread)))
    }

    fn delete_comment(&self, thread: Thread, id: u64) -> Result<()> {
        let request = Request::delete(self.url(&format!("/issues/comments/{id}")));
        if_found(self.transport.change(request.needing(scope_of(thread)))).map(drop)
    }

    fn upload_graph(&self, _issue: u64, _file_name: &str, _svg: &str) -> Result<Option<Attachment>> {
        Ok(None)
    }

    fn commit(&self, repository: &str, hash: &str) -> Result<Option<Commit>> {
        let request = Request::get(self.url_in(repository, &format!("/commits/{}", encode(hash))));
        Ok(if_allowed(self.transport.read::<WireCommit>(request.needing(Scope::Contents)))?.map(Into::into))
    }

    fn pull_requests_of(&self, repository: &str, hash: &str) -> Result<Vec<PullRequest>> {
        let url = self.url_in(repository, &format!("/commits/{}/pulls?per_page=100", encode(hash)));
        let listed = if_allowed(self.transport.list::<WirePullRequest>(Request::get(url)))?;
        Ok(listed.into_iter().flatten().map(Into::into).collect())
    }

    fn file(&self, repository: &str, path: &str) -> Result<Option<String>> {
        let url = self.url_in(repository, &format!("/contents/{}", encode_path(path)));
        let request = Request::get(url).accepting("application/vnd.github.raw+json");
        Ok(if_allowed(self.transport.send(&request))?.map(|reply| reply.text().into_owned()))
    }

    fn pull_request(&self, number: u64) -> Result<PullRequest> {
        let request = Request::get(self.url(&format!("/pulls/{number}"))).needing(Scope::PullRequests);
        self.transport.read::<WirePullRequest>(request).map(Into::into)
    }

    fn set_status(&self, hash: &str, status: &Status) -> Result<()> {
        let url = self.url(&format!("/statuses/{}", encode(hash)));
        let body = common::status_body(status, "failure");
        self.transport.change(Request::set(Method::POST, url, body).needing(Scope::Statuses))
    }
}

fn scope_of(thread: Thread) -> Scope {
    match thread {
        Thread::Issue(_) => Scope::Issues,
        Thread::PullRequest(_) => Scope::PullRequests,
    }
}
