use serde_json::{Value, json};

use crate::sandbox::{self, POINTS, STEP, Sandbox, assert_contains, noisy, regression};

/// A repository in `widget`, and a `history.csv` of its commits, newest first and without times,
/// that misses the commit before the regression. Gives the hashes, oldest first.
fn measured_repository() -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::new();
    sandbox.git("init --initial-branch=main widget");
    sandbox.git("-C widget remote add origin https://bot:secret@example.com/acme/widget.git");
    for point in 0..POINTS {
        sandbox.git(&format!("-C widget commit --allow-empty -m work-{point}"));
    }
    let hashes: Vec<String> =
        sandbox.git("-C widget rev-list --reverse HEAD").lines().map(Into::into).collect();
    let row = |point: usize| format!("parse,{},{}\n", &hashes[point][..10], noisy(regression(point), point));
    let rows: String = (0..POINTS).rev().filter(|&point| point != STEP - 1).map(row).collect();
    sandbox.write("history.csv", &format!("benchmark,commit,value\n{rows}"));
    (sandbox, hashes)
}

fn detect_in(sandbox: &Sandbox, folder: &str) -> Value {
    sandbox::json(sandbox.stepwatch("detect ../history.csv --json").current_dir(sandbox.path(folder)))
}

#[test]
fn the_repository_we_are_in_gives_the_order_the_suspects_and_the_address() {
    let (sandbox, hashes) = measured_repository();
    let found = detect_in(&sandbox, "widget");
    let incident = &found["incidents"][0];
    assert_eq!(incident["direction"], "regression");
    assert_eq!(incident["commit_count"], 2);
    assert_eq!(incident["suspects"], json!([hashes[STEP - 1], hashes[STEP][..10]]));
    assert!(incident["time"].is_string());
    assert_eq!(found["source_url"], "https://example.com/acme/widget");
}

#[test]
fn the_source_path_is_relative_to_the_settings_and_their_url_wins() {
    let (sandbox, _) = measured_repository();
    sandbox.write("ci/lab.toml", "[source]\npath = \"../widget\"\nurl = \"https://example.org/mirror\"\n");
    let found = sandbox.json("detect history.csv --settings ci/lab.toml");
    assert_eq!(found["incidents"][0]["commit_count"], 2);
    assert_eq!(found["source_url"], "https://example.org/mirror");
}

#[test]
fn an_unrelated_repository_lends_nothing_and_is_mentioned_only_if_it_was_named() {
    let sandbox = Sandbox::with_regression();
    sandbox.git("init other");
    sandbox.git("-C other remote add origin git@example.com:acme/other.git");
    let found = detect_in(&sandbox, "other");
    assert_eq!((&found["source_url"], &found["notes"]), (&Value::Null, &json!([])));

    sandbox.write("stepwatch.toml", "[source]\npath = \"other\"\n");
    assert_contains(&sandbox.json("detect history.csv")["notes"].to_string(), "has none of the commits");
}

#[test]
fn a_shallow_clone_gets_a_note() {
    let (sandbox, _) = measured_repository();
    sandbox.git("clone --depth=5 --no-local widget shallow");
    let found = detect_in(&sandbox, "shallow");
    assert_contains(&found["notes"].to_string(), "git fetch --unshallow");
    assert_eq!(found["incidents"][0]["direction"], "regression");
}

#[test]
fn a_bad_source_path_is_an_error() {
    let sandbox = Sandbox::with_regression();
    sandbox.write("plain/file", "");
    for (path, cause) in [("missing", "not a folder"), ("plain", "not a git repository")] {
        sandbox.write("stepwatch.toml", &format!("[source]\npath = \"{path}\"\n"));
        let message = sandbox.error("detect history.csv");
        assert_contains(&message, "stepwatch.toml, line 2: `source.path`");
        assert_contains(&message, cause);
    }
}

#[test]
fn git_need_not_be_installed() {
    let sandbox = Sandbox::with_regression();
    let found =
        sandbox::json(sandbox.stepwatch("detect history.csv --json").env("PATH", sandbox.path("none")));
    assert_eq!((&found["summary"]["incidents"], &found["notes"]), (&json!(1), &json!([])));
}
