//! The jobs of workers. Each request may be sent again.

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::Serialize;
use stepwatch_app::stored::{Board, StoreBoard};
use stepwatch_app::wire::{Claim, Claimed, Finished, JobOutcome, ListedJob, Page, Paging, Release, Renewal};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::answers::Config;
use super::incidents::InIncident;
use crate::access::{ReadOrUpload, Upload};
use crate::body::Sent;
use crate::{ApiError, App, Project};

type Answer<T> = Result<Json<T>, ApiError>;

pub(super) fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_jobs))
        .routes(routes!(retry_jobs))
        .routes(routes!(claim_job))
        .routes(routes!(renew_job))
        .routes(routes!(release_job))
        .routes(routes!(finish_job))
}

#[derive(Serialize, ToSchema)]
struct Done {}

/// The jobs that the incidents call for
///
/// Scope: read or upload. The config is that of the asking machine, and only sets `for_this_machine`.
#[utoipa::path(get, path = "/projects/{project}/jobs", tag = "jobs", params(("project" = String, Path), Config, Paging),
    responses((status = 200, description = "Most urgent first", body = Page<ListedJob>)))]
async fn list_jobs(
    project: Project<ReadOrUpload>,
    Config(own): Config,
    Query(paging): Query<Paging>,
) -> Answer<Page<ListedJob>> {
    let jobs = project.run(move |database, settings| StoreBoard { database, settings }.jobs(&own)).await?;
    Ok(Json(paging.page(jobs)))
}

/// Make the failed jobs pending
///
/// Scope: upload.
#[utoipa::path(post, path = "/projects/{project}/jobs/retry", tag = "jobs", params(("project" = String, Path)),
    responses((status = 200, description = "Done", body = Done)))]
async fn retry_jobs(project: Project<Upload>) -> Answer<Done> {
    project
        .write(|database, settings| StoreBoard { database, settings }.retry())
        .await
        .map(|()| Json(Done {}))
}

/// Take the lease of the most urgent job
///
/// Scope: upload.
#[utoipa::path(post, path = "/projects/{project}/jobs/claim", tag = "jobs", params(("project" = String, Path)),
    request_body = Claim, responses((status = 200, description = "What to measure", body = Claimed)))]
async fn claim_job(project: Project<Upload>, sent: Sent<Claim>) -> Answer<Claimed> {
    let task =
        project.run(move |database, settings| StoreBoard { database, settings }.claim(sent.value())).await?;
    Ok(Json(Claimed { task }))
}

/// Keep a lease, and say how the job goes
///
/// Scope: upload. It does nothing if the lease is another's.
#[utoipa::path(post, path = "/projects/{project}/jobs/{incident}/renew", tag = "jobs", params(InIncident),
    request_body = Renewal, responses((status = 200, description = "Done", body = Done)))]
async fn renew_job(
    project: Project<Upload>,
    Path(path): Path<InIncident>,
    sent: Sent<Renewal>,
) -> Answer<Done> {
    project
        .write(move |database, settings| StoreBoard { database, settings }.renew(path.incident, sent.value()))
        .await?;
    Ok(Json(Done {}))
}

/// Give a job up
///
/// Scope: upload. It does nothing if the lease is another's.
#[utoipa::path(post, path = "/projects/{project}/jobs/{incident}/release", tag = "jobs", params(InIncident),
    request_body = Release, responses((status = 200, description = "Done", body = Done)))]
async fn release_job(
    project: Project<Upload>,
    Path(path): Path<InIncident>,
    sent: Sent<Release>,
) -> Answer<Done> {
    project
        .write(move |database, settings| {
            StoreBoard { database, settings }.release(path.incident, sent.value())
        })
        .await?;
    Ok(Json(Done {}))
}

/// Store what a job found
///
/// Scope: upload.
#[utoipa::path(post, path = "/projects/{project}/jobs/{incident}/finish", tag = "jobs", params(InIncident),
    request_body = JobOutcome, responses((status = 200, description = "What that changed", body = Finished)))]
async fn finish_job(
    State(app): State<App>,
    project: Project<Upload>,
    Path(path): Path<InIncident>,
    sent: Sent<JobOutcome>,
) -> Answer<Finished> {
    let news = project.write(move |database, settings| {
        StoreBoard { database, settings }.finish(path.incident, sent.value())
    });
    let news = news.await?;
    app.bell.uploaded();
    Ok(Json(Finished { news }))
}
