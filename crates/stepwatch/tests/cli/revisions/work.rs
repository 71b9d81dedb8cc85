//! `stepwatch work` and `bisect --incident`

use serde_json::{Value, json};

use super::{Repo, eventually};
use crate::sandbox::assert_contains;
use crate::server::Served;

/// Its history shows the step between the commits 40 and 42.
pub fn with_incident() -> Repo {
    let repo = Repo::slower_at(41, 70);
    repo.import_step(41, "");
    repo
}

fn kinds(worked: &Value) -> Vec<&str> {
    worked["done"].as_array().unwrap().iter().map(|job| job["kind"].as_str().unwrap()).collect()
}

#[test]
fn an_incident_is_confirmed_then_bisected_and_stays_narrowed() {
    let repo = with_incident();
    let worked = repo.json("work");
    assert_eq!((kinds(&worked), &worked["jobs"]), (vec!["confirm", "bisect"], &json!([])));
    assert_eq!(repo.logged("build").len(), 3);
    let incident = &repo.incidents()[0];
    let [good, bad] = [40, 41].map(|commit| json!(repo.commits[commit]));
    assert_eq!([&incident["last_good"], &incident["first_bad"], &incident["culprit"]], [&good, &bad, &bad]);
    assert_eq!((&incident["confirmed"], kinds(&repo.json("work"))), (&json!(true), vec![]));
    assert_contains(&repo.text("report 1"), "**Culprit:**");
}

#[test]
fn a_worker_needs_only_a_clone_and_a_server() {
    let (repo, server) = (Repo::slower_at(41, 70), Served::new());
    repo.import_step(41, &server.through(""));
    let through = |arguments| repo.json(&server.through(arguments));
    assert_eq!(through("analyze")["incidents"][0]["first_bad"], repo.commits[42]);
    assert_eq!(through("work --list")["jobs"][0]["state"], "pending");
    let worked = through("work");
    assert_eq!((kinds(&worked), &worked["jobs"]), (vec!["confirm", "bisect"], &json!([])));
    let incident = &through("incidents")["incidents"][0];
    assert_eq!([&incident["confirmed"], &incident["culprit"]], [&json!(true), &json!(repo.commits[41])]);
    assert_contains(&repo.error("incidents"), "there is no store here");
}

#[test]
fn what_does_not_reproduce_on_any_of_its_configs_is_withdrawn_for_good() {
    let repo = Repo::slower_at(99, 70);
    for os in ["linux", "mac"] {
        repo.import_step(41, &format!("--config os={os}"));
    }
    assert_eq!(kinds(&repo.json("work")), [""; 0], "a machine that does not say what it is takes nothing");
    assert_eq!(kinds(&repo.json("work --config os=linux")), ["confirm"]);
    assert_eq!(repo.incidents()[0]["state"], "open");
    assert_eq!(repo.json("work --list")["jobs"][0]["configs"], json!([{"os": "mac"}]));

    repo.json("work --config os=mac");
    repo.import_step(41, "--config os=mac --run-id again");
    let incidents = repo.incidents();
    assert_eq!((incidents.as_array().unwrap().len(), &incidents[0]["state"]), (1, &json!("withdrawn")));
    assert_contains(incidents[0]["reason"].as_str().unwrap(), "It does not reproduce");

    repo.json("triage 1 --as open");
    assert_eq!(repo.incidents()[0]["state"], "open");
}

#[test]
fn a_step_that_the_history_misplaced_is_found_nearby_and_not_withdrawn() {
    let repo = Repo::slower_at(44, 70);
    repo.import_step(41, "");
    repo.json("work");
    let incident = &repo.incidents()[0];
    assert_eq!([&incident["state"], &incident["first_bad"]], [&json!("open"), &json!(repo.commits[44])]);
}

#[test]
fn benchmarks_with_different_culprits_are_split() {
    let level = |commit: usize, at: usize, slow: f64| if commit < at { 100.0 } else { slow };
    let levels =
        |commit| vec![("json/parse", level(commit, 41, 150.0)), ("xml/parse", level(commit, 42, 120.0))];
    let repo = Repo::with(70, |commit| {
        vec![("levels", levels(commit).iter().map(|(name, it)| format!("{name} {it}\n")).collect())]
    });
    repo.import((0..70).step_by(2), levels, "");
    assert_eq!(repo.incidents().as_array().unwrap().len(), 1);
    assert_eq!(kinds(&repo.json("work")), ["confirm", "bisect", "bisect"]);
    let found: Vec<_> = repo
        .incidents()
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["benchmarks"], it["culprit"], it["state"]]))
        .collect();
    assert_eq!(
        found,
        [json!([["json/parse"], repo.commits[41], "open"]), json!([["xml/parse"], repo.commits[42], "open"])]
    );
}

#[test]
fn a_living_worker_keeps_its_job_and_a_dead_ones_lease_expires() {
    let repo = with_incident();
    repo.set("lease = '1s'");
    let mut worker = repo.pause_in(3, "work");
    let job = || repo.json("work --list")["jobs"][0].take();
    // On a slow machine so short a lease may lapse before a renewal, which then brings it back.
    let leased_beyond = |time: &Value| {
        let mut seen = Value::Null;
        eventually(|| {
            seen = job();
            seen["state"] == "leased" && seen["until"].as_str() > time.as_str()
        });
        seen
    };
    let first = leased_beyond(&Value::Null);
    assert_eq!(leased_beyond(&first["until"])["worker"], first["worker"]);

    repo.signal(&worker, "KILL");
    worker.wait().unwrap();
    repo.unpause();
    eventually(|| job()["state"] == "pending");
    assert_eq!(kinds(&repo.json("work")), ["confirm", "bisect"]);
}

#[test]
fn a_leased_job_is_left_alone_and_an_interrupted_one_is_free_at_once() {
    let repo = with_incident();
    let mut worker = repo.pause_in(3, "work");
    assert_eq!(kinds(&repo.json("work")), [""; 0]);
    repo.signal(&worker, "INT");
    assert_eq!(worker.wait().unwrap().code(), Some(130));
    assert_eq!(repo.json("work --list")["jobs"][0]["state"], "pending");
}

#[test]
fn a_worker_that_has_lost_its_lease_stores_nothing() {
    let repo = with_incident();
    let worker = repo.pause_in(3, "work");
    repo.sandbox.named_database("repo/.stepwatch/history.db").execute("UPDATE leases SET worker = 'another'");
    repo.unpause();
    assert_contains(&crate::sandbox::stderr(&worker.wait_with_output().unwrap()), "the result was dropped");
    assert_eq!(repo.incidents()[0]["confirmed"], false);
}

#[test]
fn only_commits_of_the_watched_branch_are_built() {
    let repo = with_incident();
    repo.git(&format!("branch release {}", repo.commits[30]));
    repo.set("[source]\nbranch = 'release'");
    assert_contains(&repo.error("work"), "is not on this clone's branch `release`");
    assert_eq!(repo.sandbox.read("log"), "");
}

#[test]
fn a_failed_job_rests_and_refutes_nothing() {
    let repo = with_incident();
    repo.sandbox.write("repo/stepwatch.toml", "[lab]\nmeasure = 'echo nothing to read'");
    assert_contains(&repo.error("work"), "reported nothing in a format that stepwatch reads");
    repo.set("");
    let worked = repo.json("work");
    assert_eq!((kinds(&worked), &worked["jobs"][0]["state"]), (vec![], &json!("failed")));
    assert_eq!(kinds(&repo.json("work --retry --once")), ["confirm"]);
}

#[test]
fn a_person_can_bisect_an_incident_and_the_result_travels_on_the_data_branch() {
    let repo = with_incident();
    assert_contains(&repo.error("bisect --incident 2"), "there is no incident 2");
    assert_eq!(repo.json("bisect --incident 1")["culprit"], repo.commits[41]);
    assert_eq!(repo.json("work --list")["jobs"], json!([]));

    repo.sandbox.git("init --quiet --bare remote");
    repo.git("remote add origin ../remote");
    repo.json("sync");
    repo.json("sync --db ../other.db");
    assert_eq!(
        repo.json("analyze --db ../other.db")["incidents"][0]["culprits"],
        repo.incidents()[0]["culprits"]
    );
}

#[test]
fn incidents_that_turn_out_to_have_one_culprit_are_merged() {
    let levels =
        |commit| ["json/parse", "xml/parse"].map(|name| (name, if commit < 41 { 100.0 } else { 160.0 }));
    let repo = Repo::with(70, |commit| {
        vec![("levels", levels(commit).iter().map(|(name, it)| format!("{name} {it}\n")).collect())]
    });
    // The history of the second has the step a little late.
    repo.import(
        (0..70).step_by(2),
        |commit| vec![levels(commit)[0], levels(commit.saturating_sub(2))[1]],
        "",
    );
    assert_eq!(repo.incidents().as_array().unwrap().len(), 2);
    repo.json("work");
    let found: Vec<_> = repo
        .incidents()
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["state"], it["series_count"]]))
        .collect();
    assert_eq!(found, [json!(["open", 2]), json!(["merged", 1])]);
}

#[test]
fn a_job_that_its_budget_ends_goes_on_the_next_time() {
    let repo = with_incident();
    let worked = repo.json("work --max-runs 12");
    assert_eq!((kinds(&worked), &worked["jobs"][0]["state"]), (vec!["confirm", "bisect"], &json!("pending")));
    assert_eq!(kinds(&repo.json("work --max-runs 20")), ["bisect"]);
    assert_eq!((&repo.incidents()[0]["culprit"], repo.logged("build").len()), (&json!(repo.commits[41]), 3));

    let repo = with_incident();
    let left = [(); 3].map(|()| repo.json("work --max-runs 1")["jobs"].as_array().unwrap().len());
    assert_eq!(left, [1, 1, 0]);
}

#[test]
fn a_measure_of_something_else_or_a_loose_threshold_refutes_nothing() {
    let repo = Repo::with(70, |_| vec![super::parse(1000)]);
    repo.import_step(41, "");
    assert_contains(&repo.error("work"), "so that refutes nothing");
    assert_contains(&repo.text("work --list"), "this machine's config");
    assert_eq!(repo.incidents()[0]["state"], "open");

    let repo = with_incident();
    assert_eq!(repo.json("bisect --incident 1 --threshold 50%")["culprit"], repo.commits[41]);
}

#[test]
fn the_history_says_which_way_is_worse() {
    let repo = Repo::with(70, |commit| vec![super::parse(if commit < 41 { 130 } else { 100 })]);
    let rows = (0..70).map(|at| {
        format!(
            "parse,{},{},us,higher\n",
            repo.commits[at],
            crate::sandbox::noisy(if at < 41 { 130.0 } else { 100.0 }, at)
        )
    });
    repo.sandbox
        .write("import.csv", &format!("benchmark,commit,value,unit,better\n{}", rows.collect::<String>()));
    repo.text("ingest ../import.csv");
    repo.json("work");
    let incident = &repo.incidents()[0];
    assert_eq!(
        [&incident["direction"], &incident["culprit"]],
        [&json!("regression"), &json!(repo.commits[41])]
    );
}

#[test]
fn a_benchmark_that_does_not_reproduce_leaves_a_confirmed_incident() {
    let levels = |commit: usize, slow: f64| {
        [("json/parse", 150.0), ("xml/parse", slow)]
            .map(|(name, it)| (name, if commit < 41 { 100.0 } else { it }))
    };
    let repo = Repo::with(70, |commit| {
        vec![("levels", levels(commit, 100.0).iter().map(|(name, it)| format!("{name} {it}\n")).collect())]
    });
    repo.import((0..70).step_by(2), |commit| levels(commit, 120.0).into(), "");
    repo.json("work");
    let incidents = repo.incidents();
    let found: Vec<_> =
        incidents.as_array().unwrap().iter().map(|it| json!([it["benchmarks"], it["state"]])).collect();
    assert_eq!(found, [json!([["json/parse"], "open"]), json!([["xml/parse"], "withdrawn"])]);
}
