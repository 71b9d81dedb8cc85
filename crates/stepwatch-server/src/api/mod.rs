//! The routes under `/api/v1`, and their OpenAPI description.

mod answers;
mod incidents;
mod jobs;
mod projects;
mod series;
mod tokens;
mod uploads;

use axum::Router;
use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use utoipa::OpenApi;
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

use crate::error::ErrorJson;
use crate::{ApiError, App};

#[derive(OpenApi)]
#[openapi(
    info(title = "stepwatch", description = "Stores benchmark results, and finds the commits that changed them."),
    components(schemas(ErrorJson)),
    security(("token" = []), ())
)]
struct Description;

pub(crate) fn router() -> Router<App> {
    let routes = [uploads::router(), incidents::router(), series::router(), jobs::router(), tokens::router()];
    let routes = routes.into_iter().fold(projects::router(), OpenApiRouter::merge);
    let (routes, mut description) = routes.split_for_parts();
    description = Description::openapi().nest("/api/v1", description);
    complete(&mut description);
    let description = Bytes::from(description.to_json().unwrap_or_default());
    Router::new()
        .nest("/v1", routes)
        .route("/v1/openapi.json", get(([(CONTENT_TYPE, "application/json")], description)))
        .fallback(async || ApiError::not_found("there is no such route; /api/v1/openapi.json lists them"))
}

/// Adds what every operation has in common.
fn complete(description: &mut utoipa::openapi::OpenApi) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);
    let error = ResponseBuilder::new()
        .description("An error. After 503, send the request again when `Retry-After` says.")
        .content("application/json", Content::new(Some(Ref::from_schema_name("Error"))))
        .build();
    for item in description.paths.paths.values_mut() {
        for Operation { responses, .. } in
            [&mut item.get, &mut item.post, &mut item.delete].into_iter().flatten()
        {
            responses.responses.insert("default".into(), error.clone().into());
        }
    }
}
