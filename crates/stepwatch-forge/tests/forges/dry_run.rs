//! A dry run reads, and only records what it would write.

use serde_json::Value;
use stepwatch_fake_forge::Fault;
use stepwatch_forge::{CloseReason, Forge, ForgeKind, IssueLookup, Mode, NewIssue, Thread};

use crate::stage::{Stage, fakes, names, open, our_numbers, plain};

fn wanted() -> NewIssue {
    NewIssue { labels: names(&["new"]), assignees: names(&["maintainer"]), ..plain() }
}

fn work(forge: &dyn Forge, number: u64) {
    assert!(forge.create_issue(&wanted()).unwrap().dropped.is_empty());
    forge.comment(Thread::Issue(number), "Fixed").unwrap();
    forge.close_issue(number, CloseReason::Completed).unwrap();
}

#[test]
fn what_is_planned_is_what_a_real_run_sends() {
    for stage in fakes() {
        let number = open(&*stage.bot());
        stage.fake().clear_requests();
        let forge = stage.dry_bot();
        assert_eq!(our_numbers(&*forge), [number]);
        work(&*forge, number);
        assert!(stage.fake().writes().is_empty());

        work(&*stage.bot(), number);
        let sent: Vec<(String, String, Value)> = (stage.fake().writes().iter())
            .map(|it| (it.method.clone(), format!("http://{}{}", it.headers["host"], it.path), it.json()))
            .collect();
        let planned: Vec<_> =
            forge.take_planned().into_iter().map(|it| (it.method, it.url, it.body.unwrap())).collect();
        assert_eq!(planned, sent);
    }
}

#[test]
fn a_made_up_issue_can_be_worked_on() {
    for stage in fakes() {
        let forge = stage.dry_bot();
        let number = open(&*forge);
        assert_eq!(forge.comments(Thread::Issue(number)).unwrap(), []);
        assert_eq!(forge.add_assignees(number, &names(&["maintainer"])).unwrap(), names(&[]));
        work(&*forge, number);
    }
}

#[test]
fn without_a_token_nothing_is_sent_and_the_forge_counts_as_empty() {
    for kind in [ForgeKind::GitHub, ForgeKind::Gitea, ForgeKind::GitLab] {
        let mut stage = Stage::github();
        stage.destination.kind = kind;
        let forge = stage.connect("", Mode::DryRun);
        assert!(our_numbers(&*forge).is_empty());
        assert_eq!(forge.issue(1).unwrap(), IssueLookup::Unknown);
        assert_eq!(forge.file("acme/widget", "CODEOWNERS").unwrap(), None);
        let number = forge.create_issue(&wanted()).unwrap().issue.number;
        assert_eq!(
            forge.upload_graph(number, "graph.svg", "<svg/>").unwrap().is_some(),
            kind.takes_uploads()
        );
        assert!(
            forge.take_planned().iter().any(|request| request.to_string().contains("\"title\": \"Slower\""))
        );
        assert!(forge.take_notices()[0].contains("STEPWATCH_FORGE_TOKEN is not set"));
        assert!(stage.fake().requests().is_empty());
    }
}

#[test]
fn an_unreachable_forge_counts_as_empty_at_once() {
    for stage in fakes() {
        stage.fake().fail_times("", "", Fault::LostRequest, 99);
        let forge = stage.dry_bot();
        assert!(our_numbers(&*forge).is_empty());
        open(&*forge);
        assert!(forge.take_notices()[0].ends_with("takes the forge for empty"));
        assert_eq!(stage.fake().requests().len(), 1);
    }
}
