//! Keeps pages on other sites from reading or writing through a visitor's browser.

use axum::extract::{Request, State};
use axum::http::header::{COOKIE, HOST, ORIGIN};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

use crate::{ApiError, App};

/// Marks a request for a graph on another site's page. Even whether it loads would tell that page something, so it
/// gets only what is public.
#[derive(Clone)]
pub(crate) struct Embedded;

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Graphs, which issues show.
pub(crate) fn is_embeddable(path: &str) -> bool {
    path.starts_with("/api/") && path.ends_with("/graph.svg")
}

pub(crate) async fn check(
    State(app): State<App>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    // A load balancer asks under whatever name it likes, and learns nothing.
    if request.uri().path() == "/healthz" {
        return Ok(next.run(request).await);
    }
    let headers = request.headers();
    let host = header(headers, HOST.as_str()).unwrap_or_default();
    if !app.addresses.answers_to(host) {
        let problem =
            "the server does not answer to this host name; `stepwatch serve --url` or --host adds it";
        return Err(ApiError::new(StatusCode::FORBIDDEN, "unknown_host", problem));
    }
    if is_foreign(headers, host, app.public_url()) {
        let is_reading = matches!(*request.method(), Method::GET | Method::HEAD);
        let follows_link = header(headers, "sec-fetch-mode") == Some("navigate")
            && header(headers, "sec-fetch-dest") == Some("document");
        if !(is_reading && (follows_link || is_embeddable(request.uri().path()))) {
            let problem = "a page on another site may not send this request";
            return Err(ApiError::new(StatusCode::FORBIDDEN, "cross_site", problem));
        }
        if !follows_link {
            request.headers_mut().remove(COOKIE);
            request.extensions_mut().insert(Embedded);
        }
    }
    Ok(next.run(request).await)
}

/// Browsers send `Sec-Fetch-Site` to loopback and over HTTPS, and `Origin` with every write. Another port is
/// foreign too, although it shares the cookies.
fn is_foreign(headers: &HeaderMap, host: &str, public: Option<&str>) -> bool {
    match (header(headers, "sec-fetch-site"), header(headers, ORIGIN.as_str())) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => {
            Some(origin) != public
                && !origin.split_once("://").is_some_and(|(_, own)| own.eq_ignore_ascii_case(host))
        }
        (None, None) => false,
    }
}
