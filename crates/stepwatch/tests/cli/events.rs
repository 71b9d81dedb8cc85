//! Streams of events, in the commands that take them.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains};

const EVENT: &str = "{\"event\": \"flush\"}\n";

/// A table in `out`, with one row for each stream.
fn table(sandbox: &Sandbox, rows: &[(&str, &str, &str)]) {
    let row =
        |(run, (commit, variant, events))| format!("parse,{commit},{variant},{run},{},{events}\n", 100 + run);
    let rows: String = rows.iter().copied().enumerate().map(row).collect();
    sandbox
        .write("out/results.csv", &format!("benchmark,commit,config.variant,run,value,fact.events\n{rows}"));
}

fn stored(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.json("runs")["runs"].as_array().unwrap().clone()
}

#[test]
fn ingest_keeps_each_stream_with_its_run_and_no_path_as_a_fact() {
    let sandbox = Sandbox::new();
    let rows =
        [("1", "a", "t/1.jsonl"), ("1", "b", "t/2.jsonl"), ("2", "a", "t/3.jsonl"), ("2", "a", "t/4.jsonl")];
    table(&sandbox, &rows);
    (1..=4).for_each(|run| sandbox.write(&format!("out/t/{run}.jsonl"), &EVENT.repeat(run)));
    sandbox.json("ingest out/results.csv");
    assert_eq!(sandbox.json("ingest out/results.csv")["repeated_samples"], 4);

    let mut kept = Vec::new();
    for run in stored(&sandbox) {
        for artifact in run["artifacts"].as_array().unwrap() {
            let events = sandbox.text(&format!("artifact {}", artifact["id"])).lines().count();
            kept.push(json!([
                run["commit"],
                run["config"]["variant"],
                artifact["name"],
                artifact["benchmark"],
                events
            ]));
        }
    }
    kept.sort_by_key(|it| it[4].as_u64());
    let expected = json!([
        ["1", "a", "events-1", "parse", 1],
        ["1", "b", "events-1", "parse", 2],
        ["2", "a", "events-1", "parse", 3],
        ["2", "a", "events-2", "parse", 4]
    ]);
    assert_eq!(json!(kept), expected);
    assert!(!sandbox.text("export").contains("jsonl"));
}

#[test]
fn ingest_says_which_streams_it_leaves_out() {
    let sandbox = Sandbox::new();
    sandbox.write("private.jsonl", EVENT);
    sandbox.write("out/settings.json", "{\"password\": \"x\"}");
    sandbox.write("out/long.jsonl", &EVENT.repeat(300_000));
    let absolute = sandbox.path("private.jsonl").display().to_string();
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut paths = vec!["../private.jsonl", &absolute, "gone.jsonl", "settings.json", "long.jsonl"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, sandbox.path("out/link.jsonl")).unwrap();
        paths.push("link.jsonl");
    }
    table(&sandbox, &Vec::from_iter(paths.iter().map(|&path| ("1", "a", path))));

    let notes = sandbox.json("ingest out/results.csv")["notes"].to_string();
    assert_contains(
        &notes,
        &format!("left out {} streams of events, such as `../private.jsonl`", paths.len() - 3),
    );
    assert_contains(&notes, "`gone.jsonl`: there is no such readable file");
    assert_contains(&notes, "`settings.json`: it is neither");
    let artifacts = stored(&sandbox)[0]["artifacts"].clone();
    assert_eq!((artifacts.as_array().unwrap().len(), &artifacts[0]["file"]), (1, &json!("long.jsonl.gz")));
}

#[test]
fn a_fact_called_events_that_is_no_path_stays_a_fact() {
    let sandbox = Sandbox::new();
    table(&sandbox, &[("1", "a", "cycles")]);
    sandbox.json("ingest out/results.csv");
    assert_eq!(stored(&sandbox)[0]["facts"]["events"], "cycles");
}

/// Odd runs go to the disk from their 61st event on, and so take longer by their own clock.
fn lookups(run: usize) -> String {
    let line = |event: usize| {
        let late = if run % 2 == 1 { event.saturating_sub(60) } else { 0 };
        let (time, source) = (event + 9 * late, if late > 0 { "disk" } else { "cache" });
        format!(
            "{}\n",
            json!({"event": "lookup", "time_ms": time as f64 * (1.0 + run as f64 / 1e3), "source": source})
        )
    };
    (1..=100).map(line).collect()
}

#[test]
fn explain_says_where_streams_part() {
    let sandbox = Sandbox::new();
    (0..10).for_each(|run| sandbox.write(&format!("streams/{run}.jsonl"), &lookups(run)));
    let parting = &sandbox.json("explain streams")["benchmarks"][0]["parting"];
    assert_eq!(
        json!([parting["finding"], parting["place"], parting["alike_until"]]),
        json!(["differ", "after", 60])
    );
    let difference = &parting["differences"][0];
    assert_eq!(
        json!(["of", "name", "value", "fast", "slow", "events"].map(|key| &difference[key])),
        json!(["label", "source", "disk", 0.0, 1.0, [61, 100]])
    );
    let text = sandbox.text("explain streams");
    assert_contains(&text, "Until event 60 the runs are alike");
    assert_contains(&text, "ms (50%)");
}

#[test]
fn explain_pairs_each_stored_stream_with_its_process() {
    // The names sort otherwise than the rows, and the second row has no stream.
    let row = |commit: usize, run: usize| {
        let (value, file) = ([25, 60][run % 2] * 100 + run * 7 % 11, format!("t/{}.jsonl", 30 - run));
        format!("find,c{commit},{value},{}\n", if run == 1 { "" } else { &file })
    };
    for runs_of_commit in [24, 8, 1] {
        let sandbox = Sandbox::new();
        (0..24).for_each(|run| sandbox.write(&format!("t/{}.jsonl", 30 - run), &lookups(run)));
        let rows: String = (0..24).map(|run| row(run / runs_of_commit, run)).collect();
        sandbox.write("r.csv", &format!("benchmark,commit,value,fact.events\n{rows}"));
        sandbox.json("ingest r.csv");
        let stored = &sandbox.json("explain --benchmark find")["benchmarks"][0]["parting"];
        assert_eq!([&stored["alike_until"], &stored["runs"]], [&json!(60), &json!({"fast": 12, "slow": 11})]);
        assert_eq!(stored, &sandbox.json("explain r.csv")["benchmarks"][0]["parting"]);
    }
}

#[test]
fn a_damaged_trace_is_an_error_with_its_byte() {
    let sandbox = Sandbox::new();
    sandbox.write("a.nettrace", "Nettrace, but no more than that");
    assert_contains(&sandbox.error("explain a.nettrace"), "a.nettrace: byte 8: the trace is damaged");
}
