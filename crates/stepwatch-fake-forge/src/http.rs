//! Just enough HTTP. A library's server could not hang up in place of a reply.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// As sent, without the query.
    pub path: String,
    pub query: BTreeMap<String, String>,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Request {
    /// Null if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    pub fn is_write(&self) -> bool {
        self.method != "GET" && !self.path.ends_with("/graphql")
    }

    pub(crate) fn token(&self) -> &str {
        self.headers.get("authorization").and_then(|it| it.strip_prefix("Bearer ")).unwrap_or_default()
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str)
    }

    pub(crate) fn segments(&self) -> Vec<String> {
        self.path.split('/').skip(1).map(decode).collect()
    }

    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            reader.read_until(b'\n', &mut head).ok().filter(|&count| count > 0)?;
        }
        let mut slots = [httparse::EMPTY_HEADER; 32];
        let mut parsed = httparse::Request::new(&mut slots);
        parsed.parse(&head).ok()?;
        let headers: BTreeMap<String, String> = (parsed.headers.iter())
            .map(|header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned()))
            .collect();
        let mut body = vec![0; headers.get("content-length").map_or(Some(0), |it| it.parse().ok())?];
        reader.read_exact(&mut body).ok()?;
        let (path, query) = parsed.path?.split_once('?').unwrap_or((parsed.path?, ""));
        let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        Some(Self {
            method: parsed.method?.into(),
            path: path.into(),
            query: pairs.map(|(name, value)| (decode(name), decode(&value.replace('+', " ")))).collect(),
            headers,
            body: String::from_utf8(body).ok()?,
        })
    }
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

pub(crate) struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Response {
    pub fn text(status: u16, body: &str) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    pub fn ok(body: Value) -> Self {
        Self::text(200, &body.to_string())
    }

    pub fn created(body: Value) -> Self {
        Self::text(201, &body.to_string())
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::text(status, &json!({ "message": message }).to_string())
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    /// The page that the request asks for, with a `Link` to the next.
    pub fn page(items: Vec<Value>, request: &Request, root: &str, largest: usize) -> Self {
        let number =
            |name, default| request.parameter(name).and_then(|it| it.parse().ok()).unwrap_or(default);
        let (page, size) = (number("page", 1), number("per_page", 20).min(largest));
        let has_more = items.len() > page * size;
        let response = Self::ok(items.into_iter().skip((page - 1) * size).take(size).collect());
        if !has_more {
            return response;
        }
        let mut query = request.query.clone();
        query.insert("page".into(), (page + 1).to_string());
        let pairs: Vec<String> = query
            .iter()
            .map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC)))
            .collect();
        response.with("Link", format!("<{root}{}?{}>; rel=\"next\"", request.path, pairs.join("&")))
    }

    fn write(&self, mut stream: &TcpStream) {
        let mut head = format!("HTTP/1.1 {} Fake\r\nConnection: close\r\n", self.status);
        for (name, value) in &self.headers {
            head += &format!("{name}: {value}\r\n");
        }
        // The client may have given up.
        let _ = stream
            .write_all(format!("{head}Content-Length: {}\r\n\r\n{}", self.body.len(), self.body).as_bytes());
    }
}

pub(crate) struct Server {
    address: SocketAddr,
    is_stopped: Arc<AtomicBool>,
}

impl Server {
    /// Hangs up where `answer` gives nothing.
    pub fn start(answer: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port is free");
        let server =
            Self { address: listener.local_addr().expect("it is bound"), is_stopped: Arc::default() };
        let (is_stopped, answer) = (Arc::clone(&server.is_stopped), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !is_stopped.load(Ordering::SeqCst)) {
                let answer = Arc::clone(&answer);
                thread::spawn(move || {
                    if let Some(response) = Request::read(&stream).and_then(|request| answer(&request)) {
                        response.write(&stream);
                    }
                });
            }
        });
        server
    }

    pub fn root(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener.
        let _ = TcpStream::connect(self.address);
    }
}
