use super::*;

const BENCHMARKS: &[u8] = br#"{
    "s.time_sort": {"unit": "seconds", "param_names": ["n", "key"], "version": "new"},
    "s.track_rows": {"unit": "rows"}, "version": 2}"#;

const VERSION_2: &[u8] = br#"{
    "commit_hash": "c2", "date": 1704153600000, "env_name": "py3", "version": 2,
    "params": {"machine": "box", "cpu": "Zen"},
    "result_columns": ["result", "params", "version", "samples"],
    "results": {
        "s.time_sort": [[1, NaN, null, 4], [["1", "2"], ["'a'", "<function f at 0x7f2c>"]], "new",
                        [null, null, null, [3, 5]]],
        "s.peakmem_load": [[2048]],
        "s.time_broken": [null],
        "s.track_rows": [[7], []]}}"#;

const VERSION_1: &[u8] = br#"{
    "commit_hash": "c1", "date": 1704067200000, "python": "3", "requirements": {}, "version": 1,
    "params": {"machine": "box", "cpu": "Xeon"},
    "benchmark_version": {"s.time_sort": "old"},
    "results": {
        "s.time_sort": {"result": [9], "params": [["1"], ["'a'"]]},
        "s.peakmem_load": 1024,
        "s.track_rows": {"result": 6, "samples": [5, 7]}}}"#;

fn read_at(path: &str, second_run: &[u8]) -> Result<Reading, ReadError> {
    let folder = folder_with(&[
        (".asv/results/benchmarks.json", BENCHMARKS),
        (".asv/results/box/machine.json", br#"{"machine": "box"}"#),
        (".asv/results/box/a-py3.json", second_run),
        (".asv/results/box/b-py3.json", VERSION_1),
    ]);
    read_history(&[folder.path().join(path)], &ReadOptions::default())
}

#[test]
fn both_versions_read_into_one_history() {
    let reading = read_at(".asv/results", VERSION_2).unwrap();
    assert_eq!(
        show(&reading),
        [
            "s.peakmem_load peak_memory env=py3 machine=box B: c1=1024 c2=2048",
            "s.time_sort(n=1, key='a') time env=py3 machine=box ns: c2=1000000000",
            "s.time_sort(n=2, key=<function f>) time env=py3 machine=box ns: c2=3000000000 c2=5000000000",
            "s.track_rows value env=py3 machine=box rows: c1=5 c1=7 c2=7",
        ]
    );
    assert_eq!(facts(&reading), ["cpu=Xeon", "cpu=Zen"]);
    assert_eq!(commit_times(&reading), ["2024-01-01T00:00:00Z", "2024-01-02T00:00:00Z"]);
    assert_noted(&reading, "skipped 3 results that asv recorded as failed or skipped");
    assert_noted(&reading, "skipped 1 result from before the benchmark's code was edited");
}

#[test]
fn results_are_found_from_the_project_a_machine_or_a_file() {
    let all = read_at(".asv/results", VERSION_2).unwrap();
    for path in ["", ".asv/results/box"] {
        assert_eq!(read_at(path, VERSION_2).unwrap().history, all.history);
    }
    assert_eq!(show(&read_at(".asv/results/box/a-py3.json", VERSION_2).unwrap())[1], show(&all)[1]);
}

#[test]
fn a_damaged_file_is_named() {
    let error = read_at(".asv/results", &VERSION_2[..100]).unwrap_err();
    assert!(error.place.file.ends_with("a-py3.json") && error.message.contains("cut short"), "{error}");
}
