//! What one series can do, and what each is called.

use rand::Rng;
use stepwatch_model::{Better, ChangeKind, CommitIndex};
use stepwatch_sim::{NoiseKind, Track, generator};

use crate::*;

fn ramp(track: Track, from: usize, to: usize, rise: f64) -> Track {
    track.scaled(|commit| 1.0 + rise * (commit.clamp(from, to) - from) as f64 / (to - from) as f64)
}

/// A slow mode of `ratio` takes the given shares of the points before and after the 120th.
fn with_slow_mode(shares: [f64; 2], ratios: [f64; 2]) -> Track {
    let random = &mut generator(1, 0);
    flat("modes", 240).scaled(|at| if random.random_bool(shares[at / 120]) { ratios[at / 120] } else { 1.0 })
}

#[test]
fn a_step_has_its_levels_ratio_and_interval() {
    let findings = detect([flat("a", 100).step(60, 1.2)]);
    assert_eq!(changes(&findings), ["step regression at 60"]);
    let change = &findings.changes[0];
    assert_eq!(change.previous_commit, CommitIndex(59));
    assert_near(change.before.value, 100.0, 0.5);
    assert_near(change.after.value, 120.0, 0.6);
    let [low, high] = change.interval.unwrap();
    assert!(1.18 < low && low < 1.2 && 1.2 < high && high < 1.22, "{low} to {high}");
}

#[test]
fn direction_follows_what_is_better() {
    let mut history = history([flat("a", 100).step(60, 0.8)]);
    assert_eq!(changes(&detect_with("", &history)), ["step improvement at 60"]);
    history.series[0].better = Better::Higher;
    assert_eq!(changes(&detect_with("", &history)), ["step regression at 60"]);
}

#[test]
fn a_reverted_step_and_its_revert_name_each_other() {
    let findings = detect([flat("a", 100).step(40, 1.2).step(50, 1.0 / 1.2)]);
    assert_eq!(changes(&findings), ["step regression at 40", "step improvement at 50"]);
    assert_eq!(findings.changes[0].reverted_at, Some(CommitIndex(50)));
    assert_eq!(findings.changes[1].reverts, Some(CommitIndex(40)));
}

#[test]
fn a_step_at_the_seam_of_two_windows_is_found_once() {
    for at in (436..460).chain(824..840) {
        assert_eq!(changes(&detect([flat("a", 1_000).step(at, 1.1)])), [format!("step regression at {at}")]);
    }
}

#[test]
fn a_drift_is_one_change_that_spans_it() {
    for (spread, points, from, to) in [(0.01, 250, 80, 180), (0.0, 120, 20, 100), (0.01, 3_000, 500, 2_500)] {
        let findings = detect([ramp(noisy("a", NoiseKind::Gaussian, spread, points), from, to, 0.15)]);
        let [change] = &findings.changes[..] else { panic!("{:?}", changes(&findings)) };
        assert!(change.kind == ChangeKind::Drift && change.actionable(), "{}", describe(change));
        assert_near(change.ratio.unwrap(), 1.15, 0.015);
        assert_near(change.range.last_good.0.into(), from as f64, (to - from) as f64 / 8.0);
        assert_near(change.range.first_bad.0.into(), to as f64, (to - from) as f64 / 8.0);
    }
}

#[test]
fn a_step_on_a_drift_keeps_its_commit() {
    let findings = detect([ramp(flat("a", 400), 0, 400, 0.1).step(200, 1.15)]);
    assert!(changes(&findings).contains(&"step regression at 200".into()), "{:?}", changes(&findings));
}

#[test]
fn small_steps_that_add_up_are_one_drift() {
    let steady = noisy("a", NoiseKind::Gaussian, 0.003, 250);
    let findings = detect([[50, 100, 150].into_iter().fold(steady, |track, at| track.step(at, 1.025))]);
    let small = [50, 100, 150].map(|at| format!("step regression at {at}, fails size"));
    assert_eq!(changes(&findings), [&small[..], &["drift regression at 50".into()]].concat());
    assert_eq!(incidents(&findings), ["open regression in 49..150 of 1"]);
}

#[test]
fn more_noise_is_listed_but_not_actionable() {
    let mut track = flat("a", 200);
    track.values[100..].copy_from_slice(&noisy("b", NoiseKind::Gaussian, 0.06, 100).values);
    let findings = detect([track]);
    let [change] = &findings.changes[..] else { panic!("{:?}", changes(&findings)) };
    assert_eq!(describe(change), format!("noise regression at {}, fails size", change.point));
    assert_near(change.point as f64, 100.0, 4.0);
    assert_near(change.after.noise / change.before.noise, 6.0, 1.5);
}

#[test]
fn flips_between_modes_are_no_change() {
    for kind in [NoiseKind::Bimodal, NoiseKind::StickyBimodal] {
        let findings = detect([noisy("a", kind, 0.01, 250)]);
        assert_eq!(changes(&findings), NONE);
        assert_eq!(findings.series[0].modes.len(), 2);
    }
}

#[test]
fn modes_that_move_together_are_a_step_of_that_size() {
    let findings = detect([with_slow_mode([0.4, 0.4], [2.0, 2.0]).step(120, 1.08)]);
    assert_eq!(changes(&findings), ["step regression at 120"]);
    assert_near(findings.changes[0].ratio.unwrap(), 1.08, 0.01);
}

#[test]
fn a_mode_that_appears_grows_or_moves_alone_is_a_change_of_modes() {
    for (shares, ratios) in [([0.0, 0.45], [1.3, 1.3]), ([0.2, 0.8], [1.3, 1.3]), ([0.4, 0.4], [1.2, 1.8])] {
        let findings = detect([with_slow_mode(shares, ratios)]);
        let [change] = &findings.changes[..] else { panic!("{shares:?}: {:?}", changes(&findings)) };
        assert_eq!(describe(change), format!("modes regression at {}", change.point));
        assert!(change.range.last_good.0 < 120 && 120 <= change.range.first_bad.0, "{shares:?}: {change:?}");
        assert_eq!(change.after.modes.len(), 2);
    }
}

#[test]
fn a_step_shows_in_a_quiet_stretch_of_a_noisy_series() {
    let mut track = noisy("a", NoiseKind::Gaussian, 0.1, 260);
    track.values[200..].copy_from_slice(&noisy("b", NoiseKind::Gaussian, 0.003, 60).values);
    let findings = detect([track.step(200, 0.6).step(240, 1.07)]);
    assert_eq!(changes(&findings), ["step improvement at 200", "step regression at 240"]);
}

#[test]
fn zero_and_negative_values_are_data() {
    let offset = |by: f64| exactly(flat("a", 80).step(50, 1.3).values.iter().map(|value| value - by));
    for track in [offset(100.0), offset(115.0), offset(200.0), levels(&[(0.0, 50), (12.5, 30)])] {
        assert_eq!(changes(&detect([track])), ["step regression at 50"]);
    }
    assert_eq!(detect([levels(&[(0.0, 50), (12.5, 30)])]).changes[0].ratio, None);
}

#[test]
fn a_point_is_the_median_of_its_samples() {
    let mut track = flat("a", 240).step(150, 1.2).scaled(|at| if at % 3 == 0 { 5.0 } else { 1.0 });
    track.commits.iter_mut().for_each(|commit| *commit /= 3);
    assert_eq!(changes(&detect([track])), ["step regression at 50"]);
}

#[test]
fn a_plain_step_is_a_step_though_the_series_flips_between_its_levels_later() {
    let random = &mut generator(2, 0);
    let is_slow = |at: usize| (60..120).contains(&at) || at >= 120 && random.random_bool(0.3);
    let factors: Vec<f64> = (0..200).map(is_slow).map(|slow| if slow { 1.3 } else { 1.0 }).collect();
    assert_eq!(changes(&detect([flat("a", 200).scaled(|at| factors[at])]))[0], "step regression at 60");
}
