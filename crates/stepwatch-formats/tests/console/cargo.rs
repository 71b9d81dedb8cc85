use crate::{CARGO_BENCH, assert_cut_short, lines, notes, read};

#[test]
fn one_log_holds_four_harnesses() {
    assert_eq!(
        lines(CARGO_BENCH),
        [
            "parse: small | time | 1010 ns",
            "parse/a name too long for its line | time | 2000000 ns",
            "parse/a name too long for its line | items_per_second | 1500000 items/s higher",
            "parse/a name too long for its line | bytes_per_second | 2048 B/s higher",
            "maps::insert::10 | time | 100 ns",
            "maps::insert::10 | items_per_second | 100000000 items/s higher",
            "maps::insert::10 | allocations | 3 allocs",
            "maps::insert::10 | allocated_bytes | 1500 B",
            "maps::insert::two words | time | 90000000000 ns",
            "maps::chatty | time | 5000 ns",
            "counts::sums::add small | instructions | 120 instructions exact",
            "counts::sums::add small | ll_hits | 4 count exact",
            "counts::sums::add small | estimated_cycles | 300 cycles exact",
            "benches::checksum | time | 12345.6 ns",
            "benches::checksum | bytes_per_second | 331000000 B/s higher",
            "benches::tiny | time | 2 ns",
            "maps::slow | skipped | -",
            "benches::gpu | skipped | needs a GPU",
        ]
    );
}

#[test]
fn two_invocations_are_two_processes() {
    let log = format!("{CARGO_BENCH}{}", CARGO_BENCH.replace("6071", "ffff").replace("1.0100", "1.0200"));
    let found = lines(log);
    assert_eq!(found[0], "parse: small | time | 1010; 1020 ns");
    assert!(found.iter().all(|line| line.contains("; ") || line.contains("skipped")), "{found:#?}");
}

#[test]
fn targets_that_share_a_name_stay_apart() {
    let target =
        |file: &str, result: &str| format!("  Running benches/b.rs (target/release/deps/{file})\n{result}\n");
    let bench = |value| format!("test fib ... bench: {value} ns/iter (+/- 0)");
    let log = target("one-aa", &bench(1)) + &target("two-bb", &bench(2)) + &target("two-cc", &bench(3));
    assert_eq!(
        lines(&log),
        [
            "fib [target=one] | time | 1 ns",
            "fib [target=two] | time | 2 ns",
            "fib [target=two#2] | time | 3 ns"
        ]
    );
    assert!(notes(&log).contains("several targets have a benchmark `fib`"));

    let log = target("one-aa", &bench(1)) + &target("two-bb", "fib      time:   [4 ns 5 ns 6 ns]");
    assert_eq!(lines(log), ["fib | time | 5 ns", "fib [harness=libtest] | time | 1 ns"]);
}

#[test]
fn a_panic_is_a_failure_of_the_running_benchmark() {
    for (end, failure) in [
        ("its line: Warming up for 3.0000 s\n", "parse/a name too long for its line"),
        ("╰─ chatty        ", "maps::chatty"),
        ("test benches::tiny     ... ", "benches::tiny"),
    ] {
        let start = &CARGO_BENCH[..CARGO_BENCH.find(end).unwrap() + end.len()];
        let log =
            format!("{start}\nthread 'main' (7) panicked at b.rs:3:5:\nno input\nerror: bench failed\n");
        assert!(lines(&log).contains(&format!("{failure} | failed | no input")), "{:#?}", lines(&log));
    }
    let log = "c::g::a\n  Instructions:  1|1  (No change)\nc::g::b one:(1)\ngungraun_runner: Error: exit code 101\n";
    assert_eq!(lines(log)[1], "c::g::b one | failed | gungraun_runner: Error: exit code 101");
}

#[test]
fn output_that_stops_in_a_result_is_an_error() {
    for end in [
        "12,34",
        "(+/- 210.55) = 33",
        "test benches::ti",
        "test benches::tiny     ... ",
        "parse: small: Analyzing\n",
        "[990.00 ns 1.01",
        "[1.4000 Melem/s 1.5",
        "1.2 µs        │ 10",
        "8.3 Mitem/s   │ 1",
        "├─ insert                      │               │               │               │         │\n",
        "╰─ chatty        loading\n",
        "  Instructions:                         12",
        "[+++inf+++]\n",
    ] {
        assert_cut_short(CARGO_BENCH, end);
    }
}

#[test]
fn criterion_progress_may_arrive_out_of_order() {
    let log = "a very long name of a benchmark\nBenchmarking next: Warming up for 3.0000 s\n\
               \x20    time:   [1 ps 2 ps 3 ps]\n     thrpt:  [7 Kb/s 8 Kb/s 9 Kb/s]\nnext  time:   [1 cycles 2 cycles 3 cycles]\n\
               Benchmarking a very long name of a benchmark: Warming up for 3.0000 s\n";
    assert_eq!(
        lines(log),
        [
            "a very long name of a benchmark | time | 0.002 ns",
            "a very long name of a benchmark | bytes_per_second | 1000 B/s higher",
            "next | cycles | 2 cycles",
        ]
    );
}

#[test]
fn libtest_results_may_follow_a_print_and_failures_keep_their_message() {
    let log = "running 2 tests\ntest sum of 3 ... warning: no baseline\nbench:  1,200 cycles/iter (+/- 3)\n\
               test b ... FAILED\n\nfailures:\n\n---- b stdout ----\nthread 'main' panicked at a.rs:1:1:\noverflow\n";
    assert_eq!(lines(log), ["sum of 3 | cycles | 1200 cycles", "b | failed | overflow"]);
    let event = r#"{ "type": "bench", "name": "a", "median": 2.5, "deviation": 1, "mib_per_second": 3 }"#;
    assert_eq!(lines(event), ["a | time | 2.5 ns", "a | bytes_per_second | 3000000 B/s higher"]);
}

#[test]
fn the_first_iai_names_a_function_alone() {
    let log =
        "fib\n  Instructions:   12 (+1.1%)\n  L1 Accesses:   15\n  Estimated Cycles:   20 (No change)\n\n";
    assert_eq!(
        lines(log),
        [
            "fib | instructions | 12 instructions exact",
            "fib | l1_hits | 15 count exact",
            "fib | estimated_cycles | 20 cycles exact"
        ]
    );
}

#[test]
fn gungraun_tools_grids_and_totals() {
    let log = "c::g::f :(10)\n\
               |======== CALLGRIND ====\n\
               | Baselines:   7|old\n\
               |-## pid: 7 thread: 1   |N/A\n\
               | Instructions:   1|N/A  (*********)\n\
               |-## Total\n\
               | Instructions:   3|N/A  (*********)\n\
               | Dr:   N/A|4  (*********)\n\
               | L1 Hit Rate:   98.5|N/A  (*********)\n\
               |======== CACHEGRIND ====\n\
               | Instructions:   5|N/A  (*********)\n\
               |======== DHAT ====\n\
               | Total bytes:   64|N/A  (*********)\n\
               |======== MEMCHECK ====\n\
               | Errors:   0|N/A  (*********)\n\
               |======== PERF ====\n\
               | task-clock:u [ms]:\n\
               |      1.5|N/A  (*********)\n\
               |   samples    9|N/A  (*********)\n";
    assert_eq!(
        lines(log),
        [
            "c::g::f | instructions | 3 instructions exact",
            "c::g::f | l1_hit_rate | 98.5 % higher exact",
            "c::g::f | cachegrind_instructions | 5 instructions exact",
            "c::g::f | allocated_bytes | 64 B exact",
            "c::g::f | memcheck_errors | 0 count exact",
            "c::g::f | perf_cpu_time | 1500000 ns",
        ]
    );
}

#[test]
fn every_version_of_the_summary_reads_like_the_console() {
    for counts in [
        r#""callgrind_summary":{"summaries":[{"events":{"Ir":{"new":120,"old":100}}}]}"#,
        r#""callgrind_summary":{"callgrind_run":{"total":{"summary":{"Ir":{"metrics":{"Left":120}}}}}}"#,
        r#""profiles":[{"tool":"Callgrind","summaries":{"total":{"summary":{"Callgrind":{
            "Ir":{"metrics":{"Both":[{"Int":120},{"Int":100}]}},"Dr":{"metrics":{"Right":{"Int":1}}}}}}}}]"#,
        r#""profiles":[{"tool":"Callgrind","data":{"total":{"metrics":{"Ir":{"values":{"new":120,"old":100}}}}}}]"#,
    ] {
        let summary = format!(
            r#"{{"kind":"LibraryBenchmark","module_path":"counts::sums::add","id":"small",{counts}}}"#
        );
        assert_eq!(lines(summary), ["counts::sums::add small | instructions | 120 instructions exact"]);
    }
}

#[test]
fn a_print_below_a_long_name_is_not_the_name() {
    const NAME: &str = "parse/a name too long for its line";
    let progress = format!("Benchmarking {NAME}: Warming up for 3.0 s\nBenchmarking {NAME}: Analyzing\n");
    let result = "                        time:   [1 ns 2 ns 3 ns]\n";
    for print in
        ["cache warmed\n", "[2026-03-01T10:20:30Z WARN shop] the cache is still cold\n", "no line break"]
    {
        for progress in ["", &progress] {
            let log = format!("{progress}{NAME}\n{print}{result}");
            assert_eq!(lines(&log), [format!("{NAME} | time | 2 ns")], "{log}");
            assert_eq!(
                notes(&log).contains("other lines part it"),
                progress.is_empty() && print.ends_with('\n')
            );
        }
    }
    let log = format!("{progress}glued{NAME}\na print as long as any name might be\n{result}");
    assert_eq!(lines(log), [format!("{NAME} | time | 2 ns")]);
}

#[test]
fn old_iai_summaries_have_other_tools_too() {
    for (summaries, expected) in [
        (
            r#"[{"costs_summary": {"Total bytes": {"new": 64, "old": 8}}}]"#,
            "a::b | allocated_bytes | 64 B exact",
        ),
        (
            r#"{"total": {"DhatSummary": {"TotalBytes": {"metrics": {"Both": [64, 8]}}}}}"#,
            "a::b | allocated_bytes | 64 B exact",
        ),
        (r#"[{"error_summary": {"supp_errors": 2}}]"#, "a::b | suppressed_errors | 2 count exact"),
    ] {
        let tools = format!(r#"[{{"tool": "DHAT", "summaries": {summaries}}}]"#);
        assert_eq!(
            lines(format!(
                r#"{{"kind": "LibraryBenchmark", "module_path": "a::b", "tool_summaries": {tools}}}"#
            )),
            [expected]
        );
    }
}

#[test]
fn each_row_of_a_long_log_keeps_its_own_values() {
    let row = |n| format!("test sum_{n} ... bench: {n} ns/iter (+/- 1) = {} MB/s\n", 2 * n);
    let measurements = read((1..=1000).map(row).collect::<String>()).results.measurements;
    let found: Vec<_> = measurements.iter().map(|it| (it.benchmark.clone(), it.value())).collect();
    let both = |n| [1.0, 2e6].map(|factor| (format!("sum_{n}"), factor * f64::from(n)));
    assert_eq!(found, (1..=1000).flat_map(both).collect::<Vec<_>>());
}
