//! What all three clients put into a request, and do with a reply.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::transport::Transport;
use crate::{Attachment, Author, Comment, Issue, NewIssue, Status, StatusState};

pub(crate) const LABEL_COLOR: &str = "ededed";
const MAX_STATUS_CHARACTERS: usize = 140;

pub(crate) fn text(body: Option<String>) -> String {
    body.unwrap_or_default().replace("\r\n", "\n")
}

/// `failure` is the forge's word for it.
pub(crate) fn status_body(status: &Status, failure: &str) -> Value {
    json!({
        "state": if status.state == StatusState::Success { "success" } else { failure },
        "context": status.name,
        "description": status.description.chars().take(MAX_STATUS_CHARACTERS).collect::<String>(),
        "target_url": status.url,
    })
}

/// Pages that shift while they are read repeat an issue.
pub(crate) fn ours_in_order(issues: impl IntoIterator<Item = Issue>) -> Vec<Issue> {
    let mut issues: Vec<Issue> = issues.into_iter().filter(|issue| issue.author.trusted).collect();
    issues.sort_by_key(|issue| issue.number);
    issues.dedup_by_key(|issue| issue.number);
    issues
}

/// Whole seconds in UTC, which every forge reads.
pub(crate) fn time_filter(key: &str, time: Option<Timestamp>) -> String {
    time.map(|time| format!("&{key}={time:.0}")).unwrap_or_default()
}

/// What the forge created, or in a dry run what it would have for `sent`.
pub(crate) fn own_issue(reply: Option<Issue>, sent: NewIssue, transport: &Transport) -> Issue {
    let issue = reply.unwrap_or_else(|| {
        let number = transport.make_up_number();
        let NewIssue { title, body, labels, assignees, milestone } = sent;
        let url = made_up_url(&format!("issues/{number}"));
        Issue { number, url, title, body, open: true, labels, assignees, milestone, ..Issue::default() }
    });
    Issue { author: transport.accounts.own(issue.author), ..issue }
}

pub(crate) fn own_comment(reply: Option<Comment>, body: &str, transport: &Transport) -> Comment {
    let comment = reply.unwrap_or_else(|| {
        let id = transport.make_up_number();
        Comment {
            id,
            url: made_up_url(&format!("comments/{id}")),
            author: Author::default(),
            body: body.into(),
        }
    });
    Comment { author: transport.accounts.own(comment.author), ..comment }
}

pub(crate) fn made_up_attachment(name: &str, transport: &Transport) -> Attachment {
    let id = transport.make_up_number();
    Attachment { id, name: name.into(), url: made_up_url(&format!("attachments/{id}")) }
}

fn made_up_url(path: &str) -> String {
    format!("https://dry-run.invalid/{path}")
}
