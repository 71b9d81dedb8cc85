//! `stepwatch compare`

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains, noisy};

/// Ten samples of each benchmark. `extra` is a further column and its value.
fn table(levels: &[(&str, f64)], [column, value]: [&str; 2]) -> String {
    let mut table = format!("benchmark,value,unit,{column}\n");
    for (name, level) in levels {
        table.extend((0..10).map(|at| format!("{name},{:.3},ns,{value}\n", noisy(*level, at))));
    }
    table
}

/// In `new.csv`, `parse` is 12% slower than in `old.csv`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("old.csv", &table(&[("parse", 100.0), ("render", 500.0), ("gone", 1.0)], ["fact.cpu", "a"]));
    sandbox
        .write("new.csv", &table(&[("parse", 112.0), ("render", 500.0), ("added", 1.0)], ["fact.cpu", "a"]));
    sandbox
}

fn verdicts(found: &Value) -> Vec<&str> {
    found["comparisons"].as_array().unwrap().iter().map(|it| it["verdict"].as_str().unwrap()).collect()
}

#[test]
fn json_has_the_promised_fields() {
    let found = sandbox().json("compare old.csv new.csv");
    assert_eq!(verdicts(&found), ["regression", "unchanged"]);
    assert_eq!([&found["only_in_base"], &found["only_in_diff"]], [&json!(["gone"]), &json!(["added"])]);
    let number = |pointer: &str| found["comparisons"][0].pointer(pointer).unwrap().as_f64().unwrap();
    assert!((number("/ratio") - 1.12).abs() < 1e-3 && number("/ratio") == number("/diff") / number("/base"));
    assert!((number("/interval/0")..number("/interval/1")).contains(&number("/ratio")));
    assert!((found["geometric_means"][0]["ratio"].as_f64().unwrap() - 1.12_f64.sqrt()).abs() < 1e-3);
}

#[test]
fn the_gate_fails_only_when_asked_and_only_on_a_regression() {
    let sandbox = sandbox();
    assert_contains(&sandbox.text("compare old.csv new.csv"), "1 regression in 2 comparisons; 1 unchanged.");
    for (arguments, status) in [
        ("old.csv new.csv", 1),
        ("--base old.csv --base old.csv --diff new.csv new.csv", 1),
        ("new.csv old.csv", 0),
        ("old.csv new.csv --threshold 20%", 0),
        ("old.csv new.csv --benchmark ren*", 0),
        ("old.csv new.csv --exclude parse", 0),
    ] {
        sandbox.stepwatch(&format!("compare {arguments} --fail-on-regression")).assert().code(status);
    }
}

#[test]
fn the_policy_sets_the_threshold_unless_the_flag_does() {
    let sandbox = sandbox();
    for rule in ["threshold = '20%'", "floor = 30"] {
        sandbox.write("stepwatch.toml", &format!("[[policy]]\nmatch = 'parse'\n{rule}\n"));
        assert_eq!(verdicts(&sandbox.json("compare old.csv new.csv")), ["unchanged"; 2]);
    }
    sandbox.write(
        "stepwatch.toml",
        "[[policy]]\nthreshold = '20%'\n[[policy]]\nmatch = 'render'\nignore = true\n",
    );
    assert_eq!(verdicts(&sandbox.json("compare old.csv new.csv --threshold 5%")), ["regression"]);
}

#[test]
fn nothing_in_common_is_an_error_that_names_the_way_out() {
    let sandbox = sandbox();
    assert_contains(&sandbox.error("compare old.csv new.csv --metric size"), "the filters leave nothing");

    sandbox.write("other.csv", &table(&[("parse2", 120.0)], ["fact.cpu", "a"]));
    assert_contains(&sandbox.error("compare old.csv other.csv"), "--base-name and --diff-name");
    let renamed = sandbox.json("compare old.csv other.csv --base-name parse --diff-name parse2");
    assert_eq!(verdicts(&renamed), ["regression"]);

    sandbox.write("8.csv", &table(&[("parse", 100.0)], ["config.runtime", "8"]));
    sandbox.write("9.csv", &table(&[("parse", 80.0)], ["config.runtime", "9"]));
    assert_contains(&sandbox.error("compare 8.csv 9.csv"), "add --ignore-config runtime");
    assert_eq!(verdicts(&sandbox.json("compare 8.csv 9.csv --ignore-config runtime")), ["improvement"]);
}

#[test]
fn another_machine_is_warned_of() {
    let sandbox = sandbox();
    sandbox.write("far.csv", &table(&[("parse", 100.0)], ["fact.cpu", "b"]));
    assert_contains(&sandbox.text("compare old.csv far.csv"), "Warning: The sides ran on different machines");
    let found = sandbox.json("compare old.csv far.csv");
    assert_eq!(found["machine_differences"], json!([{"fact": "cpu", "base": ["a"], "diff": ["b"]}]));
}

#[test]
fn a_new_failure_comes_first() {
    let sandbox = Sandbox::new();
    let steady = "goos: linux\nBenchmarkSteady \t100\t 50 ns/op\n";
    sandbox.write("old.txt", &format!("{steady}BenchmarkBroken \t100\t 70 ns/op\nPASS\n"));
    sandbox
        .write("new.txt", &format!("{steady}--- FAIL: BenchmarkBroken\n    a_test.go:9: no input\nFAIL\n"));
    let text = sandbox.text("compare old.txt new.txt");
    assert!(text.starts_with("1 new failure") && text.contains("Newly failing"), "{text}");
    assert_eq!(sandbox.json("compare old.txt new.txt")["newly_failed"][0]["outcome"], "failed");
}

#[test]
fn markdown_goes_to_a_file_or_to_standard_output_and_never_over_an_input() {
    let sandbox = sandbox();
    sandbox.json("compare old.csv new.csv --markdown out/comment.md");
    assert_eq!(sandbox.read("out/comment.md"), sandbox.text("compare old.csv new.csv --markdown"));
    assert_contains(&sandbox.read("out/comment.md"), "| `parse` |");
    assert_contains(&sandbox.error("compare old.csv new.csv --markdown new.csv"), "would overwrite");
    assert_contains(&sandbox.error("compare --markdown old.csv new.csv"), "put --markdown last");
    assert_contains(&sandbox.error("compare old.csv new.csv --markdown --json"), "give --markdown a file");
}
