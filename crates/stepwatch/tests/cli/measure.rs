//! `stepwatch measure`

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains, stderr};

pub const PRINTS_RESULT: &str = "echo 'test parse ... bench: 100 ns/iter (+/- 1)'";

/// `more` holds further keys of `[lab]`.
pub fn checkout(script: &str, more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("bench.sh", script);
    sandbox.write("stepwatch.toml", &format!("[lab]\nmeasure = 'sh bench.sh'\n{more}\n"));
    for command in ["init --initial-branch=main", "add .", "commit -m first"] {
        sandbox.git(command);
    }
    sandbox
}

fn values(measured: &Value) -> &Value {
    &measured["measurements"][0]["samples"]
}

#[test]
fn it_builds_once_runs_at_the_root_and_shows_what_the_commands_print() {
    let script = format!(
        "echo run >> order; echo \"on $STEPWATCH_CONFIG_OS$STEPWATCH_FORGE_TOKEN.\" >&2; {PRINTS_RESULT}"
    );
    let sandbox = checkout(&script, "build = 'echo build >> order'");
    sandbox.write("below/file", "");
    let mut command = sandbox.stepwatch("measure --config os=plan9");
    let done =
        command.current_dir(sandbox.path("below")).env("STEPWATCH_FORGE_TOKEN", "secret").assert().success();
    assert_contains(&stderr(done.get_output()), "==> run 3 of 3: sh bench.sh\non plan9.\n");
    assert_eq!(sandbox.read("order"), "build\nrun\nrun\nrun\n");
    assert_eq!(sandbox.git("status --short --untracked-files=all"), "?? below/file\n?? order");
}

#[test]
fn a_folder_that_a_workflow_or_a_build_made_is_hidden_from_git_too() {
    let sandbox = checkout(PRINTS_RESULT, "build = 'mkdir -p .stepwatch; touch .stepwatch/built'");
    sandbox.write("below/.stepwatch/tools/bin/stepwatch", "");
    sandbox.stepwatch("measure").current_dir(sandbox.path("below")).assert().success();
    assert_eq!(sandbox.git("status --short"), "");
    sandbox.write(".stepwatch/.gitignore", "mine");
    sandbox.text("measure");
    assert_eq!(sandbox.read(".stepwatch/.gitignore"), "mine");
}

#[test]
fn only_the_last_measuring_is_kept() {
    let sandbox = checkout(PRINTS_RESULT, "runs = 2");
    assert_eq!(values(&sandbox.json("measure")), &json!([100.0, 100.0]));
    assert_eq!(sandbox.json("measure --runs 1")["files"], json!([".stepwatch/results/run-1.txt"]));
    assert!(!sandbox.path(".stepwatch/results/run-2.txt").exists());
}

#[test]
fn results_that_lay_in_the_folder_before_are_neither_read_nor_removed() {
    let script = "echo . >> count; printf 'benchmark,value\\nparse,%s\\n' $(wc -c < count) > out/new-$$.csv";
    let sandbox = checkout(script, "results = 'out'");
    sandbox.write("out/old.csv", "benchmark,value\nparse,999\n");
    assert_eq!(values(&sandbox.json("measure")), &json!([2.0, 4.0, 6.0]));
    assert_contains(&sandbox.read("out/old.csv"), "999");
}

#[test]
fn a_command_without_results_is_timed_only_when_that_is_asked_for() {
    assert_contains(
        &checkout("echo hello", "").error("measure"),
        "run 1 printed no results that stepwatch reads",
    );
    assert_eq!(
        checkout("echo hello", "wall = true").json("measure")["measurements"][0]["benchmark"],
        "command"
    );
}

#[test]
fn two_benchmarks_of_one_name_get_a_note() {
    let notes =
        |script: &str| stderr(checkout(script, "").stepwatch("measure").assert().success().get_output());
    let criterion = "echo 'parse                   time:   [9.0 ns 10.0 ns 11.0 ns]'";
    assert_contains(&notes(&format!("{criterion}; {criterion}")), "reports `parse` more than once");
    assert!(!notes(criterion).contains("more than once"));
}

#[test]
fn each_failure_names_its_cause() {
    assert_contains(&Sandbox::new().error("measure"), "`stepwatch init` finds one");
    let stale = checkout("true", "results = 'out.csv'");
    stale.write("out.csv", "benchmark,value\nparse,999\n");
    for (sandbox, expected) in [
        (stale, "run 1 did not write out.csv"),
        (checkout(PRINTS_RESULT, "build = 'exit 3'"), "the build exited with code 3; its output is in"),
        (checkout("exit 4", "wall = true"), "run 1 exited with code 4"),
        (checkout("sleep 100", "timeout = '100ms'"), "run 1 timed out"),
        (checkout("printf 'benchmark,value\\nparse,fast\\n'", ""), "run 1 gave broken results"),
        (checkout(PRINTS_RESULT, "runs = 0"), "stepwatch.toml, line 3"),
    ] {
        assert_contains(&sandbox.error("measure"), expected);
    }
}
