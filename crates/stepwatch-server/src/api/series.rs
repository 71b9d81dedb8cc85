//! Finding series, reading them, and comparing their commits.

use axum::extract::Query;
use serde::Deserialize;
use stepwatch_app::json::pages::{
    ChangeJson, ComparisonAnswer, ComparisonPage, ComparisonQuery, PointJson, SearchHit, SeriesPage,
    comparison_answer,
};
use stepwatch_app::stored::SeriesQuery;
use stepwatch_app::wire::{ComparisonRequest, Page, Paging};
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::answers::{Answer, Config, Picture, Text, json, svg};
use crate::access::Read;
use crate::body::SentResults;
use crate::{App, Project};

pub(super) fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(search))
        .routes(routes!(series))
        .routes(routes!(point))
        .routes(routes!(series_graph))
        .routes(routes!(list_changes))
        .routes(routes!(comparison))
        .routes(routes!(compare))
}

/// Search the benchmarks
///
/// Scope: read. A word with `=` is also looked for in the configs.
#[utoipa::path(get, path = "/projects/{project}/search", tag = "series", params(("project" = String, Path), Text, Paging),
    responses((status = 200, description = "The best fit first, then by name", body = Page<SearchHit>)))]
async fn search(project: Project<Read>, Query(text): Query<Text>, Query(paging): Query<Paging>) -> Answer {
    project.browse(move |it| it.search_json(text.q.as_deref(), paging)).await.map(json)
}

/// A benchmark's points and changes, on each of its configs
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/series", tag = "series",
    params(("project" = String, Path), SeriesQuery, Config),
    responses((status = 200, description = "The series, on one axis of commits", body = SeriesPage)))]
async fn series(project: Project<Read>, Query(query): Query<SeriesQuery>, Config(config): Config) -> Answer {
    project.browse(move |it| it.series_json(&query, config)).await.map(json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AtCommit {
    commit: String,
}

/// The samples, facts and artifacts of a point
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/series/point", tag = "series",
    params(("project" = String, Path), SeriesQuery, Config, AtCommit),
    responses((status = 200, description = "Its runs", body = PointJson)))]
async fn point(
    project: Project<Read>,
    (Query(query), Config(config)): (Query<SeriesQuery>, Config),
    Query(at): Query<AtCommit>,
) -> Answer {
    project.browse(move |it| it.point_json(&query, config, &at.commit)).await.map(json)
}

/// The graph of a series' newest points
///
/// Scope: read. Other sites may show it where reading is public.
#[utoipa::path(get, path = "/projects/{project}/series/graph.svg", tag = "series",
    params(("project" = String, Path), SeriesQuery, Config, Picture),
    responses((status = 200, description = "The graph", body = String, content_type = "image/svg+xml")))]
async fn series_graph(
    project: Project<Read>,
    (Query(query), Config(config)): (Query<SeriesQuery>, Config),
    Query(picture): Query<Picture>,
) -> Answer {
    project.browse(move |it| it.series_graph(&query, config, picture.size())).await.map(svg)
}

/// Every change that the last analysis found, actionable or not
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/changes", tag = "series", params(("project" = String, Path), Paging),
    responses((status = 200, description = "By series, then oldest first", body = Page<ChangeJson>)))]
async fn list_changes(project: Project<Read>, Query(paging): Query<Paging>) -> Answer {
    project.study(move |it| it.changes_json(paging)).await.map(json)
}

/// Compare two stored commits or branches, a page at a time
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/comparison", tag = "series",
    params(("project" = String, Path), ComparisonQuery, Config, Paging),
    responses((status = 200, description = "The most urgent first", body = ComparisonPage)))]
async fn comparison(
    project: Project<Read>,
    (Query(query), Config(config)): (Query<ComparisonQuery>, Config),
    Query(paging): Query<Paging>,
) -> Answer {
    project.study(move |it| it.comparison_json(query, config, paging)).await.map(json)
}

/// Compare stored commits or sent runs, and store nothing
///
/// Scope: read.
#[utoipa::path(post, path = "/projects/{project}/comparisons", tag = "series", params(("project" = String, Path)),
    request_body = ComparisonRequest, responses((status = 200, description = "The whole table", body = ComparisonAnswer)))]
async fn compare(project: Project<Read>, sent: SentResults<ComparisonRequest>) -> Answer {
    project.study(move |it| comparison_answer(&it.compare(sent.value())?)).await.map(json)
}
