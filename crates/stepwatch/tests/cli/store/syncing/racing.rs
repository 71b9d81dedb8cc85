use std::process::Stdio;

use assert_cmd::assert::OutputAssertExt;
use serde_json::json;

use super::{Remote, assert_settled};
use crate::sandbox::Sandbox;
use crate::store::{Level, flat};

fn slower_from_65(point: usize) -> f64 {
    if point < 65 { 500.0 } else { 700.0 }
}

fn slower_from_75(point: usize) -> f64 {
    if point < 75 { 500.0 } else { 700.0 }
}

/// A job that has opened its incident 1.
fn job_that_found(remote: &Remote, benchmark: (&str, Level), points: usize) -> Sandbox {
    let job = remote.job();
    job.import(60..points, &[benchmark], "");
    assert_eq!(job.json("analyze")["incidents"][0]["id"], 1);
    job
}

fn sync_at_once(jobs: &[&Sandbox]) {
    let start = |job: &&Sandbox| job.stepwatch("sync").stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    for sync in jobs.iter().map(start).collect::<Vec<_>>() {
        sync.unwrap().wait_with_output().unwrap().assert().success();
    }
}

#[test]
fn two_incidents_of_one_number_get_their_own_with_their_triage_and_links() {
    let remote = Remote::with_quiet_history();
    let first = job_that_found(&remote, ("parse", slower_from_65), 90);
    let second = job_that_found(&remote, ("lex", slower_from_75), 90);
    first.text("triage 1 --as accepted");
    first.link(1, 41);
    second.text("triage 1 --as noise");
    second.link(1, 42);
    first.text("sync");
    assert_eq!(second.json("sync")["renumbered"], json!([{"from": 1, "to": 2}]));

    let later = assert_settled(&remote, &[&first, &second]);
    assert_eq!(later.links(), [(1, 41), (2, 42)]);
    later.text("analyze");
    let incidents: Vec<_> =
        later.incidents().iter().map(|it| json!([it["benchmarks"], it["state"]])).collect();
    assert_eq!(incidents, [json!([["parse"], "accepted"]), json!([["lex"], "noise"])]);
}

#[test]
fn an_incident_that_both_opened_is_one_and_its_second_issue_is_a_duplicate() {
    let remote = Remote::with_quiet_history();
    let [first, second] = [85, 90].map(|points| job_that_found(&remote, ("parse", slower_from_65), points));
    first.text("triage 1 --cause #12");
    first.link(1, 41);
    second.text("triage 1 --as accepted --note worth-it");
    second.link(1, 42);
    sync_at_once(&[&first, &second]);

    let later = assert_settled(&remote, &[&first, &second]);
    assert_eq!(later.run_count(), 90, "what both uploaded is there once");
    assert_eq!(later.links().iter().map(|link| link.1).sum::<u64>(), 41 + 42);
    later.text("analyze");
    let [incident, duplicate] = &later.incidents()[..] else { panic!("{:?}", later.incidents()) };
    assert_eq!(
        [&incident["state"], &incident["cause"], &duplicate["merged_into"]],
        [&json!("accepted"), &json!("#12"), &json!(1)]
    );
    let kinds = incident["events"].as_array().unwrap().iter().map(|event| event["kind"].as_str().unwrap());
    let mut kinds: Vec<_> = kinds.collect();
    kinds.sort_unstable();
    assert_eq!(kinds, ["cause_recorded", "merged", "opened", "triaged"]);
}

#[test]
fn many_jobs_that_start_the_branch_at_once_all_get_through() {
    let remote = Remote::new();
    let jobs: Vec<Sandbox> = (0..6).map(|_| remote.job()).collect();
    for (number, job) in jobs.iter().enumerate() {
        job.ingest(&[("parse", 1.0)], &format!("--config shard={number}"));
        job.ingest(&[("parse", 2.0)], &format!("--commit build-{number}"));
    }
    let jobs: Vec<&Sandbox> = jobs.iter().collect();
    // The first store also races itself.
    sync_at_once(&[&jobs[..], &jobs[..1]].concat());
    assert_eq!(assert_settled(&remote, &jobs).run_count(), 12);
}

#[test]
fn a_deletion_holds_against_a_job_that_still_has_the_run() {
    let remote = Remote::with_quiet_history();
    let [first, second] = [remote.job(), remote.job()];
    first.text("delete --commit c7");
    second.import(7..8, &[("parse", flat), ("lex", flat)], "--artifact log=https://example.com/log");
    second.text("rename lex scan");
    sync_at_once(&[&first, &second]);
    assert_eq!(assert_settled(&remote, &[&first, &second]).run_count(), 59);
}

#[cfg(unix)]
#[test]
fn a_sync_that_is_killed_during_its_push_loses_and_repeats_nothing() {
    use std::time::{Duration, Instant};

    for (hook, has_landed) in [("pre-receive", false), ("post-receive", true)] {
        let remote = Remote::with_incident();
        let job = remote.job();
        job.ingest(&[("parse", 999.0)], "--commit c60");
        job.ingest(&[("parse", 130.0)], "--commit c61");
        job.text("triage 1 --as noise");
        let wait =
            format!("touch entered; while [ -e entered ]; do sleep 0.05; done; rm hooks/{hook}; exit 1");
        remote.set_hook(hook, &wait);
        let wait_until = |name: &str, exists: bool| {
            let start = Instant::now();
            while remote.path().join(name).exists() != exists {
                assert!(start.elapsed() < Duration::from_secs(120));
                std::thread::sleep(Duration::from_millis(20));
            }
        };
        let mut sync = job.stepwatch("sync").spawn().unwrap();
        wait_until("entered", true);
        sync.kill().unwrap();
        sync.wait().unwrap();
        std::fs::remove_file(remote.path().join("entered")).unwrap();
        wait_until(&format!("hooks/{hook}"), false);
        assert_eq!(remote.job().run_count(), if has_landed { 62 } else { 60 });

        // Were its own push taken for another job's, that would bring the run back.
        job.text("delete --commit c60");
        job.text("sync");
        let later = assert_settled(&remote, &[&job]);
        assert_eq!(later.run_count(), 61);
        assert_eq!(later.incidents()[0]["events"].as_array().unwrap().len(), 2);
    }
}
