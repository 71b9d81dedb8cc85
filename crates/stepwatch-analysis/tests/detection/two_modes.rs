//! Steps of series that flip between two modes.

use rand::Rng;
use stepwatch_model::CommitIndex;

use crate::*;

/// Each of the first 100 points is `gap` times slower by an even chance. Then come `modes`, with `s` for slow.
fn flipping(gap: f64, modes: &str) -> Track {
    let random = &mut generator(1, 0);
    let steady = noisy("a", NoiseKind::Gaussian, 0.004, 100 + modes.len());
    steady.scaled(|at| {
        let is_slow = at.checked_sub(100).map_or_else(|| random.random(), |at| &modes[at..=at] == "s");
        if is_slow { gap } else { 1.0 }
    })
}

#[test]
fn a_step_of_the_gap_is_no_flip_once_points_lie_beyond_both_modes() {
    for (ratio, modes, expected) in
        [(1.1, "fssfss", "step regression at 101"), (1.0 / 1.1, "sffsff", "step improvement at 101")]
    {
        assert_eq!(changes(&detect([flipping(1.1, modes).step(101, ratio)])), [expected]);
    }
}

#[test]
fn new_points_beside_one_mode_are_that_mode_moved() {
    for (modes, ratio, expected) in
        [("sfffff", 1.08, "step regression at 101"), ("fsssss", 0.92, "step improvement at 101")]
    {
        let findings = detect([flipping(2.4, modes).step(101, ratio)]);
        assert_eq!(changes(&findings), [expected]);
        assert_near(findings.changes[0].ratio.unwrap(), ratio, 0.01);
    }
}

#[test]
fn new_points_halfway_between_the_modes_wait_until_both_show() {
    assert_eq!(changes(&detect([flipping(1.44, "fffffff").step(100, 1.2)])), NONE);
    assert_eq!(changes(&detect([flipping(1.44, "fffffffss").step(100, 1.2)])), ["step regression at 100"]);
}

#[test]
fn a_revert_is_one_whichever_mode_is_commonest_around_it() {
    for during in ["ssfssfssfsssfsss", "ffsffsffsfffsfff"] {
        let track = flipping(1.3, &format!("{during}sffsfssffsfsfsfs")).step(100, 3.0).step(116, 1.0 / 3.0);
        let findings = detect([track]);
        assert_eq!(changes(&findings), ["step regression at 100", "step improvement at 116"]);
        assert_eq!(findings.changes[0].reverted_at, Some(CommitIndex(116)), "{during}");
    }
}

#[test]
fn sticky_modes_do_not_vouch_for_one_another() {
    let history = stepwatch_sim::quiet(420, 250, 3_000).history();
    for points in [43, 65] {
        let mut runs = stepwatch_sim::arrival::runs_of(&history);
        runs.values_mut().for_each(|commits| commits.retain(|commit| commit.0 < points));
        let findings = detect_with("", &stepwatch_sim::arrival::part_of(&history, &runs));
        let of_modes = findings.changes.iter().filter(|it| it.actionable() && it.kind.as_str() == "modes");
        assert_eq!(of_modes.map(describe).collect::<Vec<_>>(), NONE);
    }
}
