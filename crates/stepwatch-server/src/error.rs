//! What a request is told when it fails, and why a server may not start.

use std::io;
use std::net::SocketAddr;

use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use stepwatch_app::SettingsError;
use stepwatch_app::stored::{self, Fault};
use utoipa::ToSchema;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(
        "{0} can be reached from other machines, and the store has no valid token; make one with `stepwatch token \
         create NAME --scope admin`, or listen on 127.0.0.1"
    )]
    NoTokens(String),
    #[error("cannot listen on {0}: {1}; --listen takes another address")]
    Listen(SocketAddr, io::Error),
    #[error("the server's address `{0}` is not of the form https://HOST or http://HOST:PORT, with no path")]
    Address(String),
    #[error("the project `{project}` cannot file issues: {cause}")]
    Filing { project: String, cause: String },
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Store(#[from] stored::Error),
    #[error("cannot start the server: {0}")]
    System(#[from] io::Error),
}

/// Its response carries a copy among its extensions.
#[derive(Debug, Clone)]
pub(crate) struct ApiError {
    pub status: StatusCode,
    pub code: &'static str,
    pub message: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Error)]
pub(crate) struct ErrorJson {
    #[schema(inline)]
    error: Details,
}

#[derive(Serialize, ToSchema)]
struct Details {
    /// For programs, such as `no_project`.
    code: &'static str,
    /// For people.
    message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_request", message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }

    pub fn unauthorized(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "unauthorized", message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message)
    }

    /// The cause may name the server's files, so only the log has it.
    pub fn internal(cause: &dyn std::fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "the server failed; its log has the cause")
    }
}

impl From<stored::Error> for ApiError {
    fn from(error: stored::Error) -> Self {
        match error.fault() {
            Fault::Request => Self::new(StatusCode::UNPROCESSABLE_ENTITY, "refused", error.to_string()),
            Fault::Absent => Self::not_found(error.to_string()),
            // The store's own words would list the other projects.
            Fault::NoProject(name) => Self::new(
                StatusCode::NOT_FOUND,
                "no_project",
                format!("there is no project `{name}`; its first upload starts it"),
            ),
            Fault::Passing => {
                tracing::warn!(cause = %error, "the store is not available");
                Self::unavailable("the server's store is busy or out of reach; try again")
            }
            Fault::Own => Self::internal(&error),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let error = Details { code: self.code, message: self.message.clone() };
        let mut response = (self.status, Json(ErrorJson { error })).into_response();
        let headers = response.headers_mut();
        match self.status {
            StatusCode::SERVICE_UNAVAILABLE => headers.insert(RETRY_AFTER, HeaderValue::from_static("1")),
            StatusCode::UNAUTHORIZED => headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
            _ => None,
        };
        response.extensions_mut().insert(self);
        response
    }
}
