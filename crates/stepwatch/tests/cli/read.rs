use std::fs::File;

use serde_json::json;

use crate::sandbox::{self, Sandbox, assert_contains};

const TABLE: &str = "\
benchmark,commit,time,value,unit,config.os,fact.cpu
lex,new,2024-03-02,3,us,linux,M1
lex,old,2024-03-01,1,us,linux,M1
lex,new,2024-03-02,5,us,linux,M2
";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("table.csv", TABLE);
    sandbox
}

#[test]
fn each_series_is_shown_with_its_newest_point() {
    let expected = json!([{"benchmark": "lex", "metric": "time", "config": {"os": "linux"}, "branch": null,
        "unit": "ns", "better": "lower", "exact": false, "value": 4000.0, "samples": [3000.0, 5000.0],
        "commit": "new", "time": "2024-03-02T00:00:00Z", "facts": {}, "point_count": 2}]);
    assert_eq!(sandbox().json("read table.csv")["measurements"], expected);
}

#[test]
fn all_adds_every_point() {
    let sandbox = sandbox();
    let oldest = json!({"value": 1000.0, "samples": [1000.0], "commit": "old", "time": "2024-03-01T00:00:00Z",
        "facts": {"cpu": "M1"}});
    assert_eq!(sandbox.json("read table.csv --all")["measurements"][0]["points"][0], oldest);
    assert_contains(
        &sandbox.text("read table.csv --all"),
        "old     2024-03-01T00:00:00Z  1 µs   1        cpu=M1",
    );
}

#[test]
fn a_person_gets_a_table() {
    let expected = "\
benchmark  metric  config    better  points  newest  samples  commit
lex        time    os=linux  lower   2       4 µs    2        new

1 series, 2 points, 3 samples, 2 commits from 2024-03-01 to 2024-03-02
";
    assert_eq!(sandbox().text("read table.csv"), expected);
}

#[test]
fn a_dash_is_standard_input() {
    let sandbox = sandbox();
    let piped = sandbox::json(
        sandbox.stepwatch("read - --json").stdin(File::open(sandbox.path("table.csv")).unwrap()),
    );
    assert_eq!(piped["measurements"], sandbox.json("read table.csv")["measurements"]);
}

#[test]
fn flags_settle_what_the_file_leaves_open() {
    let sandbox = Sandbox::new();
    sandbox.write("export.csv", "benchmark;time;value;a;b;c\nlex;01/02/2024;1,234;x;y;z\n");
    let columns = "--config-column a --fact-column b --ignore-column c";
    for (flags, time, value) in [
        ("--date-order dmy --decimal comma", "2024-02-01T00:00:00Z", 1.234),
        ("--date-order MDY --decimal point --format table", "2024-01-02T00:00:00Z", 1234.0),
    ] {
        let read = &sandbox.json(&format!("read export.csv {flags} {columns}"))["measurements"][0];
        assert_eq!((&read["time"], &read["value"]), (&json!(time), &json!(value)));
        assert_eq!((&read["config"], &read["facts"]), (&json!({"a": "x"}), &json!({"b": "y"})));
    }
}

const HARNESS: &str = "\
Run on (8 X 3200 MHz CPU s)
Benchmark   Time     CPU  Iterations
BM_Lex      3 us    2 us         100
BM_Lex      5 us    2 us         100
BM_Open   ERROR OCCURRED: 'no input'
";

#[test]
fn a_harnesss_results_have_the_fields_of_a_history_and_more() {
    let sandbox = Sandbox::new();
    sandbox.write("bench.txt", HARNESS);
    let read = sandbox.json("read bench.txt bench.txt");
    let expected = json!({"benchmark": "BM_Lex", "metric": "time", "config": {}, "branch": null, "unit": "ns",
        "better": "lower", "exact": false, "value": 4000.0, "samples": [3000.0, 5000.0, 3000.0, 5000.0],
        "commit": null, "time": null, "facts": {"cpu_mhz": "3200", "num_cpu": "8"}, "point_count": 1,
        "estimate": false, "process_count": 2});
    assert_eq!(read["measurements"][0], expected);
    assert_eq!(
        read["unmeasured"],
        json!([{"benchmark": "BM_Open", "config": {}, "outcome": "failed", "reason": "no input"}])
    );
    assert_eq!(
        sandbox.json("read bench.txt --all")["measurements"][0]["processes"][0]["samples"],
        json!([3000.0, 5000.0])
    );
}

#[test]
fn a_person_sees_what_failed_and_on_which_machine() {
    let sandbox = Sandbox::new();
    sandbox.write("bench.txt", HARNESS);
    let expected = "\
benchmark  metric    better  value  samples  processes
BM_Lex     time      lower   4 µs   2        1
BM_Lex     cpu_time  lower   2 µs   2        1

not measured  outcome  reason
BM_Open       failed   no input

fact     value
cpu_mhz  3200
num_cpu  8

1 benchmark, 2 measurements, 4 samples, 1 not measured
";
    assert_eq!(sandbox.text("read bench.txt"), expected);
}
