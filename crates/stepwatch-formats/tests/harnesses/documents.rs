//! The harnesses that write one JSON document.

use super::*;

#[test]
fn jmh_forks_are_processes_and_modes_stay_apart() {
    let reading = read(&fixture("jmh.json"));
    let get = "demo.Maps.get(size=10, kind=hash) mode=thrpt threads=4";
    assert_eq!(
        show(&reading),
        [
            &format!("{get}, ops_per_second ops/s higher: 1000 2000 | 3000 4000"),
            &format!("{get}, allocated_bytes B: 24"),
            "demo.Maps.put mode=sample, time ns: 4000 4000 7000",
            "demo.Maps.put mode=avgt, time ns: ~5000",
        ]
    );
    assert_eq!(facts(&reading, 0), "harness_version=1.37 runtime=OpenJDK 21");
    assert_noted(&reading, "skipped 1 value (NaN or infinite)");
    assert_noted(&reading, "left out 3 figures of the garbage collector, such as `gc.alloc.rate`");
}

#[test]
fn a_huge_histogram_is_thinned_and_keeps_its_shape() {
    let reading =
        read(&fixture("jmh.json").replace("[4.0, 2]", "[4.0, 3e12]").replace("[7.0, 1]", "[7.0, 1e12]"));
    let samples = &reading.results.measurements[2].processes[0].values;
    let fast = samples.iter().filter(|&&sample| sample == 4000.0).count();
    assert_eq!((fast, samples.len()), (375_000, 500_000));
    assert_noted(&reading, "evenly spaced samples of 1 histogram");
}

#[test]
fn hyperfine_runs_are_processes_and_failures_are_told() {
    let reading = read(&fixture("hyperfine.json"));
    assert_eq!(
        show(&reading),
        [
            "sort big (cache = cold), time ns: 1000000000 | 2000000000",
            "sort big (cache = cold), peak_memory B: 4096 | 8192",
            "sort big (cache = cold), cpu_time ns: ~1000000000",
            "false, time ns: 500000000",
            "false #2, time ns: 250000000",
        ]
    );
    assert_eq!([facts(&reading, 3), facts(&reading, 4)], ["exit_code=1", ""]);
    assert_noted(&reading, "`false` failed in 1 of 1 runs");
}

#[test]
fn pyperf_leaves_out_calibration_and_layers_its_metadata() {
    let reading = read(&fixture("pyperf.json"));
    assert_eq!(
        show(&reading),
        [
            "sort, time ns: 500000000 250000000 | 1000000000",
            "sort, peak_memory B: 4096 | 8192",
            "heap, peak_memory B: 640",
        ]
    );
    assert_eq!(facts(&reading, 2), "cpu=M1");
    let alone = r#"{"benchmarks": [{"runs": [{"values": [1]}]}], "metadata": {"name": "timeit"}}"#;
    assert_eq!(show(&read(alone)), ["timeit, time ns: 1000000000"]);
}

#[test]
fn pytest_benchmark_takes_the_data_or_else_the_median() {
    let reading = read(&fixture("pytest-benchmark.json"));
    assert_eq!(
        show(&reading),
        ["a.py::test_x[1], time ns: 250000000 500000000", "b.py::test_x[1], time ns: ~2000000000"]
    );
    assert_eq!(facts(&reading, 0), "cpu=M1 harness_version=5.1.0 os=Linux rows=3");
    assert_eq!(facts(&reading, 1), "cpu=M1 harness_version=5.1.0 os=Linux");
}

#[test]
fn vitest_names_the_group_and_takes_the_mean() {
    assert_eq!(
        show(&read(&fixture("vitest.json"))),
        [
            "a.bench.js > sort > small, time ns: ~500000",
            "a.bench.js > parse > small, time ns: 1000000 3000000",
            "a.bench.js > sort > broken failed",
        ]
    );
}

#[test]
fn bmf_measures_get_units_by_convention() {
    assert_eq!(
        show(&read(&fixture("bmf.json"))),
        [
            "parse, time ns: ~88",
            "parse, ops_per_second ops/s higher: ~5",
            "link, file_size B: ~2048",
            "link, Cache hit rate higher: ~0.5",
        ]
    );
}

#[test]
fn custom_json_says_which_directions_it_assumed() {
    let reading = read(&fixture("custom.json"));
    assert_eq!(
        show(&reading),
        ["parse, time ns: ~1500000", "serve, req_per_second req/s higher: ~70", "heap, bytes B: ~2048"]
    );
    assert_noted(&reading, "lower as better for values in `KiB`");
}

#[test]
fn a_bad_entry_is_named_by_its_line() {
    assert_rejected(
        &fixture("custom.json").replace("\"70\"", "\"fast\""),
        Some(2),
        "`serve` is not a number",
    );
    assert_rejected(
        &fixture("pytest-benchmark.json").replace("b.py::test_x[1]", ""),
        Some(5),
        "no `fullname`",
    );
}

#[test]
fn jmh_csv_has_a_mean_for_each_result() {
    let expected = [
        "demo.Maps.get(kind=in order, size=10) mode=avgt, time ns: ~619.8871",
        "demo.Maps.get(kind=in order, size=10) mode=avgt, allocated_bytes B: ~57.299538",
    ];
    let csv = fixture("jmh.csv");
    assert_eq!(show(&read(&csv))[..2], expected);
    assert_eq!(show(&read(&csv.replace(',', ";").replace("619.", "619,")))[..2], expected);
    assert_rejected(&csv[..csv.find("57.29").unwrap()], Some(4), "cut short");
}

#[test]
fn bmf_may_have_any_number_of_benchmarks() {
    let benchmarks: Vec<_> =
        (0..600).map(|index| format!(r#""b{index}": {{"latency": {{"value": {index}}}}}"#)).collect();
    assert_eq!(show(&read(&format!("{{{}}}", benchmarks.join(","))))[599], "b599, time ns: ~599");
}

#[test]
fn hyperfine_tables_have_a_summary_for_each_command() {
    let (csv, markdown) = (fixture("hyperfine.csv"), fixture("hyperfine.md"));
    assert_eq!(
        show(&read(&csv)),
        [
            "sort -t, 10.txt, time ns: ~20000000",
            "sort -t, 10.txt, cpu_time ns: ~16000000",
            "ls (size = 20), time ns: ~1500000",
            "ls (size = 20), cpu_time ns: ~1000000"
        ]
    );
    assert_eq!(show(&read(&markdown)), ["ls | wc, time ns: ~21000000", "true, time ns: ~5900000"]);
    assert_rejected(&csv[..csv.rfind("0.001,").unwrap()], Some(3), "cut short");
    assert_rejected(&markdown[..markdown.find(".9").unwrap()], Some(4), "cut short");
}
