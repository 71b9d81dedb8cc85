//! What opens no incident, or not yet.

use stepwatch_sim::Track;

use crate::{NONE, assert_says, flat, project, queued};

/// How many points the series had when the first incident opened.
fn opens_with(tracks: impl IntoIterator<Item = Track>, is_exact: bool) -> Option<u32> {
    let mut project = project(tracks);
    project.history.series.iter_mut().for_each(|series| series.exact = is_exact);
    (1..=70).find(|&points| !project.import(points - 1..points).events.is_empty())
}

#[test]
fn a_step_in_a_short_series_is_shown_and_waits() {
    let mut project = project([flat("a", 40).step(12, 1.2)]);
    let news = project.import(0..22);
    assert_eq!(project.incidents(), NONE);
    assert!(project.findings.changes[0].actionable() && project.findings.changes[0].incident.is_none());
    assert_eq!(news.waiting[0].changes, [0]);
    assert_says(Some(&news.waiting[0].reason), "has 22 points");
    assert_eq!(opens_with([flat("a", 40).step(12, 1.2)], false), Some(30));
}

#[test]
fn other_evidence_ends_the_wait() {
    assert!(matches!(opens_with([flat("a", 40).step(12, 1.6)], false), Some(17..=18)));
    assert!(matches!(opens_with(["a", "b"].map(|name| flat(name, 40).step(12, 1.2)), false), Some(17..=18)));
    assert!(matches!(
        opens_with(["x", "y"].map(|it| queued("a", 40, it, 0, 1).step(12, 1.2)), false),
        Some(17..=18)
    ));
    assert_eq!(opens_with([Track::new("a", 100.0, &[1.0; 40]).step(5, 1.02)], true), Some(9));
}

#[test]
fn two_metrics_of_one_process_do_not_vouch_for_each_other() {
    let mut project = project(["a", "b"].map(|name| flat(name, 40).step(12, 1.2)));
    let key = &mut project.history.series[1].key;
    (key.benchmark, key.metric) = ("a".into(), "user_time".into());
    assert_eq!(project.import(0..22).waiting.len(), 1);
}

#[test]
fn a_short_series_that_has_been_at_the_new_level_must_stay_longer() {
    let visited =
        flat("a", 70).step(30, 1.2).scaled(|commit| if (8..11).contains(&commit) { 1.2 } else { 1.0 });
    let mut project = project([visited.clone()]);
    project.import(0..45);
    let failed = project.findings.changes.last().unwrap().checks.iter().find(|check| !check.passed);
    assert_says(failed.map(|check| &check.detail), "may be modes");
    assert_eq!(opens_with([visited], false), Some(64));
}

#[test]
fn no_incident_opens_on_a_pull_request() {
    let mut project = project(["a", "b"].map(|name| flat(name, 70).step(50, 1.2)));
    project.history.series[0].key.branch = Some("pull/7".into());
    project.history.series[1].key.branch = Some("release".into());
    project.import(0..70);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 1"]);
    assert_eq!(project.incident(1).branch.as_deref(), Some("release"));
    assert_eq!(project.findings.changes[0].incident, None);
}

#[test]
fn a_series_that_began_unsettled_waits_longer() {
    assert_eq!(opens_with([flat("a", 70).step(8, 1.2)], false), Some(40));
    let mut project = project([flat("a", 70).step(14, 1.2).step(30, 1.0 / 1.2)]);
    assert_eq!(project.import(0..50).waiting.len(), 1);
    project.import(50..64);
    assert_eq!(project.incidents(), ["fixed regression in 13..14 of 1"]);
}
