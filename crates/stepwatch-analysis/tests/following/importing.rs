//! Whole histories, and what is historical. Simulated commits come four a day.

use stepwatch_analysis::analyze;
use stepwatch_model::{Commits, Rules};
use stepwatch_sim::{commit_id, fleet, pool, steps};

use crate::replay::Replay;
use crate::{flat, project};

fn historical(project: &Replay) -> Vec<bool> {
    project.ledger.incidents.iter().map(|incident| incident.historical).collect()
}

#[test]
fn a_first_analysis_gives_the_incidents_of_detect() {
    for simulated in [steps(280, 250, 1), pool(40, 250, 1), fleet(20, 100, 1)] {
        let mut project = project(simulated.tracks);
        project.import(0..300);
        let detected = analyze(&project.history, &project.settings, Rules::Default);
        assert_eq!(project.findings.incidents, detected.incidents);
        assert_eq!(project.findings.changes, detected.changes);
    }
}

#[test]
fn what_is_old_or_fixed_on_import_is_historical() {
    let mut project = project([
        flat("old", 500).step(100, 1.2),
        flat("recent", 500).step(200, 1.2),
        flat("reverted", 500).step(450, 1.2).step(470, 1.0 / 1.2),
    ]);
    project.import(0..500);
    assert_eq!(historical(&project), [true, false, true]);
}

#[test]
fn a_few_points_ago_is_not_old_however_long_ago() {
    let mut project = project([flat("a", 60).on_queue("x", 0, 40).step(1_600, 1.2)]);
    project.import(0..2_400);
    assert_eq!(historical(&project), [false]);
}

#[test]
fn the_changes_of_a_dropped_benchmark_age_too() {
    let mut project = project([flat("dropped", 60).step(50, 1.2), flat("kept", 500)]);
    project.import(0..500);
    assert_eq!(historical(&project), [true]);
}

#[test]
fn without_times_points_alone_count() {
    let mut project = project([flat("a", 200).step(80, 1.2), flat("b", 200).step(120, 1.2)]);
    project.history.commits = Commits::default();
    (0..200).for_each(|commit| _ = project.history.commits.push(&commit_id(commit), None));
    project.import(0..200);
    assert_eq!(historical(&project), [true, false]);
}

#[test]
fn back_filled_history_is_historical() {
    let mut project = project([flat("a", 600).step(100, 1.2)]);
    project.import(550..600);
    project.import(0..550);
    assert_eq!(historical(&project), [true]);
}

#[test]
fn what_is_found_late_in_data_already_analysed_is_not() {
    let mut project = project([flat("a", 600).step(100, 1.04)]);
    project.import(0..599);
    project.set("threshold = '3%'");
    project.run(599..600);
    assert_eq!(historical(&project), [false]);
}
