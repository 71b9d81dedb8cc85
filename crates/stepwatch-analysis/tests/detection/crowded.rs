//! Steps that have another a few points away.

use crate::*;

fn actionable(track: Track) -> Vec<String> {
    detect([track]).changes.iter().filter(|change| change.actionable()).map(describe).collect()
}

#[test]
fn a_small_shift_just_before_a_large_step_neither_moves_nor_hides_it() {
    for lead in 1..=8 {
        for small in [1.02, 1.04, 0.97] {
            let steady = noisy("a", NoiseKind::Gaussian, 0.003, 52);
            let track = steady.step(32 - lead, small).step(32, 3.0).step(40, 1.0 / 3.0);
            assert_eq!(
                actionable(track),
                ["step regression at 32", "step improvement at 40"],
                "{lead} {small}"
            );
        }
    }
}

#[test]
fn a_small_shift_just_after_a_revert_does_not_hide_it() {
    for lag in 1..=8 {
        let track = noisy("a", NoiseKind::Gaussian, 0.003, 52).step(32, 3.0).step(40, 1.0 / 3.0);
        let found = actionable(track.step(40 + lag, 1.03));
        assert_eq!(found, ["step regression at 32", "step improvement at 40"], "{lag}");
    }
}

#[test]
fn a_revert_never_erases_its_regression() {
    for lasts in 4..=10 {
        for since in 0..30 {
            let found =
                actionable(flat("a", 100 + lasts + since).step(100, 1.5).step(100 + lasts, 1.0 / 1.5));
            let expected = ["step regression at 100".into(), format!("step improvement at {}", 100 + lasts)];
            assert_eq!(found, expected[..if since < 4 { 1 } else { 2 }], "{lasts} {since}");
        }
    }
}

#[test]
fn four_spikes_of_varied_height_have_no_end_to_be_sure_of() {
    let spikes = |at: usize| [1.1, 1.3, 1.6, 1.2].get(at.wrapping_sub(100)).copied().unwrap_or(1.0);
    assert_eq!(changes(&detect([flat("a", 114).scaled(spikes)])), NONE);
}

#[test]
fn a_step_soon_after_the_start_rests_on_the_one_that_follows_it() {
    assert_eq!(
        actionable(flat("a", 116).step(8, 1.5).step(16, 1.5)),
        ["step regression at 8", "step regression at 16"]
    );
    for (start, end) in [(18, 23), (30, 34)] {
        let expected = [format!("step regression at {start}"), format!("step improvement at {end}")];
        assert_eq!(actionable(flat("a", 120).step(start, 2.0).step(end, 0.5)), expected);
    }
}

#[test]
fn each_of_six_steps_in_a_row_is_found() {
    let steps = [100, 108, 116, 124, 132, 140];
    let track = steps.into_iter().fold(flat("a", 170), |track, at| track.step(at, 1.3));
    assert_eq!(actionable(track), steps.map(|at| format!("step regression at {at}")));
}

#[test]
fn a_regression_that_lands_again_soon_after_its_revert_is_open() {
    for (revert, again) in [(140, 150), (116, 120), (200, 214), (105, 110)] {
        let findings = detect([flat("a", 300).step(100, 1.5).step(revert, 1.0 / 1.5).step(again, 1.5)]);
        let second = format!("open regression in {}..{again} of 1", again - 1);
        let mut found = incidents(&findings);
        found.sort();
        assert_eq!(found, ["fixed regression in 99..100 of 1", &second]);
    }
}

#[test]
fn two_improvements_that_are_lost_at_once_both_end() {
    let findings = detect([flat("a", 160).step(100, 0.7).step(110, 0.6).step(120, 1.0 / 0.42)]);
    let ends: Vec<_> = findings.changes.iter().map(|change| change.reverted_at.map(|it| it.0)).collect();
    assert_eq!(ends, [Some(120), Some(120), None]);
}

#[test]
fn like_steps_of_a_series_with_no_noise_are_no_timer_ticks() {
    let track = levels(&[(100.0, 100), (150.0, 10), (100.0, 30), (150.0, 10), (100.0, 30), (150.0, 100)]);
    assert_eq!(actionable(track).last().unwrap(), "step regression at 180");
}
