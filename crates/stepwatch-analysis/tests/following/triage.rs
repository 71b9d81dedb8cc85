//! What a person says, and that no analysis undoes it.

use stepwatch_analysis::follow::{self, Remark, TriageError};
use stepwatch_model::{IncidentId, IncidentState, Timestamp, Verdict};

use crate::replay::Replay;
use crate::{flat, project, queued};

const REMARK: Remark = Remark { at: Timestamp::UNIX_EPOCH, note: Some("known") };

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

impl Replay {
    fn triage(&mut self, id: u32, benchmarks: &[&str], verdict: Verdict) -> Result<(), TriageError> {
        follow::triage(&mut self.ledger, IncidentId(id), &names(benchmarks), verdict, REMARK)
    }

    fn merge(&mut self, id: u32, into: u32) -> Result<(), TriageError> {
        follow::merge(&mut self.ledger, IncidentId(id), IncidentId(into), REMARK)
    }

    fn split(&mut self, id: u32, benchmarks: &[&str]) -> Result<IncidentId, TriageError> {
        follow::split(&mut self.ledger, IncidentId(id), &names(benchmarks), REMARK)
    }

    fn blame(&mut self, id: u32, cause: &str) {
        follow::record_cause(&mut self.ledger, IncidentId(id), Some(cause), REMARK).unwrap();
    }
}

#[test]
fn a_verdict_outlasts_a_moved_range_and_a_vanished_change() {
    for verdict in Verdict::ALL {
        let mut project = project([flat("a", 120).step(50, 1.2)]);
        project.run(0..60);
        project.triage(1, &[], verdict).unwrap();
        assert_eq!(project.incident(1).events[1].note.as_deref(), Some("known"));
        let expected = [format!("{} regression in 51..52 of 1", verdict.as_str())];

        project.remeasure(0, 50..52, 1.0 / 1.2);
        project.run(60..70);
        assert_eq!(project.incidents(), expected);
        assert_eq!(project.findings.incidents[0].state.as_str(), verdict.as_str());
        for (factor, commits) in [(1.0 / 1.2, 70..100), (1.2, 100..120)] {
            project.remeasure(0, 52..120, factor);
            project.run(commits);
            assert_eq!(project.incidents(), expected);
        }
    }
}

#[test]
fn a_config_that_joins_shares_the_verdict_unless_its_change_is_outsized() {
    let on = |queue, ratio| queued("a", 70, queue, 0, 1).step(50, ratio);
    let mut project = project([on("x", 1.1), on("y", 1.15), on("z", 2.0)]);
    project.import_queue("x", 0..70);
    project.triage(1, &[], Verdict::Accepted).unwrap();
    project.import_queue("y", 0..70);
    assert_eq!(project.incidents(), ["accepted regression in 49..50 of 2"]);
    project.import_queue("z", 0..70);
    assert_eq!(project.incidents(), ["accepted regression in 49..50 of 2", "open regression in 49..50 of 1"]);
    assert_eq!(project.incident(2).related, [IncidentId(1)]);
}

#[test]
fn an_exact_count_is_not_taken_for_noise() {
    let count = stepwatch_sim::Track::new("a", 100.0, &[1.0; 70]).on_queue("y", 0, 1).step(50, 1.1);
    let mut project = project([queued("a", 70, "x", 0, 1).step(50, 1.1), count]);
    project.history.series[1].exact = true;
    project.import_queue("x", 0..70);
    project.triage(1, &[], Verdict::Noise).unwrap();
    project.import_queue("y", 0..70);
    assert_eq!(project.incidents(), ["noise regression in 49..50 of 1", "open regression in 49..50 of 1"]);
}

#[test]
fn the_benchmarks_that_were_not_dismissed_decide_the_state() {
    let mut project =
        project([flat("s/a", 110).step(50, 1.2), flat("s/b", 110).step(50, 1.2).step(80, 1.0 / 1.2)]);
    project.run(0..60);
    project.triage(1, &["s/a"], Verdict::Accepted).unwrap();
    assert_eq!(project.incident(1).state, IncidentState::Open);
    project.run(60..110);
    assert_eq!(project.incident(1).state, IncidentState::Fixed);
    project.triage(1, &["s/a"], Verdict::Open).unwrap();
    project.analyze();
    assert_eq!((project.incident(1).state, project.incident(1).fixed_by), (IncidentState::Open, None));
}

#[test]
fn after_an_accepted_regression_a_further_one_is_new_and_a_recovery_opens_nothing() {
    let mut project = project([flat("a", 160).step(50, 1.2).step(80, 1.2).step(120, 1.0 / 1.44)]);
    project.run(0..60);
    project.triage(1, &[], Verdict::Accepted).unwrap();
    project.run(60..160);
    assert_eq!(
        project.incidents(),
        ["accepted regression in 49..50 of 1", "fixed regression in 79..80 of 1"]
    );
}

#[test]
fn a_drift_that_goes_on_past_the_accepted_level_is_new() {
    let mut project = project([flat("a", 200).scaled(|at| 1.0 + 0.002 * at.saturating_sub(60) as f64)]);
    project.import(0..110);
    project.triage(1, &[], Verdict::Accepted).unwrap();
    project.run(110..120);
    assert_eq!(project.ledger.incidents.len(), 1);
    project.run(120..200);
    let states: Vec<_> = project.findings.incidents.iter().map(|incident| incident.state).collect();
    assert_eq!(states, [IncidentState::Open], "{:?}", project.incidents());
    assert_eq!(project.incident(1).state, IncidentState::Accepted);
}

#[test]
fn losing_an_accepted_improvement_is_a_regression_however_soon() {
    let track = flat("a", 150).step(50, 0.8).step(70, 1.25).step(95, 0.8).step(120, 1.25);
    let mut project = project([track]);
    project.run(0..60);
    project.triage(1, &[], Verdict::Accepted).unwrap();
    project.run(60..90);
    assert_eq!(
        project.incidents(),
        ["accepted improvement in 49..50 of 1", "open regression in 69..70 of 1"]
    );
    project.run(90..150);
    assert_eq!(
        project.incidents()[1..],
        ["fixed regression in 69..70 of 1", "open regression in 119..120 of 1"]
    );
}

#[test]
fn a_merge_stands_although_the_ranges_disagree() {
    let mut project = project([flat("a", 120).step(50, 1.2), flat("b", 120).step(55, 1.2)]);
    project.run(0..65);
    project.blame(1, "#12");
    project.merge(1, 2).unwrap();
    let expected = ["merged regression in 49..50 of 1", "open regression in 49..55 of 2"];
    assert_eq!(project.incidents(), expected);
    project.run(65..120);
    assert_eq!(project.incidents(), expected);
    assert_eq!(project.incident(2).cause.as_deref(), Some("#12"));
    assert!(project.findings.changes.iter().all(|change| change.incident == Some(IncidentId(2))));
}

#[test]
fn a_split_stands_and_a_late_config_joins_its_own_benchmark() {
    let both = |name| ["x", "y"].map(|queue| queued(name, 90, queue, 0, 1).step(50, 1.2));
    let mut project = project(both("s/a").into_iter().chain(both("s/b")));
    project.import_queue("x", 0..60);
    assert_eq!(project.split(1, &["s/b"]), Ok(IncidentId(2)));
    project.import(0..90);
    assert_eq!(project.incidents(), ["open regression in 49..50 of 2"; 2]);
    assert!(project.incident(2).members.iter().all(|member| member.series.benchmark == "s/b"));
}

#[test]
fn analysis_merges_away_neither_a_verdict_nor_another_cause() {
    let speak: [fn(&mut Replay); 2] = [
        |project| project.triage(2, &[], Verdict::Noise).unwrap(),
        |project| [(1, "#1"), (2, "#2")].into_iter().for_each(|(id, cause)| project.blame(id, cause)),
    ];
    for speak in speak {
        let mut project =
            project([("x", 50), ("y", 52)].map(|(it, at)| queued("a", 90, it, 0, 1).step(at, 1.2)));
        project.run(0..70);
        speak(&mut project);
        project.remeasure(1, 50..52, 1.2);
        project.run(70..90);
        assert_eq!(project.findings.incidents.len(), 2);
        assert_eq!(project.incident(1).related, [IncidentId(2)]);
    }
}

#[test]
fn opening_an_incident_ends_its_being_withdrawn_or_historical() {
    let mut project = project([flat("a", 500).step(50, 1.2)]);
    project.import(0..490);
    project.set("threshold = '40%'");
    project.analyze();
    assert_eq!((project.incident(1).state, project.incident(1).historical), (IncidentState::Withdrawn, true));
    project.triage(1, &[], Verdict::Open).unwrap();
    project.run(490..500);
    assert_eq!((project.incident(1).state, project.incident(1).historical), (IncidentState::Open, false));
    assert_eq!(project.findings.incidents.len(), 1);
}

#[test]
fn a_refused_operation_says_why_and_changes_nothing() {
    let mut project = project([
        flat("a", 120).step(40, 1.2).step(70, 1.0 / 1.2),
        flat("b", 120).step(80, 1.2),
        flat("c", 120).step(90, 1.2),
        flat("d", 120).step(100, 0.8),
    ]);
    project.import(0..120);
    project.merge(3, 2).unwrap();
    let before = project.ledger.clone();
    let errors = [
        project.triage(9, &[], Verdict::Noise),
        project.triage(3, &[], Verdict::Noise),
        project.triage(2, &["b", "e"], Verdict::Noise),
        project.triage(1, &[], Verdict::Open),
        project.merge(2, 2),
        project.merge(4, 2),
        project.split(2, &[]).map(drop),
        project.split(2, &["b", "c"]).map(drop),
    ];
    assert_eq!(
        errors.map(|error| error.unwrap_err().to_string()),
        [
            "there is no incident 9",
            "incident 3 was merged into incident 2; use that one",
            "incident 2 has no benchmark named \"e\"; it has b and c",
            "incident 1 is fixed: its benchmarks are back at their old level, so it cannot be open",
            "incident 2 cannot be merged into itself",
            "incidents 4 and 2 cannot be merged: one is a regression and the other an improvement",
            "name the benchmarks to split from incident 2",
            "that would leave incident 2 empty; name only some of its benchmarks",
        ]
    );
    assert_eq!(project.ledger, before);
}
