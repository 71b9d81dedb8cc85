use crate::{PERF, PERF_CSV, PERF_JSON, assert_cut_short, lines, notes};

#[test]
fn the_default_table() {
    assert_eq!(
        lines(PERF),
        [
            "sleep 0.01 | time | 13375441 ns",
            "sleep 0.01 | cpu_time | 2110000 ns",
            "sleep 0.01 | page_faults | 75 count",
            "sleep 0.01 | user_time | 3066000 ns",
            "sleep 0.01 | system_time | 0 ns",
        ]
    );
    assert!(notes(PERF).contains("did not count `cycles`"));
}

#[test]
fn any_locale_gives_the_same_counts() {
    for (group, mark) in [(",", "."), (".", ","), ("\u{202f}", ","), (" ", ","), ("’", "."), ("", ".")] {
        let log = format!(
            " Performance counter stats for 'it's' (5 runs):\n\n\
             \x20  1{group}234{mark}50 msec task-clock:u   #  0{mark}9 CPUs utilized  ( +- 1{mark}0% )\n\
             \x20  7{group}654      instructions:u    #  1{mark}2 insn per cycle  (50{mark}00%)\n\
             \x20                                    #  0{mark}1 stalled cycles per insn\n\n\
             \x20  1{mark}250 +- 0{mark}003 seconds time elapsed  ( +- 0{mark}2% )\n"
        );
        let expected = [
            "it's | time | 1250000000 ns",
            "it's | cpu_time | 1234500000 ns",
            "it's | instructions | 7654 instructions",
        ];
        assert_eq!(lines(log), expected, "{group:?}");
    }
}

#[test]
fn listed_runs_are_processes_and_processors_are_added_up() {
    let log = "Performance counter stats for 'x' (2 runs):\nCPU0  7  cycles\nCPU1  8  cycles\n\
               # Table of individual measurements:\n0.024 (+0.003) ###\n0.018 (-0.003) ###\n\
               # Final result:\n0.021 +- 0.002 seconds time elapsed\n";
    assert_eq!(lines(log), ["x | time | 24000000; 18000000 ns", "x | cycles | 15 cycles"]);
}

#[test]
fn rows_for_programs() {
    let expected = |cpu_time: &str, faults: &str, time: &str| {
        [
            format!("perf stat | cpu_time | {cpu_time} ns"),
            format!("perf stat | page_faults | {faults} count"),
            format!("perf stat | time | {time} ns"),
        ]
    };
    assert_eq!(lines(PERF_JSON), expected("1800556", "72", "12512592"));
    assert_eq!(lines(PERF_CSV.repeat(2)), expected("1470000; 1470000", "72; 72", "12174649; 12174649"));
    for (separator, mark) in [(",", "."), (";", ","), ("\t", "."), (",", ",")] {
        let log = PERF_CSV.replace(',', separator).replace('.', mark);
        assert_eq!(lines(log), expected("1470000", "72", "12174649"), "{separator} {mark}");
    }
}

#[test]
fn intervals_are_added_up_and_raw_events_keep_their_commas() {
    let log = "  0.1,5,,cycles,9,100.00,,\n  0.1,1,,cpu/event=0x3c,umask=0/,9,100.00,,\n  0.2,6,,cycles,9,100.00,,\n";
    assert_eq!(
        lines(log),
        ["perf stat | cycles | 11 cycles", "perf stat | cpu/event=0x3c,umask=0/ | 1 count"]
    );
}

#[test]
fn output_that_stops_in_a_result_is_an_error() {
    assert_cut_short(PERF, "task-clock");
    assert_cut_short(PERF_CSV, "12174649,ns,dura");
    assert_cut_short(PERF_JSON, "\"72.0");
}

#[test]
fn digits_may_be_grouped_in_twos() {
    for elapsed in ["1.5", "1,5"] {
        let log = format!(
            "Performance counter stats for 'x':\n  12,34,567 instructions:u\n{elapsed} seconds time elapsed\n"
        );
        assert_eq!(lines(&log), ["x | time | 1500000000 ns", "x | instructions | 1234567 instructions"]);
        assert_eq!(notes(&log), "");
    }
}
