use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use super::notes;
use crate::sandbox::{self, POINTS, STEP, Sandbox, assert_contains, noisy, regression};

/// Commits in `folder`, all in the same second, so that only ancestry can order them.
fn commit(sandbox: &Sandbox, folder: &str, subject: &str) -> String {
    let arguments =
        format!("-C {folder} -c user.name=T -c user.email=t@example.com commit --allow-empty -m {subject}");
    sandbox.program("git", &arguments).env("GIT_COMMITTER_DATE", "2024-03-01T10:00:00Z").assert().success();
    sandbox.git(&format!("-C {folder} rev-parse HEAD"))
}

pub fn repository(commits: usize) -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::new();
    sandbox.git("init --initial-branch=main .");
    let hashes = (0..commits).map(|number| commit(&sandbox, ".", &format!("work-{number}"))).collect();
    (sandbox, hashes)
}

fn in_folder(sandbox: &Sandbox, folder: &str, arguments: &str) -> Value {
    let mut command = sandbox.stepwatch(&format!("{arguments} --json"));
    sandbox::json(command.current_dir(sandbox.path(folder)).env("STEPWATCH_DB", sandbox.database().address()))
}

#[test]
fn late_repeated_and_back_filled_runs_land_in_their_place() {
    let (sandbox, hashes) = repository(5);
    sandbox.ingest(&[("a", 4.0)], "");
    sandbox.ingest(&[("a", 0.0)], &format!("--commit {}", &hashes[0][..12]));
    sandbox.ingest(&[("a", 3.0)], "--commit HEAD~1");
    sandbox.git("checkout --detach HEAD~3");
    sandbox.ingest(&[("a", 1.0)], "");
    sandbox.ingest(&[("a", 1.5)], "");
    assert_eq!(sandbox.column("value"), ["0", "1", "1.5", "3", "4"]);
    assert_eq!(sandbox.column("commit"), [0, 1, 1, 3, 4].map(|at| hashes[at].clone()));
    assert_eq!(sandbox.column("branch"), [""; 5]);
    assert_eq!(sandbox.column("time")[0], "2024-03-01T10:00:00Z");
}

#[test]
fn a_tag_and_its_hash_are_one_commit_even_if_git_comes_later() {
    let (sandbox, hashes) = repository(2);
    sandbox.write_run(&[("a", 1.0)]);
    sandbox.text("ingest run.csv --commit v1");
    sandbox.ingest(&[("a", 2.0)], "");
    sandbox.git("tag v1");
    sandbox.text("analyze");
    sandbox.ingest(&[("a", 3.0)], "--commit v1");
    assert_eq!(sandbox.column("commit"), [&*hashes[1]; 3]);
}

#[test]
fn commits_off_the_main_line_never_join_its_series() {
    let (sandbox, _) = repository(2);
    sandbox.git("checkout -b feature");
    let feature = commit(&sandbox, ".", "feature");
    assert_eq!(sandbox.ingest(&[("a", 1.0)], "")["branch"], "feature");
    assert_eq!(sandbox.ingest(&[("a", 2.0)], "--commit main")["branch"], Value::Null);
    sandbox.git("checkout --detach");
    commit(&sandbox, ".", "loose");
    assert_eq!(sandbox.ingest(&[("a", 3.0)], "")["branch"], "detached");
    sandbox.git("checkout main");
    sandbox.git("merge --no-ff feature -m merge");
    assert_eq!(sandbox.ingest(&[("a", 4.0)], &format!("--commit {feature}"))["branch"], "feature");
}

#[test]
fn a_pull_request_job_stores_its_head_apart_and_its_base_on_main() {
    let (sandbox, hashes) = repository(2);
    sandbox.git("checkout --detach");
    let head = commit(&sandbox, ".", "request");
    sandbox.write_run(&[("a", 1.0)]);
    let job = [("GITHUB_SHA", &*head), ("GITHUB_REF", "refs/pull/7/merge")];
    let branch = || sandbox::json(sandbox.stepwatch("ingest run.csv --json").envs(job))["branch"].clone();
    assert_eq!(branch(), "pull/7");
    sandbox.write("run.csv", "benchmark,branch,value,unit\na,main,2,ns\n");
    assert_eq!(branch(), "pull/7");
    sandbox.git(&format!("checkout {}", hashes[1]));
    assert_eq!(branch(), Value::Null);
}

#[test]
fn a_force_push_sets_the_lost_commits_apart_and_says_so() {
    let (sandbox, _) = repository(1);
    for value in [1.0, 2.0, 3.0] {
        commit(&sandbox, ".", "before");
        sandbox.ingest(&[("a", value)], "");
    }
    sandbox.git("reset --hard HEAD~2");
    commit(&sandbox, ".", "after");
    sandbox.ingest(&[("a", 4.0)], "");
    assert_contains(&notes(&sandbox.json("analyze")), "no longer holds the commits of 2 runs");
    assert_eq!(sandbox.column("branch"), ["", "not-on-main", "not-on-main", ""]);
    assert_eq!(sandbox.column("value"), ["1", "2", "3", "4"]);
    sandbox.write("export.csv", &sandbox.text("export"));
    assert_eq!(sandbox.json("ingest export.csv")["samples"], 0);
}

#[test]
fn a_force_push_of_another_branch_sets_its_lost_commits_apart_too() {
    let (sandbox, _) = repository(1);
    sandbox.git("checkout -b release");
    for (value, subject) in [(1.0, "kept"), (2.0, "lost"), (3.0, "after")] {
        sandbox.git(if subject == "after" { "reset --hard HEAD~1" } else { "status" });
        commit(&sandbox, ".", subject);
        sandbox.ingest(&[("a", value)], "");
    }
    assert_eq!(sandbox.column("branch"), ["release", "not-on-release", "release"]);
}

#[test]
fn a_stale_clone_does_not_redefine_the_main_branch() {
    let (sandbox, _) = repository(2);
    sandbox.ingest(&[("a", 1.0)], "");
    sandbox.git("clone . stale");
    sandbox.git("reset --hard HEAD~1");
    commit(&sandbox, ".", "after");
    sandbox.ingest(&[("a", 2.0)], "");
    commit(&sandbox, "stale", "unpushed");
    in_folder(&sandbox, "stale", "ingest ../run.csv");
    assert_eq!(sandbox.column("branch"), ["not-on-main", "", "not-on-main"]);
}

#[test]
fn an_export_keeps_the_order_of_commits_whose_clocks_were_wrong() {
    let (sandbox, hashes) = repository(4);
    for (hash, hour) in hashes.iter().zip([10, 23, 12, 13]) {
        sandbox.ingest(&[("a", 1.0)], &format!("--commit {hash} --time 2024-01-01T{hour}:00:00Z"));
    }
    let elsewhere = Sandbox::new();
    elsewhere.write("export.csv", &sandbox.text("export"));
    elsewhere.text("ingest export.csv");
    assert_eq!(elsewhere.column("commit"), hashes);
}

#[test]
fn shallow_clones_keep_their_order_name_their_gaps_and_a_full_clone_closes_them() {
    let sandbox = Sandbox::new();
    sandbox.git("init --initial-branch=main origin");
    let mut hashes = Vec::new();
    for (number, is_measured) in [true, true, false, false, true].into_iter().enumerate() {
        hashes.push(commit(&sandbox, "origin", "work"));
        if is_measured {
            sandbox.git(&format!("clone --depth 1 file://{} job{number}", sandbox.path("origin").display()));
        }
    }
    for number in [1, 0, 4] {
        sandbox.write_run(&[("a", number as f64)]);
        in_folder(&sandbox, &format!("job{number}"), "ingest ../run.csv");
    }
    assert_eq!(sandbox.column("value"), ["0", "1", "4"]);
    assert_contains(&notes(&in_folder(&sandbox, "job4", "analyze")), "ancestry has 1 gap");
    sandbox.git("-C job1 checkout --detach");
    commit(&sandbox, "job1", "request");
    assert_contains(
        &notes(&in_folder(&sandbox, "job1", "compare main ../run.csv")),
        "the merge base is unknown",
    );
    assert_eq!(in_folder(&sandbox, "origin", "analyze")["notes"], json!([]));
}

/// A history of every commit but the one before the regression, whose benchmarks' revision is `revision`.
fn write_history(sandbox: &Sandbox, hashes: &[String], revision: fn(usize) -> &'static str) {
    let row = |point: usize| {
        format!("parse,{},{},{}\n", hashes[point], noisy(regression(point), point), revision(point))
    };
    let rows: String = (0..POINTS).rev().filter(|&point| point != STEP - 1).map(row).collect();
    sandbox.write("history.csv", &format!("benchmark,commit,value,fact.benchmarks_commit\n{rows}"));
}

#[test]
fn the_store_knows_unmeasured_suspects_without_a_clone_and_an_edit_of_the_benchmarks_is_one() {
    let (sandbox, hashes) = repository(POINTS);
    write_history(&sandbox, &hashes, |point| if point < STEP { "b1" } else { "b2" });
    sandbox.text("ingest history.csv");
    write_history(&sandbox, &hashes, |point| if point < 10 { "b1" } else { "b2" });
    sandbox.text("ingest history.csv --project unedited");
    std::fs::remove_dir_all(sandbox.path(".git")).unwrap();

    let incident = &sandbox.json("analyze")["incidents"][0];
    assert_eq!(incident["suspects"], json!(hashes[STEP - 1..=STEP]));
    assert_eq!(incident["benchmarks_suspect"], json!({"last_good": "b1", "first_bad": "b2"}));
    let report = sandbox.text("report 1");
    assert_contains(&report, "`work-29`");
    assert_contains(&report, "the benchmarks themselves, which went from `b1` to `b2`");
    assert_eq!(sandbox.json("analyze --project unedited")["incidents"][0]["benchmarks_suspect"], Value::Null);
}

#[test]
fn a_run_records_both_the_measured_and_the_benchmarks_revision() {
    let (sandbox, benchmarks) = repository(1);
    sandbox.git("init --initial-branch=main widget");
    let measured = commit(&sandbox, "widget", "widget");
    sandbox.write("stepwatch.toml", "[source]\npath = \"widget\"\n");
    sandbox.write_run(&[("a", 1.0)]);
    let job = [("GITHUB_SHA", &*benchmarks[0]), ("GITHUB_REF", "refs/heads/lab")];
    let stored = sandbox::json(sandbox.stepwatch("ingest run.csv --json").envs(job));
    assert_eq!([&stored["commit"], &stored["branch"]], [&json!(measured), &Value::Null]);
    assert_eq!(sandbox.column("fact.benchmarks_commit"), benchmarks);
}

#[test]
fn a_pull_request_is_compared_with_its_merge_base_and_not_with_what_main_did_since() {
    let (sandbox, hashes) = repository(POINTS);
    write_history(&sandbox, &hashes, |_| "b");
    sandbox.text("ingest history.csv --fact cpu=A");
    sandbox.git(&format!("checkout -b feature {}", hashes[STEP - 2]));
    commit(&sandbox, ".", "feature");
    sandbox.write("run.csv", "benchmark,value\nparse,100.1\n");
    sandbox.text("ingest run.csv --fact cpu=A");
    for sides in
        ["main feature".into(), format!("{} HEAD", hashes[POINTS - 1]), "main run.csv --fact cpu=A".into()]
    {
        let row = &sandbox.json(&format!("compare {sides}"))["comparisons"][0];
        assert_eq!(row["verdict"], "unchanged", "{sides}");
    }
}
