//! Incidents that turn out to be one, or two.

use stepwatch_model::IncidentId;

use crate::{flat, project, queued};

#[test]
fn other_configs_join_and_narrow_the_range() {
    let mut project = project([0, 1, 2].map(|at| queued("a", 60, ["x", "y", "z"][at], at, 3).step(121, 1.2)));
    project.import_queue("x", 0..180);
    assert_eq!(project.incidents(), ["open regression in 120..123 of 1"]);
    project.import_queue("z", 0..180);
    project.import_queue("y", 0..180);
    assert_eq!(project.incidents(), ["open regression in 120..121 of 3"]);
    assert_eq!(project.log(1), ["opened", "joined", "narrowed", "joined", "narrowed"]);
}

#[test]
fn incidents_that_turn_out_to_be_one_merge_and_can_part_again() {
    let on = |queue, commit| queued("a", 90, queue, 0, 1).step(commit, 1.2);
    let mut project = project([on("x", 50), on("y", 52)]);
    project.run(0..70);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1", "open regression in 51..52 of 1"]);

    project.remeasure(1, 50..52, 1.2);
    project.analyze();
    assert_eq!(project.incidents(), ["open regression in 49..50 of 2", "merged regression in 51..52 of 1"]);
    assert_eq!(project.incident(2).merged_into, Some(IncidentId(1)));
    assert_eq!(project.findings.incidents.len(), 1);

    project.remeasure(1, 50..52, 1.0 / 1.2);
    project.analyze();
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1", "open regression in 51..52 of 1"]);
    assert_eq!(project.log(2), ["opened", "merged", "reopened"]);
}

#[test]
fn an_incident_that_turns_out_to_be_two_keeps_its_id_for_one() {
    let both = |name, commit| [0, 1].map(|at| queued(name, 60, ["x", "y"][at], 2 * at, 4).step(commit, 1.2));
    let mut project = project(both("lex/a", 161).into_iter().chain(both("parse/a", 164)));
    project.import_queue("x", 0..240);
    assert_eq!(project.incidents(), ["open regression in 160..164 of 2"]);
    project.import_queue("y", 0..240);
    assert_eq!(project.incidents(), ["open regression in 160..162 of 2", "open regression in 162..164 of 2"]);
    assert_eq!(project.log(2), ["split", "joined"]);
}

#[test]
fn a_wide_range_stays_apart_and_related() {
    let mut project = project([
        queued("lex/a", 200, "x", 0, 1).step(162, 1.2),
        queued("parse/a", 50, "y", 0, 4).step(162, 1.2),
    ]);
    project.run(0..200);
    assert_eq!(project.incidents(), ["open regression in 161..162 of 1", "open regression in 160..164 of 1"]);
    assert_eq!(project.incident(1).related, [IncidentId(2)]);
    assert_eq!(project.findings.incidents[1].related, [IncidentId(1)]);
}

#[test]
fn a_series_that_fits_two_incidents_does_not_go_to_and_fro() {
    let mut project =
        project([("a/a", 50), ("b/b", 51), ("c/c", 50)].map(|(name, at)| flat(name, 110).step(at, 1.2)));
    project.run(0..70);
    for commit in 70..90 {
        project.remeasure(2, 50..51, if commit % 2 == 0 { 1.0 / 1.2 } else { 1.2 });
        project.run(commit..commit + 1);
    }
    assert_eq!(project.ledger.incidents.len(), 2);
    assert!(!project.log(1).contains(&"split"));

    // It moves once it has stayed away. Until then the range holds its commit too.
    project.remeasure(2, 50..51, 1.0 / 1.2);
    project.run(90..101);
    assert_eq!(project.incidents(), ["open regression in 49..51 of 2", "open regression in 50..51 of 1"]);
    project.run(101..102);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1", "open regression in 50..51 of 2"]);
}

#[test]
fn another_config_brings_a_withdrawn_incident_back() {
    let mut project = project(["x", "y"].map(|queue| queued("a", 70, queue, 0, 1).step(50, 1.2)));
    project.import_queue("x", 0..70);
    project.remeasure(0, 50..70, 1.0 / 1.2);
    project.analyze();
    project.import_queue("y", 0..70);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1"]);
    assert_eq!(project.log(1), ["opened", "withdrawn", "joined", "reopened", "left"]);
}
