use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::sandbox::{self, POINTS, STEP, Sandbox, history, noisy, regression};

#[track_caller]
fn assert_fields(object: &Value, expected: &Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(object.get(name), Some(value), "{name} in {object}");
    }
}

#[track_caller]
fn assert_names(object: &Value, expected: &str) {
    let mut expected: Vec<&str> = expected.split_whitespace().collect();
    let mut names: Vec<&String> = object.as_object().unwrap().keys().collect();
    expected.sort_unstable();
    names.sort_unstable();
    assert_eq!(names, expected);
}

#[test]
fn a_step_is_one_change_and_one_incident() {
    let found = Sandbox::with_regression().json("detect history.csv");

    let summary = json!({"series": 2, "commits": 60, "points": 120, "changes": 1, "actionable_changes": 1,
        "incidents": 1, "open_regressions": 1});
    assert_eq!(found["summary"], summary);
    let change = &found["changes"][0];
    let expected = json!({"benchmark": "parse", "metric": "time", "config": {"os": "linux"}, "unit": "ns",
        "commit": "c30", "previous_commit": "c29", "time": "2024-03-01T10:30:00Z", "kind": "step",
        "direction": "regression", "actionable": true, "incident": 1});
    assert_fields(change, &expected);
    for (name, expected) in [("before", 100.0), ("after", 130.0), ("ratio", 1.3)] {
        assert!((change[name].as_f64().unwrap() / expected - 1.0).abs() < 0.01, "{name} in {change}");
    }
    let expected = json!({"id": 1, "direction": "regression", "state": "open", "last_good": "c29",
        "first_bad": "c30", "suspects": ["c30"], "commit_count": null, "culprit": null, "fixed_by": null,
        "benchmarks": ["parse"], "configs": [{"os": "linux"}], "historical": false});
    assert_fields(&found["incidents"][0], &expected);
}

/// Scripts rely on these. A new name goes here and in docs/commands.md; none is ever taken out.
#[test]
fn the_json_keeps_its_names() {
    let found = Sandbox::with_regression().json("detect history.csv");
    assert_names(&found, "rules source_url summary changes incidents bad_runs notes");
    assert_names(
        &found["changes"][0],
        "benchmark metric config branch unit better commit previous_commit time last_good first_bad kind
         direction before after ratio interval quality edge noise_before noise_after modes_before modes_after
         point_count_before point_count_after machine reverted_at reverts actionable incident checks",
    );
    assert_names(&found["changes"][0]["checks"][0], "name passed detail");
    assert_names(
        &found["incidents"][0],
        "id title direction state branch last_good first_bad time commit_count suspects culprit fixed_by
         benchmarks configs series_count recovered_series_count related historical",
    );
}

#[test]
fn a_recovery_fixes_its_incident_and_opens_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("history.csv", &history(|point| if (20..40).contains(&point) { 130.0 } else { 100.0 }));
    let found = sandbox.json("detect history.csv --fail-on-regression");
    assert_eq!(found["summary"]["incidents"], 1);
    assert_fields(
        &found["incidents"][0],
        &json!({"state": "fixed", "fixed_by": "c40", "recovered_series_count": 1}),
    );
    assert_fields(&found["changes"][0], &json!({"reverted_at": "c40"}));
    assert_fields(&found["changes"][1], &json!({"reverts": "c20", "actionable": true, "incident": 1}));
}

#[test]
fn only_an_open_regression_fails_and_only_when_asked() {
    let sandbox = Sandbox::with_regression();
    sandbox.write("faster.csv", &history(|point| if point < STEP { 130.0 } else { 100.0 }));
    sandbox.write("quiet.csv", &history(|_| 100.0));
    for (arguments, status) in [
        ("detect history.csv", 0),
        ("detect history.csv --fail-on-regression", 1),
        ("detect history.csv --fail-on-regression --json", 1),
        ("detect faster.csv --fail-on-regression", 0),
        ("detect quiet.csv --fail-on-regression", 0),
    ] {
        sandbox.stepwatch(arguments).assert().code(status);
    }
}

#[test]
fn a_small_change_is_listed_but_opens_no_incident() {
    let sandbox = Sandbox::new();
    sandbox.write("history.csv", &history(|point| if point < STEP { 100.0 } else { 103.0 }));
    let found = sandbox.json("detect history.csv");
    assert_fields(&found["changes"][0], &json!({"commit": "c30", "actionable": false, "incident": null}));
    assert_eq!(found["incidents"], json!([]));
}

#[test]
fn the_terminal_cuts_long_lists_short_unless_all_are_asked_for() {
    let sandbox = Sandbox::new();
    let row = |series: usize, point: usize| {
        format!("case{series:02},c{point},{}\n", noisy(regression(point), series * POINTS + point))
    };
    let rows: String = (0..40).flat_map(|series| (0..POINTS).map(move |point| row(series, point))).collect();
    sandbox.write("history.csv", &format!("benchmark,commit,value\n{rows}"));
    let listed = |text: String| (0..40).filter(|series| text.contains(&format!("case{series:02}"))).count();
    assert!((1..40).contains(&listed(sandbox.text("detect history.csv"))));
    assert_eq!(listed(sandbox.text("detect history.csv --all")), 40);
}

#[test]
fn suspects_are_the_commits_measured_on_the_incidents_branch() {
    let sandbox = Sandbox::new();
    let rows = history(regression).replace("config.os", "branch").replace("linux", "main");
    let rows: Vec<&str> = rows.lines().filter(|row| !row.starts_with("parse,c29,")).collect();
    sandbox.write(
        "history.csv",
        &format!("{}\nparse,topic1,2024-03-01T10:29:30Z,100,ns,topic\n", rows.join("\n")),
    );
    assert_eq!(sandbox.json("detect history.csv")["incidents"][0]["suspects"], json!(["c29", "c30"]));
}

#[test]
fn the_findings_do_not_depend_on_the_thread_count() {
    let sandbox = Sandbox::with_regression();
    let on_threads =
        |count| sandbox::json(sandbox.stepwatch("detect history.csv --json").env("RAYON_NUM_THREADS", count));
    assert_eq!(on_threads("1"), on_threads("5"));
}
