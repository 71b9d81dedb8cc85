//! Results on their way in, and on their way out again.

use std::io::{self, Seek, Write};

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use http_body_util::Channel;
use stepwatch_app::stored::{self, ArtifactId, Database, Error};
use stepwatch_app::wire::{Receipt, SentUpload, UploadContext};
use tokio::io::AsyncReadExt;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::answers::Answer;
use crate::access::{Read, Upload};
use crate::body::SentResults;
use crate::responses::download;
use crate::{ApiError, App, Project};

const PIECE: usize = 1 << 16;

pub(super) fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(upload))
        .routes(routes!(upload_context))
        .routes(routes!(artifact))
        .routes(routes!(export))
}

/// Store runs
///
/// Scope: upload. The first upload starts the project. The answer comes once they are on the disk.
#[utoipa::path(post, path = "/projects/{project}/uploads", tag = "uploads", params(("project" = String, Path)),
    request_body = SentUpload, responses((status = 200, description = "What was stored", body = Receipt)))]
async fn upload(
    State(app): State<App>,
    project: Project<Upload>,
    sent: SentResults<SentUpload>,
) -> Result<Json<Receipt>, ApiError> {
    let receipt =
        project.write(move |database, settings| stored::receive(database, sent.value(), settings)).await?;
    app.bell.uploaded();
    Ok(Json(receipt))
}

/// What `stepwatch ingest` needs before it reads its files
///
/// Scope: upload.
#[utoipa::path(get, path = "/projects/{project}/uploads/context", tag = "uploads", params(("project" = String, Path)),
    responses((status = 200, description = "Also for a project that has not started", body = UploadContext)))]
async fn upload_context(
    State(app): State<App>,
    project: Project<Upload>,
) -> Result<Json<UploadContext>, ApiError> {
    let context = project.run(stored::upload_context).await?;
    Ok(Json(UploadContext { max_body: app.server.max_body, ..context }))
}

/// A stored file
///
/// Scope: read. A browser saves it, and never shows it.
#[utoipa::path(get, path = "/projects/{project}/artifacts/{id}", tag = "uploads",
    params(("project" = String, Path), ("id" = i64, Path)),
    responses((status = 200, description = "The file", content_type = "application/octet-stream")))]
async fn artifact(project: Project<Read>, Path((_, id)): Path<(String, i64)>) -> Answer {
    let name = project.run(move |database, _| stored::artifact_file_name(database, ArtifactId(id))).await?;
    spooled(&project, &name, move |database, out| stored::copy_artifact(database, ArtifactId(id), out)).await
}

/// Every sample, as a history table
///
/// Scope: read.
#[utoipa::path(get, path = "/projects/{project}/export", tag = "uploads", params(("project" = String, Path)),
    responses((status = 200, description = "CSV", content_type = "application/octet-stream")))]
async fn export(project: Project<Read>) -> Answer {
    spooled(&project, "history.csv", stored::export).await
}

/// It goes through a file, so that a slow reader holds neither memory nor a connection to the store.
async fn spooled(
    project: &Project<Read>,
    name: &str,
    write: impl FnOnce(&Database, &mut dyn Write) -> Result<(), Error> + Send + 'static,
) -> Answer {
    let spool = project.run_heavy(move |database, _| {
        let mut out = io::BufWriter::with_capacity(PIECE, tempfile::tempfile().map_err(Error::Output)?);
        write(database, &mut out)?;
        let mut file = out.into_inner().map_err(|error| Error::Output(error.into()))?;
        file.rewind().map(|()| file).map_err(Error::Output)
    });
    let (mut file, (mut sender, body)) =
        (tokio::fs::File::from_std(spool.await?), Channel::<Bytes, io::Error>::new(2));
    tokio::spawn(async move {
        loop {
            let mut piece = Vec::with_capacity(PIECE);
            match file.read_buf(&mut piece).await {
                Ok(1..) if sender.send_data(std::mem::take(&mut piece).into()).await.is_ok() => {}
                Ok(_) => return,
                Err(error) => return sender.abort(error),
            }
        }
    });
    Ok(download(name, Body::new(body)))
}
