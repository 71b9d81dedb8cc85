//! `stepwatch file`, against imitations of GitHub and GitLab.

mod content;
mod life;
mod once;
mod people;

use std::process::Command;

use serde_json::Value;
use stepwatch_fake_forge::{FakeForge, Issue, Kind};

use super::Level;
use crate::sandbox::{self, Sandbox, regression};

struct Project {
    sandbox: Sandbox,
    forge: FakeForge,
}

/// Slower from the point 30 until the point 70.
fn fixed_at_70(point: usize) -> f64 {
    if point < 70 { regression(point) } else { 100.0 }
}

fn on_each_forge(check: impl Fn(Project)) {
    [Kind::GitHub, Kind::GitLab].map(Project::on).into_iter().for_each(check);
}

impl Project {
    fn on(kind: Kind) -> Self {
        let project = Self { sandbox: Sandbox::new(), forge: FakeForge::start(kind) };
        project.set("");
        project
    }

    fn set(&self, more_settings: &str) {
        self.sandbox.write("stepwatch.toml", &(self.forge.settings() + more_settings));
    }

    /// With `parse` slower since `c30`, and its issue.
    fn filed(self) -> Self {
        self.measure(0..60, &[("parse", fixed_at_70)]);
        assert_eq!(self.file(""), "opened");
        self
    }

    fn measure(&self, points: std::ops::Range<usize>, benchmarks: &[(&str, Level)]) {
        self.sandbox.import(points, benchmarks, "--config os=linux --config arch=arm64");
    }

    fn command(&self, flags: &str) -> Command {
        let mut command = self.sandbox.stepwatch(&format!("file {flags}"));
        command.envs(self.forge.environment());
        command
    }

    /// What a run that succeeds did.
    fn file(&self, flags: &str) -> String {
        let filed = sandbox::json(self.command(flags).arg("--json"));
        let actions = filed["actions"].as_array().unwrap().iter().map(|it| it["action"].as_str().unwrap());
        actions.collect::<Vec<_>>().join(" ")
    }

    fn assert_nothing_more_to_do(&self) {
        self.forge.clear_requests();
        assert_eq!((self.file(""), self.forge.writes().len()), (String::new(), 0));
    }

    /// Throws the store away, and imports its export into a new one.
    fn rebuild(&self) {
        self.sandbox.write("export.csv", &self.sandbox.text("export"));
        self.sandbox.database().remove();
        self.sandbox.text("ingest export.csv");
    }

    fn issue(&self, number: u64) -> Issue {
        self.forge.state().issue(number).clone()
    }

    fn issue_count(&self) -> usize {
        self.forge.state().issues.len()
    }

    fn incident(&self, id: usize) -> Value {
        self.sandbox.json("incidents")["incidents"][id - 1].take()
    }
}
