//! Signing a browser in with a token, and out again.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::post;
use axum::{Form, Router};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use stepwatch_app::stored::{self, SESSION_LIFE};

use crate::{ApiError, App};

const COOKIE_NAME: &str = "stepwatch_session";

pub(crate) fn router() -> Router<App> {
    Router::new().route("/sign-in", post(sign_in)).route("/sign-out", post(sign_out))
}

pub(crate) fn secret(headers: &HeaderMap) -> Option<String> {
    let cookies = headers.get_all(COOKIE).iter().flat_map(|it| it.as_bytes().split(|&byte| byte == b';'));
    let mut cookies = cookies.filter_map(|cookie| str::from_utf8(cookie).ok()?.trim().split_once('='));
    cookies.find(|(name, _)| *name == COOKIE_NAME).map(|(_, secret)| secret.into())
}

#[derive(Deserialize)]
struct SignIn {
    token: String,
    #[serde(default)]
    next: String,
}

async fn sign_in(
    State(app): State<App>,
    Form(SignIn { token, next }): Form<SignIn>,
) -> Result<Response, ApiError> {
    let next = if is_own_path(&next) { &next } else { "/" };
    Ok(match app.run(move |database| stored::sign_in(database, &token)).await? {
        Some(session) => with_cookie(&app, &session, SESSION_LIFE.as_secs(), next),
        None => {
            let next = utf8_percent_encode(next, NON_ALPHANUMERIC);
            Redirect::to(&format!("/sign-in?next={next}&failed=1")).into_response()
        }
    })
}

async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Result<Response, ApiError> {
    if let Some(session) = secret(&headers) {
        app.run(move |database| stored::sign_out(database, &session)).await?;
    }
    Ok(with_cookie(&app, "", 0, "/"))
}

/// Browsers take `//host` and `/\host` for another site, and skip tabs and line breaks.
fn is_own_path(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}

/// `Lax`, so that a link in an issue opens signed in.
fn with_cookie(app: &App, value: &str, seconds: u64, next: &str) -> Response {
    let secure = if app.addresses.is_secure() { "; Secure" } else { "" };
    let cookie = format!("{COOKIE_NAME}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    ([(SET_COOKIE, cookie)], Redirect::to(next)).into_response()
}
