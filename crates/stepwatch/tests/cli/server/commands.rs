//! A command gives the same result through a server as at a store of its own.

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use super::{Served, each};
use crate::sandbox::{POINTS, STEP, Sandbox, assert_contains, noisy, regression, stdout};
use crate::store::ancestry::repository;
use crate::store::flat;

/// A client with a store, and a server that gets the same commands.
struct Twins {
    client: Sandbox,
    server: Served,
}

impl Twins {
    fn new() -> Self {
        Self { client: Sandbox::new(), server: Served::new() }
    }

    /// With the open incident 1, of `parse` and `lex`, and a history in which `render` is flat.
    fn with_incident() -> Self {
        let twins = Self::new();
        let benchmarks = [("parse", regression as _), ("lex", regression as _), ("render", flat as _)];
        twins.client.import(0..POINTS, &benchmarks, "--config os=linux --fact cpu=A");
        twins.client.text(&twins.server.through("ingest import.csv --config os=linux --fact cpu=A"));
        twins.client.text("analyze");
        twins
    }

    /// Gives what both printed.
    #[track_caller]
    fn agree(&self, arguments: &str) -> String {
        let [direct, served] = [arguments.into(), self.server.through(arguments)].map(|arguments| {
            let output = self.client.stepwatch(&arguments).output().unwrap();
            assert!(output.status.code() < Some(2), "{arguments}: {}", crate::sandbox::stderr(&output));
            let text = stdout(&output);
            let text = if arguments.contains("--json") {
                timeless(serde_json::from_str(&text).unwrap()).to_string()
            } else {
                text
            };
            (output.status.code(), text)
        });
        assert!(
            direct == served,
            "{arguments}: {:?}\n{}\nserved: {:?}\n{}",
            direct.0,
            direct.1,
            served.0,
            served.1
        );
        direct.1
    }
}

/// Without the times at which incidents' events happened.
fn timeless(mut output: Value) -> Value {
    let incidents = output.get_mut("incidents").and_then(Value::as_array_mut).into_iter().flatten();
    for incident in incidents {
        incident["events"].as_array_mut().unwrap().iter_mut().for_each(|event| event["time"] = Value::Null);
    }
    output
}

#[test]
fn harness_output_is_stored_alike_with_its_facts_processes_and_artifacts() {
    let twins = Twins::new();
    let go = "goos: linux\npkg: demo\ncpu: Model A\nBenchmarkParse-8 100 1200 ns/op 64 B/op 9 MB/s\nPASS\n";
    twins.client.write("go.txt", go);
    twins.client.write("trace.bin", "trace\0\r\nend");
    let odd = "benchmark,value,unit,better,exact,run,fact.note\n\
        \"a, b\",0.1,ops/s,higher,,1,x\n\"a, b\",1e-9,ops/s,higher,,2,y\ngröße,-1234.567,widgets,,true,,\n";
    twins.client.write("odd.csv", odd);
    let first = "ingest go.txt --commit c1 --time 2024-03-01 --config queue=a --fact ram=8 \
        --artifact trace=trace.bin --artifact log=https://example.com/log";
    assert_contains(&twins.agree(first), "Stored run 1: 3 samples");
    assert_contains(&twins.agree(&format!("{first} --json")), "\"samples\":0");
    twins.agree("ingest go.txt --commit c1 --config queue=a --run-id again --json");
    twins.agree(
        "ingest odd.csv --commit p1 --branch refs/pull/7/merge --benchmark-artifact größe code=go.txt",
    );
    assert_eq!(twins.agree("export").lines().count(), 10);
    assert_eq!(twins.client.text(&twins.server.through("artifact 1")), twins.client.text("artifact 1"));
    let id = twins.client.json("runs --commit p1")["runs"][0]["artifacts"][0]["id"].take();
    assert_eq!(twins.agree(&format!("artifact {id}")), go);
}

#[test]
fn a_history_larger_than_the_servers_limit_goes_in_parts() {
    let twins = Twins {
        client: Sandbox::with_regression(),
        server: Served::start(Sandbox::new(), "--max-body 8KiB"),
    };
    twins.agree("ingest history.csv --json");
    assert!(twins.server.log().matches("/uploads\"").count() > 3);
    assert_eq!(twins.agree("export").lines().count(), 1 + 2 * POINTS);
    assert_contains(&twins.agree("ingest history.csv --json"), "\"samples\":0");
    twins.client.text("analyze");
    assert_contains(&twins.agree("incidents --json"), "\"first_bad\":\"c30\"");
}

#[test]
fn the_server_remembers_how_a_column_was_sorted() {
    let twins = Twins::new();
    let rows =
        (0..6).flat_map(|commit| ["x", "y"].map(|flavour| format!("a,c{commit},{flavour},{commit}.5\n")));
    twins.client.write("many.csv", &format!("benchmark,commit,flavour,value\n{}", rows.collect::<String>()));
    twins.client.write("one.csv", "benchmark,flavour,value\na,x,9\n");
    for rest in [
        "many.csv",
        "one.csv --commit c6",
        "one.csv --commit c7 --fact-column flavour",
        "one.csv --commit c8",
    ] {
        twins.agree(&format!("ingest {rest}"));
    }
    twins.agree("export");
    assert_eq!(twins.server.home.column("config.flavour")[12..], ["x", "", ""]);
}

#[test]
fn a_server_without_a_clone_learns_ancestry_unmeasured_commits_and_force_pushes() {
    let (client, hashes) = repository(POINTS);
    let twins = Twins { client, server: Served::new() };
    let row = |point: usize| format!("parse,{},{}\n", hashes[point], noisy(regression(point), point));
    let rows: String = (0..POINTS - 3).rev().filter(|&point| point != STEP - 1).map(row).collect();
    twins.client.write("history.csv", &format!("benchmark,commit,value\n{rows}"));
    twins.agree("ingest history.csv --fact cpu=A");
    twins.client.write("run.csv", "benchmark,value\nparse,130.1\n");
    twins.agree("ingest run.csv --fact cpu=A");
    twins.agree("ingest run.csv --fact cpu=A --commit HEAD~2");
    twins.client.text("analyze");
    twins.agree("incidents --json");
    assert_eq!(twins.server.read("incidents")["items"][0]["suspects"], json!(hashes[STEP - 1..=STEP]));

    twins.client.git(&format!("checkout -b feature {}", hashes[STEP - 2]));
    twins.client.git("commit --allow-empty -m feature");
    twins.client.write("run.csv", "benchmark,value\nparse,100.1\n");
    assert_contains(&twins.agree("compare main run.csv --fact cpu=A --json"), "\"verdict\":\"unchanged\"");
    twins.agree("ingest run.csv --fact cpu=A");
    for sides in ["main feature", "main HEAD"] {
        assert_contains(&twins.agree(&format!("compare {sides} --json")), "\"verdict\":\"unchanged\"");
    }

    twins.client.git("checkout main");
    twins.client.git("reset --hard HEAD~1");
    twins.client.git("commit --allow-empty -m after");
    twins.agree("ingest run.csv --fact cpu=A");
    assert_contains(&twins.agree("export"), "not-on-main");
}

#[test]
fn comparisons_are_alike_for_stored_sides_and_files() {
    let twins = Twins::with_incident();
    twins.client.write_run(&[("parse", 160.0), ("render", 501.0), ("new", 1.0)]);
    let flags = "--config os=linux --fact cpu=A";
    twins.agree(&format!("ingest run.csv --commit p1 --branch pull/7 {flags}"));
    for sides in ["c29 c30", "main pull/7", &format!("main run.csv {flags}"), "c29 c30 --threshold 20%"] {
        assert_contains(&twins.agree(&format!("compare {sides} --json")), "\"ratio\":1.");
        twins.agree(&format!("compare {sides} --fail-on-regression"));
    }
    twins.client.write_run(&[160.0, 160.2, 160.4, 160.1, 160.3, 159.9].map(|value| ("parse", value)));
    let failing = format!("compare main run.csv {flags} --fail-on-regression");
    twins.agree(&failing);
    twins.client.stepwatch(&twins.server.through(&failing)).assert().code(1);
    twins.agree("compare main run.csv --config os=linux --fact cpu=B");
    assert_contains(&twins.client.error(&twins.server.through("compare main c99")), "no commit `c99`");
}

#[test]
fn incidents_are_listed_reported_and_judged_alike() {
    let twins = Twins::with_incident();
    assert_contains(&twins.agree("incidents"), "parse");
    for command in
        ["incidents --json", "incidents --all", "incidents --state noise", "report 1", "report 1 --json"]
    {
        twins.agree(command);
    }
    let [direct, served] =
        ["analyze".into(), twins.server.through("analyze")].map(|it| twins.client.json(&it));
    assert_eq!(each(&served["changes"], "benchmark"), json!(["lex", "parse"]));
    assert_eq!(served["changes"], direct["changes"]);
    assert_eq!(each(&served["incidents"], "summary"), each(&direct["incidents"], "summary"));
    twins.client.stepwatch(&twins.server.through("analyze --fail-on-regression")).assert().code(1);

    twins.agree("triage 1 --split --benchmark lex --as noise");
    assert_contains(&twins.agree("triage 1 --as accepted --note worth-it --cause #12 --json"), "worth-it");
    twins.client.stepwatch(&twins.server.through("analyze --fail-on-regression")).assert().success();
    twins.agree("triage 2 --merge-into 1");
    assert_contains(
        &twins.client.error(&twins.server.through("triage 1 9 --as noise")),
        "there is no incident 9",
    );
    twins.agree("incidents --json");
    assert_eq!(each(&twins.server.read("incidents")["items"], "state"), json!(["accepted", "merged"]));
}

#[test]
fn a_command_that_needs_the_store_itself_says_so() {
    let (client, server) = (Sandbox::new(), Served::new());
    assert_contains(&client.error(&server.through("rename a b")), "give it --db");
    assert_contains(&client.error(&server.through("incidents --db a.db")), "only one of them");
    assert_contains(&client.error(&server.through("incidents")), "there is no project `default`");
    client.write_run(&[("a", 1.0)]);
    client.stepwatch("ingest run.csv --commit c1").env("STEPWATCH_SERVER", &server.url).assert().success();
    assert_eq!(server.home.column("commit"), ["c1"]);
    assert_contains(&client.error("export"), "there is no store here");
}
