use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Instant;

use assert_cmd::assert::OutputAssertExt;

use crate::database::Database;
use crate::sandbox::{Sandbox, assert_contains, regression};

const BENCHMARKS: usize = 1000;

fn write_large_run(sandbox: &Sandbox) {
    let rows: String = (0..BENCHMARKS).map(|number| format!("bench{number},{number}.5\n")).collect();
    sandbox.write("run.csv", &format!("benchmark,value\n{rows}"));
}

fn samples_by_commit(sandbox: &Sandbox) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    sandbox.column("commit").into_iter().for_each(|commit| *counts.entry(commit).or_default() += 1);
    counts
}

/// No client can damage PostgreSQL's files.
fn assert_sound(sandbox: &Sandbox) {
    if let file @ Database::Sqlite(_) = sandbox.database() {
        assert_eq!(file.column("PRAGMA integrity_check"), ["ok"]);
    }
}

/// Starts all the commands, and then waits for each to succeed.
fn at_once(sandbox: &Sandbox, commands: impl Iterator<Item = String>) {
    let start = |command: String| {
        sandbox.stepwatch(&command).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    };
    commands
        .map(start)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|child| _ = child.wait_with_output().unwrap().assert().success());
}

#[test]
fn eight_writers_that_race_to_make_the_store_all_succeed_and_repeats_are_stored_once() {
    for _ in 0..3 {
        let sandbox = Sandbox::new();
        write_large_run(&sandbox);
        at_once(&sandbox, (0..8).map(|writer| format!("ingest run.csv --commit c{}", writer % 6)));
        assert_eq!(samples_by_commit(&sandbox).into_values().collect::<Vec<_>>(), [BENCHMARKS; 6]);
    }
}

#[test]
fn analyses_that_race_with_uploads_open_an_incident_once() {
    let sandbox = Sandbox::new();
    sandbox.import(0..60, &[("parse", regression)], "");
    sandbox.write_run(&[("parse", 130.0)]);
    let command = |number| {
        if number % 2 == 0 {
            "analyze".into()
        } else {
            format!("ingest run.csv --commit n{number} --measured-elsewhere")
        }
    };
    at_once(&sandbox, (0..8).map(command));
    let incidents = sandbox.json("analyze")["incidents"].take();
    assert_eq!(incidents.as_array().unwrap().len(), 1);
    assert_eq!(incidents[0]["events"].as_array().unwrap().len(), 1);
}

#[test]
fn a_kill_at_any_moment_keeps_every_acknowledged_run_and_no_part_of_another() {
    const KILLS: u32 = 40;
    let sandbox = Sandbox::new();
    write_large_run(&sandbox);
    let start = Instant::now();
    sandbox.text("ingest run.csv --commit first --db timing.db");
    let duration = start.elapsed();

    let mut acknowledged = vec!["last".to_owned()];
    for kill in 0..KILLS {
        // A new config makes each upload write its series too.
        let command = match kill % 5 {
            4 => "analyze".into(),
            _ => format!("ingest run.csv --commit c{kill} --config number={kill}"),
        };
        let mut child =
            sandbox.stepwatch(&command).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * 3 / 2 * kill / KILLS);
        child.kill().unwrap();
        acknowledged.extend(
            child.wait_with_output().unwrap().stdout.starts_with(b"Stored").then(|| format!("c{kill}")),
        );
    }
    sandbox.text("ingest run.csv --commit last");
    let counts = samples_by_commit(&sandbox);
    assert!(counts.values().all(|&count| count == BENCHMARKS), "{counts:?}");
    assert!(acknowledged.iter().all(|commit| counts.contains_key(commit)), "{acknowledged:?} in {counts:?}");
    sandbox.text("analyze");
    assert_sound(&sandbox);
}

/// A limit on the size of files stands in for a full disk, which takes root to make.
#[cfg(unix)]
#[test]
fn a_write_that_is_refused_at_any_point_loses_nothing_and_says_so() {
    use super::flat;
    use crate::sandbox::stderr;

    let sandbox = Sandbox::on_sqlite();
    sandbox.import(0..5, &[("a", flat)], "");
    write_large_run(&sandbox);
    let (mut stored, mut refusals) = (Vec::new(), 0);
    for blocks in (16..1200).step_by(48) {
        let script = format!(
            "trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" ingest run.csv --commit n{blocks} --config n={blocks}"
        );
        let output =
            sandbox.program("sh", "-c").args([&script, env!("CARGO_BIN_EXE_stepwatch")]).output().unwrap();
        if output.status.success() {
            stored.push(format!("n{blocks}"));
        } else {
            assert_eq!(output.status.code(), Some(2));
            assert_contains(&stderr(&output), "the disk is full or refused the write");
            refusals += 1;
        }
    }
    assert!(refusals > 0 && !stored.is_empty(), "{refusals} refusals, {stored:?}");
    let old = (0..5).map(|point| (format!("c{point}"), 1));
    assert_eq!(
        samples_by_commit(&sandbox),
        old.chain(stored.into_iter().map(|commit| (commit, BENCHMARKS))).collect()
    );
    assert_sound(&sandbox);
}

#[test]
fn a_newer_store_and_other_peoples_files_are_refused_and_left_as_they_are() {
    let sandbox = Sandbox::on_sqlite();
    sandbox.ingest(&[("a", 1.0)], "--commit c1");
    sandbox.database().execute("PRAGMA user_version = 99");
    sandbox.named_database("other.db").execute("CREATE TABLE mine (a)");
    for (file, expected) in [
        (".stepwatch/history.db", "a newer stepwatch wrote this store (format 99"),
        ("other.db", "other.db: this is not a stepwatch store"),
        ("run.csv", "run.csv: this is not a stepwatch store"),
    ] {
        let before = std::fs::read(sandbox.path(file)).unwrap();
        for command in ["ingest run.csv --commit c2", "analyze", "export"] {
            assert_contains(&sandbox.error(&format!("{command} --db {file}")), expected);
        }
        assert_eq!(std::fs::read(sandbox.path(file)).unwrap(), before);
    }
}

#[test]
fn a_damaged_cache_is_worked_out_again_and_damaged_samples_are_an_error() {
    let sandbox = Sandbox::new();
    sandbox.import(0..600, &[("parse", regression)], "");
    let changes = sandbox.json("analyze")["changes"].take();
    let database = sandbox.database();
    let [findings, memo, tile] = ["0102", "ff", "0001"].map(|hex| database.literal(hex));
    database
        .execute(&format!("UPDATE analysed_lanes SET findings = {findings}; UPDATE memos SET data = {memo}"));
    assert_eq!(sandbox.json("analyze")["changes"], changes);

    database.execute(&format!("DELETE FROM analysed_lanes; UPDATE tiles SET data = {tile} WHERE run = 7"));
    assert_contains(&sandbox.error("analyze"), "the store is damaged");
}
