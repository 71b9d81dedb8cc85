//! Each default check, and the settings that move it.

use rand::Rng;
use stepwatch_model::Unit;
use stepwatch_sim::{NoiseKind, generator};

use crate::*;

fn steady(points: usize) -> stepwatch_sim::Track {
    noisy("steady", NoiseKind::Gaussian, 0.002, points)
}

fn exact(stretches: &[(f64, usize)]) -> Findings {
    let mut history = history([levels(stretches)]);
    history.series[0].exact = true;
    detect_with("", &history)
}

#[test]
fn every_check_is_named_and_has_its_numbers() {
    let findings = detect([flat("a", 100).step(60, 1.2)]);
    let checks = &findings.changes[0].checks;
    let names: Vec<_> = checks.iter().map(|check| check.name).collect();
    assert_eq!(
        names,
        ["size", "floor", "held", "window", "change_point", "t_test", "edge", "quality", "machine"]
    );
    assert!(checks[0].detail.ends_with("the threshold is 5.0%."), "{}", checks[0].detail);
    assert_eq!(checks[2].detail, "The new level held for 39 points after the first; it must for 3.");
}

#[test]
fn a_small_change_is_listed_but_not_actionable() {
    let findings = detect([steady(100).step(50, 1.03)]);
    assert_eq!(changes(&findings), ["step regression at 50, fails size"]);
    assert_eq!(incidents(&findings), NONE);
}

#[test]
fn a_change_must_hold_for_three_more_points() {
    let with_new_points = |count: usize| changes(&detect([flat("a", 60 + count).step(60, 1.3)]));
    assert_eq!(with_new_points(1), NONE);
    assert_eq!(with_new_points(3), ["step regression at 60, fails held"]);
    assert_eq!(with_new_points(4), ["step regression at 60"]);
}

#[test]
fn spikes_in_a_row_are_no_level_and_their_end_no_improvement() {
    let spikes = [1.5, 2.1, 2.1, 2.9, 1.6];
    let spiky = steady(200).scaled(|at| if at == 70 { 1.3 } else { 1.0 });
    let track = spiky.scaled(|at| spikes.get(at.wrapping_sub(100)).copied().unwrap_or(1.0));
    let expected = ["step regression at 100, fails held", "step improvement at 105, fails window"];
    assert_eq!(changes(&detect([track])), expected);
}

#[test]
fn a_very_short_series_shows_its_step_without_an_incident() {
    assert_eq!(changes(&detect([flat("a", 12).step(6, 1.3)])), ["step regression at 6, fails change_point"]);
}

#[test]
fn one_tick_is_too_small_to_measure_and_two_are_not() {
    assert_eq!(changes(&detect([levels(&[(4.0, 40), (5.0, 40)])])), ["step regression at 40, fails floor"]);
    assert_eq!(changes(&detect([levels(&[(4.0, 40), (6.0, 40)])])), ["step regression at 40"]);
}

#[test]
fn times_under_a_nanosecond_are_too_small_to_measure() {
    let mut history = history([flat("a", 80).scaled(|_| 0.003).step(40, 2.0)]);
    history.series[0].unit = Unit::Nanoseconds;
    assert_eq!(changes(&detect_with("", &history)), ["step regression at 40, fails floor"]);
    assert_eq!(changes(&detect_with("[[policy]]\nfloor = 0.1", &history)), ["step regression at 40"]);
}

#[test]
fn flips_among_three_slow_modes_open_no_incident() {
    let stays = [(1.0, 9), (1.2, 12), (1.5, 8), (1.0, 14), (1.5, 11), (1.2, 7)];
    let factors: Vec<f64> =
        stays.iter().cycle().take(30).flat_map(|&(level, stay)| std::iter::repeat_n(level, stay)).collect();
    let findings = detect([flat("a", factors.len()).scaled(|at| factors[at])]);
    assert_eq!(incidents(&findings), NONE);
    assert!(findings.changes.iter().all(|change| change.edge || change.kind.as_str() != "step"));
}

#[test]
fn a_mode_that_stays_for_good_is_no_flip() {
    let random = &mut generator(3, 0);
    let track = flat("a", 200).scaled(|at| if at >= 140 || random.random_bool(0.3) { 1.3 } else { 1.0 });
    assert_eq!(incidents(&detect([track])).len(), 1);
}

#[test]
fn a_change_far_smaller_than_the_noise_fails_on_quality() {
    let history = history([noisy("a", NoiseKind::Gaussian, 0.05, 300).step(150, 1.1)]);
    assert!(detect_with("", &history).changes[0].actionable());
    assert!(changes(&detect_with("[[policy]]\nquality = 0.25", &history))[0].ends_with("fails quality"));
}

#[test]
fn an_exact_count_needs_one_percent_and_no_statistics() {
    assert_eq!(changes(&exact(&[(1000.0, 1), (1012.0, 4)])), ["step regression at 1"]);
    assert_eq!(changes(&exact(&[(1000.0, 9), (1005.0, 9)])), ["step regression at 9, fails size"]);
    assert_eq!(changes(&exact(&[(3.0, 9), (4.0, 9)])), ["step regression at 9"]);
    assert_eq!(incidents(&exact(&[(3.0, 9), (4.0, 2), (3.0, 9)])), NONE);
}

#[test]
fn an_exact_regression_holds_through_the_next_small_change() {
    let findings = exact(&[(1000.0, 9), (1100.0, 1), (1101.0, 9)]);
    assert_eq!(incidents(&findings), ["open regression in 8..9 of 1"]);
}

#[test]
fn the_last_matching_rule_wins_and_brackets_are_text() {
    let history = history(["lex[big]", "lexb", "parse"].map(|name| flat(name, 100).step(50, 1.08)));
    let rules = "[[policy]]\nthreshold = '10%'\n[[policy]]\nmatch = 'lex[*]'\nthreshold = '2 %'\n\
                 [[policy]]\nmatch = 'p?rse'\nmetric = 'time'\nignore = true";
    let failing = ["", ", fails size", ", fails size ignore"].map(|it| format!("step regression at 50{it}"));
    assert_eq!(changes(&detect_with(rules, &history)), failing);
}

#[test]
fn a_lower_threshold_finds_smaller_changes() {
    let history = history([noisy("a", NoiseKind::Gaussian, 0.0005, 60).step(50, 1.005)]);
    assert_eq!(changes(&detect_with("", &history)), NONE);
    assert_eq!(changes(&detect_with("[[policy]]\nthreshold = '0.3%'", &history)), ["step regression at 50"]);
}

#[test]
fn a_threshold_without_its_sign_is_refused() {
    for value in ["5", "0.05", "'5'", "'-1%'"] {
        let error = settings(&format!("[[policy]]\nthreshold = {value}")).unwrap_err();
        assert!(error.message().contains("such as \"5%\""), "{error}");
    }
}

#[test]
fn a_noisier_new_level_holds_in_a_series_without_spikes() {
    let new = [1.08, 1.11, 1.09, 1.135];
    let track = steady(104).scaled(|at| new.get(at.wrapping_sub(100)).copied().unwrap_or(1.0));
    assert_eq!(changes(&detect([track])), ["step regression at 100"]);
}

#[test]
fn a_level_that_lasted_is_a_baseline_however_it_began() {
    for track in [steady(400).step(2, 0.5).step(300, 2.0), steady(400).step(100, 0.955).step(300, 1.062)] {
        assert_eq!(incidents(&detect([track])), ["open regression in 299..300 of 1"]);
    }
}

#[test]
fn spikes_to_a_later_level_do_not_make_it_a_tick() {
    let track = levels(&[(1000.0, 10), (1300.0, 1), (1000.0, 10), (1300.0, 1), (1000.0, 30), (1300.0, 30)]);
    assert_eq!(changes(&detect([track])), ["step regression at 52"]);
}

#[test]
fn one_tick_counts_where_flicker_shows_that_the_level_really_moved() {
    let track = noisy("a", NoiseKind::Gaussian, 0.03, 200).scaled(|_| 0.102).step(100, 1.118);
    assert_eq!(incidents(&detect([exactly(track.values.iter().map(|value| value.round()))])).len(), 1);
}

#[test]
fn an_exact_count_that_keeps_creeping_adds_up() {
    let stairs: Vec<(f64, usize)> = (0..30).map(|stair| (1000.0 + 3.0 * f64::from(stair), 3)).collect();
    assert_eq!(incidents(&exact(&stairs)), ["open regression in 2..87 of 1"]);
}

#[test]
fn dips_that_do_not_divide_every_whole_value_are_no_tick() {
    let track = levels(&[(9.0, 8), (13.0, 20), (10.0, 1), (13.0, 15), (10.0, 1), (13.0, 10)]);
    assert_eq!(changes(&detect([track])), ["step regression at 8"]);
}
