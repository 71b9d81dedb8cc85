use stepwatch_fake_forge::Kind;

use super::{Level, Project, fixed_at_70, on_each_forge};
use crate::sandbox::{assert_contains, regression};

#[test]
fn an_issue_is_opened_edited_in_silence_told_of_a_partial_fix_and_closed_on_the_fix() {
    let fixed_at_90: Level = |point| if point < 90 { regression(point) } else { 100.0 };
    let both = [("a/1", fixed_at_70 as Level), ("a/2", fixed_at_90)];
    on_each_forge(|project| {
        project.measure(0..60, &both);
        assert_eq!(project.file(""), "opened");
        assert_eq!(project.issue(1).title, "[Perf] Linux/arm64: 2 Regressions on 2023-11-14");
        assert!(project.incident(1)["issue"].as_str().unwrap().ends_with("/issues/1"));
        project.assert_nothing_more_to_do();

        project.sandbox.import(0..60, &both, "--config os=mac");
        assert_eq!(project.file(""), "labelled edited");
        let issue = project.issue(1);
        assert_contains(&issue.title, "4 Regressions");
        assert!(issue.labels.contains(&"os-mac".into()) && issue.comments.is_empty());

        for (points, actions) in [(60..80, "commented edited"), (80..100, "commented closed edited")] {
            project.measure(points.clone(), &both);
            project.sandbox.import(points, &both, "--config os=mac");
            assert_eq!(project.file(""), actions);
        }
        let issue = project.issue(1);
        assert_contains(&issue.comments[0].body, "**Partly fixed:** 2 of 4 series back");
        assert_contains(&issue.comments[1].body, "**Fixed** by `c90`");
        assert_contains(&issue.comments[1].body, "| Benchmark | Baseline | Then | Now | Since |");
        assert!(!issue.open);
        project.assert_nothing_more_to_do();
    });
}

#[test]
fn a_later_regression_links_to_the_old_issue() {
    let project = Project::on(Kind::GitHub).filed();
    let again: Level = |point| if point < 120 { fixed_at_70(point) } else { 140.0 };
    project.measure(60..100, &[("parse", again)]);
    project.file("");
    project.measure(100..130, &[("parse", again)]);
    assert_eq!(project.file(""), "opened");
    assert_contains(&project.issue(2).body, "| Earlier | #1, in the same benchmarks |");
    assert_eq!(project.issue(1).state_reason.as_deref(), Some("completed"));
}

#[test]
fn a_withdrawn_issue_is_closed_with_the_reason_and_reopened_if_it_comes_back() {
    on_each_forge(|project| {
        let project = project.filed();
        project.sandbox.text("declare-machine c30");
        assert_eq!(project.file(""), "commented closed edited");
        assert_contains(&project.issue(1).comments[0].body, "**Withdrawn.**");
        project.sandbox.text("declare-machine c30 --undo");
        assert_eq!(project.file(""), "commented reopened edited");
        assert_eq!((project.issue(1).open, project.issue_count()), (true, 1));
        project.assert_nothing_more_to_do();
    });
}

#[test]
fn a_split_gets_its_own_issue_and_a_merge_closes_it_as_a_duplicate() {
    let project = Project::on(Kind::GitHub);
    project.measure(0..60, &[("a/1", regression), ("a/2", regression)]);
    project.file("");
    project.sandbox.text("triage 1 --split --benchmark a/2");
    assert_eq!(project.file(""), "opened edited");
    project.rebuild();
    project.file("");
    project.assert_nothing_more_to_do();
    assert_eq!((project.issue_count(), project.issue(2).open), (2, true));
    assert_eq!(project.incident(2)["benchmarks"][0], "a/2");

    let project = Project::on(Kind::GitHub);
    project.measure(0..60, &[("a", regression), ("b", |point| regression(point.saturating_sub(9)))]);
    assert_eq!(project.file(""), "opened opened");
    project.sandbox.text("triage 2 --merge-into 1");
    project.file("");
    assert_contains(&project.issue(2).comments[0].body, "Duplicate of #1");
    assert_eq!(project.issue(2).state_reason.as_deref(), Some("duplicate"));
    project.rebuild();
    project.file("");
    assert_eq!((project.issue_count(), &project.incident(2)["state"]), (2, &"merged".into()));
}

#[test]
fn triage_and_a_recorded_cause_reach_the_issue_and_a_rebuilt_store() {
    let project = Project::on(Kind::GitHub).filed();
    project.sandbox.text("triage 1 --cause c30");
    project.file("");
    let issue = project.issue(1);
    assert!(
        issue
            .body
            .lines()
            .nth(2)
            .unwrap()
            .starts_with("> **Cause:** `c30`, as a person recorded it. It has not been measured.")
    );
    assert!(!issue.labels.contains(&"untriaged".into()));

    project.sandbox.text("triage 1 --as noise --note flaky");
    assert_eq!(project.file(""), "commented closed edited");
    assert_contains(&project.issue(1).comments[0].body, "Note: flaky");
    project.rebuild();
    project.file("");
    assert_eq!((&project.incident(1)["state"], project.issue(1).comments.len()), (&"noise".into(), 1));
}

#[test]
fn historical_incidents_are_filed_only_on_request() {
    let project = Project::on(Kind::GitHub);
    let row = |day: usize| {
        format!("a,c{day},{},{}\n", 1_600_000_000 + 86_400 * day, crate::sandbox::noisy(regression(day), day))
    };
    project.sandbox.write(
        "years.csv",
        &format!("benchmark,commit,time,value\n{}", (0..400).map(row).collect::<String>()),
    );
    project.sandbox.text("ingest years.csv");
    assert_eq!([project.file(""), project.file("--historical")], ["", "opened"]);
}

#[test]
fn a_flood_becomes_one_summary_from_which_one_can_be_taken() {
    on_each_forge(|project| {
        let steps: [(&str, Level); 3] = [
            ("a", regression),
            ("b", |point| regression(point + 9)),
            ("c", |point| regression(point.saturating_sub(9))),
        ];
        project.measure(0..60, &steps);
        assert_eq!(project.file("--max-new 2"), "opened");
        assert_eq!((project.issue_count(), &*project.issue(1).title), (1, "[Perf] 3 incidents at once"));
        project.assert_nothing_more_to_do();
        project.rebuild();
        assert_eq!(project.file(""), "found");

        assert_eq!(project.file("2"), "opened edited");
        project.sandbox.text("triage 1 3 --as accepted");
        assert_eq!(project.file(""), "closed edited");
        assert_eq!([1, 2].map(|number| project.issue(number).open), [false, true]);
        project.rebuild();
        project.file("");
        assert_eq!((project.issue(1).open, &project.incident(1)["state"]), (false, &"accepted".into()));
    });
}

#[test]
fn a_summary_follows_a_persons_closing_and_reopening_and_ends_when_all_have_their_own_issue() {
    let project = Project::on(Kind::GitHub);
    project.measure(0..60, &[("a", regression), ("b", |point| regression(point + 9))]);
    project.file("--max-new 1");
    for (open, state) in [(false, "accepted"), (true, "open")] {
        project.forge.state().issue(1).open = open;
        project.file("");
        assert_eq!((project.issue(1).open, &project.incident(2)["state"]), (open, &state.into()));
    }
    project.file("1 2");
    assert_eq!([1, 2, 3].map(|number| project.issue(number).open), [false, true, true]);
}

#[test]
fn a_regression_of_every_benchmark_that_is_soon_reverted_is_fixed_and_not_withdrawn() {
    let project = Project::on(Kind::GitHub);
    let names: Vec<String> = (0..30).map(|number| format!("b{number}")).collect();
    let level: Level = |point| if (16..26).contains(&point) { 140.0 } else { 100.0 };
    for points in [0..24, 24..36] {
        project.measure(points, &names.iter().map(|name| (name.as_str(), level)).collect::<Vec<_>>());
        project.file("");
    }
    assert_eq!((project.incident(1)["fixed_by"].as_str(), project.issue(1).open), (Some("c26"), false));
}
