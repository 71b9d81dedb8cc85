use crate::{BENCHMARK_JS, assert_cut_short, lines, notes};

#[test]
fn rates_and_failures() {
    assert_eq!(
        lines(BENCHMARK_JS),
        [
            "multiply 4 x 4 | ops_per_second | 1234567 ops/s higher",
            "render | ops_per_second | 2.5 ops/s higher",
            "throws | failed | -",
            "typed | failed | TypeError: x is not a function",
        ]
    );
}

#[test]
fn a_name_that_comes_again_is_another_process_and_is_noted() {
    let log = BENCHMARK_JS.repeat(2);
    assert_eq!(lines(&log)[1], "render | ops_per_second | 2.5; 2.5 ops/s higher");
    assert!(notes(&log).contains("`multiply 4 x 4` comes again"));
}

#[test]
fn output_that_stops_in_a_result_is_an_error() {
    for end in ["render x 2.", "2.50 ops/s", "±2.9% (1"] {
        assert_cut_short(BENCHMARK_JS, end);
    }
}
