use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::{Arc, Barrier};
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;
use stepwatch_fake_forge::{Access, Fault, Kind, TOKEN};

use super::{Project, fixed_at_70, on_each_forge};
use crate::sandbox::{self, assert_contains, regression, stderr, stdout};

const TURN: &str = "stepwatch-is-filing";

fn unfiled(project: Project) -> Project {
    project.measure(0..60, &[("parse", regression)]);
    project
}

#[test]
fn no_lost_reply_or_outage_files_or_comments_twice() {
    for fault in [Fault::LostReply, Fault::LostRequest, Fault::Status(502), Fault::StatusAfterwards(500)] {
        on_each_forge(|project| {
            project.forge.fail("POST", "/issues", fault.clone());
            let project = project.filed();
            project.measure(60..80, &[("parse", fixed_at_70)]);
            ["/comments", "/notes"]
                .into_iter()
                .for_each(|path| project.forge.fail("POST", path, fault.clone()));
            project.file("");
            assert_eq!((project.issue_count(), project.issue(1).comments.len()), (1, 1), "{fault:?}");
        });
    }
}

#[test]
fn a_run_that_is_killed_between_the_request_and_its_record_is_finished_by_the_next() {
    let project = unfiled(Project::on(Kind::GitHub));
    project.forge.fail("POST", "/issues", Fault::LateReply(Duration::from_secs(2)));
    let mut run = project.command("").stdout(Stdio::null()).spawn().unwrap();
    while project.issue_count() == 0 && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    project.file("");
    assert_eq!(project.issue_count(), 1);
    project.assert_nothing_more_to_do();
}

#[test]
fn a_run_that_fails_after_closing_is_not_taken_for_a_person() {
    let project = Project::on(Kind::GitHub).filed();
    project.sandbox.text("declare-machine c30");
    project.forge.fail_times("PATCH", "/issues/1", Fault::StatusAfterwards(500), 99);
    project.command("").assert().code(2);
    project.forge.clear_faults();
    project.file("");
    project.sandbox.text("declare-machine c30 --undo");
    project.file("");
    assert_eq!((project.issue(1).open, project.issue(1).comments.len()), (true, 2));
}

#[test]
fn runs_on_one_store_take_turns() {
    let project = unfiled(Project::on(Kind::GitHub));
    let runs: Vec<_> = (0..4).map(|_| project.command("").stdout(Stdio::null()).spawn().unwrap()).collect();
    runs.into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
    assert_eq!(project.issue_count(), 1);
}

#[test]
fn jobs_with_a_store_each_take_turns_on_the_forge_even_after_one_has_died() {
    for left_behind in [0, 1] {
        on_each_forge(|project| {
            let project = unfiled(project);
            let stores = ["a.db", "b.db", "c.db", "d.db"];
            for store in stores {
                copy_store(&project, store);
            }
            project.forge.state().labels.extend(vec![TURN.into(); left_behind]);
            project.forge.fail_times("POST", "/labels", Fault::WaitFor(Arc::new(Barrier::new(4))), 4);
            let runs = stores.map(|store| {
                let mut command = project.command(&format!("--db {store}"));
                command
                    .env("STEPWATCH_FORGE_WAIT_SCALE", "0.1")
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .spawn()
                    .unwrap()
            });
            runs.into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
            assert_eq!(project.issue_count(), 1);
            assert!(!project.forge.state().labels.iter().any(|label| label.starts_with(TURN)));
        });
    }
}

#[test]
fn of_two_comments_that_racing_stores_made_the_later_is_removed() {
    let project = with_a_second_store();
    project.measure(60..80, &[("parse", fixed_at_70)]);
    project.sandbox.text("ingest import.csv --config os=linux --config arch=arm64 --db other.db");
    project.forge.fail_times("POST", "/comments", Fault::WaitFor(Arc::new(Barrier::new(2))), 2);
    let runs =
        ["", "--db other.db"].map(|flags| project.command(flags).stdout(Stdio::null()).spawn().unwrap());
    runs.into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
    assert_eq!((project.issue(1).open, project.issue(1).comments.len()), (false, 1));
}

#[test]
fn of_two_issues_that_stores_without_turns_made_the_later_is_closed() {
    on_each_forge(|project| {
        let project = unfiled(project);
        project.sandbox.text("ingest import.csv --config os=linux --config arch=arm64 --db other.db");
        project.forge.fail_times("POST", "/labels", Fault::Status(403), 99);
        project.forge.fail_times("POST", "/issues", Fault::WaitFor(Arc::new(Barrier::new(2))), 2);
        let runs =
            ["", "--db other.db"].map(|flags| project.command(flags).stdout(Stdio::null()).spawn().unwrap());
        runs.into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
        for flags in ["", "--db other.db"] {
            project.file(flags);
            let incident = project.sandbox.json(&format!("incidents {flags}"))["incidents"][0].take();
            assert!(
                incident["state"] == "open" && incident["issue"].as_str().unwrap().ends_with("/1"),
                "{incident}"
            );
        }
        assert_eq!([1, 2].map(|number| project.issue(number).open), [true, false]);
    });
}

#[test]
fn a_rebuilt_store_finds_its_issue_and_closes_it_on_a_fix_that_came_meanwhile() {
    on_each_forge(|project| {
        let project = project.filed();
        project.rebuild();
        assert_eq!(project.file(""), "found");
        project.measure(60..80, &[("parse", fixed_at_70)]);
        project.rebuild();
        assert_eq!(project.file(""), "found commented closed edited");
    });
}

#[test]
fn projects_that_share_a_repository_do_not_share_issues() {
    let project = Project::on(Kind::GitHub).filed();
    project.sandbox.text("ingest import.csv --config os=linux --config arch=arm64 --project other");
    assert_eq!(project.file("--project other"), "opened");
}

#[test]
fn rate_limits_are_waited_out_and_other_errors_are_named_and_left_to_the_next_run() {
    on_each_forge(|project| {
        let project = unfiled(project);
        let failure = || stderr(project.command("").assert().code(2).get_output());
        project.forge.state().access = Access::ReadOnly;
        assert_contains(&failure(), "not permitted");
        project.forge.state().access = Access::Push;
        project.forge.fail("POST", "/issues", Fault::PrimaryRateLimit { seconds: 86_400 });
        assert_contains(&failure(), "rate limit");
        project.forge.fail("POST", "/issues", Fault::SecondaryRateLimit { retry_after: Some(30) });
        assert_eq!((project.file(""), project.issue_count()), ("opened".into(), 1));
    });
}

#[test]
fn the_token_reaches_no_output_store_or_other_host() {
    let project = unfiled(Project::on(Kind::GitHub));
    for fault in [Fault::EchoToken, Fault::RedirectElsewhere] {
        project.forge.fail("POST", "/issues", fault);
        let output = project.command("--json").output().unwrap();
        assert!(!output.status.success() && !(stdout(&output) + &stderr(&output)).contains(TOKEN));
    }
    project.file("");
    assert!(project.forge.requests_elsewhere().is_empty());
    assert_eq!(["parse", TOKEN].map(|text| project.sandbox.database().holds(text)), [true, false]);
    assert_contains(&project.sandbox.error("file"), "set STEPWATCH_FORGE_TOKEN");
}

#[test]
fn a_dry_run_prints_exactly_what_is_then_sent_and_changes_nothing() {
    on_each_forge(|project| {
        let project = unfiled(project);
        assert_contains(&project.sandbox.text("file --dry-run"), "1 Regression");
        for later_points in [60..61, 61..80] {
            let before = project.sandbox.json("incidents");
            project.forge.clear_requests();
            let planned = sandbox::json(&mut project.command("--dry-run --json"))["requests"].take();
            assert_eq!((project.forge.writes().len(), project.sandbox.json("incidents")), (0, before));
            project.file("");
            let planned: Vec<_> = planned
                .as_array()
                .unwrap()
                .iter()
                .map(|it| (it["method"].clone(), it["body"].clone()))
                .collect();
            let sent: Vec<_> =
                project.forge.writes().iter().map(|it| (it.method.clone().into(), it.json())).collect();
            assert_eq!(planned, sent);
            project.measure(later_points.start..80, &[("parse", fixed_at_70)]);
        }
    });
}

fn copy_store(project: &Project, name: &str) {
    project.sandbox.text(&format!("copy {}", project.sandbox.named_database(name).address()));
}

fn with_a_second_store() -> Project {
    let project = Project::on(Kind::GitHub).filed();
    copy_store(&project, "other.db");
    project
}

#[test]
fn a_store_hears_what_a_person_told_another() {
    let project = with_a_second_store();
    project.forge.state().issue(1).close("completed");
    ["", "--db other.db", "", "--db other.db"].into_iter().for_each(|flags| _ = project.file(flags));
    assert_eq!(project.sandbox.json("incidents --db other.db")["incidents"][0]["state"], "accepted");
    assert!(project.issue(1).comments.is_empty());
}

#[test]
fn a_store_that_is_behind_does_not_reopen_a_fixed_issue() {
    let project = with_a_second_store();
    project.measure(60..80, &[("parse", fixed_at_70)]);
    project.file("");
    assert_eq!((project.file("--db other.db"), project.issue(1).open), (String::new(), false));
}

#[test]
fn an_open_issue_that_no_incident_accounts_for_is_pointed_out() {
    let project = Project::on(Kind::GitHub).filed();
    project.sandbox.import(0..60, &[("parse", |_| 100.0)], "--db other.db");
    assert_contains(
        &stderr(&project.command("--db other.db").output().unwrap()),
        "this store has no such incident",
    );
}

#[test]
fn an_edit_that_loses_to_another_is_left_for_the_next_run() {
    let project = Project::on(Kind::GitHub).filed();
    project.sandbox.text("triage 1 --cause c30");
    project.forge.fail("PATCH", "/issues/1", Fault::Refusal(400, "the issue is already changed"));
    assert_contains(
        &stderr(project.command("").assert().success().get_output()),
        "somebody else was editing",
    );
    assert_eq!(project.file(""), "edited");
}

#[test]
fn a_proxy_is_used_for_all_but_loopback() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let project = unfiled(Project::on(Kind::GitHub));
    let through_proxy = || {
        let mut command = project.command("");
        command.env("ALL_PROXY", &address).env_remove("NO_PROXY").env_remove("no_proxy");
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    };
    through_proxy().assert().success();

    project
        .sandbox
        .write("stepwatch.toml", "[forge]\napi = 'https://forge.invalid/api/v1'\nrepository = 'a/b'");
    let mut run = through_proxy().spawn().unwrap();
    proxy.set_nonblocking(true).unwrap();
    let connection = loop {
        match proxy.accept() {
            Ok((connection, _)) => break connection,
            Err(_) => assert!(run.try_wait().unwrap().is_none(), "it never asked the proxy"),
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    connection.set_nonblocking(false).unwrap();
    let request = BufReader::new(connection).lines().next().unwrap().unwrap();
    run.kill().unwrap();
    run.wait().unwrap();
    assert_contains(&request, "CONNECT forge.invalid:443");
}
