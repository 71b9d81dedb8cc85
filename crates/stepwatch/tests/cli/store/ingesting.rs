use serde_json::json;

use super::{flat, notes};
use crate::sandbox::{self, Sandbox, assert_contains};

const GO: &str = "goos: linux\npkg: demo\ncpu: Model A\nBenchmarkParse-8 100 1200 ns/op 64 B/op\nPASS\n";

#[test]
fn a_harness_file_makes_a_store_on_first_use() {
    let sandbox = Sandbox::new();
    sandbox.write("go.txt", GO);
    let stored = sandbox.text("ingest go.txt --commit c1 --time 2024-03-01 --config queue=a --fact ram=8");
    assert_eq!(stored, "Stored run 1: 2 samples of 2 series at c1 on the main branch.\n");
    let row = sandbox.exported().into_iter().find(|row| row["metric"] == "time").unwrap();
    let cells =
        ["value", "unit", "time", "config.queue", "fact.ram", "fact.cpu"].map(|name| row[name].as_str());
    assert_eq!(cells, ["1200", "ns", "2024-03-01T00:00:00Z", "a", "8", "Model A"]);
}

#[test]
fn the_stores_folder_is_made_once_it_is_needed_and_is_hidden_from_git() {
    let sandbox = Sandbox::on_sqlite();
    sandbox.write_run(&[("a", 1.0)]);
    assert_contains(&sandbox.error("ingest run.csv"), "give --commit");
    assert_contains(&sandbox.error("analyze"), "history.db: there is no store here");
    assert!(!sandbox.path(".stepwatch").exists());
    sandbox.text("ingest run.csv --commit c1");
    assert_eq!(sandbox.read(".stepwatch/.gitignore"), "*\n");
}

#[test]
fn this_machine_is_recorded_only_for_what_it_measured() {
    let sandbox = Sandbox::new();
    sandbox.ingest(&[("a", 1.0)], "--commit here");
    sandbox.ingest(&[("a", 1.0)], "--commit there --measured-elsewhere");
    sandbox.import(0..1, &[("a", flat)], "");
    let recorded: Vec<bool> = sandbox.column("fact.arch").iter().map(|arch| !arch.is_empty()).collect();
    assert_eq!(recorded, [true, false, false]);
}

#[test]
fn the_same_upload_is_stored_once_and_a_second_run_adds_samples() {
    let sandbox = Sandbox::new();
    let run = [("a", 1.5), ("b", 2.5)];
    let stored = |rows, flags| sandbox.ingest(rows, &format!("--commit c1 {flags}"))["samples"].clone();
    assert_eq!([stored(&run, ""), stored(&run, ""), stored(&run, "--fact host=other")], [2, 0, 0]);
    assert_eq!(
        [stored(&run, "--run-id 7"), stored(&run, "--run-id 7"), stored(&run, "--run-id 8")],
        [2, 0, 2]
    );
    assert_eq!(stored(&[("a", 1.5), ("b", 2.6)], ""), 2);
    assert_eq!(sandbox.ingest(&run, "--commit c2")["samples"], 2);
    assert_eq!(sandbox.exported().len(), 10);
}

#[test]
fn a_history_that_has_grown_adds_only_what_is_new() {
    let sandbox = Sandbox::new();
    sandbox.import(0..10, &[("a", flat)], "");
    sandbox.import(0..12, &[("a", flat), ("b", flat)], "");
    assert_eq!(sandbox.exported().len(), 24);
    sandbox.import(0..10, &[("a", flat)], "");
    assert_eq!(sandbox.exported().len(), 24);
}

#[test]
fn a_unit_that_converts_is_converted_and_any_other_stores_nothing() {
    let sandbox = Sandbox::new();
    sandbox.ingest(&[("a", 1500.0)], "--commit c1");
    sandbox.write("run.csv", "benchmark,value,unit\na,1.5,us\n");
    sandbox.text("ingest run.csv --commit c2");
    sandbox.write("run.csv", "benchmark,value,unit\n0 first,1,ns\na,12,cycles\n");
    let error = sandbox.error("ingest run.csv --commit c3");
    assert_contains(&error, "`time` of `a` is stored with the unit `ns`, but now has the unit `cycles`");
    assert_eq!(sandbox.column("value"), ["1500", "1500"]);

    sandbox.text("delete --branch main");
    sandbox.text("ingest run.csv --commit c3");
    assert_eq!(sandbox.column("unit"), ["ns", "cycles"]);
}

#[test]
fn a_pull_request_sets_neither_a_unit_nor_a_direction_for_main() {
    let sandbox = Sandbox::new();
    sandbox.ingest(&[("old", 1.0)], "--commit c1");
    sandbox.write("pr.csv", "benchmark,value,unit,better\nnew,1,cycles,lower\nold,1,ns,higher\n");
    sandbox.text("ingest pr.csv --commit p1 --branch refs/pull/7/merge");
    sandbox.ingest(&[("new", 1.0)], "--commit c2");
    let rows = sandbox.exported();
    let rows: Vec<_> = rows
        .iter()
        .map(|row| ["branch", "benchmark", "unit", "better"].map(|it| &*row[it]).join(" "))
        .collect();
    assert_eq!(rows, [" old ns lower", "pull/7 new cycles lower", "pull/7 old ns higher", " new ns lower"]);
}

#[test]
fn a_corrected_direction_holds_for_the_whole_series() {
    let sandbox = Sandbox::new();
    sandbox.write("1.csv", "benchmark,value\nscore,10\n");
    sandbox.write("2.csv", "benchmark,value,better\nscore,11,higher\n");
    sandbox.text("ingest 1.csv --commit c1");
    assert_contains(&notes(&sandbox.json("ingest 2.csv --commit c2")), "better direction");
    assert_eq!(sandbox.column("better"), ["higher", "higher"]);
}

#[test]
fn the_first_sorting_of_a_column_is_remembered_until_a_flag_changes_it() {
    let sandbox = Sandbox::new();
    let rows =
        (0..6).flat_map(|commit| ["x", "y"].map(|flavour| format!("a,c{commit},{flavour},{commit}.5\n")));
    sandbox.write("many.csv", &format!("benchmark,commit,flavour,value\n{}", rows.collect::<String>()));
    sandbox.text("ingest many.csv");
    sandbox.write("one.csv", "benchmark,flavour,value\na,x,9\n");
    sandbox.text("ingest one.csv --commit c6");
    sandbox.text("ingest one.csv --commit c7 --fact-column flavour");
    sandbox.text("ingest one.csv --commit c8");
    assert_eq!(sandbox.column("config.flavour")[12..], ["x", "", ""]);
}

#[test]
fn ci_variables_give_the_commit_its_time_and_its_branch() {
    let sandbox = Sandbox::new();
    sandbox.write_run(&[("a", 1.0)]);
    let pushed =
        json!({"id": "aaaa111", "timestamp": "2024-03-01T12:00:00+01:00", "message": "Speed up\n\nbody"});
    sandbox.write(
        "event.json",
        &json!({"head_commit": pushed, "repository": {"default_branch": "trunk"}}).to_string(),
    );
    for variables in [
        "GITHUB_SHA=aaaa111 GITHUB_REF=refs/heads/trunk GITHUB_EVENT_PATH=event.json",
        "GITHUB_SHA=bbbb222 GITHUB_REF=refs/pull/7/head GITHUB_HEAD_REF=main GITEA_ACTIONS=true",
        "CI_COMMIT_SHA=cccc333 CI_COMMIT_BRANCH=v2 CI_COMMIT_TIMESTAMP=2024-03-02T00:00:00Z",
    ] {
        let variables = variables.split(' ').map(|pair| pair.split_once('=').unwrap());
        sandbox::json(sandbox.stepwatch("ingest run.csv --json").envs(variables));
    }
    assert_eq!(sandbox.column("branch"), ["", "pull/7", "v2"]);
    assert_eq!(sandbox.column("time"), ["2024-03-01T11:00:00Z", "", "2024-03-02T00:00:00Z"]);
    assert_eq!(sandbox.column("message")[0], "Speed up");
}

#[test]
fn a_short_and_a_full_hash_are_one_commit() {
    let sandbox = Sandbox::new();
    let full = "4f2a9c1d".repeat(5);
    for (value, commit) in [(1.0, "4f2a9c1"), (2.0, &full), (3.0, "4F2A9C1D4")] {
        sandbox.ingest(&[("a", value)], &format!("--commit {commit}"));
    }
    assert_eq!(sandbox.column("commit"), [&*full; 3]);
    sandbox.ingest(&[("a", 1.0)], "--commit 4f2a9c1eeeee");
    assert_contains(&sandbox.error("ingest run.csv --commit 4f2a9c1"), "write more digits");
}

#[test]
fn without_git_commits_follow_their_times_and_else_their_rows() {
    let sandbox = Sandbox::new();
    for (value, flags) in
        [(1.0, "late --time 2024-03-03"), (2.0, "early --time 2024-03-01"), (3.0, "early --time 2024-04-01")]
    {
        sandbox.ingest(&[("a", value)], &format!("--commit {flags}"));
    }
    assert_eq!(sandbox.column("commit"), ["early", "early", "late"]);

    let sandbox = Sandbox::new();
    sandbox.write("1.csv", "benchmark,commit,value\na,x,1\na,z,1\n");
    sandbox.write("2.csv", "benchmark,commit,value\na,x,1\na,y,1\na,z,1\na,w,1\n");
    sandbox.text("ingest 1.csv");
    sandbox.text("ingest 2.csv");
    assert_eq!(sandbox.column("commit"), ["x", "y", "z", "w"]);
}

#[test]
fn projects_and_stores_stay_apart() {
    let sandbox = Sandbox::new();
    sandbox.ingest(&[("a", 1.0)], "--commit c1");
    sandbox.ingest(&[("b", 1.0)], "--commit c1 --project other");
    let another = sandbox.named_database("deep/er.db").address();
    sandbox::json(sandbox.stepwatch("ingest run.csv --commit c2 --json").env("STEPWATCH_DB", another));
    assert_eq!(sandbox.column("benchmark"), ["a"]);
    assert_contains(&sandbox.text("export --project other"), "\nb,time,");
    assert_contains(&sandbox.text("export --db deep/er.db"), ",c2,");
    assert_contains(&sandbox.error("export --project othr"), "--project takes one of: default, other");
}

#[test]
fn bad_uploads_say_why_and_leave_no_store() {
    let sandbox = Sandbox::with_regression();
    sandbox.write_run(&[("a", 1.0)]);
    sandbox.write("bad.csv", "benchmark,value\na,1\nb,fast\n");
    for (arguments, expected) in [
        ("run.csv", "give --commit"),
        ("run.csv bad.csv --commit c1", "bad.csv, line 3"),
        ("run.csv --commit c1 --time yesterday", "expected a time"),
        ("run.csv --commit c1 --config os", "KEY=VALUE"),
        ("run.csv --commit c1 --config os=a --config os=b", "twice"),
        ("run.csv --commit c1 --artifact trace=missing.bin", "missing.bin: cannot read the artifact `trace`"),
        ("history.csv --commit other", "names its own commits"),
        ("history.csv --config os=windows", "the input has `linux`"),
        ("history.csv --artifact a=run.csv", "several commits"),
        (
            "run.csv --commit c1 --db mysql://user:secret@db.test/db",
            "a store is a file or a `postgres://` address, not `mysql://`",
        ),
    ] {
        assert_contains(&sandbox.error(&format!("ingest {arguments}")), expected);
    }
    assert_contains(&sandbox.error("analyze"), "there is no store here");
}
