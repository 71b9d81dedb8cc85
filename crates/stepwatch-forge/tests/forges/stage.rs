//! A repository to test in, on any of the three forges.

use std::env;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stepwatch_fake_forge::{self as fake, FakeForge, Fate, Kind, MAINTAINER};
use stepwatch_forge::{
    Destination, Forge, ForgeKind, Issue, IssueLookup, Mode, NewIssue, Token, Waiting, connect,
};

pub const OWNERS: &str = "* @maintainer\n";
const OWNERS_IN_BASE64: &str = "KiBAbWFpbnRhaW5lcgo=";

/// It has the milestone `1.0`, and `bot` owns it. `maintainer` can be assigned.
pub struct Stage {
    pub destination: Destination,
    tokens: [String; 2],
    fake: Option<FakeForge>,
}

pub fn fakes() -> [Stage; 2] {
    [Stage::github(), Stage::gitlab()]
}

fn destination(kind: ForgeKind, api: String, repository: String) -> Destination {
    Destination {
        kind,
        api,
        repository,
        authors: Vec::new(),
        is_in_job: false,
        waiting: Waiting { scale: 0.0, ..Waiting::default() },
    }
}

impl Stage {
    pub fn github() -> Self {
        Self::on_fake(Kind::GitHub, ForgeKind::GitHub)
    }

    pub fn gitlab() -> Self {
        Self::on_fake(Kind::GitLab, ForgeKind::GitLab)
    }

    fn on_fake(fake_kind: Kind, kind: ForgeKind) -> Self {
        let fake = FakeForge::start(fake_kind);
        fake.state().milestones.push("1.0".into());
        fake.state().largest_page = 50;
        Self {
            destination: destination(kind, fake.api(), fake::REPOSITORY.into()),
            tokens: [fake::TOKEN, fake::STRANGER_TOKEN].map(Into::into),
            fake: Some(fake),
        }
    }

    pub fn gitea() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let variable = |name| env::var(name).expect("run this through scripts/gitea.py");
        let name = format!("stage-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let stage = Self {
            destination: destination(ForgeKind::Gitea, variable("GITEA_API"), format!("bot/{name}")),
            tokens: ["GITEA_BOT_TOKEN", "GITEA_STRANGER_TOKEN"].map(variable),
            fake: None,
        };
        stage.call_api("POST", "/user/repos", json!({ "name": name, "auto_init": true }));
        stage.call("PUT", "/collaborators/maintainer", json!({ "permission": "write" }));
        stage.call("POST", "/milestones", json!({ "title": "1.0" }));
        stage
    }

    fn call(&self, method: &str, path: &str, body: Value) -> Value {
        self.call_api(method, &format!("/repos/{}{path}", self.destination.repository), body)
    }

    fn call_api(&self, method: &str, path: &str, body: Value) -> Value {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.destination.api))
            .header("Authorization", format!("token {}", self.tokens[0]))
            .header("Content-Type", "application/json");
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let reply = agent.run(request.body(body.to_string()).unwrap()).unwrap().into_body().read_to_string();
        serde_json::from_str(&reply.unwrap()).unwrap_or_default()
    }

    pub fn fake(&self) -> &FakeForge {
        self.fake.as_ref().unwrap()
    }

    pub fn connect(&self, token: &str, mode: Mode) -> Box<dyn Forge> {
        connect(&self.destination, Token::new(token).unwrap(), mode).unwrap()
    }

    pub fn bot(&self) -> Box<dyn Forge> {
        self.connect(&self.tokens[0], Mode::Live)
    }

    pub fn dry_bot(&self) -> Box<dyn Forge> {
        self.connect(&self.tokens[0], Mode::DryRun)
    }

    pub fn stranger(&self) -> Box<dyn Forge> {
        self.connect(&self.tokens[1], Mode::Live)
    }

    pub fn lock(&self, number: u64) {
        match &self.fake {
            Some(fake) => fake.state().issue(number).locked = true,
            None => drop(self.call(
                "PUT",
                &format!("/issues/{number}/lock"),
                json!({ "lock_reason": "Resolved" }),
            )),
        }
    }

    pub fn delete(&self, number: u64) {
        match &self.fake {
            Some(fake) => fake.state().issue(number).fate = Fate::Deleted,
            None => drop(self.call("DELETE", &format!("/issues/{number}"), Value::Null)),
        }
    }

    pub fn disable_issues(&self) {
        match &self.fake {
            Some(fake) => fake.state().has_issues = false,
            None => drop(self.call("PATCH", "", json!({ "has_issues": false }))),
        }
    }

    pub fn label_count(&self) -> u64 {
        match &self.fake {
            Some(fake) => fake.state().labels.len() as u64,
            None => (1..=3)
                .map(|page| self.call("GET", &format!("/labels?limit=50&page={page}"), Value::Null))
                .map(|labels| labels.as_array().unwrap().len() as u64)
                .sum(),
        }
    }

    /// One by `bot`, in which `maintainer` adds `docs/CODEOWNERS`. Gives its number and head.
    pub fn open_pull_request(&self) -> (u64, String) {
        if let Some(fake) = &self.fake {
            let head = "ab".repeat(20);
            return (fake.state().open_pull_request(fake::BOT, &head), head);
        }
        let author = json!({ "name": MAINTAINER, "email": "maintainer@example.invalid" });
        let file = json!({ "content": OWNERS_IN_BASE64, "new_branch": "change", "author": author });
        let head =
            self.call("POST", "/contents/docs/CODEOWNERS", file)["commit"]["sha"].as_str().unwrap().into();
        let opened =
            self.call("POST", "/pulls", json!({ "base": "main", "head": "change", "title": "A change" }));
        (opened["number"].as_u64().unwrap(), head)
    }

    pub fn merge(&self, number: u64, head: &str) {
        let Some(fake) = &self.fake else {
            // Gitea refuses until a check in the background has found the branch mergeable.
            let path = format!("/pulls/{number}");
            let started = Instant::now();
            while self.call("GET", &path, Value::Null)["mergeable"] != true {
                assert!(started.elapsed() < Duration::from_secs(600), "Gitea never found it mergeable");
                std::thread::sleep(Duration::from_millis(200));
            }
            self.call("POST", &format!("{path}/merge"), json!({ "Do": "fast-forward-only" }));
            return;
        };
        let mut state = fake.state();
        state.pull_request(number).merged = true;
        state.files.insert("docs/CODEOWNERS".into(), OWNERS.into());
        let (author, files) = (Some(MAINTAINER.into()), names(&["docs/CODEOWNERS"]));
        state.commits.insert(head.into(), fake::Commit { author, files, pull_requests: vec![number] });
    }

    /// The newest status's state, as the forge spells it.
    pub fn status(&self, head: &str) -> String {
        match &self.fake {
            Some(fake) => fake.state().statuses.iter().rfind(|it| it.commit == head).unwrap().state.clone(),
            None => self.call("GET", &format!("/commits/{head}/status"), Value::Null)["state"]
                .as_str()
                .unwrap()
                .into(),
        }
    }
}

pub fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

pub fn plain() -> NewIssue {
    NewIssue {
        title: "Slower".into(),
        body: "<!-- marker -->\nBy 12% in `größe`".into(),
        ..NewIssue::default()
    }
}

pub fn open(forge: &dyn Forge) -> u64 {
    forge.create_issue(&plain()).unwrap().issue.number
}

pub fn present(forge: &dyn Forge, number: u64) -> Issue {
    match forge.issue(number).unwrap() {
        IssueLookup::Present(issue) => *issue,
        other => panic!("issue {number} is {other:?}"),
    }
}

pub fn our_numbers(forge: &dyn Forge) -> Vec<u64> {
    forge.our_issues(None).unwrap().iter().map(|issue| issue.number).collect()
}
