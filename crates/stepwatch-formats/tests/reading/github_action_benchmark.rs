use stepwatch_model::CommitIndex;

use super::*;

fn run(commit: &str, day: u8, tool: &str, benches: &str) -> String {
    format!(
        r#"{{"commit": {{"author": {{"name": "Kim Lee", "email": "kim@example.com"}}, "id": "{commit}",
            "message": "Change {commit}\n\nCo-authored-by: Kim Lee", "timestamp": "2024-01-0{day}T01:00:00+01:00"}},
            "date": 1800000000000, "tool": "{tool}", "benches": [{benches}]}}"#
    )
}

fn bench(name: &str, value: &str, unit: &str) -> String {
    format!(r#"{{"name": "{name}", "value": {value}, "unit": "{unit}"}}"#)
}

fn script(suites: &[(&str, &[String])]) -> String {
    let suites: Vec<_> =
        suites.iter().map(|(name, runs)| format!("\"{name}\": [\n{}]", runs.join(",\n"))).collect();
    format!(
        "window.BENCHMARK_DATA = {{\"lastUpdate\": 1, \"repoUrl\": \"https://example.com/a/b\", \"entries\": {{{}}}}}",
        suites.join(",")
    )
}

#[test]
fn suites_units_and_commits_are_kept_and_people_are_not() {
    let script = script(&[
        (
            "Benchmark",
            &[
                run("c2", 2, "catch2", &bench("fib", "1.5", "us")),
                run("c1", 1, "catch2", &bench("fib", "990", "ns")),
            ],
        ),
        (
            "JVM",
            &[
                run("c1", 1, "jmh", &bench("fib", "2", "ops/ms")),
                run("c2", 2, "jmh", &bench("fib", "null", "ops/ms")),
            ],
        ),
        ("Own", &[run("c1", 1, "customBiggerIsBetter", &bench("hits", "\"97\"", "Percent"))]),
    ]);
    let reading = read(&script);
    assert_eq!(
        show(&reading),
        [
            "JVM/fib ops_per_second ops/s higher: c1=2000",
            "Own/hits Percent Percent higher: c1=97",
            "fib time ns: c1=990 c2=1500"
        ]
    );
    assert_noted(&reading, "skipped 1 value (empty, NaN or infinite), the first of `JVM/fib`");
    assert_eq!(commit_times(&reading), ["2024-01-01T00:00:00Z", "2024-01-02T00:00:00Z"]);
    assert_eq!(reading.history.repository_url.as_deref(), Some("https://example.com/a/b"));
    assert_eq!(
        reading.history.commits.details(CommitIndex(0)).unwrap().subject.as_deref(),
        Some("Change c1")
    );
    assert!(!format!("{reading:?}").to_lowercase().contains("kim"));

    assert_eq!(read(script.trim_start_matches("window.BENCHMARK_DATA = ")).history, reading.history);
    let site = folder_with(&[("dev/bench/data.js", format!("{script};\n").as_bytes())]);
    assert_eq!(
        read_history(&[site.path().into()], &ReadOptions::default()).unwrap().history,
        reading.history
    );
}

#[test]
fn a_go_benchmark_has_each_metric_once_however_it_was_stored() {
    let line = bench("Fib", "5", r"ns/op\t  16 B/op");
    let apart = [bench("Fib - ns/op", "5", "ns/op"), bench("Fib - B/op", "16", "B/op")].join(",");
    let runs = [
        run("c1", 1, "go", &line),
        run("c2", 2, "go", &format!("{line},{apart}")),
        run("c3", 3, "go", &apart),
    ];
    assert_eq!(
        show(&read(script(&[("Benchmark", &runs)]))),
        ["Fib bytes B: c1=16 c2=16 c3=16", "Fib time ns: c1=5 c2=5 c3=5"]
    );
}

#[test]
fn damage_is_located() {
    let runs =
        [run("c1", 1, "cargo", &bench("a", "1", "ns")), run("c2", 2, "cargo", &bench("a", "\"fast\"", "ns"))];
    let whole = script(&[("Benchmark", &runs)]);
    assert_rejected(&whole, Some(5), "the value of `a` in this run is not a number");
    assert_rejected(&whole[..whole.len() - 10], Some(7), "cut short");
    assert_rejected(script(&[]), None, "holds no results");
}

#[test]
fn a_name_that_one_run_repeats_is_noted() {
    let (fast, slow) = (bench("x", "5", "ns"), bench("x", "500", "ns"));
    let reading = read(script(&[("Benchmark", &[run("c1", 1, "cargo", &format!("{fast},{slow}"))])]));
    assert_noted(&reading, "pooled 1 value with another of the same name in the same run, the first of `x`");
    let reruns = [run("c1", 1, "cargo", &fast), run("c1", 1, "cargo", &slow)];
    assert!(read(script(&[("Benchmark", &reruns)])).notes.is_empty());
}
