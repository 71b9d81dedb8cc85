//! Listing, showing and judging incidents.

use axum::extract::{Path, Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Deserialize;
use stepwatch_app::json::pages::{CaseJson, CodePage, IncidentPage, ReportJson, Triaged, triaged, written};
use stepwatch_app::stored::{self, IncidentFilter, Outline};
use stepwatch_app::wire::{Page, Paging, TriageRequest};
use stepwatch_model::IncidentId;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::answers::{Answer, Config, Picture, json, svg};
use crate::access::{Read, Triage};
use crate::body::Sent;
use crate::{App, Project};

pub(super) fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(inbox))
        .routes(routes!(list_incidents))
        .routes(routes!(incident))
        .routes(routes!(incident_graph))
        .routes(routes!(incident_code))
        .routes(routes!(report))
        .routes(routes!(report_markdown))
        .routes(routes!(triage))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct InIncident {
    #[allow(dead_code, reason = "`Project` reads it")]
    project: String,
    pub incident: u32,
}

impl InIncident {
    fn id(&self) -> IncidentId {
        IncidentId(self.incident)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Depth {
    /// Of each incident; 3 unless told.
    most_series: Option<usize>,
}

/// The incidents in a few lines each
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/inbox", tag = "incidents",
    params(("project" = String, Path), IncidentFilter, Config, Depth, Paging),
    responses((status = 200, description = "Worst first", body = Page<Outline>)))]
async fn inbox(
    project: Project<Read>,
    (Query(filter), Config(config)): (Query<IncidentFilter>, Config),
    Query(depth): Query<Depth>,
    Query(paging): Query<Paging>,
) -> Answer {
    project.browse(move |it| it.inbox_json((&filter, &config), depth.most_series, paging)).await.map(json)
}

/// The incidents, as `stepwatch incidents --json` lists them
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/incidents", tag = "incidents",
    params(("project" = String, Path), IncidentFilter, Config, Paging),
    responses((status = 200, description = "By id", body = Page<CaseJson>)))]
async fn list_incidents(
    project: Project<Read>,
    (Query(filter), Config(config)): (Query<IncidentFilter>, Config),
    Query(paging): Query<Paging>,
) -> Answer {
    project.browse(move |it| it.incidents_json((&filter, &config), paging)).await.map(json)
}

/// An incident with its suspects, its job and its artifacts
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/incidents/{incident}", tag = "incidents", params(InIncident),
    responses((status = 200, description = "The incident", body = IncidentPage)))]
async fn incident(project: Project<Read>, Path(path): Path<InIncident>) -> Answer {
    project.browse(move |it| it.incident_json(path.id())).await.map(json)
}

/// The graph of an incident's largest change
///
/// Scope: read. Other sites may show it where reading is public.
#[utoipa::path(get, path = "/projects/{project}/incidents/{incident}/graph.svg", tag = "incidents",
    params(InIncident, Picture),
    responses((status = 200, description = "The graph", body = String, content_type = "image/svg+xml")))]
async fn incident_graph(
    project: Project<Read>,
    Path(path): Path<InIncident>,
    Query(picture): Query<Picture>,
) -> Answer {
    project.browse(move |it| it.incident_graph(path.id(), picture.size())).await.map(svg)
}

/// How the listings and binaries among an incident's artifacts changed
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/incidents/{incident}/code", tag = "incidents", params(InIncident),
    responses((status = 200, description = "What changed comes first", body = CodePage)))]
async fn incident_code(project: Project<Read>, Path(path): Path<InIncident>) -> Answer {
    project.study(move |it| it.code_json(path.id())).await.map(json)
}

/// What `stepwatch report --json` prints
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/incidents/{incident}/report", tag = "incidents", params(InIncident),
    responses((status = 200, description = "The report", body = ReportJson)))]
async fn report(project: Project<Read>, Path(path): Path<InIncident>) -> Answer {
    project.study(move |it| written(&stepwatch_app::json::report(&it.report(path.id())?))).await.map(json)
}

/// An incident's report as Markdown
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/incidents/{incident}/report.md", tag = "incidents", params(InIncident),
    responses((status = 200, description = "The report", body = String, content_type = "text/plain")))]
async fn report_markdown(project: Project<Read>, Path(path): Path<InIncident>) -> Answer {
    let markdown = project.study(move |it| Ok(it.report(path.id())?.markdown())).await?;
    Ok(([(CONTENT_TYPE, "text/plain; charset=utf-8")], markdown).into_response())
}

/// Judge, merge or split incidents, or record their cause
///
/// Scope: triage.
#[utoipa::path(post, path = "/projects/{project}/triage", tag = "incidents", params(("project" = String, Path)),
    request_body = TriageRequest, responses((status = 200, description = "Those that changed", body = Triaged)))]
async fn triage(State(app): State<App>, project: Project<Triage>, sent: Sent<TriageRequest>) -> Answer {
    let ids: Vec<_> = sent.value.ids.iter().copied().map(IncidentId).collect();
    let triage = stored::Triage::try_from(sent.value)?;
    let answer =
        project.write(move |database, settings| triaged(&stored::triage(database, &ids, &triage, settings)?));
    let answer = answer.await?;
    app.bell.edited(project.name());
    Ok(json(answer))
}
