//! `stepwatch ci`. `scripts/check_workflows.py` runs it in racing jobs against a real Gitea.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};
use stepwatch_fake_forge::{FakeForge, Kind, STRANGER};

use crate::measure::{PRINTS_RESULT, checkout};
use crate::sandbox::{self, Sandbox, assert_contains, history, regression, stderr};
use crate::server::Served;

struct Job {
    sandbox: Sandbox,
    forge: FakeForge,
}

impl Job {
    fn new(script: &str, lab: &str) -> Self {
        let forge = FakeForge::start(Kind::GitHub);
        let sandbox = checkout(script, &format!("{lab}\n{}", forge.settings()));
        for command in
            ["init --bare .git/remote.git", "remote add origin .git/remote.git", "push origin main"]
        {
            sandbox.git(command);
        }
        Self { sandbox, forge }
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.stepwatch(&format!("ci {arguments}"));
        command.envs(self.forge.environment());
        command
    }

    /// What a runner with a new store gets from the data branch.
    fn published(&self, command: &str) -> Value {
        self.sandbox.text("sync --pull-only --db later.db");
        self.sandbox.json(&format!("{command} --db later.db"))[command].take()
    }
}

#[test]
fn a_push_is_stored_analysed_filed_and_published() {
    let job = Job::new("", "");
    job.sandbox.write("-history.csv", &history(regression));
    let done = sandbox::json(&mut job.command("--json -- -history.csv"));
    assert_eq!(done["steps"][1]["command"], "stepwatch ingest ./-history.csv");
    assert_eq!(done["steps"][5]["result"]["actions"][0]["action"], "opened");
    assert_contains(job.published("incidents")[0]["issue"].as_str().unwrap(), "/issues/1");
    job.command("--fail-on-regression").assert().code(1);
}

#[test]
fn the_steps_depend_on_where_the_history_is_kept() {
    let sandbox = checkout("", "config = { os = 'linux' }");
    let steps = |flags: &str| {
        sandbox.text(&format!("ci --dry-run {flags}")).replace("stepwatch ", "").replace('\n', "; ")
    };
    assert_eq!(steps("a.txt"), "sync --pull-only; ingest a.txt; sync; analyze; sync; file; sync; ");
    assert_eq!(steps("--no-sync --no-issues"), "analyze; ");
    assert_eq!(
        steps("--measure --work 1m --server http://127.0.0.1:1"),
        "measure; ingest --config=os=linux --measured-here RESULTS; work --config=os=linux --max-time=60s --stop-after=60s; "
    );
    assert_eq!(
        steps("a.txt --pr 7 --base main --data-branch b"),
        "sync --branch=b --pull-only; compare --base-commit=main --allow-no-base --diff=a.txt --pr=7; "
    );
    assert_eq!(
        steps("--measure --versus 1m --pr 7 --base main"),
        "versus refs/remotes/origin/main HEAD --allow-no-base --config=os=linux --max-time=60s --pr=7; "
    );
    assert_contains(&sandbox.error("ci a.txt --pr 7"), "give --base");
    assert_contains(&sandbox.error("ci --pr 7 --base main"), "needs results to compare");
    assert_contains(&sandbox.error("ci --push-with-forge-token"), "needs CI_PROJECT_URL");
}

#[test]
fn a_pull_request_passes_before_the_first_run_and_is_compared_after_it() {
    let (job, server) = (Job::new(PRINTS_RESULT, "runs = 5"), Served::new());
    job.forge.state().open_pull_request(STRANGER, &job.sandbox.git("rev-parse HEAD"));
    for place in [String::new(), server.through("")] {
        let request = format!("--measure --pr 1 --base main --fail-on-regression {place}");
        job.sandbox.write("bench.sh", PRINTS_RESULT);
        let first = job.command(&request).assert().success();
        assert_contains(&stderr(first.get_output()), "the base has no results");
        job.command(&format!("--measure {place}")).assert().success();
        job.sandbox.write("bench.sh", &PRINTS_RESULT.replace("100", "200"));
        job.command(&request).assert().code(1);
    }
    assert_contains(&job.forge.state().pull_request(1).comments[0].body, "parse");
    assert_eq!(job.published("runs").as_array().unwrap().len(), 1);
}

#[test]
fn versus_needs_no_history_and_blames_no_pull_request_for_its_base() {
    let job = Job::new(PRINTS_RESULT, "work_dir = '.git/builds'");
    let commit = |nanoseconds: &str| {
        job.sandbox.write("bench.sh", &PRINTS_RESULT.replace("100", nanoseconds));
        job.sandbox.git("commit --allow-empty -am change");
        job.forge.state().open_pull_request(STRANGER, &job.sandbox.git("rev-parse HEAD"))
    };
    commit("200");
    job.sandbox.git("push origin main");
    for (nanoseconds, status) in [("200", 0), ("300", 1)] {
        let number = commit(nanoseconds);
        job.command(&format!("--measure --versus 9m --pr {number} --base main --fail-on-regression"))
            .assert()
            .code(status);
        assert_eq!(job.forge.state().pull_request(number).comments.len(), 1);
    }
}

#[test]
fn the_pull_request_that_brings_the_first_benchmark_passes_and_is_told_why() {
    let job = Job::new("", "work_dir = '.git/builds'");
    for command in ["rm bench.sh", "commit -m none", "push origin main"] {
        job.sandbox.git(command);
    }
    job.sandbox.write("bench.sh", PRINTS_RESULT);
    job.sandbox.git("add bench.sh");
    job.sandbox.git("commit -m benchmark");
    job.forge.state().open_pull_request(STRANGER, &job.sandbox.git("rev-parse HEAD"));
    let request = "--measure --versus 9m --pr 1 --base main --fail-on-regression --save saved.json";
    assert_contains(&stderr(job.command(request).assert().success().get_output()), "every run of the base");
    let mut post = job.sandbox.stepwatch("post saved.json --pr 1 --gate fork --fail-on-regression");
    post.envs(job.forge.environment()).assert().success();
    for at in 0..2 {
        assert_contains(&job.forge.state().pull_request(1).comments[at].body, "**Nothing was compared");
        assert_eq!(job.forge.state().statuses[at].state, "success");
    }
}

#[test]
fn a_signal_ends_the_step_and_nothing_is_posted() {
    let job = Job::new("", "work_dir = '.git/builds'");
    job.sandbox.write("bench.sh", &job.sandbox.waiting_script());
    job.sandbox.git("commit -am waits");
    job.forge.state().open_pull_request(STRANGER, &job.sandbox.git("rev-parse HEAD"));
    let command = job.command("--measure --versus 9m --pr 1 --base main");
    assert_eq!(job.sandbox.interrupt(command, "TERM"), Some(130));
    assert!(job.forge.writes().is_empty());
}

#[test]
fn a_signal_during_the_first_pull_leaves_the_last_results() {
    let job = Job::new(PRINTS_RESULT, "runs = 1");
    job.sandbox.text("measure");
    job.sandbox.write("wait.sh", &job.sandbox.waiting_script());
    job.sandbox.program("git", "config remote.origin.uploadpack").arg("sh wait.sh").assert().success();
    assert_eq!(job.sandbox.interrupt(job.command("--measure"), "TERM"), Some(130));
    assert_contains(&job.sandbox.read(".stepwatch/results/run-1.txt"), "parse");
}

#[test]
fn a_signal_is_no_success_where_no_step_is_left() {
    let (job, server) = (Job::new("", ""), Served::new());
    job.sandbox.write("bench.sh", &job.sandbox.waiting_script());
    assert_eq!(job.sandbox.interrupt(job.command(&server.through("--measure")), "TERM"), Some(130));
}

#[test]
fn a_remote_that_is_not_there_is_noticed_before_measuring() {
    let job = Job::new("touch ran", "");
    job.command("--measure --remote nowhere").assert().code(2);
    assert!(!job.sandbox.path("ran").exists());
}

#[test]
fn a_harness_that_fails_halfway_fails_the_job_and_its_results_are_kept() {
    let job = Job::new(&format!("{PRINTS_RESULT}; exit 1"), "runs = 1");
    let failed = job.command("--measure").assert().code(2);
    assert_contains(
        &stderr(failed.get_output()),
        "run 1 exited with code 1; what was measured has been kept",
    );
    assert_eq!(job.published("runs")[0]["samples"], 1);
}

#[test]
fn results_that_name_their_commit_get_the_facts_of_the_machine_that_measured() {
    let job = Job::new("printf 'benchmark,commit,value\\nparse,%s,1\\n' $STEPWATCH_COMMIT", "runs = 1");
    job.command("--measure").assert().success();
    assert_ne!(job.published("runs")[0]["facts"]["arch"], json!(null));
}

#[test]
fn a_step_that_fails_ends_the_job_and_is_named_without_the_stores_address() {
    let job = Job::new("", "");
    let failed = job.command("missing.txt --db secret.db").assert().code(2);
    let log = stderr(failed.get_output());
    assert_contains(&log, "`stepwatch ingest missing.txt` failed");
    assert!(!log.contains("analyze") && !log.contains("secret"), "{log}");
}
