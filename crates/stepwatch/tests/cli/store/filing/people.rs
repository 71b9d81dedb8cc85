use stepwatch_fake_forge::{Fate, Kind, MAINTAINER, STRANGER};

use super::{Project, fixed_at_70, on_each_forge};
use crate::sandbox::{assert_contains, regression};

#[test]
fn a_persons_title_labels_assignees_and_text_survive_an_edit() {
    on_each_forge(|project| {
        let project = project.filed();
        {
            let mut state = project.forge.state();
            let issue = state.issue(1);
            issue.title = "My title".into();
            issue.body = format!(
                "Above\r\n{}\r\nBelow",
                issue.body.replace("### History", "Inside\n\n### History").replace('\n', "\r\n")
            );
            issue.labels.retain(|label| label != "os-linux" && label != "untriaged");
            issue.labels.push("mine".into());
            issue.assignees.push(MAINTAINER.into());
        }
        project.sandbox.import(0..60, &[("parse", regression)], "--config os=mac");
        assert_eq!(project.file(""), "labelled edited");
        let mut issue = project.issue(1);
        issue.labels.sort();
        assert_eq!(issue.labels, ["arch-arm64", "branch-main", "mine", "os-mac", "regression"]);
        assert_eq!((&*issue.title, &issue.assignees[..]), ("My title", &[MAINTAINER.to_owned()][..]));
        assert!(
            issue.body.starts_with("Above\n") && issue.body.ends_with("-->\n\nInside\n\nBelow"),
            "{}",
            issue.body
        );
        assert_contains(&issue.body, "os=mac");
    });
}

#[test]
fn a_body_without_its_marker_is_left_alone_and_still_gets_its_news() {
    let project = Project::on(Kind::GitHub).filed();
    project.forge.state().issue(1).body = "All mine".into();
    project.measure(60..80, &[("parse", fixed_at_70)]);
    assert_eq!(project.file(""), "commented closed");
    assert_eq!(project.issue(1).body, "All mine");
    project.assert_nothing_more_to_do();
}

#[test]
fn an_issue_that_a_person_closed_stays_closed_and_accepts_its_incident_until_they_reopen_it() {
    on_each_forge(|project| {
        let project = project.filed();
        project.forge.state().issue(1).close("not_planned");
        project.file("");
        assert_eq!(project.incident(1)["state"], "accepted");
        project.sandbox.import(0..60, &[("parse", regression)], "--config os=mac");
        project.file("");
        project.rebuild();
        project.file("");
        assert_eq!(project.incident(1)["state"], "accepted");
        assert_eq!(
            (project.issue_count(), project.issue(1).open, project.issue(1).comments.len()),
            (1, false, 0)
        );
        project.assert_nothing_more_to_do();

        project.forge.state().issue(1).open = true;
        project.file("");
        assert_eq!((&project.incident(1)["state"], project.issue(1).open), (&"open".into(), true));
    });
}

#[test]
fn a_label_is_a_verdict_once_and_a_later_triage_outranks_it() {
    on_each_forge(|project| {
        let project = project.filed();
        project.forge.state().issue(1).labels.push("Noise".into());
        assert_contains(&project.file(""), "triaged");
        assert_eq!(project.incident(1)["state"], "noise");
        project.sandbox.text("triage 1 --as open");
        project.file("");
        project.assert_nothing_more_to_do();
        assert_eq!(project.incident(1)["state"], "open");
    });
}

#[test]
fn a_fixed_issue_that_a_person_reopened_is_not_closed_again() {
    let project = Project::on(Kind::GitHub).filed();
    project.measure(60..80, &[("parse", fixed_at_70)]);
    project.file("");
    project.forge.state().issue(1).open = true;
    project.file("");
    project.assert_nothing_more_to_do();
    assert!(project.issue(1).open);
}

#[test]
fn a_transferred_or_deleted_issue_is_left_alone_and_not_filed_again() {
    for fate in [Fate::Transferred, Fate::Deleted] {
        on_each_forge(|project| {
            let project = project.filed();
            project.forge.state().issue(1).fate = fate;
            project.assert_nothing_more_to_do();
            project.measure(60..80, &[("parse", fixed_at_70)]);
            project.assert_nothing_more_to_do();
        });
    }
}

#[test]
fn a_locked_issue_fails_no_run() {
    on_each_forge(|project| {
        let project = project.filed();
        project.forge.state().issue(1).locked = true;
        project.forge.state().access = stepwatch_fake_forge::Access::NoPush;
        project.measure(60..80, &[("parse", fixed_at_70)]);
        project.file("");
        assert!(project.issue(1).comments.is_empty());
        project.assert_nothing_more_to_do();
    });
}

#[test]
fn a_strangers_copy_of_a_marker_counts_for_nothing() {
    let original = Project::on(Kind::GitHub).filed();
    let project = Project::on(Kind::GitHub);
    let number = project.forge.state().open_issue(STRANGER, "Copy", &original.issue(1).body);
    project.forge.state().issue(number).close("completed");
    assert_eq!(project.filed().incident(1)["state"], "open");
}

#[test]
fn reopening_outranks_a_label_that_is_still_there() {
    let project = Project::on(Kind::GitHub).filed();
    project.forge.state().issue(1).labels.push("noise".into());
    for (open, state) in [(false, "noise"), (true, "open")] {
        project.forge.state().issue(1).open = open;
        project.file("");
        assert_eq!(project.incident(1)["state"], state);
    }
}
