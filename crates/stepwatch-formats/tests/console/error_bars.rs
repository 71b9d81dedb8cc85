//! Each harness's own kind of error bar, as a standard error. The expected values are worked out from the
//! tables of the normal and Student's distributions.

use crate::{CATCH2, CATCH2_XML, GO, HYPERFINE, PERF_CSV, PYPERF, PYTEST, VITEST, read};

/// Of the first measurement.
fn standard_error(log: &str) -> Option<f64> {
    read(log).results.measurements[0].processes[0].standard_error
}

#[test]
fn bars_become_standard_errors_in_the_base_unit() {
    let rounded = |error: f64, step: f64| error.hypot(step / 12_f64.sqrt());
    let google = |row: &str, time: u8| format!("BM_A_{row}  {time} us  1 us  16\n");
    let dotnet = |titles: &str, cells: &str| {
        format!("| Method | Mean | {titles} |\n|--|--|\n| A | 5.00 us | {cells} |\n")
    };
    let custom = |range: &str| format!(r#"[{{"name": "a", "unit": "us", "value": 50, "range": {range}}}]"#);
    for (log, expected) in [
        ("a  time:   [980.0 ns 1.0000 µs 1.0584 µs]\n".into(), 39.2 / 1.96),
        ("test a ... bench: 1,000.00 ns/iter (+/- 310.00)\n".into(), 1.2533 * 100.0 / 50_f64.sqrt()),
        ("running 1 test\ntest a ... bench: 100 ns/iter (+/- 31)\n".into(), rounded(1.2533 * 10.0 / 50_f64.sqrt(), 1.0)),
        ("test criterion ... bench: 100 ns/iter (+/- 30)\n".into(), rounded(1.2533 * 3.0, 1.0)),
        (r#"{"type": "bench", "name": "a", "median": 1000, "deviation": 310}"#.into(), 1.2533 * 100.0 / 50_f64.sqrt()),
        (CATCH2.into(), 7.63399 / 2.0),
        (CATCH2_XML.into(), 6.3015 / 2.0),
        ("a x 1,000 ops/sec ±2.26% (10 runs sampled)\n".into(), 22.6 / 2.262),
        (" Performance counter stats for 'a' (5 runs):\n 0,050000 +- 0,000325 seconds time elapsed  ( +-  0,65% )\n".into(), 325_000.0),
        (PERF_CSV.into(), 1.47e6 * 0.0516),
        (r#"{"counter-value" : "200.000000", "unit" : "", "event" : "cycles", "variance" : 1.50, "event-runtime" : 1}"#.into(), 3.0),
        ("Benchmark  Mode  Cnt  Score  Error  Units\nA.b  avgt  15  50.000 ± 4.140  us/op\n".into(), 1000.0),
        ("Benchmark,Mode,Threads,Samples,Score,Score Error (99.9%),Unit\na.B.c,avgt,1,15,50,4.14,us/op\n".into(), 1000.0),
        (PYTEST.into(), 1.2533 * 9.22 / 1.349 / 1610_f64.sqrt()),
        (PYPERF.into(), 840.0 / 3_f64.sqrt()),
        (HYPERFINE.into(), 8.5e6 / 3_f64.sqrt()),
        (VITEST.into(), 75.8861 * 0.0222 / 1.966),
        (["Benchmark  Time  CPU  Iterations\n", &google("mean", 9), &google("median", 8), &google("stddev", 4)].concat(), 1253.3),
        (dotnet("Error | StdDev", "1.824 us | 0.1000 us"), 100.0 / 3_f64.sqrt()),
        (dotnet("Error", "0.414 us"), 100.0),
        (dotnet("StdErr | Error", "0.020 us | 0.414 us"), 20.0),
        (r#"{"a": {"latency": {"value": 100, "lower_value": 90, "upper_value": 129.2}}}"#.into(), 10.0),
        (custom("1.96"), 1000.0),
        (custom(r#""± 3.92%""#), 1000.0),
        (custom(r#""stddev: 1960 ns""#), 1000.0),
        (r#"{"files": [{"filepath": "a", "groups": [{"fullName": "a", "benchmarks": [{"name": "b", "mean": 1, "sem": 0.5}]}]}]}"#.into(), 5e5),
        (r#"{"benchmarks": [{"fullname": "a", "stats": {"median": 1, "iqr": 0, "stddev": 4e-6, "rounds": 16}}]}"#.into(), 1253.3),
    ] {
        let log: String = log;
        let found = standard_error(&log).unwrap_or(f64::NAN);
        assert!((found / expected - 1.0).abs() < 1e-3, "{found} is not {expected} in {log}");
    }
}

#[test]
fn samples_and_doubtful_bars_have_none() {
    for log in [
        GO,
        r#"{"a": {"latency": {"value": 100, "lower_value": 7, "upper_value": 7}}}"#,
        r#"[{"name": "a", "unit": "us", "value": 50, "range": "40-60"}]"#,
        "a x 1,000 ops/sec ±0.00% (1 run sampled)\n",
    ] {
        assert_eq!(standard_error(log), None, "{log}");
    }
}
