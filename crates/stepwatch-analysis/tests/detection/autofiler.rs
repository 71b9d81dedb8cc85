//! The rules of .NET's performance autofiler.

use stepwatch_sim::{NoiseKind, Track};

use crate::*;

fn autofile(track: Track) -> Findings {
    analyze(&history([track]), &AnalysisSettings::default(), Rules::Autofiler)
}

#[test]
fn regressions_and_improvements_mirror_one_another() {
    assert_eq!(changes(&autofile(flat("a", 60).step(40, 1.12))), ["step regression at 40"]);
    assert_eq!(changes(&autofile(flat("a", 60).step(40, 0.88))), ["step improvement at 40"]);
    for ratio in [1.03, 0.97] {
        let findings = autofile(noisy("a", NoiseKind::Gaussian, 0.002, 80).step(40, ratio));
        assert!(changes(&findings)[0].ends_with("at 40, fails size held window t_test"));
    }
}

#[test]
fn all_three_check_points_must_agree() {
    let track = flat("a", 80).step(40, 1.2).scaled(|at| if at == 43 { 1.0 / 1.2 } else { 1.0 });
    assert_eq!(changes(&detect([track.clone()])), ["step regression at 40"]);
    assert_eq!(changes(&autofile(track)), ["step regression at 40, fails held"]);
}

#[test]
fn the_t_test_prints_its_arithmetic() {
    let before = [26.5, 27.5, 27.0, 27.25, 26.75, 27.0, 27.5, 26.5, 27.0, 27.0];
    let after = [30.5, 31.0, 31.5, 31.0, 30.5, 31.5, 31.0];
    let findings = autofile(exactly(before.into_iter().chain(after)));
    let t_test = findings.changes[0].checks.iter().find(|check| check.name == "t_test").unwrap();
    // scipy.stats.ttest_ind(before, after, equal_var=False) and t.ppf(0.025, 15).
    let expected = "t = (27 - 31) / sqrt(0.125 / 10 + 0.16666666666666666 / 7) = -20.991801678";
    assert!(t_test.detail.starts_with(expected), "{}", t_test.detail);
    assert!(t_test.passed && t_test.detail.contains("must be below -2.13144954555"), "{}", t_test.detail);
}

#[test]
fn a_drift_has_no_change_point() {
    let findings = autofile(flat("a", 200).scaled(|at| 1.0 + at as f64 / 1000.0));
    assert!(changes(&findings)[0].contains("change_point"));
    assert_eq!(incidents(&findings), NONE);
}
