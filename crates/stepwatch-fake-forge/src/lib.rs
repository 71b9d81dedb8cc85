//! A stateful imitation of GitHub or GitLab on 127.0.0.1, for tests.
//!
//! ```
//! use stepwatch_fake_forge::{FakeForge, Fault, Kind};
//!
//! let forge = FakeForge::start(Kind::GitHub);
//! forge.fail("POST", "/issues", Fault::LostReply);
//! // Run stepwatch with `forge.settings()` as its stepwatch.toml and `forge.environment()`.
//! let number = forge.state().open_issue("stranger", "Slower", "<!-- a pasted marker -->");
//! forge.state().issue(number).labels.push("noise".into());
//! assert!(forge.writes().is_empty());
//! ```
//!
//! [`FakeForge::state`] holds the server's lock: let go of it before the next request. Whatever is
//! changed through it is what a person did.
//!
//! With `STEPWATCH_FAKE_FORGE_LOG` set to a folder, each fake GitHub leaves its exchanges there, for
//! `scripts/check_github_requests.py`.

mod faults;
mod github;
mod gitlab;
mod http;
mod state;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, fs, path::Path, process};

pub use faults::Fault;
use faults::Injection;
pub use http::Request;
use http::{Response, Server};
use serde_json::{Value, json};
pub use state::{Access, Comment, Commit, Fate, Issue, PullRequest, State, Status};

pub const REPOSITORY: &str = "acme/widget";
/// The token of [`State::account`].
pub const TOKEN: &str = "fake-secret-of-the-bot";
/// The token of [`STRANGER`], who has no push access.
pub const STRANGER_TOKEN: &str = "fake-secret-of-the-stranger";
pub const BOT: &str = "bot";
/// Someone who can be assigned.
pub const MAINTAINER: &str = "maintainer";
pub const STRANGER: &str = "stranger";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    GitHub,
    GitLab,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    injections: Mutex<Vec<Injection>>,
    requests: Mutex<Vec<Request>>,
    requests_elsewhere: Mutex<Vec<Request>>,
    exchanges: Mutex<Vec<Value>>,
}

/// Stops when it is dropped.
pub struct FakeForge {
    kind: Kind,
    shared: Arc<Shared>,
    server: Server,
    _elsewhere: Server,
}

impl FakeForge {
    pub fn start(kind: Kind) -> Self {
        let shared = Arc::new(Shared::default());
        let for_elsewhere = Arc::clone(&shared);
        let elsewhere = Server::start(move |request| {
            lock(&for_elsewhere.requests_elsewhere).push(request.clone());
            Some(Response::ok(json!([])))
        });
        let (for_server, other_root) = (Arc::clone(&shared), elsewhere.root());
        let server = Server::start(move |request| for_server.answer(kind, request, &other_root));
        lock(&shared.state).root = server.root();
        Self { kind, shared, server, _elsewhere: elsewhere }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn api(&self) -> String {
        format!("{}/api/{}", self.server.root(), if self.kind == Kind::GitHub { "v3" } else { "v4" })
    }

    /// A `[forge]` table that leads here.
    pub fn settings(&self) -> String {
        let kind = format!("{:?}", self.kind).to_lowercase();
        format!("[forge]\nkind = \"{kind}\"\napi = \"{}\"\nrepository = \"{REPOSITORY}\"\n", self.api())
    }

    /// Gives stepwatch the token, and spares it all waiting.
    pub fn environment(&self) -> [(&'static str, &'static str); 2] {
        [("STEPWATCH_FORGE_TOKEN", TOKEN), ("STEPWATCH_FORGE_WAIT_SCALE", "0")]
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.shared.state)
    }

    /// Strikes the next request of this method whose path has this ending. An empty text matches any.
    pub fn fail(&self, method: &str, path_ending: &str, fault: Fault) {
        self.fail_times(method, path_ending, fault, 1);
    }

    pub fn fail_times(&self, method: &str, path_ending: &str, fault: Fault, times: usize) {
        let (method, path_ending) = (method.to_owned(), path_ending.to_owned());
        lock(&self.shared.injections).push(Injection { method, path_ending, fault, times });
    }

    pub fn clear_faults(&self) {
        lock(&self.shared.injections).clear();
    }

    /// Everything received, in order.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.shared.requests).clone()
    }

    /// The requests that tried to change something.
    pub fn writes(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_write).collect()
    }

    pub fn clear_requests(&self) {
        lock(&self.shared.requests).clear();
    }

    /// What reached the second host, to which [`Fault::RedirectElsewhere`] and [`Fault::LinkElsewhere`] lead.
    pub fn requests_elsewhere(&self) -> Vec<Request> {
        lock(&self.shared.requests_elsewhere).clone()
    }
}

impl Drop for FakeForge {
    fn drop(&mut self) {
        if let (Kind::GitHub, Some(folder)) = (self.kind, env::var_os("STEPWATCH_FAKE_FORGE_LOG")) {
            let exchanges = lock(&self.shared.exchanges);
            let port = self.server.root().rsplit(':').next().unwrap_or_default().to_owned();
            let file = Path::new(&folder).join(format!("{}-{port}.json", process::id()));
            fs::write(file, json!(*exchanges).to_string()).expect("the log's folder can be written");
        }
    }
}

impl Shared {
    fn answer(&self, kind: Kind, request: &Request, other_root: &str) -> Option<Response> {
        lock(&self.requests).push(request.clone());
        let fault = faults::next(&mut lock(&self.injections), request);
        let carry_out = || {
            let mut state = lock(&self.state);
            let response = match kind {
                Kind::GitHub => github::answer(&mut state, request),
                Kind::GitLab => gitlab::answer(&mut state, request),
            };
            lock(&self.exchanges).push(json!({
                "method": request.method, "path": request.path, "query": request.query,
                "headers": request.headers, "body": request.json(),
                "status": response.status, "reply": serde_json::from_str::<Value>(&response.body).ok(),
            }));
            response
        };
        match fault {
            Some(fault) => fault.strike(kind, request, other_root, carry_out),
            None => Some(carry_out()),
        }
    }
}

/// A failed assertion in one thread should not hide behind a poisoned lock in another.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
