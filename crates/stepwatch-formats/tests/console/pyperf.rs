use crate::{PYPERF, assert_cut_short, lines, notes};

#[test]
fn means_among_warnings() {
    assert_eq!(lines(PYPERF), ["sort: 10 | time | 1130 ns", "join | time | 478 ns"]);
    assert_eq!(lines("Mean +- std dev: 9.57 ns +- 1.24 ns\n"), ["timeit | time | 9.57 ns"]);
    assert_eq!(lines("a: Mean +- std dev: 1.5 MiB +- 32.3 KiB\n"), ["a | peak_memory | 1572864 B"]);
    assert_cut_short(PYPERF, "478 ns +- 15");
    assert!(notes(&format!("{PYPERF}...")).contains("has no result"));
}

#[test]
fn verbose_output_has_the_samples_of_each_process() {
    let log = "Run 1: calibrate the number of loops: 8192\n- calibrate 1: 4.14 us (loops: 1, raw: 4.14 us)\n\
               Run 2: 1 warmup, 2 values, 8192 loops\n- warmup 1: 440 ns\n- value 1: 418 ns\n- value 2: 1.02 us (+59%)\n\
               Run 3: 1 warmup, 1 value, 1 loop\n- value 1: 407 ns\n\nsort: Mean +- std dev: 615 ns +- 351 ns\n";
    assert_eq!(lines(log), ["sort | time | 418 1020; 407 ns"]);
}

#[test]
fn reports_and_comparisons_add_no_process() {
    let run = "....\nMedian +- MAD:   1.00 ms +- 0.10 ms\nMean +- std dev: 2.00 ms +- 0.10 ms\n\na: Mean +- std dev: 2.00 ms +- 0.10 ms\n";
    let report = "### a ###\nMean +- std dev: 2.00 ms +- 0.10 ms\n\n### b ###\nMean +- std dev: 3.00 sec +- 0.10 sec\n";
    let comparison = "### a ###\nMean +- std dev: 2.00 ms +- 0.10 ms -> 4.00 ms +- 0.10 ms: 2.00x slower\n";
    assert_eq!(
        lines([run, run, report, comparison].concat()),
        ["a | time | 2000000; 2000000 ns", "b | time | 3000000000 ns"]
    );
}
