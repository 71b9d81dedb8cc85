//! The two-sample statistics, against answers that `scripts/record_scipy.py` recorded and by hand.

use serde_json::Value;
use stepwatch_stats::samples::{Usual, difference, fisher_exact, holm, trimmed_mean};

fn cases(name: &str) -> Vec<Value> {
    let record: Value = serde_json::from_str(include_str!("scipy.json")).unwrap();
    record[name].as_array().unwrap().clone()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[track_caller]
fn assert_close(ours: f64, theirs: &Value) {
    let theirs = theirs.as_f64().unwrap();
    assert!((ours - theirs).abs() <= 1e-7 * theirs.abs(), "{ours} against {theirs}");
}

#[test]
fn shifts_agree_with_student_welch_and_least_squares_within_modes() {
    for case in cases("shifts") {
        let shift = difference(&numbers(&case["base"]), &numbers(&case["diff"])).unwrap().shift;
        assert_close(shift.value, &case["shift"]);
        assert_close(shift.error, &case["error"]);
        assert_close(shift.freedom, &case["freedom"]);
        assert_close(shift.p_value(), &case["p_value"]);
        let [low, high] = shift.interval();
        if shift.freedom.fract() == 0.0 {
            assert_close(low, &case["interval"][0]);
            assert_close(high, &case["interval"][1]);
        } else {
            // Degrees of freedom are rounded down for an interval.
            let theirs = numbers(&case["interval"]);
            assert!((1.0..1.03).contains(&((high - low) / (theirs[1] - theirs[0]))));
        }
    }
}

#[test]
fn fishers_test_agrees() {
    for case in cases("fisher") {
        let table = serde_json::from_value(case["table"].clone()).unwrap();
        assert_close(fisher_exact(table), &case["p_value"]);
    }
}

#[test]
fn trimmed_means_agree() {
    for case in cases("trimmed") {
        assert_close(trimmed_mean(&numbers(&case["values"])).value, &case["mean"]);
    }
}

#[test]
fn holms_adjustment_steps_down_and_keeps_the_order() {
    assert_eq!(holm(&[0.25, 0.0625, 0.75, 0.1875]), [0.5625, 0.25, 0.75, 0.5625]);
}

/// `count` values within 1% of each level.
fn around(levels: &[(f64, usize)]) -> Vec<f64> {
    let jitter = |at: usize| (at * 7 % 11) as f64 / 500.0 - 0.01;
    levels.iter().flat_map(|&(level, count)| (0..count).map(move |at| level + jitter(at))).collect()
}

#[test]
fn a_slowdown_is_not_taken_for_two_modes() {
    let found = difference(&around(&[(0.0, 9), (0.6, 1)]), &around(&[(0.1, 10)])).unwrap();
    assert!((found.shift.value - 0.1).abs() < 0.003 && found.p_value < 1e-6, "{found:?}");
    assert_eq!(found.mix, None);
}

#[test]
fn another_mix_is_not_taken_for_a_slowdown() {
    let found = difference(&around(&[(0.0, 8), (0.3, 2)]), &around(&[(0.0, 2), (0.3, 8)])).unwrap();
    assert!(found.shift.value.abs() < 0.01, "{found:?}");
    let counts: Vec<_> = found.mix.unwrap().modes.iter().map(|mode| mode.counts).collect();
    assert_eq!(counts, [[8, 2], [2, 8]]);
}

#[test]
fn a_slight_shift_does_not_turn_another_mix_into_a_large_one() {
    let found = difference(&around(&[(0.0, 10)]), &around(&[(0.04, 3), (0.64, 7)])).unwrap();
    assert!((found.shift.value - 0.04).abs() < 0.01, "{found:?}");
}

#[test]
fn ties_do_not_pass_for_precision() {
    let found = difference(&[0.0; 3], &[0.1; 3]).unwrap();
    assert!(found.p_value > 0.01, "{found:?}");
    let found = difference(&[0.0; 10], &[[0.1; 8].as_slice(), &[0.0; 2]].concat()).unwrap();
    assert!(found.p_value >= fisher_exact([[10, 0], [2, 8]]), "{found:?}");
    assert_eq!(difference(&[0.1; 3], &[0.1; 4]).unwrap().p_value, 1.0);
}

#[test]
fn the_shortcuts_of_a_past_give_what_its_plain_chances_do() {
    let usual = Usual::of(around(&[(0.0, 40), (0.3, 1), (-0.05, 1), (0.0, 40)]));
    for residual in [-0.2, -0.02, 0.005, 0.04, 0.5] {
        for count in 1..=5 {
            assert_eq!(usual.p_value_of_repeats(residual)(count), usual.p_value(&vec![residual; count]));
        }
        let chance = usual.chance_of(residual).max(usual.chance_of(-residual));
        assert!(usual.may_stray(residual.abs(), 0.999 * chance) && !usual.may_stray(residual.abs(), chance));
    }
}
