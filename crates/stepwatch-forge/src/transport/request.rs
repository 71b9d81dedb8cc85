//! A request before it is sent, and its reply.

use std::borrow::Cow;
use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;
use ureq::http::{HeaderMap, Method};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Text as one segment of a path, or one value of a query.
pub(crate) fn encode(text: &str) -> String {
    match text {
        "." | ".." => text.replace('.', "%2E"),
        _ => utf8_percent_encode(text, RESERVED).to_string(),
    }
}

pub(crate) fn encode_path(path: &str) -> String {
    path.split('/').map(encode).collect::<Vec<_>>().join("/")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Reads,
    /// Doing it twice is the same as doing it once.
    Sets,
    Creates,
}

/// The permission that a request needs.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    Account,
    Issues,
    PullRequests,
    Statuses,
    Contents,
}

pub(super) enum Body {
    None,
    Json(Value),
    Svg { field: &'static str, name: String, text: String },
}

pub(crate) struct Request {
    pub(super) method: Method,
    pub(super) url: String,
    pub(super) effect: Effect,
    pub(super) scope: Scope,
    pub(super) body: Body,
    pub(super) accept: Option<&'static str>,
}

impl Request {
    fn new(method: Method, url: String, effect: Effect, body: Body) -> Self {
        Self { method, url, effect, scope: Scope::Issues, body, accept: None }
    }

    pub fn get(url: String) -> Self {
        Self::new(Method::GET, url, Effect::Reads, Body::None)
    }

    /// A GraphQL query, which is a POST that only reads.
    pub fn query(url: String, query: &str) -> Self {
        Self::new(Method::POST, url, Effect::Reads, Body::Json(serde_json::json!({ "query": query })))
    }

    pub fn set(method: Method, url: String, body: Value) -> Self {
        Self::new(method, url, Effect::Sets, Body::Json(without_nulls(body)))
    }

    pub fn delete(url: String) -> Self {
        Self::new(Method::DELETE, url, Effect::Sets, Body::None)
    }

    pub fn create(url: String, body: Value) -> Self {
        Self::new(Method::POST, url, Effect::Creates, Body::Json(without_nulls(body)))
    }

    pub fn upload(url: String, field: &'static str, name: &str, svg: &str) -> Self {
        let name =
            name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"._-".contains(letter), "-");
        Self::new(Method::POST, url, Effect::Creates, Body::Svg { field, name, text: svg.to_owned() })
    }

    /// Where it is not [`Scope::Issues`].
    pub fn needing(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub fn accepting(self, media_type: &'static str) -> Self {
        Self { accept: Some(media_type), ..self }
    }

    /// The content type and the content.
    pub(super) fn content(&self) -> Option<(String, String)> {
        match &self.body {
            Body::None => None,
            Body::Json(value) => Some(("application/json".into(), ascii_json(value))),
            Body::Svg { field, name, text } => {
                // ureq's own multipart is outside its promise of compatibility.
                let boundary = (0u64..)
                    .map(|count| format!("stepwatch-{count}-boundary"))
                    .find(|it| !text.contains(it))?;
                let content = format!(
                    "--{boundary}\r\nContent-Disposition: form-data; name=\"{field}\"; filename=\"{name}\"\r\n\
                     Content-Type: image/svg+xml\r\n\r\n{text}\r\n--{boundary}--\r\n"
                );
                Some((format!("multipart/form-data; boundary={boundary}"), content))
            }
        }
    }

    pub(super) fn planned(&self) -> PlannedRequest {
        let (body, upload) = match &self.body {
            Body::None => (None, None),
            Body::Json(value) => (Some(value.clone()), None),
            Body::Svg { name, text, .. } => (None, Some(format!("{name}, {} bytes", text.len()))),
        };
        PlannedRequest { method: self.method.to_string(), url: self.url.clone(), body, upload }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.method, self.url.split('?').next().unwrap_or_default())
    }
}

/// Gitea 1.25 now and then garbles a character of several bytes in a long request. Escapes arrive whole.
fn ascii_json(value: &Value) -> String {
    let mut ascii = String::new();
    for unit in value.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}

/// A null would clear what an absent key leaves alone.
fn without_nulls(mut body: Value) -> Value {
    if let Some(object) = body.as_object_mut() {
        object.retain(|_, value| !value.is_null());
    }
    body
}

/// A write that a dry run held back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct PlannedRequest {
    pub method: String,
    pub url: String,
    pub body: Option<Value>,
    /// The name and size of a file that is sent in place of JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upload: Option<String>,
}

impl fmt::Display for PlannedRequest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.method, self.url)?;
        match (&self.body, &self.upload) {
            (Some(body), _) => write!(formatter, "\n{body:#}"),
            (None, Some(upload)) => write!(formatter, "\n({upload})"),
            (None, None) => Ok(()),
        }
    }
}

pub(crate) struct Reply {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    pub(super) body: Vec<u8>,
    pub was_redirected: bool,
}

impl Reply {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }
}
