//! From a reply that says no to an error that says why.

use serde_json::Value;

use super::request::{Effect, Reply, Request, Scope};
use crate::{ForgeError, ForgeKind};

/// The forge's own words. An HTML page has none worth showing.
pub(super) fn message(reply: &Reply) -> String {
    let json: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
    let parts: Vec<String> = ["message", "error", "error_description", "errors"]
        .iter()
        .map(|key| &json[key])
        .filter(|part| !part.is_null())
        .map(|part| part.as_str().map_or_else(|| part.to_string(), str::to_owned))
        .collect();
    if parts.is_empty() { format!("status {}", reply.status) } else { parts.join(": ") }
}

pub(super) fn error(kind: ForgeKind, sent: &Request, status: u16, message: String) -> ForgeError {
    let request = sent.to_string();
    let is_about_lock = message.split(|letter: char| !letter.is_alphabetic()).any(|word| word == "locked");
    match status {
        401 => ForgeError::BadToken { request, message },
        403 if is_about_lock => ForgeError::Locked { request },
        403 => ForgeError::Permission { request, message, needs: needs(kind, sent) },
        404 => ForgeError::NotFound { request },
        _ => ForgeError::Refused { request, status, message },
    }
}

fn needs(kind: ForgeKind, request: &Request) -> String {
    let reads = request.effect == Effect::Reads;
    let access = if reads { "read" } else { "write" };
    match (kind, request.scope) {
        (ForgeKind::GitHub, Scope::Account) => "its account named in `forge.authors`".into(),
        (ForgeKind::GitHub, Scope::Issues) => format!("the permission `issues: {access}`"),
        (ForgeKind::GitHub, Scope::PullRequests) => format!("the permission `pull-requests: {access}`"),
        (ForgeKind::GitHub, Scope::Statuses) => "the permission `statuses: write`".into(),
        (ForgeKind::GitHub, Scope::Contents) => "the permission `contents: read`".into(),
        (ForgeKind::Gitea, Scope::Account) => {
            "the scope `read:user`, or its account named in `forge.authors`".into()
        }
        (ForgeKind::Gitea, Scope::Statuses) => "the scope `write:repository` and write access".into(),
        (ForgeKind::Gitea, Scope::Contents) => "the scope `read:repository`".into(),
        (ForgeKind::Gitea, Scope::PullRequests) if reads => {
            "the scopes `read:repository` and `read:issue`".into()
        }
        (ForgeKind::Gitea, _) => format!("the scope `{access}:issue` and {access} access"),
        (ForgeKind::GitLab, Scope::Statuses) => "the scope `api` and the Developer role".into(),
        (ForgeKind::GitLab, _) => "the scope `api` and the Reporter role, which a CI job token lacks".into(),
    }
}
