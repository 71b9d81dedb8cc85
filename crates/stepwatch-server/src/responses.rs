//! What every response gains on its way out: protective headers, errors as JSON, and compression.

use std::io::Write;

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::Request;
use axum::http::header::{
    ACCEPT_ENCODING, ALLOW, CONTENT_DISPOSITION, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_SECURITY_POLICY,
    CONTENT_TYPE, VARY,
};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::ApiError;
use crate::app::blocking;
use crate::guard::is_embeddable;

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
                           connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const GRAPH_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox";
const DOWNLOAD_POLICY: &str = "default-src 'none'; frame-ancestors 'none'; sandbox";
const LEAST_TO_COMPRESS: u64 = 4096;

/// A file from a user, which a browser saves and never shows.
pub(crate) fn download(file_name: &str, body: impl Into<Body>) -> Response {
    let plain = file_name.replace(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it), "_");
    let exact = utf8_percent_encode(file_name, NON_ALPHANUMERIC);
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".into()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}")),
        (CONTENT_SECURITY_POLICY, DOWNLOAD_POLICY.into()),
    ];
    (headers, body.into()).into_response()
}

pub(crate) async fn finish(request: Request, next: Next) -> Response {
    let (is_api, is_graph) = (request.uri().path().starts_with("/api/"), is_embeddable(request.uri().path()));
    let encodings = request.headers().get(ACCEPT_ENCODING).and_then(|it| it.to_str().ok());
    let takes_gzip = encodings.is_some_and(|all| all.split(',').any(|it| it.trim() == "gzip"));
    let mut response = next.run(request).await;
    if is_api && response.status().is_client_error() && response.extensions().get::<ApiError>().is_none() {
        response = as_json(response).await;
    }
    if takes_gzip && is_worth_compressing(&response) {
        response = compressed(response).await.into_response();
    }
    for (name, value) in [
        ("content-security-policy", if is_graph { GRAPH_POLICY } else { PAGE_POLICY }),
        ("cross-origin-resource-policy", if is_graph { "cross-origin" } else { "same-origin" }),
        ("x-content-type-options", "nosniff"),
        ("x-frame-options", "DENY"),
        // `no-referrer` would blank the `Origin` of the pages' own forms.
        ("referrer-policy", "same-origin"),
        ("cache-control", "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// The framework refuses in plain text.
async fn as_json(response: Response) -> Response {
    let (head, body) = response.into_parts();
    let text = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let message = match String::from_utf8_lossy(&text) {
        text if text.is_empty() => head.status.canonical_reason().unwrap_or_default().to_lowercase(),
        text => text.into_owned(),
    };
    let code = match head.status {
        StatusCode::NOT_FOUND => "not_found",
        StatusCode::PAYLOAD_TOO_LARGE => "too_large",
        _ => "bad_request",
    };
    let mut response = ApiError::new(head.status, code, message).into_response();
    response.headers_mut().extend(head.headers.get(ALLOW).map(|methods| (ALLOW, methods.clone())));
    response
}

fn is_worth_compressing(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default();
    ["text/", "application/json", "image/svg"].iter().any(|text| kind.starts_with(text))
        && !response.headers().contains_key(CONTENT_ENCODING)
        && response.body().size_hint().exact().is_some_and(|size| size >= LEAST_TO_COMPRESS)
}

async fn compressed(response: Response) -> Result<Response, ApiError> {
    let (mut head, body) = response.into_parts();
    let plain = to_bytes(body, usize::MAX).await.map_err(|error| ApiError::internal(&error))?;
    let packed = blocking(move || {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&plain).and_then(|()| encoder.finish())
    });
    let packed = packed.await?.map_err(|error| ApiError::internal(&error))?;
    head.headers.remove(CONTENT_LENGTH);
    head.headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    head.headers.append(VARY, HeaderValue::from_static("accept-encoding"));
    Ok(Response::from_parts(head, packed.into()))
}
