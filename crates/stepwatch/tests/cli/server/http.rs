//! Requests as a script or a browser would send them.

use serde_json::Value;
use ureq::http::{HeaderMap, request};

pub struct Request {
    head: request::Builder,
    body: Option<Vec<u8>>,
}

pub struct Answer {
    pub status: u16,
    pub text: String,
    headers: HeaderMap,
}

impl Request {
    pub fn new(method: &str, url: String) -> Self {
        Self { head: request::Builder::new().method(method).uri(url), body: None }
    }

    /// It replaces any of the same name.
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.head.headers_mut().unwrap().insert(name, value.parse().unwrap());
        self
    }

    pub fn token(self, secret: &str) -> Self {
        self.header("authorization", &format!("Bearer {secret}"))
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Some(body.into()), ..self.header("content-type", "application/json") }
    }

    pub fn send(self) -> Answer {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
        let agent = config.build().new_agent();
        let response = match self.body {
            Some(body) => agent.run(self.head.body(body).unwrap()),
            None => agent.run(self.head.body(()).unwrap()),
        };
        let (head, mut body) = response.unwrap().into_parts();
        Answer { status: head.status.as_u16(), text: body.read_to_string().unwrap(), headers: head.headers }
    }

    pub fn status(self) -> u16 {
        self.send().status
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// Of a request that succeeded.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!((200..300).contains(&self.status), "{}: {}", self.status, self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    /// Gives the message.
    #[track_caller]
    pub fn assert_refused(&self, status: u16, code: &str) -> String {
        assert_eq!(self.status, status, "{}", self.text);
        let answer: Value = serde_json::from_str(&self.text).unwrap();
        assert_eq!(answer["error"]["code"], code, "{answer}");
        answer["error"]["message"].as_str().unwrap().into()
    }
}
