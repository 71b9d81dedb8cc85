//! The part of GitHub's API that stepwatch uses, at the paths of an Enterprise Server.

use serde_json::{Value, json};

use crate::REPOSITORY;
use crate::http::{Request, Response};
use crate::state::{
    Access, Caller, Comment, Fate, Issue, PullRequest, State, extend, id_of, is_longer, is_updated_since,
    text,
};

const MAX_BODY: usize = 65_536;
const NOT_ACCESSIBLE: &str = "Resource not accessible by integration";

pub(crate) fn answer(state: &mut State, request: &Request) -> Response {
    let Some(caller) = state.caller(request) else { return Response::error(401, "Bad credentials") };
    if request.is_write() && caller.access == Access::ReadOnly {
        return Response::error(403, NOT_ACCESSIBLE);
    }
    let segments = request.segments();
    let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
    let mut call = Call { state, request, caller, body: request.json() };
    call.route(&segments).unwrap_or_else(|| Response::error(404, "Not Found"))
}

/// Its methods give `None` for what is not found.
struct Call<'a> {
    state: &'a mut State,
    request: &'a Request,
    caller: Caller,
    body: Value,
}

impl Call<'_> {
    fn route(&mut self, path: &[&str]) -> Option<Response> {
        let login = &self.caller.login;
        match path {
            ["api", "graphql"] => Some(Response::ok(json!({ "data": { "viewer": { "login": login } } }))),
            ["api", "v3", "user"] if login.ends_with("[bot]") => Some(Response::error(403, NOT_ACCESSIBLE)),
            ["api", "v3", "user"] => Some(Response::ok(json!({ "login": login }))),
            ["api", "v3", "repos", _, _, rest @ ..] if matches!(rest, ["commits" | "contents", ..]) => {
                self.source(rest)
            }
            ["api", "v3", "repos", "acme", "other", "issues", number] => {
                Some(Response::ok(self.issue_json(self.state.find_issue(number.parse().ok()?)?)))
            }
            ["api", "v3", "repos", "acme", "widget", ..] if self.state.is_renamed => {
                Some(self.redirect(&self.request.path.replacen("/widget", "/renamed", 1)))
            }
            ["api", "v3", "repos", "acme", "widget" | "renamed", rest @ ..] => self.repository(rest),
            _ => None,
        }
    }

    fn source(&self, path: &[&str]) -> Option<Response> {
        Some(match path {
            ["contents", file @ ..] => Response::text(200, self.state.files.get(&file.join("/"))?),
            ["commits", hash] => {
                let commit = self.state.commits.get(*hash)?;
                let files: Vec<Value> = commit.files.iter().map(|file| json!({ "filename": file })).collect();
                Response::ok(json!({ "author": commit.author.as_deref().map(user), "files": files }))
            }
            ["commits", hash, "pulls"] => {
                let numbers = self.state.commits.get(*hash)?.pull_requests.iter();
                let found = numbers.filter_map(|&number| self.state.find_pull_request(number));
                self.page(found.map(|it| self.pull_request_json(it)).collect())
            }
            _ => return None,
        })
    }

    fn repository(&mut self, path: &[&str]) -> Option<Response> {
        Some(match (self.request.method.as_str(), path) {
            ("GET", []) => {
                Response::ok(json!({ "url": self.api_url(REPOSITORY), "has_issues": self.state.has_issues }))
            }
            ("GET", ["labels", name]) => Response::ok(
                self.label_json(self.state.labels.iter().find(|it| it.eq_ignore_ascii_case(name))?),
            ),
            ("POST", ["labels"]) => self.create_label()?,
            ("DELETE", ["labels", name]) => {
                self.state.delete_label(name).map(|()| Response::text(204, ""))?
            }
            ("GET", ["assignees", login]) => {
                self.state.members.iter().find(|member| member == login).map(|_| Response::text(204, ""))?
            }
            ("GET", ["milestones"]) => {
                self.page(self.state.milestones.iter().map(|title| self.milestone_json(title)).collect())
            }
            ("GET", ["pulls", number]) => {
                Response::ok(self.pull_request_json(self.state.find_pull_request(number.parse().ok()?)?))
            }
            ("POST", ["statuses", _]) if !self.can_push() => Response::error(403, NOT_ACCESSIBLE),
            ("POST", ["statuses", _]) if is_longer(&self.body["description"], 140) => invalid(),
            ("POST", ["statuses", hash]) => {
                self.state.add_status(hash, &self.body);
                Response::created(json!({}))
            }
            ("GET", ["issues"]) => self.list_issues(),
            ("POST", ["issues"]) => self.create_issue()?,
            (_, ["issues", "comments", id]) => self.change_comment(id)?,
            (_, ["issues", number, rest @ ..]) => self.issue(number.parse().ok()?, rest)?,
            _ => return None,
        })
    }

    fn create_label(&mut self) -> Option<Response> {
        let name = text(&self.body["name"]).filter(|_| self.can_push())?;
        if self.state.labels.contains(&name) || is_longer(&self.body["name"], 50) {
            return Some(invalid());
        }
        self.state.labels.push(name.clone());
        Some(Response::created(self.label_json(&name)))
    }

    fn list_issues(&self) -> Response {
        let is_by_creator = |author: &str| self.request.parameter("creator").is_none_or(|it| it == author);
        let issues = self.state.issues.iter().filter(|issue| {
            self.state.has_issues
                && issue.fate == Fate::Present
                && is_by_creator(&issue.author)
                && (issue.open || self.request.parameter("state") == Some("all"))
                && is_updated_since(issue, self.request.parameter("since"))
        });
        let pull_requests = self.state.pull_requests.iter().filter(|it| is_by_creator(&it.author));
        let issues = issues.map(|issue| self.issue_json(issue));
        self.page(issues.chain(pull_requests.map(|it| self.pull_request_as_issue(it))).collect())
    }

    fn create_issue(&mut self) -> Option<Response> {
        if !self.state.has_issues {
            return Some(Response::error(410, "Issues are disabled for this repo"));
        }
        let (labels, assignees) = (names(&self.body["labels"]), names(&self.body["assignees"]));
        let has_unknown = assignees.iter().any(|login| !self.state.members.contains(login));
        if self.is_too_long() || labels.iter().any(|label| label.chars().count() > 50) || has_unknown {
            return Some(invalid());
        }
        let (title, body) = (text(&self.body["title"])?, text(&self.body["body"])?);
        let number = self.state.open_issue(&self.caller.login, &title, &body);
        if self.can_push() {
            self.state.add_labels(number, &labels);
            self.state.issue(number).assignees = assignees;
            self.state.issue(number).milestone = self.state.milestone(&self.body["milestone"]);
        }
        Some(Response::created(self.issue_json(self.state.find_issue(number)?)))
    }

    fn issue(&mut self, number: u64, path: &[&str]) -> Option<Response> {
        if let Some(pull_request) = self.state.find_pull_request(number) {
            return match path {
                ["comments"] => self.comments(number),
                _ => Some(Response::ok(self.pull_request_as_issue(pull_request))),
            };
        }
        match self.state.find_issue(number)?.fate {
            _ if !self.state.has_issues => {
                return Some(Response::error(410, "Issues are disabled for this repo"));
            }
            Fate::Deleted => return Some(Response::error(410, "This issue was deleted")),
            Fate::Transferred => {
                return Some(self.redirect(&format!("/api/v3/repos/acme/other/issues/{number}")));
            }
            Fate::Present => {}
        }
        match (self.request.method.as_str(), path) {
            (_, ["comments"]) => return self.comments(number),
            ("GET", []) => {}
            ("PATCH", []) if self.is_too_long() => return Some(invalid()),
            ("PATCH", []) => edit(self.state.issue(number), &self.body),
            (_, ["labels", ..]) if !self.can_push() => {
                return Some(Response::error(403, "Must have admin rights"));
            }
            ("POST", ["labels"]) => self.state.add_labels(number, &names(&self.body["labels"])),
            ("DELETE", ["labels", name]) => {
                let labels = &mut self.state.issue(number).labels;
                labels.remove(labels.iter().position(|label| label == name)?);
            }
            ("POST", ["assignees"]) => {
                let logins = if self.can_push() { names(&self.body["assignees"]) } else { Vec::new() };
                extend(&mut self.state.issue(number).assignees, &logins);
                return Some(Response::created(self.issue_json(self.state.find_issue(number)?)));
            }
            _ => return None,
        }
        let issue = self.issue_json(self.state.find_issue(number)?);
        Some(Response::ok(if path.is_empty() { issue } else { issue["labels"].clone() }))
    }

    fn comments(&mut self, number: u64) -> Option<Response> {
        let (comments, is_locked) = self.state.thread(number)?;
        Some(if !self.request.is_write() {
            self.page(comments.iter().map(|comment| self.comment_json(comment)).collect())
        } else if is_locked {
            Response::error(403, "Unable to create comment because issue is locked.")
        } else if self.is_too_long() {
            invalid()
        } else {
            let comment = self.state.comment(number, &self.caller.login, &text(&self.body["body"])?);
            Response::created(self.comment_json(&comment))
        })
    }

    fn change_comment(&mut self, id: &str) -> Option<Response> {
        let (can_push, is_too_long) = (self.can_push(), self.is_too_long());
        let (comments, at) = self.state.place_of_comment(id)?;
        Some(if !can_push && comments[at].author != self.caller.login {
            Response::error(403, "Must have admin rights")
        } else if self.request.method == "DELETE" {
            comments.remove(at);
            Response::text(204, "")
        } else if is_too_long {
            invalid()
        } else {
            comments[at].body = text(&self.body["body"])?;
            let comment = comments[at].clone();
            Response::ok(self.comment_json(&comment))
        })
    }

    fn can_push(&self) -> bool {
        self.caller.access == Access::Push
    }

    fn is_too_long(&self) -> bool {
        is_longer(&self.body["title"], 256) || is_longer(&self.body["body"], MAX_BODY)
    }

    fn redirect(&self, path: &str) -> Response {
        let query: Vec<String> =
            self.request.query.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let query = query.join("&").replace('[', "%5B").replace(']', "%5D");
        let status = if self.request.is_write() { 307 } else { 301 };
        Response::error(status, "Moved Permanently")
            .with("Location", format!("{}{path}?{query}", self.state.root))
    }

    fn page(&self, items: Vec<Value>) -> Response {
        Response::page(items, self.request, &self.state.root, self.state.largest_page)
    }

    fn api_url(&self, repository: &str) -> String {
        format!("{}/api/v3/repos/{repository}", self.state.root)
    }

    fn label_json(&self, name: &str) -> Value {
        json!({ "id": id_of(&self.state.labels, name), "name": name })
    }

    fn milestone_json(&self, title: &str) -> Value {
        let number = id_of(&self.state.milestones, title);
        json!({ "id": 7000 + number, "number": number, "title": title })
    }

    fn issue_json(&self, issue: &Issue) -> Value {
        let repository = if issue.fate == Fate::Transferred { "acme/other" } else { REPOSITORY };
        json!({
            "number": issue.number,
            "html_url": format!("{}/{repository}/issues/{}", self.state.root, issue.number),
            "repository_url": self.api_url(repository),
            "title": issue.title,
            "body": Some(&issue.body).filter(|body| !body.is_empty()),
            "user": user(&issue.author),
            "state": if issue.open { "open" } else { "closed" },
            "state_reason": issue.state_reason,
            "locked": issue.locked,
            "labels": issue.labels.iter().map(|name| self.label_json(name)).collect::<Value>(),
            "assignees": issue.assignees.iter().map(|login| user(login)).collect::<Value>(),
            "milestone": issue.milestone.as_deref().map(|title| self.milestone_json(title)),
            "updated_at": format!("{:.0}", issue.updated),
        })
    }

    fn pull_request_as_issue(&self, pull_request: &PullRequest) -> Value {
        let PullRequest { number, author, title, open, .. } = pull_request.clone();
        let mut issue = self.issue_json(&Issue { number, author, title, open, ..Issue::default() });
        issue["pull_request"] = json!({});
        issue
    }

    fn pull_request_json(&self, pull_request: &PullRequest) -> Value {
        json!({
            "number": pull_request.number,
            "html_url": format!("{}/{REPOSITORY}/pull/{}", self.state.root, pull_request.number),
            "title": pull_request.title,
            "user": user(&pull_request.author),
            "state": if pull_request.open && !pull_request.merged { "open" } else { "closed" },
            "merged_at": pull_request.merged.then_some("2026-01-01T00:00:00Z"),
            "head": { "sha": pull_request.head },
        })
    }

    fn comment_json(&self, comment: &Comment) -> Value {
        let url = format!("{}/{REPOSITORY}/issues#issuecomment-{}", self.state.root, comment.id);
        json!({ "id": comment.id, "html_url": url, "user": user(&comment.author), "body": comment.body })
    }
}

fn edit(issue: &mut Issue, body: &Value) {
    issue.title = text(&body["title"]).unwrap_or(issue.title.clone());
    issue.body = text(&body["body"]).unwrap_or(issue.body.clone());
    if let Some(state) = body["state"].as_str() {
        (issue.open, issue.state_reason) = (state == "open", text(&body["state_reason"]));
    }
}

fn user(login: &str) -> Value {
    json!({ "login": login })
}

fn names(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(text).collect()
}

fn invalid() -> Response {
    Response::error(422, "Validation Failed")
}
