//! `stepwatch serve`, its API, and the commands that take `--server`.

mod access;
mod changing_store;
mod commands;
mod description;
pub mod http;
mod limits;
mod operating;
mod reading;
mod retrying;
mod uploading;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use self::http::Request;
use crate::sandbox::{Sandbox, eventually};

/// A server on a free port of the loopback address, with a folder and a store of its own.
pub struct Served {
    pub home: Sandbox,
    pub url: String,
    /// What `serve --json` printed.
    #[cfg_attr(not(unix), expect(dead_code))]
    pub announcement: Value,
    process: Child,
}

impl Served {
    pub fn new() -> Self {
        Self::start(Sandbox::new(), "")
    }

    pub fn start(home: Sandbox, flags: &str) -> Self {
        let mut command = home.stepwatch(&format!("serve --listen 127.0.0.1:0 --json {flags}"));
        let log = File::create(home.path("server.log")).unwrap();
        let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let printed = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut text = String::new();
        let announced = printed.filter_map(|line| {
            text += &line;
            serde_json::from_str::<Value>(&text).ok()
        });
        let announced = { announced }.next().unwrap_or_else(|| panic!("{}", home.read("server.log")));
        Self { url: announced["url"].as_str().unwrap().into(), announcement: announced, home, process }
    }

    /// A command's arguments, sent through this server.
    pub fn through(&self, arguments: &str) -> String {
        format!("{arguments} --server {}", self.url)
    }

    /// A path that does not start with a slash is within the default project.
    pub fn request(&self, method: &'static str, path: &str) -> Request {
        let project = if path.starts_with('/') { "" } else { "/api/v1/projects/default/" };
        Request::new(method, format!("{}{project}{path}", self.url))
    }

    pub fn get(&self, path: &str) -> Request {
        self.request("GET", path)
    }

    fn post(&self, path: &str, body: &Value) -> Request {
        self.request("POST", path).body(body.to_string())
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> Value {
        self.get(path).send().json()
    }

    fn await_analysis(&self) {
        eventually(|| self.read("/api/v1/projects/default")["analysed"] == true);
    }

    /// Makes one at the store, and gives its secret.
    fn token(&self, arguments: &str) -> String {
        self.home.text(&format!("token create {arguments}")).trim().into()
    }

    fn log(&self) -> String {
        self.home.read("server.log")
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
        if std::thread::panicking() {
            eprintln!("The server's log:\n{}", self.log());
        }
    }
}

/// One sample of `parse`.
fn upload(commit: &str, nanoseconds: f64) -> Value {
    let measurement = json!({"benchmark": "parse", "unit": "ns", "samples": [nanoseconds]});
    json!({"runs": [{"commit": commit, "measurements": [measurement]}]})
}

/// One field of each item of a list.
fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
