//! One exchange over HTTP, with no second try.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::HeaderValue;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Error, Proxy, Timeout};

use super::addresses;
use super::request::{Reply, Request};
use crate::{ForgeKind, Token};

/// A page of 100 issues of GitHub's largest size fits, at four bytes a character.
const MAX_REPLY_BYTES: u64 = 64 << 20;
const LONGEST_CONNECT: Duration = Duration::from_secs(15);

/// It follows no redirect, which could carry a token elsewhere.
pub fn agent(address: &str, timeout: Duration) -> Agent {
    // The other provider adds post-quantum key exchange, and a large C library to every build.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .proxy(Proxy::try_from_env().filter(|_| !addresses::is_loopback(address)))
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(timeout))
        .timeout_connect(Some(LONGEST_CONNECT.min(timeout / 4)))
        .user_agent(concat!("stepwatch/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}

pub(super) fn exchange(
    agent: &Agent,
    kind: ForgeKind,
    token: &Token,
    request: &Request,
    url: &str,
) -> Result<Reply, Error> {
    let mut authorization = HeaderValue::try_from(format!("Bearer {}", token.secret()))
        .map_err(|error| Error::Http(error.into()))?;
    authorization.set_sensitive(true);
    let mut builder = ureq::http::Request::builder()
        .method(&request.method)
        .uri(url)
        .header("Authorization", authorization);
    if kind == ForgeKind::GitHub {
        builder = builder
            .header("Accept", request.accept.unwrap_or("application/vnd.github+json"))
            .header("X-GitHub-Api-Version", "2022-11-28");
    }
    let response = match request.content() {
        Some((media_type, content)) => agent.run(builder.header("Content-Type", media_type).body(content)?),
        None => agent.run(builder.body(())?),
    };
    let (head, body) = response?.into_parts();
    let body = body.into_with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
    Ok(Reply {
        status: head.status.as_u16(),
        headers: head.headers,
        body,
        was_redirected: url != request.url,
    })
}

/// Whether the request certainly never left. In doubt it may have.
pub fn was_never_sent(error: &Error) -> bool {
    match error {
        Error::Io(error) => error.kind() == ErrorKind::ConnectionRefused,
        Error::Timeout(stage) => matches!(stage, Timeout::Resolve | Timeout::Connect),
        Error::HostNotFound | Error::ConnectionFailed | Error::ConnectProxyFailed(_) => true,
        _ => false,
    }
}

/// Whether another try could go better. A bad certificate arrives as invalid data.
pub fn may_pass(error: &Error) -> bool {
    match error {
        Error::Io(error) => error.kind() != ErrorKind::InvalidData,
        Error::BodyExceedsLimit(_) | Error::BadUri(_) | Error::Http(_) | Error::Tls(_) | Error::Rustls(_) => {
            false
        }
        _ => true,
    }
}
