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
