//! A line on standard error for each request. It names the route, and never the address or a header, where a
//! secret could be.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;

use crate::ApiError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogFormat {
    Text,
    Json,
}

pub fn start_logging(format: LogFormat) {
    let logs =
        tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    // Only a second call fails, and the first one's logs go on.
    let _ = match format {
        LogFormat::Text => logs.try_init(),
        LogFormat::Json => logs.json().flatten_event(true).try_init(),
    };
}

/// What became known of a request while it was handled.
#[derive(Clone, Default)]
pub(crate) struct Remarks(Arc<(OnceLock<i64>, OnceLock<String>)>);

impl Remarks {
    pub fn of(parts: &Parts) -> Self {
        parts.extensions.get().cloned().unwrap_or_default()
    }

    pub fn token(&self, id: i64) {
        self.0.0.get_or_init(|| id);
    }

    pub fn project(&self, name: &str) {
        self.0.1.get_or_init(|| name.into());
    }
}

pub(crate) async fn record(mut request: Request, next: Next) -> Response {
    let (start, method, remarks) = (Instant::now(), request.method().clone(), Remarks::default());
    let route = request.extensions().get::<MatchedPath>().cloned();
    request.extensions_mut().insert(remarks.clone());
    let response = next.run(request).await;
    let route = route.as_ref().map(MatchedPath::as_str);
    if route != Some("/healthz") || !response.status().is_success() {
        let (token, project) = &*remarks.0;
        tracing::info!(
            method = method.as_str(),
            route,
            status = response.status().as_u16(),
            milliseconds = start.elapsed().as_micros() as f64 / 1000.0,
            project = project.get().map(String::as_str),
            token_id = token.get(),
            error = response.extensions().get::<ApiError>().map(|error| error.code),
            "request"
        );
    }
    response
}
