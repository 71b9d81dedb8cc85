//! Histories as results, and results where a history is wanted.

use stepwatch_formats::read_history;

use super::*;

#[test]
fn a_table_gives_the_newest_commit_of_each_series() {
    let reading = read(
        "benchmark,commit,time,value\na,new,2024-01-02,2\na,old,2024-01-01,1\na,new,2024-01-02,3\nb,old,2024-01-01,4\n",
    );
    assert_eq!(show(&reading), ["a, time: 2 | 3", "b, time: 4"]);
    assert_noted(&reading, "only the newest commit of 1 measurement");
}

#[test]
fn rows_that_share_a_run_are_one_process_within_their_file() {
    let table = "benchmark,run,value\na,1,1\na,2,2\na,1,3\na,,4\na,,5\n";
    assert_eq!(show(&read(table)), ["a, time: 1 3 | 2 | 4 | 5"]);
    let twice =
        read_files(&[("x", "benchmark,run,value\na,1,1\na,1,2\n"), ("y", "benchmark,run,value\na,1,3\n")]);
    assert_eq!(show(&twice.unwrap()), ["a, time: 1 2 | 3"]);
}

#[test]
fn a_branch_is_named_only_beside_another() {
    assert_eq!(show(&read("benchmark,branch,value\na,fix,1\n")), ["a, time: 1"]);
    assert_eq!(
        show(&read("benchmark,branch,value\na,fix,1\na,main,2\n")),
        ["a, time: 2", "a branch=fix, time: 1"]
    );
}

#[test]
fn asv_tells_what_failed_at_its_newest_commit() {
    let run = |hash: &str, date: u8, results: &str| {
        format!(
            r#"{{"commit_hash": "{hash}", "date": {date}, "result_columns": ["result", "samples"], "results": {{{results}}}}}"#
        )
    };
    let old = run("c1", 1, r#""time_a": [[9]], "time_d": [null]"#);
    let new =
        run("c2", 2, r#""time_a": [[1.5], [[1, 2]]], "time_b": [[NaN]], "time_c": [null], "time_d": [[1]]"#);
    assert_eq!(
        show(&read_folder(&[("machine.json", "{}"), ("a.json", &new), ("b.json", &old)]).unwrap()),
        [
            "time_a, time ns: 1000000000 2000000000",
            "time_d, time ns: ~1000000000",
            "time_b skipped",
            "time_c failed",
        ]
    );
}

#[test]
fn data_js_gives_estimates() {
    let run = |id: &str, value: u8| {
        format!(
            r#"{{"commit": {{"id": "{id}"}}, "benches": [{{"name": "a", "unit": "us", "value": {value}}}]}}"#
        )
    };
    let script = format!(
        r#"window.BENCHMARK_DATA = {{"entries": {{"Benchmark": [{}, {}]}}}}"#,
        run("c1", 1),
        run("c2", 2)
    );
    assert_eq!(show(&read(&script)), ["a, time ns: ~2000"]);
}

#[test]
fn a_harness_has_no_history() {
    let folder = folder_with(&[("jmh.json", &fixture("jmh.json"))]);
    let files = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    for path in files.chain([folder.path().into()]) {
        let error = read_history(&[path], &ReadOptions::default()).unwrap_err();
        assert!(error.message.contains("holds no history"), "{error}");
    }
}

#[test]
fn a_table_whose_rows_look_like_a_harnesss_is_still_a_table() {
    assert_eq!(
        show(&read("benchmark\trun\tvalue\tunit\nBenchmarkSum\t7\t5.5\tns/op\n")),
        ["BenchmarkSum, time ns: 5.5"]
    );
}

#[test]
fn a_wide_column_that_is_no_time_has_the_metric_of_its_unit() {
    assert_eq!(
        show(&read("commit,Requests/sec,copy MB/s,heap (kB),parse (ms)\na,1,2,3,4\n")),
        [
            "Requests/sec, req_per_second higher: 1",
            "copy MB/s, bytes_per_second B/s higher: 2000000",
            "heap, bytes B: 3000",
            "parse, time ns: 4000000"
        ]
    );
}
