//! `sync`, between checkouts of a bare repository.

mod checkouts;
mod damage;
mod racing;
mod rebuilding;

use std::path::PathBuf;

use serde_json::Value;
use stepwatch_model::IncidentId;
use stepwatch_store::IssueLink;

use super::{Level, flat};
use crate::sandbox::{Sandbox, regression};

const BRANCH: &str = "stepwatch-data";

/// A bare repository whose `main` has two commits.
struct Remote(Sandbox);

impl Remote {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.git("init --initial-branch=main");
        sandbox.git("init --bare --initial-branch=main remote.git");
        sandbox.write("code.txt", "fast");
        sandbox.git("add code.txt");
        sandbox.git("commit -m first");
        sandbox.git("commit --allow-empty -m second");
        sandbox.git("push remote.git main");
        Self(sandbox)
    }

    /// With 60 analysed commits in which `parse` and `lex` are flat.
    fn with_quiet_history() -> Self {
        Self::with_history(&[("parse", flat), ("lex", flat)])
    }

    /// With the open incident 1, of `parse`.
    fn with_incident() -> Self {
        Self::with_history(&[("parse", regression)])
    }

    fn with_history(benchmarks: &[(&str, Level)]) -> Self {
        let remote = Self::new();
        let job = remote.checkout("--depth=1");
        job.import(0..60, benchmarks, "");
        job.text("analyze");
        job.text("sync");
        remote
    }

    fn path(&self) -> PathBuf {
        self.0.path("remote.git")
    }

    fn git(&self, arguments: &str) -> String {
        self.0.git(&format!("-C remote.git {arguments}"))
    }

    fn checkout(&self, flags: &str) -> Sandbox {
        let job = Sandbox::new();
        job.git(&format!("clone --no-local {flags} {} .", self.path().display()));
        job
    }

    /// A runner with a shallow clone, and a store that it has just rebuilt.
    fn job(&self) -> Sandbox {
        let job = self.checkout("--depth=1");
        job.text("sync --pull-only");
        job
    }

    /// Runs a shell script as one of its hooks.
    #[cfg(unix)]
    fn set_hook(&self, name: &str, script: &str) {
        use std::os::unix::fs::PermissionsExt;
        let hook = format!("remote.git/hooks/{name}");
        self.0.write(&hook, &format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(self.0.path(&hook), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
}

impl Sandbox {
    fn incidents(&self) -> Vec<Value> {
        serde_json::from_value(self.json("incidents")["incidents"].take()).unwrap()
    }

    fn run_count(&self) -> usize {
        self.json("runs")["runs"].as_array().unwrap().len()
    }

    /// Stores what filing an issue would.
    fn link(&self, incident: u32, number: u64) {
        let mut store = self.database().open();
        let store = store.write().unwrap();
        store.set_issue_link(IncidentId(incident), &IssueLink { number, ..IssueLink::default() }).unwrap();
        store.commit().unwrap();
    }

    /// Each incident that has an issue, with its number.
    fn links(&self) -> Vec<(u32, u64)> {
        let links = self.database().open().read().unwrap().issue_links().unwrap();
        links.into_iter().map(|(incident, link)| (incident.0, link.number)).collect()
    }
}

/// Each store has all that the branch has and nothing more, and a rebuilt one shows the same.
#[track_caller]
fn assert_settled(remote: &Remote, jobs: &[&Sandbox]) -> Sandbox {
    let (tip, later) = (remote.git(&format!("rev-parse {BRANCH}")), remote.job());
    let rows = |job: &Sandbox| {
        let mut rows = job.exported();
        // These depend on the order in which the store got its runs.
        rows.iter_mut().for_each(|row| row.retain(|column, _| column != "run" && column != "message"));
        rows.sort();
        rows
    };
    for job in jobs.iter().copied().chain([&later]) {
        job.text("sync");
        assert_eq!(job.incidents(), later.incidents());
        assert_eq!(job.links(), later.links());
        assert_eq!(rows(job), rows(&later));
    }
    assert_eq!(remote.git(&format!("rev-parse {BRANCH}")), tip, "a store had more to push");
    assert_eq!(remote.git(&format!("log --format=%s --no-renames --diff-filter=a {BRANCH}")), "");
    remote.git("fsck --strict");
    later
}
