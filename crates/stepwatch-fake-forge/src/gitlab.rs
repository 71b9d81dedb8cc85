//! The part of GitLab's API that stepwatch uses.

use serde_json::{Value, json};

use crate::REPOSITORY;
use crate::http::{Request, Response};
use crate::state::{
    Access, Caller, Comment, Fate, Issue, PullRequest, State, id_of, is_longer, is_updated_since, text,
};

pub(crate) fn answer(state: &mut State, request: &Request) -> Response {
    let Some(caller) = state.caller(request) else { return Response::error(401, "401 Unauthorized") };
    if request.is_write() && caller.access == Access::ReadOnly {
        return Response::text(403, r#"{"error": "insufficient_scope", "scope": "api"}"#);
    }
    let segments = request.segments();
    let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
    let mut call = Call { state, request, caller, body: request.json() };
    call.route(&segments).unwrap_or_else(|| Response::error(404, "404 Not found"))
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
        Some(match path {
            ["api", "graphql"] => {
                let id = self.body["query"].as_str()?.split("Issue/").nth(1)?.split('"').next()?;
                let url = format!("{}/acme/other/-/issues/{id}", self.state.root);
                Response::ok(json!({ "data": { "issue": { "webUrl": url } } }))
            }
            ["api", "v4", "user"] => Response::ok(self.user(&self.caller.login)),
            ["api", "v4", "users"] => {
                let wanted = self.request.parameter("username").or(self.request.parameter("search"))?;
                let found =
                    self.state.members.iter().filter(|login| *login == wanted || email(login) == wanted);
                self.page(found.map(|login| self.user(login)).collect())
            }
            ["api", "v4", "users", id] => {
                let login = self.member(&id.parse().ok()?)?;
                let mut user = self.user(&login);
                user["public_email"] = email(&login).into();
                Response::ok(user)
            }
            ["api", "v4", "projects", _, "repository", rest @ ..] => self.source(rest)?,
            ["api", "v4", "projects", REPOSITORY, rest @ ..] => self.project(rest)?,
            _ => return None,
        })
    }

    fn source(&self, path: &[&str]) -> Option<Response> {
        let ["commits", hash, rest @ ..] = path else {
            let ["files", file, "raw"] = path else { return None };
            return Some(Response::text(200, self.state.files.get(*file)?));
        };
        let commit = self.state.commits.get(*hash)?;
        Some(match rest {
            [] => {
                Response::ok(json!({ "author_email": email(commit.author.as_deref().unwrap_or("unknown")) }))
            }
            ["diff"] => self.page(commit.files.iter().map(|file| json!({ "new_path": file })).collect()),
            ["merge_requests"] => {
                let found = commit.pull_requests.iter().filter_map(|&it| self.state.find_pull_request(it));
                self.page(found.map(|it| self.merge_request_json(it)).collect())
            }
            _ => return None,
        })
    }

    fn project(&mut self, path: &[&str]) -> Option<Response> {
        let is_too_long = is_longer(&self.body["title"], 255)
            || is_longer(&self.body["description"], 1_048_576)
            || is_longer(&self.body["body"], 1_000_000);
        Some(match (self.request.method.as_str(), path) {
            _ if is_too_long => Response::error(400, "is too long"),
            ("GET", []) => Response::ok(
                json!({ "issues_access_level": if self.state.has_issues { "enabled" } else { "disabled" } }),
            ),
            ("POST", ["labels"]) if !self.can_push() => Response::error(403, "403 Forbidden"),
            ("POST", ["labels"]) => {
                let name = text(&self.body["name"])?;
                if self.state.labels.contains(&name) {
                    return Some(Response::error(409, "Label already exists"));
                }
                self.state.labels.push(name);
                Response::created(json!({}))
            }
            ("DELETE", ["labels", name]) => {
                self.state.delete_label(name).map(|()| Response::text(204, ""))?
            }
            ("GET", ["milestones"]) => {
                let found =
                    self.state.milestones.iter().filter(|it| self.request.parameter("title") == Some(it));
                self.page(found.map(|title| self.milestone_json(title)).collect())
            }
            ("POST", ["uploads"]) => {
                let (head, rest) = self.request.body.split_once("\r\n\r\n")?;
                let name = head.split_once("name=\"file\"; filename=\"")?.1.split('"').next()?;
                self.state.uploads.push(rest.rsplit_once("\r\n--")?.0.into());
                let id = self.state.uploads.len();
                Response::created(json!({ "id": id, "url": format!("/uploads/{id:032x}/{name}") }))
            }
            ("POST", ["statuses", _]) if !self.can_push() => forbidden(),
            ("POST", ["statuses", _]) if self.body["state"] == "failure" => {
                Response::error(400, "state is invalid")
            }
            ("POST", ["statuses", hash]) => {
                self.state.add_status(hash, &self.body);
                Response::created(json!({}))
            }
            (_, ["merge_requests", number, rest @ ..]) => {
                let merge_request = self.state.find_pull_request(number.parse().ok()?)?;
                match rest {
                    ["notes", id @ ..] => self.notes(merge_request.number, id)?,
                    _ => Response::ok(self.merge_request_json(merge_request)),
                }
            }
            (_, ["issues", ..]) if !self.state.has_issues => forbidden(),
            ("GET", ["issues"]) => self.list_issues(),
            ("POST", ["issues"]) => {
                let number = self.state.open_issue(&self.caller.login, &text(&self.body["title"])?, "");
                self.edit(number);
                Response::created(self.issue_json(self.state.find_issue(number)?))
            }
            (method, ["issues", number, rest @ ..]) => {
                let number =
                    self.state.find_issue(number.parse().ok()?).filter(|it| it.fate != Fate::Deleted)?.number;
                match (method, rest) {
                    (_, ["notes", id @ ..]) => return self.notes(number, id),
                    ("PUT", []) => self.edit(number),
                    ("GET", []) => {}
                    _ => return None,
                }
                Response::ok(self.issue_json(self.state.find_issue(number)?))
            }
            _ => return None,
        })
    }

    fn list_issues(&self) -> Response {
        let issues = self.state.issues.iter().filter(|issue| {
            issue.fate != Fate::Deleted
                && self.request.parameter("author_username").is_none_or(|login| login == issue.author)
                && is_updated_since(issue, self.request.parameter("updated_after"))
        });
        self.page(issues.map(|issue| self.issue_json(issue)).collect())
    }

    fn edit(&mut self, number: u64) {
        let body = self.body.clone();
        let issue = self.state.issue(number);
        issue.title = text(&body["title"]).unwrap_or(issue.title.clone());
        issue.body = body["description"].as_str().unwrap_or(&issue.body).trim_end().into();
        if let Some(event) = body["state_event"].as_str() {
            (issue.open, issue.state_reason) = (event == "reopen", None);
        }
        if !self.can_push() {
            return;
        }
        let labels = |key: &str| -> Vec<String> {
            body[key]
                .as_str()
                .unwrap_or_default()
                .split(',')
                .filter(|it| !it.is_empty())
                .map(Into::into)
                .collect()
        };
        self.state.add_labels(number, &[labels("labels"), labels("add_labels")].concat());
        self.state.issue(number).labels.retain(|label| !labels("remove_labels").contains(label));
        if let Some(ids) = body["assignee_ids"].as_array() {
            self.state.issue(number).assignees = ids.iter().filter_map(|id| self.member(id)).collect();
        }
        if let Some(title) = self.state.milestone(&body["milestone_id"]) {
            self.state.issue(number).milestone = Some(title);
        }
    }

    fn notes(&mut self, number: u64, id: &[&str]) -> Option<Response> {
        let (comments, is_locked) = self.state.thread(number)?;
        Some(match (self.request.method.as_str(), id) {
            ("GET", []) => {
                let event = json!({ "id": 1, "body": "changed the description", "system": true });
                let mut notes: Vec<Value> =
                    [event].into_iter().chain(comments.iter().map(|it| self.note(it))).collect();
                if self.request.parameter("sort") != Some("asc") {
                    notes.reverse();
                }
                self.page(notes)
            }
            ("POST", []) if is_locked => forbidden(),
            ("POST", []) => {
                let comment =
                    self.state.comment(number, &self.caller.login, self.body["body"].as_str()?.trim_end());
                Response::created(self.note(&comment))
            }
            (method, [id]) => {
                let (comments, at) = self.state.place_of_comment(id)?;
                if comments[at].author != self.caller.login {
                    forbidden()
                } else if method == "DELETE" {
                    comments.remove(at);
                    Response::text(204, "")
                } else {
                    comments[at].body = self.body["body"].as_str()?.trim_end().into();
                    let comment = comments[at].clone();
                    Response::ok(self.note(&comment))
                }
            }
            _ => return None,
        })
    }

    fn can_push(&self) -> bool {
        self.caller.access == Access::Push
    }

    fn page(&self, items: Vec<Value>) -> Response {
        Response::page(items, self.request, &self.state.root, self.state.largest_page)
    }

    fn member(&self, id: &Value) -> Option<String> {
        self.state.members.iter().find(|login| *id == id_of(&self.state.members, login)).cloned()
    }

    fn user(&self, login: &str) -> Value {
        json!({ "id": id_of(&self.state.members, login), "username": login })
    }

    fn milestone_json(&self, title: &str) -> Value {
        json!({ "id": id_of(&self.state.milestones, title), "title": title })
    }

    fn note(&self, comment: &Comment) -> Value {
        json!({ "id": comment.id, "body": comment.body, "author": self.user(&comment.author), "system": false })
    }

    fn issue_json(&self, issue: &Issue) -> Value {
        let is_moved = issue.fate == Fate::Transferred;
        let is_duplicate = issue.state_reason.as_deref() == Some("duplicate");
        json!({
            "id": 5000 + issue.number,
            "iid": issue.number,
            "web_url": format!("{}/{REPOSITORY}/-/issues/{}", self.state.root, issue.number),
            "title": issue.title,
            "description": issue.body,
            "author": self.user(&issue.author),
            "state": if issue.open && !is_moved { "opened" } else { "closed" },
            "discussion_locked": issue.locked.then_some(true),
            "labels": issue.labels,
            "assignees": issue.assignees.iter().map(|login| self.user(login)).collect::<Value>(),
            "milestone": issue.milestone.as_deref().map(|title| self.milestone_json(title)),
            "moved_to_id": is_moved.then_some(issue.number),
            "updated_at": format!("{:.3}", issue.updated),
            "_links": { "closed_as_duplicate_of": is_duplicate.then_some(&self.state.root) },
        })
    }

    fn merge_request_json(&self, request: &PullRequest) -> Value {
        json!({
            "iid": request.number,
            "web_url": format!("{}/{REPOSITORY}/-/merge_requests/{}", self.state.root, request.number),
            "title": request.title,
            "author": self.user(&request.author),
            "state": if request.merged { "merged" } else if request.open { "opened" } else { "closed" },
            "sha": request.head,
            "discussion_locked": request.locked,
        })
    }
}

fn email(login: &str) -> String {
    format!("{login}@example.invalid")
}

fn forbidden() -> Response {
    Response::error(403, "403 Forbidden")
}
