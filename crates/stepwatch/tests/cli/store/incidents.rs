use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use super::{Level, flat, notes};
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
fn an_incident_keeps_its_id_until_its_fix_which_opens_no_other() {
    let benchmarks = [("parse", fixed_later as Level), ("render", flat)];
    let sandbox = with_incident(&benchmarks);
    sandbox.stepwatch("analyze --fail-on-regression").assert().code(1);
    assert_eq!(sandbox.json("analyze")["news"], json!([]));

    sandbox.import(60..80, &benchmarks, "");
    assert_contains(&notes(&sandbox.json("incidents")), "`stepwatch analyze` brings");
    assert_contains(&sandbox.text("analyze --fail-on-regression"), "Incident 1 fixed.");
    let listed = sandbox.json("incidents");
    let incident = &listed["incidents"][0];
    assert_eq!(listed["incidents"].as_array().unwrap().len(), 1);
    assert_eq!(
        ["last_good", "first_bad", "fixed_by", "state"].map(|it| &incident[it]),
        ["c29", "c30", "c70", "fixed"]
    );
    assert_eq!(incident["historical"], false);
}

#[test]
fn deleting_its_runs_withdraws_an_incident_and_its_report_says_why() {
    let sandbox = Sandbox::new();
    sandbox.import(0..30, &[("parse", regression)], "");
    sandbox.import(30..40, &[("parse", regression)], "--run-id broken");
    assert_eq!(states(&sandbox, "analyze"), ["open"]);
    sandbox.text("delete --run-id broken");
    assert_eq!(states(&sandbox, "analyze"), ["withdrawn"]);
    assert!(sandbox.json("incidents")["incidents"][0]["reason"].is_string());
    let report = sandbox.text("report 1");
    assert_contains(&report, "**Withdrawn.**");
    assert_contains(&report, "| `parse` |");
}

#[test]
fn a_declared_machine_explains_a_step_until_it_is_taken_back() {
    let sandbox = with_incident(&[("parse", regression)]);
    sandbox.text("declare-machine c30 --name new-rack");
    let analysed = sandbox.json("analyze");
    assert_eq!(analysed["changes"][0]["machine"]["after"], "new-rack");
    assert_eq!(analysed["incidents"][0]["state"], "withdrawn");
    sandbox.text("declare-machine c30 --undo");
    assert_eq!(states(&sandbox, "analyze"), ["open"]);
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
    sandbox.text("rename parse read --undo");
    assert_eq!(states(&sandbox, "analyze"), ["accepted"]);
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
fn old_incidents_of_an_import_are_historical_and_fail_no_build() {
    let sandbox = Sandbox::new();
    let row = |day: usize| {
        format!("a,c{day},{},{}\n", 1_600_000_000 + 86_400 * day, crate::sandbox::noisy(regression(day), day))
    };
    sandbox.write(
        "years.csv",
        &format!("benchmark,commit,time,value\n{}", (0..700).map(row).collect::<String>()),
    );
    sandbox.text("ingest years.csv");
    assert_eq!(sandbox.json("analyze --fail-on-regression")["incidents"][0]["historical"], true);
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
    assert_contains(
        &sandbox.error("ingest import.csv --benchmark-artifact pars a=import.csv"),
        "no benchmark `pars`",
    );
}

#[test]
fn a_report_does_not_overwrite_the_stores_file() {
    let sandbox = Sandbox::on_sqlite();
    sandbox.import(0..60, &[("parse", regression)], "");
    sandbox.text("analyze");
    assert_contains(&sandbox.error("report 1 --html .stepwatch/history.db"), "would overwrite");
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
