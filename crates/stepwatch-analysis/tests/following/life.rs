//! From first sight to the fix.

use stepwatch_model::{CommitIndex, EventKind, IncidentId};
use stepwatch_sim::commit_id;

use crate::{NONE, assert_says, flat, project, queued};

#[test]
fn a_regression_opens_once_it_has_held_and_is_fixed_by_the_commit_that_ends_it() {
    let mut project = project([flat("a", 110).step(50, 1.2).step(80, 1.0 / 1.2)]);
    project.run(0..53);
    assert_eq!(project.incidents(), NONE);
    let news = project.import(53..54);
    assert!(matches!(&news.events[..], [(IncidentId(1), event)] if event.kind == EventKind::Opened));
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1"]);

    project.run(54..110);
    assert_eq!(project.incidents(), ["fixed regression in 49..50 of 1"]);
    assert_eq!(project.log(1), ["opened", "fixed"]);
    assert_eq!(project.incident(1).fixed_by, Some(CommitIndex(80)));
    assert_says(Some(&project.incident(1).events[1].detail), &commit_id(80));
    assert!(project.findings.changes.iter().all(|change| change.incident == Some(IncidentId(1))));
    assert!(!project.incident(1).historical);
}

#[test]
fn a_partial_recovery_is_recorded() {
    let fixed_at = |name, commit| flat(name, 130).step(50, 1.2).step(commit, 1.0 / 1.2);
    let mut project = project([fixed_at("s/a", 80), fixed_at("s/b", 110)]);
    project.run(0..100);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 2"]);
    assert_says(Some(&project.incident(1).events[1].detail), "1 of 2 series");
    project.run(100..130);
    assert_eq!(project.log(1), ["opened", "partly_fixed", "fixed"]);
    assert_eq!(project.incident(1).fixed_by, Some(CommitIndex(110)));
}

#[test]
fn a_fix_that_more_data_refutes_reopens_the_incident() {
    let mut project = project([flat("a", 100).step(40, 1.2).step(80, 1.0 / 1.2)]);
    project.run(0..85);
    project.remeasure(0, 80..100, 1.2);
    project.run(85..88);
    assert_eq!(project.incidents(), ["fixed regression in 39..40 of 1"]);
    project.run(88..100);
    assert_eq!(project.incidents(), ["open regression in 39..40 of 1"]);
    assert_eq!(project.log(1), ["opened", "fixed", "reopened"]);
    assert_eq!(project.incident(1).fixed_by, None);
}

#[test]
fn a_regression_after_a_real_fix_is_a_new_incident_that_names_the_old() {
    let mut project = project([flat("a", 130).step(40, 1.2).step(70, 1.0 / 1.2).step(100, 1.2)]);
    project.run(0..130);
    assert_eq!(project.incidents(), ["fixed regression in 39..40 of 1", "open regression in 99..100 of 1"]);
    assert_eq!(project.incident(2).earlier, Some(IncidentId(1)));
}

#[test]
fn back_filled_runs_narrow_the_range() {
    let mut project = project([flat("a", 90).step(50, 1.2)]);
    project.import(0..45);
    project.import(56..90);
    assert_eq!(project.incidents(), ["open regression in 44..56 of 1"]);
    project.run(45..56);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1"]);
    assert!(project.log(1)[1..].iter().all(|&kind| kind == "narrowed"), "{:?}", project.log(1));
}

#[test]
fn a_change_that_moves_by_a_few_points_keeps_its_id() {
    let mut project = project([flat("a", 90).step(50, 1.2)]);
    project.run(0..70);
    project.remeasure(0, 50..53, 1.0 / 1.2);
    project.analyze();
    assert_eq!(project.incidents(), ["open regression in 52..53 of 1"]);
    assert_eq!(project.log(1), ["opened", "moved"]);
}

#[test]
fn a_late_config_does_not_reopen_a_fixed_incident_on_its_way_to_the_fix() {
    let on = |queue| queued("a", 110, queue, 0, 1).step(50, 1.2).step(80, 1.0 / 1.2);
    let mut project = project([on("fast"), on("slow")]);
    project.import_queue("fast", 0..110);
    (0..110).for_each(|commit| drop(project.import_queue("slow", commit..commit + 1)));
    assert_eq!(project.incidents(), ["fixed regression in 49..50 of 2"]);
    assert_eq!(project.log(1), ["opened", "fixed", "joined"]);
}

#[test]
fn a_late_config_that_never_recovers_reopens_it() {
    let on = |queue| queued("a", 110, queue, 0, 1).step(50, 1.2);
    let mut project = project([on("fast").step(80, 1.0 / 1.2), on("slow")]);
    project.import_queue("fast", 0..110);
    (0..110).for_each(|commit| drop(project.import_queue("slow", commit..commit + 1)));
    assert_eq!(project.log(1), ["opened", "fixed", "joined", "reopened"]);
}

#[test]
fn a_drift_is_one_incident() {
    let climb = |commit: usize| 1.0 + 0.002 * commit.clamp(60, 200).saturating_sub(60) as f64;
    let mut project = project([flat("a", 240).scaled(climb)]);
    project.run(0..240);
    let standing: Vec<_> = project.incidents().into_iter().filter(|it| !it.starts_with("merged")).collect();
    assert!(matches!(&standing[..], [only] if only.starts_with("open regression")), "{standing:?}");
}

#[test]
fn a_renamed_benchmark_keeps_its_incident() {
    let mut project = project([flat("old", 80).step(50, 1.2)]);
    project.run(0..60);
    project.history.series[0].key.benchmark = "new".into();
    project.ledger.rename("old", "new");
    project.run(60..80);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1"]);
    assert_eq!(project.log(1), ["opened"]);
}

#[test]
fn a_new_point_leaves_the_record_of_a_settled_incident_alone() {
    let mut project = project([flat("a", 160).step(50, 1.2)]);
    project.import(0..130);
    let before = project.ledger.clone();
    project.run(130..160);
    assert_eq!(project.ledger, before);
}
