//! The tokens of one project. Those for every project are managed only at the store.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use stepwatch_app::stored::{self, CreatedToken, NewToken, Token};
use stepwatch_app::wire::{Page, Paging};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::Admin;
use crate::body::Sent;
use crate::{ApiError, App, Project};

pub(super) fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_tokens, create_token)).routes(routes!(revoke_token))
}

/// The project's tokens, without their secrets
///
/// Scope: admin.
#[utoipa::path(get, path = "/projects/{project}/tokens", tag = "tokens", params(("project" = String, Path), Paging),
    responses((status = 200, description = "Oldest first", body = Page<Token>)))]
async fn list_tokens(
    project: Project<Admin>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Token>>, ApiError> {
    let tokens = project.run(|database, _| stored::list_tokens(database)).await?;
    Ok(Json(paging.page(tokens.into_iter().filter(|it| it.project.as_deref() == Some(project.name())))))
}

/// Make a token for the project
///
/// Scope: admin. It expires no later than the caller's own.
#[utoipa::path(post, path = "/projects/{project}/tokens", tag = "tokens", params(("project" = String, Path)),
    request_body = NewToken, responses((status = 201, description = "The token and its secret", body = CreatedToken)))]
async fn create_token(
    project: Project<Admin>,
    new: Sent<NewToken>,
) -> Result<(StatusCode, Json<CreatedToken>), ApiError> {
    let expires_in_seconds = new.value.expires_in_seconds.into_iter().chain(project.seconds_left()).min();
    let new = NewToken { expires_in_seconds, ..new.value };
    let created = project.write(move |database, _| stored::create_token(database, &new, false)).await?;
    Ok((StatusCode::CREATED, Json(created)))
}

/// Revoke a token, and end its sessions
///
/// Scope: admin.
#[utoipa::path(delete, path = "/projects/{project}/tokens/{id}", tag = "tokens",
    params(("project" = String, Path), ("id" = i64, Path)),
    responses((status = 200, description = "The revoked token", body = Token)))]
async fn revoke_token(
    project: Project<Admin>,
    Path((name, id)): Path<(String, i64)>,
) -> Result<Json<Token>, ApiError> {
    let token = project.write(move |database, _| stored::revoke_token(database, id, Some(&name))).await?;
    token.map(Json).ok_or_else(|| ApiError::not_found(format!("the project has no token {id}")))
}
