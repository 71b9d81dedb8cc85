use crate::{HYPERFINE, assert_cut_short, lines, notes};

#[test]
fn several_invocations_with_a_single_run_and_a_failure() {
    assert_eq!(
        lines(HYPERFINE),
        [
            "nap | time | 21000000 ns",
            "nap | cpu_time | 2100000 ns",
            "false | time | 5900000 ns",
            "false | cpu_time | 200000 ns",
            "true | time | 8100000 ns",
            "true | cpu_time | 1200000 ns",
            "sleep 0.001 | time | 10000000 ns",
            "sleep 0.001 | cpu_time | 2100000 ns",
            "false | failed | Command terminated with non-zero exit code: 1",
        ]
    );
    assert!(notes(HYPERFINE).contains("`false` failed in some runs"));
}

#[test]
fn a_command_that_comes_again_is_another_process_only_in_another_invocation() {
    let block = |ordinal: u8| {
        format!(
            "Benchmark #{ordinal}: ls\nprinted\n  Time (mean ± σ): 1.5 µs ± 0.1 µs [User: 1 s, System: 2 ms]\n  Range (min … max): 1 µs … 2 µs\n"
        )
    };
    assert_eq!(
        lines(block(1) + &block(1))[..2],
        ["ls | time | 1500; 1500 ns", "ls | cpu_time | 1002000000; 1002000000 ns"]
    );
    assert_eq!(lines(block(1) + &block(2))[2], "ls #2 | time | 1500 ns");
}

#[test]
fn a_cut_is_an_error() {
    for end in ["Benchmark 2: false\n", "5.9 m", "9.9 ms    3"] {
        assert_cut_short(HYPERFINE, end);
    }
}
