use crate::{GO, GO_JSON, assert_cut_short, lines, notes, read};

fn without_further_metrics(log: &str) -> Vec<String> {
    let is_main =
        |line: &String| ["| time |", "| failed |", "| skipped |"].iter().any(|kind| line.contains(kind));
    lines(log).into_iter().filter(is_main).collect()
}

#[test]
fn packages_prints_failures_and_a_panic() {
    assert_eq!(
        without_further_metrics(GO),
        [
            "example.com/m/a.BenchmarkFill/size=8-2 | time | 40.38 60.31 ns",
            "example.com/m/a.BenchmarkFill/size=64-2 | time | 43.48 40.17 ns",
            "example.com/m/a.BenchmarkChatty-2 | time | 243.9 145.4 ns",
            "example.com/m/b.BenchmarkFill-2 | time | 46.29 37.56 ns",
            "example.com/m/a.BenchmarkLate-2 | failed | too many",
            "example.com/m/a.BenchmarkSub/bad-2 | failed | no input",
            "example.com/m/b.BenchmarkBoom-2 | failed | panic: boom",
        ]
    );
}

#[test]
fn events_are_joined_by_package() {
    assert_eq!(
        without_further_metrics(GO_JSON),
        [
            "example.com/m/a.BenchmarkFill/size=8-2 | time | 34.37 31.66 ns",
            "example.com/m/a.BenchmarkFill/size=64-2 | time | 38.77 60.32 ns",
            "example.com/m/a.BenchmarkChatty-2 | time | 341.4 298.9 ns",
            "example.com/m/b.BenchmarkFill-2 | time | 56.71 340.1 ns",
            "example.com/m/a.BenchmarkSkip-2 | skipped | no GPU",
            "example.com/m/a.BenchmarkLate-2 | failed | too many",
            "example.com/m/a.BenchmarkSub/bad-2 | failed | no input",
            "example.com/m/b.BenchmarkBoom-2 | failed | panic: boom",
        ]
    );
    let interleaved = r#"{"Action":"output","Package":"a","Output":"BenchmarkX \t"}
{"Action":"output","Package":"b","Output":"BenchmarkX \t 5\t 2 ns/op\n"}
{"Action":"output","Package":"a","Output":"5\t 1 ns/op\n"}
"#;
    assert_eq!(lines(interleaved), ["a.BenchmarkX | time | 1 ns", "b.BenchmarkX | time | 2 ns"]);
}

#[test]
fn every_unit_is_a_metric() {
    let log = "Unit hit-ratio better=higher\nUnit text-bytes assume=exact\n\
               BenchmarkA 10 5 ns/op 2.5 MB/s 64 B/op 1 allocs/op 0.9 hit-ratio 3 p99-ms 7 rows/s 9 text-bytes\n";
    assert_eq!(
        lines(log),
        [
            "BenchmarkA | time | 5 ns",
            "BenchmarkA | bytes_per_second | 2500000 B/s higher",
            "BenchmarkA | allocated_bytes | 64 B",
            "BenchmarkA | allocations | 1 allocs exact",
            "BenchmarkA | hit-ratio | 0.9 hit-ratio higher",
            "BenchmarkA | p99-ms | 3000000 ns",
            "BenchmarkA | rows_per_second | 7 rows/s higher",
            "BenchmarkA | text-bytes | 9 B exact",
        ]
    );
}

#[test]
fn each_invocation_is_a_process_with_its_own_facts() {
    let run = |cpu, first, second| {
        format!(
            "go: downloading x\ngoos: linux\ngoarch: arm64\npkg: p\ncpu: {cpu}\n\
             BenchmarkA-4 \t 9\t {first} ns/op\nBenchmarkA-4 \t 9\t {second} ns/op\nPASS\nok  \tp\t1.0s\n"
        )
    };
    let log = run("M1", 1, 2) + &run("M2", 3, 4);
    assert_eq!(lines(&log), ["p.BenchmarkA-4 | time | 1 2; 3 4 ns"]);
    let results = read(&log).results;
    let facts = results.measurements[0].processes.iter().map(|process| format!("{:?}", process.facts));
    assert!(
        facts.eq(["M1", "M2"].map(|cpu| format!(r#"{{"arch": "arm64", "cpu": "{cpu}", "os": "linux"}}"#)))
    );
}

#[test]
fn failures_before_any_header_get_their_package() {
    let log = "--- FAIL: BenchmarkA\n    a_test.go:3: gone\nFAIL\nFAIL\tp\t0.1s\nFAIL\tq [build failed]\n\
               --- FAIL: TestB (0.00s)\npkg: r\nBenchmarkC \t 1\t 2 ns/op\n";
    assert_eq!(
        lines(log),
        ["r.BenchmarkC | time | 2 ns", "p.BenchmarkA | failed | gone", "q | failed | build failed"]
    );
}

#[test]
fn output_that_stops_in_a_result_is_an_error() {
    for end in ["size=64-2  ", "43.4", "43.48 ns/", "43.48 ns/op\t1471", "1471.94 MB"] {
        assert_cut_short(GO, end);
    }
    assert_cut_short(GO_JSON, "38.77 ns");
}

#[test]
fn another_harness_s_heading_after_the_end_is_no_benchmark() {
    let log = "pkg: p\nBenchmarkA \t 1\t 2 ns/op\nPASS\nBenchmark      Mode  Cnt  Score\n";
    assert_eq!(lines(log), ["p.BenchmarkA | time | 2 ns"]);
}

#[test]
fn a_panic_before_the_name_is_named_by_its_stack_trace() {
    let log = |frame: &str| {
        format!(
            "pkg: a\nBenchmarkX \t 1\t 2 ns/op\npanic: boom\n\ngoroutine 7 [running]:\n{frame}\n\
             \t/src/a_test.go:5 +0x31\nexit status 2\nFAIL\ta\t0.1s\n"
        )
    };
    for frame in
        ["a.BenchmarkY(0xc000)", "x.org/a.BenchmarkY.func1(...)", "created by a.BenchmarkY in goroutine 6"]
    {
        assert_eq!(lines(log(frame)), ["a.BenchmarkX | time | 2 ns", "a.BenchmarkY | failed | panic: boom"]);
        assert!(!notes(&log(frame)).contains("died"));
    }
    assert!(notes(&log("a.worker()")).contains("the test binary of `a` died (`panic: boom`)"));
    assert!(!notes(GO).contains("died") && !notes(GO_JSON).contains("died"));

    let first = "panic: boom\n\ngoroutine 7 [running]:\na.BenchmarkY(0xc000)\nexit status 2\nFAIL\ta\t0.1s\n\
                 pkg: b\nBenchmarkX \t 1\t 2 ns/op\n";
    assert_eq!(lines(first), ["b.BenchmarkX | time | 2 ns", "a.BenchmarkY | failed | panic: boom"]);
}

#[test]
fn allocations_are_exact_unless_declared_otherwise() {
    for (setting, exact) in [("better=lower", " exact"), ("assume=nothing", "")] {
        let log = format!("Unit allocs/op {setting}\nBenchmarkA 10 3 allocs/op\n");
        assert_eq!(lines(log), [format!("BenchmarkA | allocations | 3 allocs{exact}")]);
    }
}

#[test]
fn a_failure_has_the_name_that_a_result_would_have() {
    let in_trial = "--- FAIL: BenchmarkY\n    y_test.go:8: boom\n";
    let later = "BenchmarkY-8   \t--- FAIL: BenchmarkY-8\n    y_test.go:8: boom\n--- FAIL: BenchmarkY\n";
    let result = "BenchmarkX-8   \t100\t5 ns/op\n";
    for log in [[in_trial, result], [result, in_trial], [result, later]] {
        let log = format!("pkg: p\n{}FAIL\n", log.concat());
        assert_eq!(lines(log), ["p.BenchmarkX-8 | time | 5 ns", "p.BenchmarkY-8 | failed | boom"]);
    }
    let on_one_processor =
        format!("pkg: p\nBenchmarkSha-256 \t1\t5 ns/op\nBenchmarkX \t1\t5 ns/op\n{in_trial}FAIL\n");
    assert_eq!(lines(on_one_processor)[2], "p.BenchmarkY | failed | boom");
}
