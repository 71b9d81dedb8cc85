//! The caller, the projects, and each as a whole.

use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};
use stepwatch_app::json::pages::{CommitJson, HealthList, HealthRow, OverviewJson};
use stepwatch_app::stored::{self, Scope};
use stepwatch_app::wire::{AnalysisState, Page, Paging};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::answers::{Answer, Text, json};
use crate::access::{Read, ReadOrUpload};
use crate::{ApiError, App, Project, Visitor};

pub(super) fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(session))
        .routes(routes!(list_projects))
        .routes(routes!(overview))
        .routes(routes!(analysis))
        .routes(routes!(list_commits))
        .routes(routes!(health))
}

#[derive(Serialize, ToSchema)]
struct Session {
    /// The name of the caller's token.
    token: Option<String>,
    /// It is false on a server that only its own machine reaches, until a token is made.
    needs_tokens: bool,
    /// The address that people use, where the server was given one.
    url: Option<String>,
}

/// Who the caller is
#[utoipa::path(get, path = "/session", tag = "projects", responses((status = 200, description = "The caller", body = Session)))]
async fn session(State(app): State<App>, visitor: Visitor) -> Json<Session> {
    let (token, url) = (visitor.token_name().map(Into::into), app.public_url().map(Into::into));
    Json(Session { token, needs_tokens: visitor.needs_tokens(), url })
}

#[derive(Serialize, ToSchema)]
struct ListedProject {
    name: String,
    /// Whether the incidents take in every upload so far.
    analysed: bool,
}

/// The projects that the caller may read
#[utoipa::path(get, path = "/projects", tag = "projects", params(Paging),
    responses((status = 200, description = "By name", body = Page<ListedProject>)))]
async fn list_projects(
    visitor: Visitor,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ListedProject>>, ApiError> {
    let projects = paging.page(visitor.readable().await?);
    Ok(Json(projects.map(|it| ListedProject { analysed: it.is_analysed(), name: it.name })))
}

/// What a project holds
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}", tag = "projects", params(("project" = String, Path)),
    responses((status = 200, description = "Its overview", body = OverviewJson)))]
async fn overview(project: Project<Read>) -> Answer {
    let may_triage = project.may(Scope::Triage);
    project.browse(move |it| it.overview_json(may_triage)).await.map(json)
}

/// How far the analysis has come
///
/// Scope: read or upload. An upload is analysed once `analysed_revision` reaches the `revision` that followed it.
#[utoipa::path(get, path = "/projects/{project}/analysis", tag = "projects", params(("project" = String, Path)),
    responses((status = 200, description = "Both revisions", body = AnalysisState)))]
async fn analysis(project: Project<ReadOrUpload>) -> Result<Json<AnalysisState>, ApiError> {
    project.run(|database, _| stored::analysis_state(database)).await.map(Json)
}

/// The measured commits
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/commits", tag = "projects",
    params(("project" = String, Path), Text, Paging),
    responses((status = 200, description = "Newest first", body = Page<CommitJson>)))]
async fn list_commits(
    project: Project<Read>,
    Query(text): Query<Text>,
    Query(paging): Query<Paging>,
) -> Answer {
    project.browse(move |it| it.commits_json(text.q.as_deref(), paging)).await.map(json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HealthQuery {
    /// By default the noisiest.
    #[param(inline)]
    list: Option<HealthList>,
}

/// The series that are noisiest, have several modes, or have gone quiet
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/health", tag = "series",
    params(("project" = String, Path), HealthQuery, Paging),
    responses((status = 200, description = "Worst first", body = Page<HealthRow>)))]
async fn health(
    project: Project<Read>,
    Query(query): Query<HealthQuery>,
    Query(paging): Query<Paging>,
) -> Answer {
    project
        .browse(move |it| it.health_json(query.list.unwrap_or(HealthList::Noisiest), paging))
        .await
        .map(json)
}
