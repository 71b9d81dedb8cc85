//! One request to a server, sent again for as long as that is safe and may help.

use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Write};
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::Deserialize;
use stepwatch_forge::{agent, is_loopback, may_pass, was_never_sent};
use ureq::Agent;
use ureq::http::{HeaderValue, Method, Request, Response, Uri};

use crate::parse_duration;

pub const TOKEN_VARIABLE: &str = "STEPWATCH_TOKEN";
const PATIENCE_VARIABLE: &str = "STEPWATCH_SERVER_PATIENCE";
/// Long enough for a server or its database to restart.
const PATIENCE: Duration = Duration::from_secs(90);
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// Of one try. The largest upload may cross a slow line.
const TIMEOUT: Duration = Duration::from_secs(15 * 60);
const LEAST_TO_COMPRESS: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error("{0}")]
    Settings(String),
    #[error("{server} says: {message}{}", advice(*status, *has_token))]
    Refused { server: String, status: u16, message: String, has_token: bool },
    #[error("cannot reach {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("{server} did not answer as a stepwatch server does: {cause}")]
    Foreign { server: String, cause: String },
}

fn advice(status: u16, has_token: bool) -> String {
    match status {
        401 if has_token => format!("; check {TOKEN_VARIABLE}"),
        401 => format!("; put one into {TOKEN_VARIABLE}"),
        413 => "; `stepwatch serve --max-body` raises the limit".into(),
        _ => String::new(),
    }
}

/// Whether a request does no harm if the server gets it twice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeat {
    Harmless,
    Harmful,
}

pub(super) struct Connection {
    /// Without a final slash.
    pub url: String,
    agent: Agent,
    authorization: Option<HeaderValue>,
    patience: Duration,
    tell: fn(&str),
}

/// A try that failed.
struct Failure {
    error: ServerError,
    /// The least wait before the next, if there is to be one.
    pause: Option<Duration>,
}

impl Connection {
    /// `tell` hears of each first failure, and of a token that would travel in the clear.
    pub fn new(url: &str, tell: fn(&str)) -> Result<Self, ServerError> {
        let url = url.trim().trim_end_matches('/').trim_end_matches("/api/v1");
        let is_web = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.query().is_none();
        if !url.parse().is_ok_and(is_web) || url.contains(['@', '#']) {
            return Err(ServerError::Settings(format!(
                "--server takes an address such as https://perf.example.com, and the token goes into {TOKEN_VARIABLE}"
            )));
        }
        let variable =
            |name| std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let wrong = |name, problem| ServerError::Settings(format!("{name}: {problem}"));
        let authorization =
            variable(TOKEN_VARIABLE).map(|token| HeaderValue::try_from(format!("Bearer {token}")));
        let mut authorization = authorization
            .transpose()
            .map_err(|_| wrong(TOKEN_VARIABLE, "it holds a character that no token has"))?;
        authorization.iter_mut().for_each(|it| it.set_sensitive(true));
        if authorization.is_some() && url.starts_with("http:") && !is_loopback(url) {
            tell("the token travels unencrypted; put the server behind HTTPS");
        }
        let patience = variable(PATIENCE_VARIABLE).map(|text| parse_duration(&text)).transpose();
        let patience = patience.map_err(|problem| wrong(PATIENCE_VARIABLE, problem))?.unwrap_or(PATIENCE);
        Ok(Self { url: url.into(), agent: agent(url, TIMEOUT), authorization, patience, tell })
    }

    /// Gives the whole answer. With a body, it is a POST.
    pub fn exchange(
        &self,
        path: &str,
        body: Option<Vec<u8>>,
        repeat: Repeat,
    ) -> Result<Vec<u8>, ServerError> {
        self.exchange_with(path, body, repeat, |reader| {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes).map(|_| bytes)
        })
    }

    /// Gives the answer as it arrives.
    pub fn stream(&self, path: &str) -> Result<Box<dyn Read>, ServerError> {
        self.exchange_with(path, None, Repeat::Harmless, |reader| {
            Ok(std::mem::replace(reader, Box::new(&[][..])))
        })
    }

    fn exchange_with<T>(
        &self,
        path: &str,
        body: Option<Vec<u8>>,
        repeat: Repeat,
        read: impl Fn(&mut Box<dyn Read>) -> std::io::Result<T>,
    ) -> Result<T, ServerError> {
        let body = body.map(packed);
        let (mut first_failure, mut usual_pause) = (None, FIRST_PAUSE);
        loop {
            let answer = self.once(path, body.as_ref(), repeat).and_then(|mut reader| {
                read(&mut reader).map_err(|error| self.broken(&ureq::Error::Io(error), repeat))
            });
            let (error, pause) = match answer {
                Ok(answer) => return Ok(answer),
                Err(Failure { error, pause: None }) => return Err(error),
                Err(Failure { error, pause: Some(pause) }) => (error, pause.max(usual_pause)),
            };
            let since = *first_failure.get_or_insert_with(|| {
                (self.tell)(&format!("{error}; trying again for up to {} s", self.patience.as_secs_f32()));
                Instant::now()
            });
            let Some(left) = self.patience.checked_sub(since.elapsed()) else { return Err(error) };
            // Clients that were turned away together do not come back together.
            let share = (RandomState::new().hash_one(()) % 500) as f64 / 1000.0;
            std::thread::sleep(pause.min(left).mul_f64(1.0 + share));
            usual_pause = LONGEST_PAUSE.min(2 * usual_pause);
        }
    }

    fn once(
        &self,
        path: &str,
        body: Option<&(Vec<u8>, bool)>,
        repeat: Repeat,
    ) -> Result<Box<dyn Read>, Failure> {
        let mut request =
            Request::builder().uri(format!("{}/api/v1{path}", self.url)).header("Accept-Encoding", "gzip");
        if let Some(authorization) = &self.authorization {
            request = request.header("Authorization", authorization);
        }
        let send = || match body {
            None => self.agent.run(request.body(())?),
            Some((bytes, is_packed)) => {
                let request = request.method(Method::POST).header("Content-Type", "application/json");
                let request = if *is_packed { request.header("Content-Encoding", "gzip") } else { request };
                self.agent.run(request.body(&bytes[..])?)
            }
        };
        let response = send().map_err(|error| self.broken(&error, repeat))?;
        let response = response.map(|body| Box::new(body.into_reader()) as Box<dyn Read>);
        let is_packed = response.headers().get("content-encoding").is_some_and(|it| it == "gzip");
        let response = response.map(|body| if is_packed { Box::new(GzDecoder::new(body)) } else { body });
        if response.status().is_success() {
            Ok(response.into_body())
        } else {
            Err(self.refusal(response, repeat))
        }
    }

    fn broken(&self, error: &ureq::Error, repeat: Repeat) -> Failure {
        let is_safe = repeat == Repeat::Harmless || was_never_sent(error);
        let doubt = if is_safe { "" } else { "; it may have done as asked, so look before you try again" };
        Failure {
            error: ServerError::Unreachable { server: self.url.clone(), cause: format!("{error}{doubt}") },
            pause: (is_safe && may_pass(error)).then_some(Duration::ZERO),
        }
    }

    fn refusal(&self, response: Response<Box<dyn Read>>, repeat: Repeat) -> Failure {
        #[derive(Deserialize)]
        struct Answer {
            error: Details,
        }
        #[derive(Deserialize)]
        struct Details {
            message: String,
        }
        let (head, body) = response.into_parts();
        let header = |name| head.headers.get(name).and_then(|it| it.to_str().ok());
        let (server, status, has_token) =
            (self.url.clone(), head.status.as_u16(), self.authorization.is_some());
        let error = match (serde_json::from_reader::<_, Answer>(body.take(1 << 16)), header("location")) {
            (Ok(answer), _) => {
                ServerError::Refused { server, status, message: answer.error.message, has_token }
            }
            (_, Some(other)) => ServerError::Foreign { server, cause: format!("it redirects to {other}") },
            _ => ServerError::Foreign { server, cause: format!("its status is {}", head.status) },
        };
        // A proxy gives 502 and 504 whether or not the server got the request.
        let may_pass =
            matches!(status, 408 | 429 | 503) || matches!(status, 502 | 504) && repeat == Repeat::Harmless;
        let asked = header("retry-after").and_then(|it| it.parse().ok()).map(Duration::from_secs);
        Failure { error, pause: may_pass.then(|| asked.unwrap_or_default()) }
    }
}

/// Also says whether it was compressed.
fn packed(body: Vec<u8>) -> (Vec<u8>, bool) {
    if body.len() < LEAST_TO_COMPRESS {
        return (body, false);
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    match encoder.write_all(&body).and_then(|()| encoder.finish()) {
        Ok(packed) => (packed, true),
        Err(_) => (body, false),
    }
}
