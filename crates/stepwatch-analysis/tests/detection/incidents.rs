//! Which changes share an incident, and when it is fixed.

use stepwatch_model::{CommitIndex, IncidentId};
use stepwatch_sim::{NoiseKind, Track};

use crate::*;

/// A benchmark on the given queues of three, which take turns at the commits.
fn on_queues(name: &str, queues: &[usize], steps: &[(usize, f64)]) -> Vec<Track> {
    let on_queue = |&queue: &usize| {
        let track = Track { benchmark: name.into(), ..flat(&format!("{name}{queue}"), 60) };
        let track = track.on_queue(["a", "b", "c"][queue], queue, 3);
        steps.iter().fold(track, |track, &(commit, ratio)| track.step(commit, ratio))
    };
    queues.iter().map(on_queue).collect()
}

#[test]
fn benchmarks_that_step_together_are_one_incident_largest_first() {
    let findings =
        detect([("A.x", 1.1), ("A.y", 1.4), ("B.z", 1.2)].map(|(name, by)| flat(name, 80).step(50, by)));
    assert_eq!(incidents(&findings), ["open regression in 49..50 of 3"]);
    assert_eq!(findings.incidents[0].changes, [1, 2, 0]);
    assert!(findings.changes.iter().all(|change| change.incident == Some(IncidentId(1))));
}

#[test]
fn opposite_directions_and_other_branches_stay_apart() {
    let mut history =
        history([("a", 1.2), ("b", 0.8), ("c", 1.2)].map(|(name, by)| flat(name, 80).step(50, by)));
    history.series[2].key.branch = Some("release".into());
    assert_eq!(detect_with("", &history).incidents.len(), 3);
}

#[test]
fn other_configs_narrow_the_range() {
    assert_eq!(
        incidents(&detect(on_queues("A.x", &[0], &[(100, 1.2)]))),
        ["open regression in 99..102 of 1"]
    );
    assert_eq!(
        incidents(&detect(on_queues("A.x", &[0, 1, 2], &[(100, 1.2)]))),
        ["open regression in 99..100 of 3"]
    );
}

#[test]
fn causes_one_commit_apart_stay_apart_even_in_one_group() {
    let tracks = [on_queues("A.x", &[0, 1, 2], &[(100, 1.2)]), on_queues("A.y", &[0, 1, 2], &[(101, 1.2)])];
    let expected = ["open regression in 99..100 of 3", "open regression in 100..101 of 3"];
    assert_eq!(incidents(&detect(tracks.concat())), expected);
}

#[test]
fn a_wide_range_joins_a_narrow_one_only_within_its_group() {
    let with_wide = |name| {
        detect([on_queues("A.x", &[0, 1, 2], &[(100, 1.2)]), on_queues(name, &[0], &[(102, 1.2)])].concat())
    };
    assert_eq!(incidents(&with_wide("A.y")), ["open regression in 99..100 of 4"]);
    let findings = with_wide("B.y");
    assert_eq!(incidents(&findings), ["open regression in 99..100 of 3", "open regression in 99..102 of 1"]);
    assert_eq!(findings.incidents[0].related, [IncidentId(2)]);
    assert_eq!(findings.incidents[1].related, [IncidentId(1)]);
}

#[test]
fn a_point_that_could_be_either_side_widens_the_range() {
    let track = flat("a", 80).step(50, 1.2).scaled(|at| if at == 50 { 4.0 } else { 1.0 });
    assert_eq!(incidents(&detect([track])), ["open regression in 49..51 of 1"]);
}

#[test]
fn a_recovery_fixes_its_incident_and_opens_no_other() {
    let findings = detect(on_queues("A.x", &[0, 1, 2], &[(70, 1.2), (121, 1.0 / 1.2)]));
    assert_eq!(incidents(&findings), ["fixed regression in 69..70 of 3"]);
    assert_eq!(findings.incidents[0].fixed_by, Some(CommitIndex(121)));
    assert!(
        findings.changes.iter().all(|change| change.actionable() && change.incident == Some(IncidentId(1)))
    );
}

#[test]
fn an_incident_stays_open_until_every_series_is_back() {
    let findings = detect([flat("a", 100).step(30, 1.2).step(60, 1.0 / 1.2), flat("b", 100).step(30, 1.2)]);
    assert_eq!(incidents(&findings), ["open regression in 29..30 of 2"]);
    assert_eq!((findings.incidents[0].recoveries.len(), findings.incidents[0].fixed_by), (1, None));
}

#[test]
fn half_the_way_back_is_an_improvement_and_no_fix() {
    let findings = detect([flat("a", 100).step(30, 1.5).step(60, 0.8)]);
    assert_eq!(incidents(&findings), ["open regression in 29..30 of 1", "open improvement in 59..60 of 1"]);
}

#[test]
fn one_recovery_can_fix_two_regressions_or_go_beyond() {
    let findings = detect([flat("a", 130).step(30, 1.2).step(60, 1.2).step(90, 0.5)]);
    assert_eq!(incidents(&findings), ["fixed regression in 29..30 of 1", "fixed regression in 59..60 of 1"]);
}

#[test]
fn a_recovery_that_goes_far_beyond_joins_the_improvement_of_its_neighbours() {
    let findings = detect([flat("a", 100).step(30, 1.1).step(60, 0.4), flat("b", 100).step(60, 0.4)]);
    assert_eq!(incidents(&findings), ["fixed regression in 29..30 of 1", "open improvement in 59..60 of 2"]);
}

#[test]
fn a_regression_that_returns_is_a_new_incident() {
    let findings = detect([flat("a", 150).step(30, 1.2).step(50, 1.0 / 1.2).step(100, 1.2)]);
    assert_eq!(incidents(&findings), ["fixed regression in 29..30 of 1", "open regression in 99..100 of 1"]);
}

#[test]
fn losing_an_improvement_is_a_regression_once_it_has_lasted() {
    let lost_at = |commit| incidents(&detect([flat("a", 120).step(30, 0.8).step(commit, 1.25)]));
    assert_eq!(lost_at(70), ["fixed improvement in 29..30 of 1", "open regression in 69..70 of 1"]);
    assert_eq!(lost_at(40), ["fixed improvement in 29..30 of 1"]);
}

#[test]
fn most_of_the_way_back_from_a_huge_regression_is_no_fix() {
    let findings = detect([flat("a", 120).step(50, 10.0).step(80, 0.122)]);
    assert_eq!(incidents(&findings)[0], "open regression in 49..50 of 1");
}

#[test]
fn a_recovery_in_small_steps_opens_no_incident() {
    let steady = noisy("a", NoiseKind::Gaussian, 0.003, 180);
    let findings = detect([steady.step(50, 1.07).step(90, 0.967).step(130, 0.967)]);
    assert_eq!(incidents(&findings), ["fixed regression in 49..50 of 1"]);
}

#[test]
fn a_gradual_recovery_is_a_fix_only_at_its_end() {
    let back = |at: usize| 1.0 - (at.clamp(80, 180) - 80) as f64 / 600.0;
    let findings = detect([flat("a", 240).step(50, 1.2).scaled(back)]);
    assert_near(findings.incidents[0].fixed_by.unwrap().0.into(), 180.0, 10.0);
}

#[test]
fn two_clear_steps_a_few_commits_apart_in_one_series_stay_two() {
    for second in [102, 103, 104] {
        let findings =
            detect([noisy("a", NoiseKind::Gaussian, 0.003, 160).step(100, 1.2).step(second, 1.25)]);
        let expected = [100, second].map(|at| format!("open regression in {}..{at} of 1", at - 1));
        assert_eq!(incidents(&findings), expected);
    }
}
