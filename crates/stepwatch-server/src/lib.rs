//! The HTTP API and the web pages. Internal to stepwatch: this API may change in any release.
//!
//! A request passes the `guard`, and its handler takes a [`Project`] with the scope that it needs. That runs
//! the use cases of `stepwatch-app` on blocking threads. Beside the requests, the `analyst` keeps the incidents
//! and issues up to date. All state is in the store, so any number of servers may share one.

mod access;
mod address;
mod analyst;
mod api;
mod app;
mod body;
mod error;
mod guard;
mod listener;
mod logs;
mod pages;
mod responses;
mod sessions;

use axum::extract::{DefaultBodyLimit, State};
use axum::routing::get;
use axum::{Json, Router, middleware};
use serde_json::{Value, json};
use stepwatch_app::stored;

pub(crate) use crate::access::{Project, Visitor};
pub(crate) use crate::app::App;
pub use crate::app::ServeOptions;
pub(crate) use crate::error::ApiError;
pub use crate::error::StartError;
pub use crate::listener::Server;
pub use crate::logs::{LogFormat, start_logging};

fn router(app: App) -> Router {
    Router::new()
        .route("/healthz", get(health))
        .merge(sessions::router())
        .merge(pages::router())
        .nest("/api", api::router())
        .layer(DefaultBodyLimit::max(body::SMALL))
        .layer(middleware::from_fn_with_state(app.clone(), guard::check))
        .layer(middleware::from_fn(responses::finish))
        .layer(middleware::from_fn(logs::record))
        .with_state(app)
}

/// Whether this server can reach its store.
async fn health(State(app): State<App>) -> Result<Json<Value>, ApiError> {
    app::in_time(app.run(|database| stored::recognise(database, None))).await?;
    Ok(Json(json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")})))
}
