use assert_cmd::assert::OutputAssertExt;

use super::flat;
use crate::sandbox::{Sandbox, assert_contains};

fn with_past() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.import(0..80, &[("parse", flat), ("render", flat)], "--fact cpu=A --config os=linux");
    sandbox
}

fn verdicts(sandbox: &Sandbox, sides: &str) -> Vec<String> {
    let rows = sandbox.json(&format!("compare {sides}"))["comparisons"].take();
    rows.as_array().unwrap().iter().map(|row| row["verdict"].as_str().unwrap().into()).collect()
}

#[test]
fn one_sample_is_judged_against_the_series_own_noise() {
    let sandbox = with_past();
    sandbox.ingest(
        &[("parse", 600.0), ("render", 501.0)],
        "--commit p1 --branch pull/7 --fact cpu=A --config os=linux",
    );
    for sides in [
        "c79 p1",
        "main pull/7",
        "--base-commit c79 --diff-commit p1",
        "main run.csv --fact cpu=A --config os=linux",
    ] {
        assert_eq!(verdicts(&sandbox, sides), ["regression", "unchanged"], "{sides}");
    }
    sandbox.stepwatch("compare main pull/7 --fail-on-regression").assert().code(1);
}

#[test]
fn another_machine_is_not_compared_at_all() {
    let sandbox = with_past();
    sandbox.ingest(
        &[("parse", 900.0), ("render", 900.0)],
        "--commit p1 --branch pull/7 --fact cpu=B --config os=linux",
    );
    assert_eq!(verdicts(&sandbox, "main pull/7"), ["inconclusive"; 2]);
}

#[test]
fn a_side_that_the_store_lacks_is_named() {
    let sandbox = with_past();
    assert_contains(&sandbox.error("compare main c99"), "the store has no commit `c99`");
    assert_contains(&sandbox.error("compare main missing.json"), "missing.json");
    assert_contains(&sandbox.error("compare c1 c2 --config os=mac"), "no run with os=mac at c2");
}
