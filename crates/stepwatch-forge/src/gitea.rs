//! Gitea's API, version 1.

use std::cell::RefCell;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::error::{ForgeError, Result, if_allowed, if_found};
use crate::transport::{Method, Request, Scope, Transport, encode, encode_path};
use crate::types::{missing, same_name};
use crate::wire::{
    Asset, Label, Milestone, Repository, User, WireComment, WireCommit, WireIssue, WirePullRequest,
};
use crate::{
    Attachment, CloseReason, Comment, Commit, CreatedIssue, Destination, Forge, Issue, IssueEdit,
    IssueLookup, NewIssue, PullRequest, Reservation, Status, Thread, common,
};

pub(crate) struct Gitea {
    transport: Transport,
    known_labels: RefCell<Vec<Label>>,
}

impl Gitea {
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
        self.transport.accounts.identify(|| Ok(self.transport.read::<User>(request)?.login))
    }

    fn patch(&self, number: u64, body: Value) -> Request {
        Request::set(Method::PATCH, self.url(&format!("/issues/{number}")), body)
    }

    fn check_issues_enabled(&self) -> Result<()> {
        match if_allowed(self.transport.read(Request::get(self.url(""))))? {
            Some(Repository { has_issues: false, .. }) => {
                Err(ForgeError::IssuesDisabled { repository: self.destination().repository.clone() })
            }
            _ => Ok(()),
        }
    }

    /// Gitea answers 404 where issues are turned off.
    fn explain(&self, error: ForgeError) -> ForgeError {
        match error {
            ForgeError::NotFound { .. } => self.check_issues_enabled().err().unwrap_or(error),
            other => other,
        }
    }

    /// The repository's labels, then its organisation's.
    fn list_labels(&self) -> Result<Vec<Label>> {
        let Destination { api, repository, .. } = self.destination();
        let owner = repository.split('/').next().unwrap_or_default();
        let mut labels = Vec::new();
        for url in [self.url("/labels?limit=50"), format!("{api}/orgs/{owner}/labels?limit=50")] {
            labels.extend(if_allowed(self.transport.list::<Label>(Request::get(url)))?.unwrap_or_default());
        }
        Ok(labels)
    }

    fn usable_labels(&self, names: &[String]) -> Result<Vec<Label>> {
        let mut usable: Vec<Label> = Vec::new();
        for name in names.iter().filter(|name| name.chars().count() <= self.limits().label) {
            let mut known = self.known_labels.borrow_mut();
            if oldest_named(&known, name).is_none() {
                known.extend(self.list_labels()?);
            }
            if oldest_named(&known, name).is_none() {
                known.extend(self.create_label(name)?.map(|(label, _)| label));
            }
            let label = oldest_named(&known, name);
            usable.extend(label.filter(|label| usable.iter().all(|other| other.id != label.id)));
        }
        Ok(usable)
    }

    /// Gitea takes the same name twice, so the loser of a race removes its own.
    fn create_label(&self, name: &str) -> Result<Option<(Label, Reservation)>> {
        let body = json!({ "name": name, "color": format!("#{}", common::LABEL_COLOR) });
        let created: Label =
            match if_allowed(self.transport.write(Request::create(self.url("/labels"), body))) {
                Ok(Some(Some(label))) => label,
                Ok(Some(None)) => {
                    return Ok(Some((
                        Label { id: self.transport.make_up_number(), name: name.into() },
                        Reservation::Ours,
                    )));
                }
                Ok(None) => return Ok(None),
                Err(ForgeError::MayHaveHappened { .. }) => {
                    return Ok(
                        oldest_named(&self.list_labels()?, name).map(|label| (label, Reservation::Taken))
                    );
                }
                Err(error) => return Err(error),
            };
        let Some(older) = oldest_named(&self.list_labels()?, name).filter(|label| label.id < created.id)
        else {
            return Ok(Some((created, Reservation::Ours)));
        };
        if_allowed(self.transport.change(Request::delete(self.url(&format!("/labels/{}", created.id)))))?;
        Ok(Some((older, Reservation::Taken)))
    }

    /// One login that cannot be assigned would fail the whole request.
    fn assignable(&self, logins: &[String]) -> Result<Vec<String>> {
        if logins.is_empty() {
            return Ok(Vec::new());
        }
        let users = if_allowed(self.transport.list::<User>(Request::get(self.url("/assignees"))))?;
        let is_listed = |login: &str| users.iter().flatten().any(|user| same_name(&user.login, login));
        Ok(logins.iter().filter(|login| self.transport.is_offline() || is_listed(login)).cloned().collect())
    }

    fn milestone(&self, title: Option<&str>) -> Result<Option<Milestone>> {
        let Some(title) = title else { return Ok(None) };
        let all =
            if_allowed(self.transport.list::<Milestone>(Request::get(self.url("/milestones?limit=50"))))?;
        Ok(all.into_iter().flatten().find(|milestone| same_name(&milestone.title, title)))
    }
}

fn oldest_named(labels: &[Label], name: &str) -> Option<Label> {
    labels.iter().filter(|label| same_name(&label.name, name)).min_by_key(|label| label.id).cloned()
}

impl Forge for Gitea {
    fn transport(&self) -> &Transport {
        &self.transport
    }

    fn our_issues(&self, updated_since: Option<Timestamp>) -> Result<Vec<Issue>> {
        self.identify()?;
        // `created_by` takes only a stored user, which the CI account is not.
        let since = common::time_filter("since", updated_since);
        let request = Request::get(self.url(&format!("/issues?state=all&type=issues&limit=50{since}")));
        let issues: Vec<WireIssue> = self.transport.list(request).map_err(|error| self.explain(error))?;
        let issues = issues.into_iter().filter(|issue| !issue.is_pull_request());
        Ok(common::ours_in_order(issues.map(|issue| issue.into_issue(&self.transport.accounts))))
    }

    fn issue(&self, number: u64) -> Result<IssueLookup> {
        self.identify()?;
        match self.transport.read::<WireIssue>(Request::get(self.url(&format!("/issues/{number}")))) {
            Ok(issue) if issue.is_pull_request() => Ok(IssueLookup::Deleted),
            Ok(issue) => Ok(IssueLookup::Present(Box::new(issue.into_issue(&self.transport.accounts)))),
            Err(ForgeError::NotRead) => Ok(IssueLookup::Unknown),
            Err(ForgeError::NotFound { .. }) => {
                let any_issue = Request::get(self.url("/issues?type=issues&limit=1"));
                self.transport.send(&any_issue).map_err(|error| self.explain(error))?;
                Ok(IssueLookup::Deleted)
            }
            Err(error) => Err(error),
        }
    }

    fn create_issue(&self, wanted: &NewIssue) -> Result<CreatedIssue> {
        // An administrator could still create one, which nobody would ever see.
        self.check_issues_enabled()?;
        let labels = self.usable_labels(&wanted.labels)?;
        let assignees = self.assignable(&wanted.assignees)?;
        let milestone = self.milestone(wanted.milestone.as_deref())?;
        let body = json!({
            "title": wanted.title,
            "body": wanted.body,
            "labels": labels.iter().map(|label| label.id).collect::<Vec<_>>(),
            "assignees": assignees,
            "milestone": milestone.as_ref().map(|milestone| milestone.id),
        });
        let reply: Option<WireIssue> = self.transport.write(Request::create(self.url("/issues"), body))?;
        let sent = NewIssue {
            labels: labels.into_iter().map(|label| label.name).collect(),
            assignees,
            milestone: milestone.map(|milestone| milestone.title),
            ..wanted.clone()
        };
        let reply = reply.map(|issue| issue.into_issue(&self.transport.accounts));
        Ok(CreatedIssue::new(wanted, common::own_issue(reply, sent, &self.transport)))
    }

    fn edit_issue(&self, number: u64, edit: IssueEdit<'_>) -> Result<()> {
        self.transport.change(self.patch(number, json!({ "title": edit.title, "body": edit.body })))
    }

    fn close_issue(&self, number: u64, _reason: CloseReason) -> Result<()> {
        self.transport.change(self.patch(number, json!({ "state": "closed" })))
    }

    fn reopen_issue(&self, number: u64) -> Result<()> {
        self.transport.change(self.patch(number, json!({ "state": "open" })))
    }

    fn add_labels(&self, number: u64, labels: &[String]) -> Result<Vec<String>> {
        let usable = self.usable_labels(labels)?;
        if usable.is_empty() {
            return Ok(labels.to_vec());
        }
        let body = json!({ "labels": usable.iter().map(|label| label.id).collect::<Vec<_>>() });
        let request = Request::set(Method::POST, self.url(&format!("/issues/{number}/labels")), body);
        let present = match self.transport.write::<Vec<Label>>(request) {
            Err(ForgeError::Permission { .. }) => Vec::new(),
            reply => reply?.unwrap_or(usable),
        };
        Ok(missing(labels, &present.into_iter().map(|label| label.name).collect::<Vec<_>>()))
    }

    fn remove_label(&self, number: u64, label: &str) -> Result<()> {
        let url = self.url(&format!("/issues/{number}/labels"));
        let present: Vec<Label> = self.transport.list(Request::get(url.clone()))?;
        (present.iter().filter(|other| same_name(&other.name, label)))
            .try_for_each(|label| self.transport.change(Request::delete(format!("{url}/{}", label.id))))
    }

    fn reserve_label(&self, name: &str) -> Result<Reservation> {
        if oldest_named(&self.list_labels()?, name).is_some() {
            return Ok(Reservation::Taken);
        }
        let Some((label, whose)) = self.create_label(name)? else { return Ok(Reservation::NotAllowed) };
        // A dry run could not look it up again.
        self.known_labels.borrow_mut().push(label);
        Ok(whose)
    }

    fn delete_label(&self, name: &str) -> Result<()> {
        let planned = || oldest_named(&self.known_labels.borrow(), name);
        let Some(label) = oldest_named(&self.list_labels()?, name).or_else(planned) else { return Ok(()) };
        if_allowed(self.transport.change(Request::delete(self.url(&format!("/labels/{}", label.id)))))
            .map(drop)
    }

    fn add_assignees(&self, number: u64, logins: &[String]) -> Result<Vec<String>> {
        // An edit replaces the assignees.
        let issue = if_found(self.transport.read(Request::get(self.url(&format!("/issues/{number}")))))?;
        let assignees_of = |issue: WireIssue| issue.into_issue(&self.transport.accounts).assignees;
        let mut assignees = issue.map(assignees_of).unwrap_or_default();
        let added = self.assignable(&missing(logins, &assignees))?;
        if !added.is_empty() {
            assignees.extend(added);
            let reply = self.transport.write(self.patch(number, json!({ "assignees": assignees })))?;
            assignees = reply.map_or(assignees, assignees_of);
        }
        Ok(missing(logins, &assignees))
    }

    fn comments(&self, thread: Thread) -> Result<Vec<Comment>> {
        self.identify()?;
        // This list has no pages.
        let request = Request::get(self.url(&format!("/issues/{}/comments", thread.number())));
        let comments: Vec<WireComment> = match self.transport.read(request) {
            Err(ForgeError::NotRead) => Vec::new(),
            comments => comments?,
        };
        Ok(comments.into_iter().map(|comment| comment.into_comment(&self.transport.accounts)).collect())
    }

    fn comment(&self, thread: Thread, body: &str) -> Result<Comment> {
        let url = self.url(&format!("/issues/{}/comments", thread.number()));
        let reply: Option<WireComment> =
            self.transport.write(Request::create(url, json!({ "body": body })))?;
        let reply = reply.map(|comment| comment.into_comment(&self.transport.accounts));
        Ok(common::own_comment(reply, body, &self.transport))
    }

    fn edit_comment(&self, _thread: Thread, id: u64, body: &str) -> Result<()> {
        let url = self.url(&format!("/issues/comments/{id}"));
        self.transport.change(Request::set(Method::PATCH, url, json!({ "body": body })))
    }

    fn delete_comment(&self, _thread: Thread, id: u64) -> Result<()> {
        if_found(self.transport.change(Request::delete(self.url(&format!("/issues/comments/{id}")))))
            .map(drop)
    }

    fn upload_graph(&self, issue: u64, file_name: &str, svg: &str) -> Result<Option<Attachment>> {
        let request =
            Request::upload(self.url(&format!("/issues/{issue}/assets")), "attachment", file_name, svg);
        let made_up = || common::made_up_attachment(file_name, &self.transport);
        Ok(if_allowed(self.transport.write::<Asset>(request))?
            .map(|reply| reply.map_or_else(made_up, Into::into)))
    }

    fn delete_attachment(&self, issue: u64, id: u64) -> Result<()> {
        let url = self.url(&format!("/issues/{issue}/assets/{id}"));
        if_found(self.transport.change(Request::delete(url))).map(drop)
    }

    fn commit(&self, repository: &str, hash: &str) -> Result<Option<Commit>> {
        let url =
            self.url_in(repository, &format!("/git/commits/{}?stat=false&verification=false", encode(hash)));
        Ok(if_allowed(self.transport.read::<WireCommit>(Request::get(url).needing(Scope::Contents)))?
            .map(Into::into))
    }

    fn pull_requests_of(&self, repository: &str, hash: &str) -> Result<Vec<PullRequest>> {
        let request = Request::get(self.url_in(repository, &format!("/commits/{}/pull", encode(hash))));
        Ok(if_allowed(self.transport.read::<WirePullRequest>(request))?.into_iter().map(Into::into).collect())
    }

    fn file(&self, repository: &str, path: &str) -> Result<Option<String>> {
        let request = Request::get(self.url_in(repository, &format!("/raw/{}", encode_path(path))));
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
