//! What holds for every harness's output inside a log.

use crate::{FIXTURES, GO, lines, notes, try_read};

#[test]
fn results_are_found_far_into_a_log_in_utf_16() {
    let noise = "   Compiling shop v0.1.0, step 1,2\nwarning: unused [x]\n".repeat(20_000);
    let log = format!("\u{feff}{noise}{GO}{noise}").replace('\n', "\r\n");
    assert_eq!(lines(log.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), lines(GO));
}

#[test]
fn harnesses_in_one_log_do_not_disturb_each_other() {
    // The other fixtures are the same benchmarks in another form.
    let logs = [0, 2, 3, 5, 6, 7, 9, 10, 11, 12, 13].map(|index| FIXTURES[index]);
    let mut apart: Vec<_> = logs.iter().flat_map(lines).collect();
    apart.sort();
    for first in 0..logs.len() {
        let mut together = lines([&logs[first..], &logs[..first]].concat().concat());
        together.sort();
        assert_eq!(together, apart);
    }
}

#[test]
fn a_complete_log_needs_no_final_line_break() {
    for fixture in FIXTURES {
        assert_eq!(lines(fixture.trim_end()), lines(fixture));
    }
}

#[test]
fn errors_name_the_line_of_the_file_as_it_is() {
    let log = "2026-03-01T10:20:30.123456Z 01O 10%\r50%\r\n2026-03-01T10:20:30.123456Z 01O+done\n\
               2026-03-01T10:20:30.123456Z 01O pkg: p\n2026-03-01T10:20:30.123456Z 01O BenchmarkA \t\n";
    assert_eq!(try_read(log).unwrap_err().place.line, Some(4));
}

#[test]
fn a_history_table_is_no_harness_whatever_its_benchmarks_are_called() {
    for (table, expected) in [
        ("benchmark\tcommit\tvalue\nBenchmarkA-8\t100\t12 ns/op\n", "BenchmarkA-8 | time | 12 ns"),
        ("value,unit,benchmark,commit,fact.load\n12,ms,cycles,7,10.00\n", "cycles | time | 12000000 ns"),
        ("benchmark,value\nsort x 100 ops/sec,12\n", "sort x 100 ops/sec | time | 12 "),
    ] {
        assert_eq!(lines(table), [expected]);
    }
}

#[test]
fn a_prefix_of_no_known_service_is_learned() {
    let prefixes: [fn(usize) -> String; 7] = [
        |_| "1: ".into(),
        |_| "[info] ".into(),
        |_| "api | ".into(),
        |_| "@shop/core:bench: ".into(),
        |line| format!("[{:5}.{line:06}] ", 9990 + line),
        |line| format!("{line:6}\t"),
        |line| format!("2026-03-01T10:20:30Z I0301 10:20:{:02}.{line} run.py:34] ", line % 60),
    ];
    // perf's rows have nothing to show where they start.
    for fixture in FIXTURES.iter().filter(|&fixture| ![crate::PERF_CSV, crate::PERF_JSON].contains(fixture)) {
        for prefix in prefixes {
            let log: String =
                fixture.lines().enumerate().map(|(at, line)| prefix(at) + line + "\n").collect();
            assert_eq!(lines(&log), lines(fixture), "{log}");
            assert!(notes(&log).contains("for a log's prefix"));
        }
    }
}

#[test]
fn a_prefix_that_differs_on_every_line_is_removed_from_results() {
    let log = "a9f: BenchmarkA-8 100 5 ns/op\nc0b: test b ... bench: 7 ns/iter (+/- 1)\n";
    assert_eq!(lines(log), ["BenchmarkA-8 | time | 5 ns", "b | time | 7 ns"]);
}

#[test]
fn a_log_may_be_copied_from_a_web_page() {
    for fixture in FIXTURES {
        assert_eq!(lines(fixture.replace(' ', "\u{a0}")), lines(fixture));
    }
}
