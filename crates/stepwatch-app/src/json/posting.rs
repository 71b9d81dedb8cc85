//! What a result gains on its way to a pull request.

use serde::Serialize;

use crate::pull_request::{Gate, Head, Kept, PlannedRequest, Post, Posted};

#[derive(Serialize)]
struct AddressedJson<'a, R, P> {
    #[serde(flatten)]
    result: R,
    head: Option<&'a Head>,
    gate: Option<&'a Gate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    posted: Option<P>,
}

#[derive(Serialize)]
struct PostedJson<'a> {
    pull_request: u64,
    dry_run: bool,
    comment: Option<&'static str>,
    comment_url: Option<&'a str>,
    status: Option<&'static str>,
    status_commit: Option<&'a str>,
    requests: &'a [PlannedRequest],
    not_posted: Vec<String>,
}

/// A result with what `post` needs to know of it.
pub fn addressed<'a>(
    result: impl Serialize + 'a,
    head: Option<&'a Head>,
    gate: Option<&'a Gate>,
    sent: Option<(&Post, &'a Posted)>,
) -> impl Serialize + 'a {
    AddressedJson { result, head, gate, posted: sent.map(|(post, outcome)| posted_json(post, outcome)) }
}

pub fn posted<'a>(post: &Post, posted: &'a Posted) -> impl Serialize + use<'a> {
    posted_json(post, posted)
}

fn posted_json<'a>(post: &Post, posted: &'a Posted) -> PostedJson<'a> {
    PostedJson {
        pull_request: post.number,
        dry_run: post.is_dry_run,
        comment: posted.comment.as_ref().map(|(kept, _)| match kept {
            Kept::Created => "created",
            Kept::Updated => "updated",
            Kept::Unchanged => "unchanged",
        }),
        comment_url: posted.comment.as_ref().map(|(_, url)| url.as_str()),
        status: posted
            .status
            .as_ref()
            .map(|_| if post.findings.has_regression { "failure" } else { "success" }),
        status_commit: posted.status.as_deref(),
        requests: &posted.planned,
        not_posted: posted.errors.iter().map(ToString::to_string).collect(),
    }
}
