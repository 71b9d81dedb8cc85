//! Incidents that more data refutes.

use stepwatch_model::IncidentId;

use crate::replay::Replay;
use crate::{assert_says, flat, project};

fn opened_at_50() -> Replay {
    let mut project = project([flat("a", 120).step(50, 1.2)]);
    project.run(0..60);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1"]);
    project
}

#[track_caller]
fn assert_withdrawn(project: &Replay, reason: &str) {
    assert_eq!(project.incidents(), ["withdrawn regression in 49..50 of 1"]);
    assert_says(project.incident(1).withdrawal.as_ref(), reason);
    assert!(project.findings.incidents.is_empty());
    assert!(project.findings.changes.iter().all(|change| change.incident.is_none()));
}

#[test]
fn a_change_that_vanishes_is_withdrawn_after_five_points_and_returns_under_its_id() {
    let mut project = opened_at_50();
    project.remeasure(0, 50..120, 1.0 / 1.2);
    project.run(60..64);
    assert_eq!(project.log(1), ["opened"]);
    project.run(64..65);
    assert_withdrawn(&project, "no longer shows in the series, which now has 65 points");

    project.remeasure(0, 50..120, 1.2);
    project.run(65..70);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1"]);
    assert_eq!(project.incident(1).withdrawal, None);

    // It takes twice as long the second time.
    project.remeasure(0, 50..120, 1.0 / 1.2);
    project.run(70..79);
    assert_eq!(project.log(1), ["opened", "withdrawn", "reopened"]);
    project.run(79..80);
    assert_withdrawn(&project, "no longer shows");
}

#[test]
fn a_flicker_changes_nothing() {
    let mut project = opened_at_50();
    for start in (60..100).step_by(5) {
        project.remeasure(0, 50..120, 1.0 / 1.2);
        project.run(start..start + 4);
        project.remeasure(0, 50..120, 1.2);
        project.run(start + 4..start + 5);
    }
    assert_eq!(project.log(1), ["opened"]);
}

#[test]
fn many_points_at_once_withdraw_at_once() {
    let is_slow = |commit: usize| commit >= 50 && (commit - 50) % 12 < 6;
    let mut project = project([flat("a", 250).scaled(|commit| if is_slow(commit) { 1.2 } else { 1.0 })]);
    project.import(0..56);
    project.import(56..250);
    assert_eq!(project.log(1), ["opened", "withdrawn"]);
}

#[test]
fn repeated_runs_that_refute_it_withdraw_at_once() {
    let mut project = opened_at_50();
    project.remeasure(0, 50..60, 1.0 / 1.2);
    project.analyze();
    assert_withdrawn(&project, "no longer shows");
}

#[test]
fn a_failed_check_gives_its_own_sentence() {
    let mut project = opened_at_50();
    project.set("threshold = '40%'");
    project.analyze();
    assert_withdrawn(&project, "the threshold is 40.0%");
}

#[test]
fn a_change_just_under_the_threshold_stays_open_and_can_be_fixed() {
    let mut project = project([flat("a", 160).step(50, 1.06).step(100, 1.0 / 1.05)]);
    project.run(0..60);
    project.remeasure(0, 50..160, 1.045 / 1.06);
    project.remeasure(0, 100..160, 0.99);
    project.run(60..100);
    assert!(!project.findings.changes[0].actionable());
    assert_eq!(project.findings.changes[0].incident, Some(IncidentId(1)));
    project.run(100..160);
    assert_eq!(project.incidents(), ["fixed regression in 49..50 of 1"]);
    assert_eq!(project.log(1), ["opened", "fixed"]);
}

#[test]
fn deleted_runs_withdraw_it() {
    let mut project = opened_at_50();
    project.delete(50..60);
    assert_withdrawn(&project, "were deleted or have left the branch");

    let mut project = opened_at_50();
    project.delete(0..60);
    assert_withdrawn(&project, "were deleted or have left the branch");
}

#[test]
fn a_change_of_machine_withdraws_it() {
    let mut project = opened_at_50();
    let swapped = flat("a", 120).step(50, 1.2).on_cpus(|commit| if commit < 50 { "old" } else { "new" });
    project.history = crate::project([swapped]).history;
    project.run(60..61);
    assert_withdrawn(&project, "cpu changed from old to new");
}

#[test]
fn a_refuted_series_leaves_the_others_their_incident() {
    let mut project = project(["s/a", "s/b"].map(|name| flat(name, 80).step(50, 1.2)));
    project.run(0..60);
    project.remeasure(1, 50..80, 1.0 / 1.2);
    project.run(60..80);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1"]);
    assert_eq!(project.log(1), ["opened", "left"]);
}
