//! The web pages. Each is the same shell, whose script draws what its address names from the API. So they hold no
//! data, and need no token.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use stepwatch_report::dashboard::{COMMON_SCRIPT, COMMON_STYLE};

use crate::App;

const SHELL: Html<&str> = Html(include_str!("assets/index.html"));
const PAGES: [&str; 9] = [
    "/",
    "/sign-in",
    "/p/{project}",
    "/p/{project}/incidents",
    "/p/{project}/incidents/{incident}",
    "/p/{project}/series",
    "/p/{project}/search",
    "/p/{project}/compare",
    "/p/{project}/health",
];
/// They share one scope.
const SCRIPTS: [&str; 19] = [
    COMMON_SCRIPT,
    include_str!("assets/api.js"),
    include_str!("assets/parts.js"),
    include_str!("assets/keys.js"),
    include_str!("assets/triage.js"),
    include_str!("assets/inbox.js"),
    include_str!("assets/axis.js"),
    include_str!("assets/painter.js"),
    include_str!("assets/graph.js"),
    include_str!("assets/point.js"),
    include_str!("assets/changes.js"),
    include_str!("assets/histogram.js"),
    include_str!("assets/series.js"),
    include_str!("assets/evidence.js"),
    include_str!("assets/incident.js"),
    include_str!("assets/lists.js"),
    include_str!("assets/compare.js"),
    include_str!("assets/start.js"),
    include_str!("assets/main.js"),
];

static SCRIPT: LazyLock<String> = LazyLock::new(|| format!("\"use strict\";\n{}", SCRIPTS.join("\n")));
static STYLE: LazyLock<String> = LazyLock::new(|| [COMMON_STYLE, include_str!("assets/style.css")].concat());

pub(crate) fn router() -> Router<App> {
    let pages = PAGES.into_iter().fold(Router::new(), |router, path| router.route(path, get(SHELL)));
    pages
        .route("/assets/app.js", asset("text/javascript; charset=utf-8", &SCRIPT))
        .route("/assets/style.css", asset("text/css; charset=utf-8", &STYLE))
        .route("/assets/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        .fallback(async || (StatusCode::NOT_FOUND, SHELL))
}

/// A browser asks each time whether its copy is current, so an upgrade shows at once.
fn asset(kind: &'static str, text: &'static str) -> MethodRouter<App> {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let tag = format!("W/\"{:x}\"", hasher.finish());
    get(async move |asked: HeaderMap| -> Response {
        let headers = [(CONTENT_TYPE, kind), (CACHE_CONTROL, "no-cache"), (ETAG, &tag)];
        if asked.get(IF_NONE_MATCH).is_some_and(|known| *known == tag) {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else {
            (headers, text).into_response()
        }
    })
}
