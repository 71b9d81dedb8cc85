use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use super::{Level, flat};
use crate::sandbox::{Sandbox, assert_contains, regression};

/// Slower from the point 30 until the point 70.
fn fixed_later(point: usize) -> f64 {
    if point < 70 { regression(point) } else { 100.0 }
}

fn states(sandbox: &Sandbox, command: &str) -> Vec<String> {
    let incidents = sandbox.json(command)["incidents"].take();
    incidents.as_array().unwrap().iter().map(|it| it["state"].as_str().unwrap().into()).collect()
}

fn with_incident(benchmarks: &[(&str, Level)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.import(0..60, benchmarks, "");
    assert_eq!(states(&sandbox, "analyze"), ["open"]);
    sandbox
}

#[test]
fn analyze_finds_the_changes_that_detect_finds_on_the_export_after_every_kind_of_upload() {
    let sandbox = Sandbox::new();
    let late: Level = |point| if point < 560 { 100.0 } else { 80.0 };
    let benchmarks =
        [("a/1", fixed_later as Level), ("a/2", late), ("b/1", flat), ("b/2", flat), ("c", regression)];
    let agree = |when: &str| {
        let analysed = sandbox.json("analyze");
        sandbox.write("export.csv", &sandbox.text("export"));
        let detected = sandbox.json("detect export.csv");
        let changes = |found: &Value| {
            let mut changes = found["changes"].clone();
            changes.as_array_mut().unwrap().iter_mut().for_each(|change| change["incident"] = Value::Null);
            changes
        };
        assert_ne!(changes(&detected), json!([]));
        assert_eq!(changes(&analysed), changes(&detected), "{when}");
    };
    sandbox.import(10..550, &benchmarks, "--config os=linux --fact cpu=A");
    agree("an import");
    sandbox.import(550..600, &benchmarks, "--config os=linux --fact cpu=B");
    sandbox.import(20..90, &benchmarks, "--config os=mac");
    agree("new commits and a new config");
    sandbox.import(0..10, &benchmarks, "--config os=linux --fact cpu=A");
    sandbox.ingest(&[("c", 250.0), ("c", 251.0)], "--commit c29 --config os=linux --fact cpu=A");
    agree("a back-fill and a second run");
    sandbox.text("delete --commit c30");
    agree("a deletion");
    sandbox.text("rename b/2 c");
    agree("a rename");
    sandbox.text("declare-machine c70 --config os=mac");
    agree("a declared machine");
    sandbox.write("stepwatch.toml", "[[policy]]\nthreshold = \"25%\"\n");
    agree("new settings");
}

#[test]
fn triage_holds_through_later_runs_and_a_rename() {
    let sandbox = with_incident(&[("parse", regression)]);
    assert_contains(&sandbox.text("triage 1 --as accepted --note worth-it --cause #12"), "(accepted)");
    sandbox.text("rename parse read");
    sandbox.import(60..70, &[("read", regression)], "");
    assert_eq!(states(&sandbox, "analyze"), ["accepted"]);
    sandbox.write("stepwatch.toml", "[source]\nurl = \"https://example.com/a/b\"\n");
    let report = sandbox.text("report 1");
    assert_contains(
        &report,
        "**Cause:** [`#12`](https://example.com/a/b/issues/12), as a person recorded it",
    );
    assert_contains(&report, "Note: worth-it");
    assert_eq!(states(&sandbox, "triage 1 --as open"), ["open"]);
}

#[test]
fn a_person_splits_and_merges_and_analysis_leaves_it_so() {
    let sandbox = with_incident(&[("a/1", regression), ("a/2", regression), ("a/3", regression)]);
    assert_eq!(states(&sandbox, "triage 1 --split --benchmark a/2 --as noise"), ["open", "noise"]);
    assert_eq!(states(&sandbox, "analyze"), ["open", "noise"]);
    sandbox.text("triage 1 --split --benchmark a/3");
    sandbox.text("triage 3 --merge-into 1");
    assert_eq!(states(&sandbox, "analyze"), ["open", "noise", "merged"]);
    assert_eq!(sandbox.json("incidents --state open")["incidents"][0]["series_count"], 2);
    assert_contains(&sandbox.text("report 3"), "**Merged** into [incident 1]");
}

#[test]
fn a_triage_that_fails_in_part_changes_nothing() {
    let sandbox = with_incident(&[("parse", regression)]);
    assert_contains(&sandbox.error("triage 1 9 --as noise"), "there is no incident 9");
    assert_contains(&sandbox.error("triage 1 --as noise --benchmark pars"), "no benchmark named");
    assert_contains(&sandbox.error("report 9"), "there is no incident 9");
    assert_eq!(states(&sandbox, "incidents"), ["open"]);
}

#[test]
fn a_pull_request_opens_no_incident() {
    let sandbox = Sandbox::new();
    sandbox.import(0..60, &[("parse", regression)], "--branch pull/7");
    assert_eq!(states(&sandbox, "analyze"), [""; 0]);
}

#[test]
fn a_report_has_the_artifacts_of_the_baseline_and_of_the_compared_commit() {
    let benchmarks = [("parse", regression as Level), ("render", flat)];
    let sandbox = Sandbox::new();
    sandbox.import(0..60, &benchmarks, "");
    for point in [29, 30] {
        sandbox.write("dis asm.txt", &format!("code {point}"));
        sandbox.import(
            point..point + 1,
            &benchmarks,
            &format!("--artifact payload=https://example.com/{point}.zip"),
        );
        for benchmark in ["parse", "render"] {
            let mut ingest =
                sandbox.stepwatch(&format!("ingest import.csv --benchmark-artifact {benchmark}"));
            ingest.arg("code=dis asm.txt").assert().success();
        }
    }
    sandbox.text("analyze");
    sandbox.text("report 1 --markdown out --html out/page.html");
    let report = sandbox.read("out/incident-1.md");
    assert_contains(
        &report,
        "| `payload` | [`29.zip`](https://example.com/29.zip) | [`30.zip`](https://example.com/30.zip) |",
    );
    assert_contains(&report, "| `code` of `parse` | [`dis asm.txt`](artifacts/2-dis_asm.txt)");
    assert!(!report.contains("render"));
    assert_eq!(
        [sandbox.read("out/artifacts/2-dis_asm.txt"), sandbox.text("artifact 5")],
        ["code 29", "code 30"]
    );
    assert_contains(&sandbox.read("out/graphs/incident-1-1.svg"), "<svg");
    assert_contains(&sandbox.error("report 1 --html .stepwatch/history.db"), "would overwrite");
    assert_contains(
        &sandbox.error("ingest import.csv --benchmark-artifact pars a=import.csv"),
        "no benchmark `pars`",
    );
}

#[test]
fn status_shows_what_is_open_what_stopped_and_what_is_noisy() {
    let sandbox = Sandbox::new();
    let jumpy: Level = |point| 100.0 + (point * 37 % 23) as f64;
    sandbox.import(0..50, &[("parse", regression), ("jumpy", jumpy), ("gone", flat)], "--config os=linux");
    sandbox.import(50..60, &[("parse", regression), ("jumpy", jumpy)], "--config os=linux");
    sandbox.import(0..40, &[("calm", flat)], "--config os=mac");
    sandbox.text("analyze");
    let status = sandbox.json("status");
    assert_eq!(status["incidents"][0]["benchmarks"], json!(["parse"]));
    let stopped = status["stopped"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["benchmark"], it["config"]["os"], it["missed_commits"]]));
    assert_eq!(stopped.collect::<Vec<_>>(), [json!([null, "mac", 20]), json!(["gone", "linux", 10])]);
    assert_eq!(status["noisiest"][0]["benchmark"], "jumpy");
    assert_contains(&sandbox.text("status"), "every benchmark (os=mac)  last at c39");
}
