use crate::{PYTEST, assert_cut_short, lines, try_read};

#[test]
fn groups_namesakes_and_a_failure() {
    assert_eq!(
        lines(PYTEST),
        [
            "test_same | time | 63.42 ns",
            "test_same #2 | time | 157.12 ns",
            "test_sort[10] | time | 850.9996 ns",
            "test_sort[1000] | time | 11120.9993 ns",
            "test_sleep[a b 12] | time | 3862400 ns",
            "test_boom | failed | ZeroDivisionError: division by zero",
        ]
    );
    assert_cut_short(PYTEST, "850.99");
    assert_cut_short(PYTEST, "984           1\n");
}

#[test]
fn columns_are_found_by_title_and_saved_runs_are_left_out() {
    let table =
        |titles: &str, rows: &str| format!("Name (time in us)   {titles}\n----------\n{rows}\n----------\n");
    let compared =
        table("Mean  Rounds", "test_a (NOW)  1,892.5 (1.0)  19\ntest_a (0001_abc)  9,899.3 (>1000.0)  98");
    assert_eq!(lines(compared), ["test_a | time | 1892500 ns"]);
    assert_eq!(lines(table("OPS (Kops/s)", "test_a  2.0000")), ["test_a | time | 500000 ns"]);
    assert!(try_read(table("Max", "test_a  2.0000")).unwrap_err().message.contains("--benchmark-columns"));
}
