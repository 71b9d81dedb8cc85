//! GitLab's REST API, version 4.

mod wire;

use jiff::Timestamp;
use serde_json::{Value, json};

use self::wire::{Diff, MergeRequest, Note, Upload, User, WireIssue, username};
use crate::error::{ForgeError, Result, if_allowed, if_found};
use crate::transport::{Method, Request, Scope, Transport, encode};
use crate::turn::reserve_unique_label;
use crate::types::{missing, same_name};
use crate::wire::Milestone;
use crate::{
    Attachment, CloseReason, Comment, Commit, CreatedIssue, Forge, Issue, IssueEdit, IssueLookup, NewIssue,
    PullRequest, Reservation, Status, Thread, common,
};

pub(crate) struct GitLab {
    transport: Transport,
}

impl GitLab {
    pub fn new(transport: Transport) -> Self {
        Self { transport }
    }

    fn url(&self, path: &str) -> String {
        self.url_in(&self.destination().repository, path)
    }

    fn url_in(&self, repository: &str, path: &str) -> String {
        format!("{}/projects/{}{path}", self.destination().api, encode(repository))
    }

    fn thread_url(&self, thread: Thread, path: &str) -> String {
        match thread {
            Thread::Issue(number) => self.url(&format!("/issues/{number}{path}")),
            Thread::PullRequest(number) => self.url(&format!("/merge_requests/{number}{path}")),
        }
    }

    fn get(&self, path: &str) -> Request {
        Request::get(format!("{}{path}", self.destination().api))
    }

    fn identify(&self) -> Result<()> {
        self.transport.accounts.identify(|| Ok(self.transport.read::<User>(self.get("/user"))?.username))
    }

    fn put(&self, number: u64, body: Value) -> Request {
        Request::set(Method::PUT, self.url(&format!("/issues/{number}")), body)
    }

    fn to_issue(&self, wire: WireIssue) -> Issue {
        let open = wire.state == "opened";
        let is_duplicate = !open && wire.links["closed_as_duplicate_of"].is_string();
        Issue {
            number: wire.iid,
            url: wire.web_url,
            title: wire.title,
            body: common::text(wire.description),
            author: self.transport.accounts.author(username(wire.author)),
            open,
            close_reason: is_duplicate.then_some(CloseReason::Duplicate),
            transferred: wire.moved_to_id.is_some(),
            locked: wire.discussion_locked == Some(true),
            labels: wire.labels,
            assignees: wire.assignees.into_iter().map(|user| user.username).collect(),
            milestone: wire.milestone.map(|milestone| milestone.title),
            attachments: Vec::new(),
            updated: wire.updated_at.parse().unwrap_or_default(),
        }
    }

    /// A note carries no address of its own.
    fn to_comment(&self, note: Note, thread_url: &str) -> Comment {
        let author = self.transport.accounts.author(username(note.author));
        Comment {
            id: note.id,
            url: format!("{thread_url}#note_{}", note.id),
            author,
            body: common::text(note.body),
        }
    }

    fn thread(&self, thread: Thread) -> Result<Value> {
        match self.transport.read(Request::get(self.thread_url(thread, ""))) {
            Err(ForgeError::NotRead) => Ok(Value::Null),
            other => other,
        }
    }

    fn check_issues_enabled(&self) -> Result<()> {
        match if_found(self.transport.read::<Value>(Request::get(self.url(""))))? {
            Some(project) if project["issues_access_level"] == "disabled" => {
                Err(ForgeError::IssuesDisabled { repository: self.destination().repository.clone() })
            }
            _ => Ok(()),
        }
    }

    /// GitLab's refusals give no reason.
    fn explain(&self, error: ForgeError) -> ForgeError {
        match error {
            ForgeError::Permission { .. } => self.check_issues_enabled().err().unwrap_or(error),
            other => other,
        }
    }

    /// REST gives an issue by its id only to administrators.
    fn address_of_issue(&self, id: u64) -> Result<Option<String>> {
        let url = format!("{}/graphql", self.destination().api.trim_end_matches("/v4"));
        let query = format!("{{ issue(id: \"gid://gitlab/Issue/{id}\") {{ webUrl }} }}");
        let reply = if_allowed(self.transport.read::<Value>(Request::query(url, &query)))?;
        Ok(reply.unwrap_or_default()["data"]["issue"]["webUrl"].as_str().map(str::to_owned))
    }

    /// Labels travel as one comma-separated text, and are created on first use.
    fn usable_labels(&self, names: &[String]) -> Vec<String> {
        let is_usable = |name: &&String| !name.contains(',') && name.chars().count() <= self.limits().label;
        names.iter().filter(is_usable).cloned().collect()
    }

    fn users(&self, logins: &[String]) -> Result<Vec<User>> {
        let mut users = Vec::new();
        for login in logins {
            let found = if_allowed(
                self.transport.list::<User>(self.get(&format!("/users?username={}", encode(login)))),
            )?;
            users.extend(found.into_iter().flatten().find(|user| same_name(&user.username, login)));
        }
        Ok(users)
    }

    /// A search also matches names, which anyone may choose, so the address is checked.
    fn login_of(&self, email: &str) -> Result<Option<String>> {
        let found = self.transport.read::<Vec<User>>(self.get(&format!("/users?search={}", encode(email))));
        let Some(found) = if_allowed(found)?.into_iter().flatten().next() else { return Ok(None) };
        let user = if_allowed(self.transport.read::<User>(self.get(&format!("/users/{}", found.id))))?;
        let has_email =
            |user: &User| user.public_email.as_deref().is_some_and(|public| same_name(public, email));
        Ok(user.filter(has_email).map(|user| user.username))
    }

    fn milestone(&self, title: Option<&str>) -> Result<Option<Milestone>> {
        let Some(title) = title else { return Ok(None) };
        let url =
            self.url(&format!("/milestones?state=active&include_ancestors=true&title={}", encode(title)));
        let found = if_allowed(self.transport.list::<Milestone>(Request::get(url)))?;
        Ok(found.into_iter().flatten().find(|milestone| same_name(&milestone.title, title)))
    }
}

impl Forge for GitLab {
    fn transport(&self) -> &Transport {
        &self.transport
    }

    fn our_issues(&self, updated_since: Option<Timestamp>) -> Result<Vec<Issue>> {
        self.identify()?;
        let since = common::time_filter("updated_after", updated_since);
        let mut issues: Vec<WireIssue> = Vec::new();
        for login in self.transport.accounts.logins() {
            let query = format!("scope=all&author_username={}&order_by=created_at&sort=asc", encode(&login));
            let request = Request::get(self.url(&format!("/issues?{query}&per_page=100{since}")));
            issues.extend(self.transport.list(request).map_err(|error| self.explain(error))?);
        }
        Ok(common::ours_in_order(issues.into_iter().map(|issue| self.to_issue(issue))))
    }

    fn issue(&self, number: u64) -> Result<IssueLookup> {
        self.identify()?;
        match self.transport.read::<WireIssue>(Request::get(self.url(&format!("/issues/{number}")))) {
            Ok(WireIssue { moved_to_id: Some(id), web_url, .. }) => {
                Ok(IssueLookup::Transferred { url: self.address_of_issue(id)?.unwrap_or(web_url) })
            }
            Ok(issue) => Ok(IssueLookup::Present(Box::new(self.to_issue(issue)))),
            Err(ForgeError::NotRead) => Ok(IssueLookup::Unknown),
            Err(ForgeError::NotFound { .. }) => {
                self.check_issues_enabled()?;
                self.transport.send(&Request::get(self.url("/issues?per_page=1")))?;
                Ok(IssueLookup::Deleted)
            }
            Err(error) => Err(self.explain(error)),
        }
    }

    fn create_issue(&self, wanted: &NewIssue) -> Result<CreatedIssue> {
        let labels = self.usable_labels(&wanted.labels);
        let users = self.users(&wanted.assignees)?;
        let milestone = self.milestone(wanted.milestone.as_deref())?;
        let body = json!({
            "title": wanted.title,
            "description": wanted.body,
            "labels": labels.join(","),
            "assignee_ids": users.iter().map(|user| user.id).collect::<Vec<_>>(),
            "milestone_id": milestone.as_ref().map(|milestone| milestone.id),
        });
        let reply = self
            .transport
            .write(Request::create(self.url("/issues"), body))
            .map_err(|error| self.explain(error))?;
        let sent = NewIssue {
            labels,
            assignees: users.into_iter().map(|user| user.username).collect(),
            milestone: milestone.map(|milestone| milestone.title),
            ..wanted.clone()
        };
        let reply = reply.map(|issue| self.to_issue(issue));
        Ok(CreatedIssue::new(wanted, common::own_issue(reply, sent, &self.transport)))
    }

    fn edit_issue(&self, number: u64, edit: IssueEdit<'_>) -> Result<()> {
        self.transport.change(self.put(number, json!({ "title": edit.title, "description": edit.body })))
    }

    fn close_issue(&self, number: u64, _reason: CloseReason) -> Result<()> {
        self.transport.change(self.put(number, json!({ "state_event": "close" })))
    }

    fn reopen_issue(&self, number: u64) -> Result<()> {
        self.transport.change(self.put(number, json!({ "state_event": "reopen" })))
    }

    fn add_labels(&self, number: u64, labels: &[String]) -> Result<Vec<String>> {
        let usable = self.usable_labels(labels);
        if usable.is_empty() {
            return Ok(labels.to_vec());
        }
        let request = self.put(number, json!({ "add_labels": usable.join(",") }));
        let present = match self.transport.write::<WireIssue>(request) {
            Err(ForgeError::Permission { .. }) => Vec::new(),
            reply => reply?.map_or(usable, |issue| issue.labels),
        };
        Ok(missing(labels, &present))
    }

    fn remove_label(&self, number: u64, label: &str) -> Result<()> {
        (self.usable_labels(&[label.to_owned()]).iter())
            .try_for_each(|label| self.transport.change(self.put(number, json!({ "remove_labels": label }))))
    }

    fn reserve_label(&self, name: &str) -> Result<Reservation> {
        reserve_unique_label(&self.transport, self.url("/labels"), name, &format!("#{}", common::LABEL_COLOR))
    }

    fn delete_label(&self, name: &str) -> Result<()> {
        if_allowed(self.transport.change(Request::delete(self.url(&format!("/labels/{}", encode(name))))))
            .map(drop)
    }

    fn add_assignees(&self, number: u64, logins: &[String]) -> Result<Vec<String>> {
        // An edit replaces the assignees. Those already there come first, since the free tier keeps one.
        let issue =
            if_found(self.transport.read::<WireIssue>(Request::get(self.url(&format!("/issues/{number}")))))?;
        let mut users = issue.map(|issue| issue.assignees).unwrap_or_default();
        let names = |users: &[User]| users.iter().map(|user| user.username.clone()).collect::<Vec<_>>();
        let added = self.users(&missing(logins, &names(&users)))?;
        if !added.is_empty() {
            users.extend(added);
            let body = json!({ "assignee_ids": users.iter().map(|user| user.id).collect::<Vec<_>>() });
            users =
                self.transport.write::<WireIssue>(self.put(number, body))?.map_or(users, |it| it.assignees);
        }
        Ok(missing(logins, &names(&users)))
    }

    fn comments(&self, thread: Thread) -> Result<Vec<Comment>> {
        self.identify()?;
        let parent = self.thread(thread)?;
        let url = self.thread_url(thread, "/notes?order_by=created_at&sort=asc&per_page=100");
        let notes = self.transport.list::<Note>(Request::get(url))?.into_iter().filter(|note| !note.system);
        Ok(notes.map(|note| self.to_comment(note, parent["web_url"].as_str().unwrap_or_default())).collect())
    }

    fn comment(&self, thread: Thread, body: &str) -> Result<Comment> {
        let parent = self.thread(thread)?;
        let request = Request::create(self.thread_url(thread, "/notes"), json!({ "body": body }));
        let reply = match self.transport.write(request) {
            Err(ForgeError::Permission { request, .. }) if parent["discussion_locked"] == true => {
                return Err(ForgeError::Locked { request });
            }
            reply => reply?.map(|note| self.to_comment(note, parent["web_url"].as_str().unwrap_or_default())),
        };
        Ok(common::own_comment(reply, body, &self.transport))
    }

    fn edit_comment(&self, thread: Thread, id: u64, body: &str) -> Result<()> {
        let url = self.thread_url(thread, &format!("/notes/{id}"));
        self.transport.change(Request::set(Method::PUT, url, json!({ "body": body })))
    }

    fn delete_comment(&self, thread: Thread, id: u64) -> Result<()> {
        let url = self.thread_url(thread, &format!("/notes/{id}"));
        if_found(self.transport.change(Request::delete(url))).map(drop)
    }

    fn upload_graph(&self, _issue: u64, file_name: &str, svg: &str) -> Result<Option<Attachment>> {
        let request = Request::upload(self.url("/uploads"), "file", file_name, svg);
        Ok(if_allowed(self.transport.write(request))?.map(|reply| match reply {
            Some(Upload { id, url }) => Attachment { id, name: file_name.into(), url },
            None => common::made_up_attachment(file_name, &self.transport),
        }))
    }

    fn commit(&self, repository: &str, hash: &str) -> Result<Option<Commit>> {
        let url = self.url_in(repository, &format!("/repository/commits/{}", encode(hash)));
        let Some(commit) = if_allowed(self.transport.read::<Value>(Request::get(url.clone())))? else {
            return Ok(None);
        };
        let diffs: Vec<Diff> = self.transport.list(Request::get(format!("{url}/diff?per_page=100")))?;
        let author = match commit["author_email"].as_str().filter(|email| email.contains('@')) {
            Some(email) => self.login_of(email)?,
            None => None,
        };
        Ok(Some(Commit { author, files: diffs.into_iter().map(|diff| diff.new_path).collect() }))
    }

    fn pull_requests_of(&self, repository: &str, hash: &str) -> Result<Vec<PullRequest>> {
        let url = self.url_in(repository, &format!("/repository/commits/{}/merge_requests", encode(hash)));
        let listed = if_allowed(self.transport.list::<MergeRequest>(Request::get(url)))?;
        Ok(listed.into_iter().flatten().map(Into::into).collect())
    }

    fn file(&self, repository: &str, path: &str) -> Result<Option<String>> {
        let url = self.url_in(repository, &format!("/repository/files/{}/raw?ref=HEAD", encode(path)));
        Ok(if_allowed(self.transport.send(&Request::get(url)))?.map(|reply| reply.text().into_owned()))
    }

    fn pull_request(&self, number: u64) -> Result<PullRequest> {
        let url = self.thread_url(Thread::PullRequest(number), "");
        self.transport.read::<MergeRequest>(Request::get(url)).map(Into::into)
    }

    fn set_status(&self, hash: &str, status: &Status) -> Result<()> {
        let url = self.url(&format!("/statuses/{}", encode(hash)));
        let body = common::status_body(status, "failed");
        self.transport.change(Request::set(Method::POST, url, body).needing(Scope::Statuses))
    }
}
