//! `stepwatch versus`

use serde_json::json;

use super::{Repo, assert_near, parse};
use crate::sandbox::{self, assert_contains};

/// The branch `topic` is 30% slower than where it forked, and main has since become faster.
fn forked() -> Repo {
    let mut repo = Repo::slower_at(99, 2);
    repo.git("checkout --quiet -b topic");
    repo.commit(&[parse(130)]);
    repo.git("checkout --quiet main");
    repo.commit(&[parse(50)]);
    repo
}

#[test]
fn the_head_is_compared_with_the_merge_base_in_turns() {
    let repo = forked();
    let table = repo.json("versus main topic --runs 10");
    assert_eq!(
        [&table["base_commit"], &table["diff_commit"]],
        [&json!(repo.commits[1]), &json!(repo.commits[2])]
    );
    let rows = table["comparisons"].as_array().unwrap();
    assert_eq!(
        (rows.len(), &rows[0]["benchmark"], &rows[0]["verdict"]),
        (1, &json!("parse"), &json!("regression"))
    );
    assert_near(&rows[0]["ratio"], 1.3, 0.02);
    assert_eq!(repo.logged("build"), repo.commits[1..=2]);
    assert!(repo.logged("run").chunks(2).all(|round| round[0] != round[1]));
    assert_eq!(repo.git("worktree list").lines().count(), 1);
    assert_near(&repo.json("versus main topic --direct")["comparisons"][0]["ratio"], 2.6, 0.05);
}

#[test]
fn it_gates_and_saves_what_post_takes() {
    let repo = forked();
    let output = repo
        .command("versus main topic --fail-on-regression --save ../result.json --markdown")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", sandbox::stderr(&output));
    assert_contains(&sandbox::stdout(&output), "`parse`");
    assert_contains(&repo.sandbox.read("result.json"), &format!(r#""head":"{}""#, repo.commits[2]));
    assert_eq!(
        repo.json("versus main~2 main~1 --fail-on-regression")["comparisons"][0]["verdict"],
        "unchanged"
    );
}

#[test]
fn a_command_that_reports_nothing_is_timed() {
    let row = &forked().json("versus main topic --runs 3 -- true")["comparisons"][0];
    assert_eq!(
        [&row["benchmark"], &row["metric"], &row["base_sample_count"]],
        [&json!("command"), &json!("time"), &json!(3)]
    );
}

#[test]
fn a_side_that_cannot_be_measured_is_an_error_and_never_a_pass() {
    let mut repo = forked();
    assert_contains(&repo.error("versus main main~1"), "its own merge base");
    assert_contains(&repo.error("versus main topic -- false"), "every run of the base");
    let broken = repo.commit(&[("broken", String::new())]);
    let message = repo.error("versus main~1 main");
    assert_contains(&message, &format!("the head {} does not build", &broken[..10]));
    assert_contains(&message, "| no good");
}

#[test]
fn a_head_that_mostly_fails_or_reports_nothing_is_an_error() {
    let mut repo = forked();
    repo.commit(&[("bench.sh", "echo cannot open input".into())]);
    assert_contains(
        &repo.error("versus main~1 main"),
        "reported no results, though other runs did\n  | cannot open",
    );
    let flaky = "echo >> \"$LOG.head\"; [ $(wc -l < \"$LOG.head\") = 2 ] && printf 'benchmark,value,unit\\nparse,1,ns\\n'";
    repo.commit(&[("bench.sh", flaky.into())]);
    assert_contains(&repo.error("versus main~2 main"), "failed in 7 of 8 runs, and the base in 0 of 8");
}

#[test]
fn a_failure_of_the_base_alone_can_be_allowed() {
    let command = "versus main~1 main --allow-no-base --fail-on-regression";
    for (name, contents, reason) in [
        ("broken", "", "does not build"),
        ("skip", "", "exited with code 125"),
        ("bench.sh", "echo no benchmarks yet", "reported no results"),
        ("levels", "old_name 100\n", "has none of the head's benchmarks"),
    ] {
        let mut repo = Repo::slower_at(99, 1);
        repo.commit(&[(name, contents.into())]);
        repo.git("revert --no-edit HEAD");
        repo.error("versus main~1 main");
        let allowed = repo.json(command);
        assert_contains(allowed["base_failures"][0].as_str().unwrap(), reason);
        assert_eq!([&allowed["comparisons"], &allowed["failure"]], [&json!([]), &json!(null)]);
    }
}

#[test]
fn a_base_that_fails_does_not_excuse_the_head() {
    for base in ["broken", "skip"] {
        for (head, expected) in [("broken", "error: the head"), ("skip", "error: every run of the head")] {
            let repo = Repo::with(2, |commit| vec![parse(100), ([base, head][commit], String::new())]);
            assert_contains(&repo.error("versus main~1 main --allow-no-base"), expected);
        }
    }
}
