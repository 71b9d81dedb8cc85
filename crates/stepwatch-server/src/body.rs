//! Reads a request's JSON within the limits on size, time and memory.

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE, EXPECT};
use flate2::read::MultiGzDecoder;
use http_body_util::BodyExt;
use hyper::body::Body as _;
use serde::de::DeserializeOwned;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::app::{blocking, turn_at};
use crate::{ApiError, App};

/// The limit of every body that holds no results.
pub(crate) const SMALL: usize = 1 << 20;
/// Only a few bodies above this size are in memory at once.
const LARGE: usize = 4 << 20;
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// In bytes a second, after the first silence. A slower body would keep its room from others.
const LEAST_RATE: u64 = 32 << 10;
const LONGEST_DRAIN: Duration = Duration::from_secs(5);

/// A body of JSON, which may be compressed with gzip. One that `HOLDS_RESULTS` may have `server.max_body` bytes.
pub(crate) struct Sent<T, const HOLDS_RESULTS: bool = false> {
    pub value: T,
    _room: Option<OwnedSemaphorePermit>,
}

impl<T, const HOLDS_RESULTS: bool> Sent<T, HOLDS_RESULTS> {
    /// A closure that calls this takes the whole, and so keeps the room for as long as it needs the value.
    pub fn value(&self) -> &T {
        &self.value
    }
}

pub(crate) type SentResults<T> = Sent<T, true>;

impl<T, const HOLDS_RESULTS: bool> FromRequest<App> for Sent<T, HOLDS_RESULTS>
where
    T: DeserializeOwned + Send + 'static,
{
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &App) -> Result<Self, ApiError> {
        let (head, mut body) = request.into_parts();
        let header =
            |name| head.headers.get(name).map(|it| it.to_str().unwrap_or_default().to_ascii_lowercase());
        let unsupported = |problem| ApiError::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "bad_request", problem);
        // No form on another site can send this type.
        if !header(CONTENT_TYPE).is_some_and(|kind| kind.starts_with("application/json")) {
            return Err(unsupported("send the body with `Content-Type: application/json`"));
        }
        let is_packed = match header(CONTENT_ENCODING).as_deref() {
            None | Some("identity") => false,
            Some("gzip") => true,
            Some(_) => return Err(unsupported("the only `Content-Encoding` is gzip")),
        };
        let limit = if HOLDS_RESULTS { app.server.max_body.try_into().unwrap_or(usize::MAX) } else { SMALL };
        // Those who may only read never keep an upload waiting.
        let rooms =
            if head.uri.path().ends_with("/uploads") { &app.large_uploads } else { &app.large_questions };
        let mut reader = Reader { rooms, limit, room: None };
        if body.size_hint().lower() > limit as u64 && header(EXPECT).is_some() {
            return Err(reader.too_large());
        }
        let received = reader.receive(&mut body).await;
        if received.is_err() {
            // A client that is cut off while it sends never reads the answer.
            let _ = timeout(LONGEST_DRAIN, async { while let Some(Ok(_)) = body.frame().await {} }).await;
        }
        let bytes = if is_packed { reader.unpack(received?).await? } else { received? };
        let value = blocking(move || serde_json::from_slice(&bytes)).await?;
        let value = value.map_err(|error| ApiError::bad_request(format!("cannot read the body: {error}")))?;
        Ok(Self { value, _room: reader.room })
    }
}

struct Reader<'a> {
    rooms: &'a Arc<Semaphore>,
    limit: usize,
    room: Option<OwnedSemaphorePermit>,
}

impl Reader<'_> {
    fn too_large(&self) -> ApiError {
        let problem = format!("the body has more than {} bytes, as sent or once decompressed", self.limit);
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", problem)
    }

    async fn make_room(&mut self, size: usize) -> Result<(), ApiError> {
        if size > self.limit {
            return Err(self.too_large());
        }
        if size > LARGE && self.room.is_none() {
            self.room = Some(turn_at(self.rooms).await?);
        }
        Ok(())
    }

    async fn receive(&mut self, body: &mut Body) -> Result<Vec<u8>, ApiError> {
        self.make_room(body.size_hint().lower().try_into().unwrap_or(usize::MAX)).await?;
        let stalled =
            |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body arrives too slowly");
        let (mut bytes, start) = (Vec::new(), Instant::now());
        let patience = |received: usize| {
            let earned = LONGEST_SILENCE + Duration::from_secs(received as u64 / LEAST_RATE);
            LONGEST_SILENCE.min(earned.saturating_sub(start.elapsed()))
        };
        while let Some(frame) = timeout(patience(bytes.len()), body.frame()).await.map_err(stalled)? {
            let frame = frame.map_err(|_| ApiError::bad_request("the body was cut short"))?;
            if let Some(data) = frame.data_ref() {
                self.make_room(bytes.len() + data.len()).await?;
                bytes.extend_from_slice(data);
            }
        }
        Ok(bytes)
    }

    async fn unpack(&mut self, packed: Vec<u8>) -> Result<Vec<u8>, ApiError> {
        let packed = Arc::new(packed);
        loop {
            let most = if self.room.is_some() { self.limit } else { self.limit.min(LARGE) };
            let packed = packed.clone();
            let unpacked = blocking(move || {
                let mut bytes = Vec::new();
                let mut source = MultiGzDecoder::new(&packed[..]).take((most as u64).saturating_add(1));
                source.read_to_end(&mut bytes).map(|_| bytes)
            });
            let damaged = |error| ApiError::bad_request(format!("cannot decompress the body: {error}"));
            let bytes = unpacked.await?.map_err(damaged)?;
            if bytes.len() <= most {
                return Ok(bytes);
            }
            self.make_room(bytes.len()).await?;
        }
    }
}
