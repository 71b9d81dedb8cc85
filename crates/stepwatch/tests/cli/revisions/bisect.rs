//! What `bisect` finds.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Repo, assert_near, parse};
use crate::sandbox::{self, assert_contains};

#[test]
fn the_culprit_is_named_with_its_size_and_each_commit_is_built_once() {
    let repo = Repo::slower_at(11, 17);
    let found = repo.json(&repo.whole());
    assert_eq!((&found["reproduced"], &found["culprit"]), (&json!(true), &json!(repo.commits[11])));
    assert_eq!((&found["suspects"], &found["benchmark"]), (&json!([repo.commits[11]]), &json!("parse")));
    assert_eq!((&found["culprits"][0]["parent"], &found["notes"]), (&json!(repo.commits[10]), &json!([])));
    assert_near(&found["culprits"][0]["ratio"], 1.3, 0.02);
    assert_near(&found["culprits"][0]["share"], 1.0, 0.1);

    let builds = repo.logged("build");
    assert_eq!(
        (found["runs"].as_u64(), found["builds"].as_u64()),
        (Some(repo.logged("run").len() as u64), Some(6))
    );
    assert_eq!(BTreeSet::from_iter(&builds).len(), builds.len());
    assert_contains(&repo.text(&repo.whole()), &format!("Culprit {} Change-11 Against", repo.commits[11]));
    assert_eq!(
        repo.command(&format!("{} --fail-on-regression", repo.whole())).output().unwrap().status.code(),
        Some(1)
    );
}

#[test]
fn a_difference_that_does_not_reproduce_blames_nobody() {
    let repo = Repo::slower_at(99, 9);
    let found = repo.json(&format!("{} --fail-on-regression", repo.whole()));
    assert_eq!(
        [&found["reproduced"], &found["culprit"], &found["suspects"]],
        [&json!(false), &Value::Null, &json!([])]
    );
    assert_eq!((found["outcome"].as_str(), repo.logged("build").len()), (Some("not_reproduced"), 2));
}

#[test]
fn two_culprits_are_both_named_the_larger_first() {
    let repo = Repo::with(17, |commit| {
        vec![parse([100, 115, 150][usize::from(commit >= 3) + usize::from(commit >= 13)])]
    });
    let found = repo.json(&repo.whole());
    assert_eq!(found["suspects"], json!([repo.commits[13], repo.commits[3]]));
    assert_near(&found["culprits"][1]["share"], 0.345, 0.04);
}

#[test]
fn an_improvement_is_found_when_it_is_asked_for() {
    let repo = Repo::with(5, |commit| vec![parse(if commit < 2 { 130 } else { 100 })]);
    assert_eq!(repo.json(&repo.whole())["reproduced"], false);
    assert_eq!(repo.json(&format!("{} --improvement", repo.whole()))["culprit"], repo.commits[2]);
}

#[test]
fn commits_that_do_not_build_or_exit_125_make_the_answer_a_range() {
    let repo = Repo::with(9, |commit| {
        let fault = [(4, "broken"), (5, "skip")].into_iter().filter(|&(at, _)| at == commit);
        fault
            .map(|(_, name)| (name, String::new()))
            .chain([parse(if commit < 5 { 100 } else { 130 })])
            .collect()
    });
    let found = repo.json(&repo.whole());
    assert_eq!((&found["culprit"], &found["suspects"]), (&Value::Null, &json!(repo.commits[4..=6])));
    assert_contains(&found["skipped"].to_string(), "no good");
    assert_eq!(repo.logged("run").iter().filter(|&commit| *commit == repo.commits[5]).count(), 1);
}

/// Main gets a commit while a branch gets three, and these are the levels that each side adds.
fn merged(
    on_main: (&'static str, String),
    on_branch: [Vec<(&'static str, String)>; 3],
) -> (Repo, Vec<String>) {
    let mut repo = Repo::slower_at(99, 2);
    repo.git("checkout --quiet -b topic");
    let topic = on_branch.map(|files| repo.commit(&files)).into();
    repo.git("checkout --quiet main");
    repo.commit(&[on_main]);
    repo.git("merge --quiet --no-ff --no-edit topic");
    repo.commit(&[]);
    (repo, topic)
}

#[test]
fn a_merge_is_followed_into_its_branch() {
    let (repo, topic) = merged(("other", String::new()), [vec![], vec![parse(130)], vec![]]);
    let found = repo.json(&repo.whole());
    assert_eq!(
        (&found["suspects"], &found["culprits"][0]["merge"]),
        (&json!([topic[1]]), &json!(repo.git("rev-parse main~1")))
    );
    // From a good end inside the branch, first parents alone would never reach it.
    assert_eq!(repo.json(&format!("bisect --good {} --bad main", topic[0]))["culprit"], topic[1]);
}

#[test]
fn a_merge_is_the_culprit_where_neither_side_is_slow_alone() {
    let script = "[ -f a ] && [ -f b ] && echo parse 130 > levels; . ./bench.sh";
    let (repo, _) = merged(("a", String::new()), [vec![], vec![("b", String::new())], vec![]]);
    let found = sandbox::json(repo.command(&format!("{} --json --", repo.whole())).arg(script));
    assert_eq!(found["culprit"], repo.git("rev-parse main~1"));
    assert_contains(&found["notes"].to_string(), "combining the two");
}

#[test]
fn a_change_that_main_had_already_is_not_blamed_in_a_merged_branch() {
    let mut repo = Repo::slower_at(99, 2);
    repo.git("checkout --quiet -b topic");
    let backport = repo.commit(&[parse(120)]);
    let culprit = repo.commit(&[("extra", String::new())]);
    repo.git("checkout --quiet main");
    repo.commit(&[("other", String::new())]);
    repo.git(&format!("cherry-pick {backport}"));
    repo.git("merge --quiet --no-ff --no-edit topic");
    let script = "[ -f extra ] && echo parse 150 > levels; . ./bench.sh";
    let found = sandbox::json(repo.command("bisect --good main~1 --bad main --json --").arg(script));
    assert_eq!(found["suspects"], json!([culprit]));
}

#[test]
fn a_commit_that_was_reverted_is_not_blamed_for_one_of_the_same_size() {
    let mut repo = Repo::slower_at(3, 12);
    repo.git(&format!("revert --no-edit {}", repo.commits[3]));
    let culprit = repo.commit(&[parse(130)]);
    repo.commit(&[]);
    let found = repo.json(&repo.whole());
    assert_eq!(found["suspects"], json!([culprit]));
    assert_contains(&found["notes"].to_string(), "took that back");
}

#[test]
fn a_name_may_be_typed_without_its_package_where_that_is_clear() {
    let repo = Repo::with(3, |commit| {
        let level = if commit < 1 { 100 } else { 130 };
        vec![("levels", format!("a.BenchmarkLex-8 {level}\na.BenchmarkRun-8 100\nb.BenchmarkRun-8 100\n"))]
    });
    let found = repo.json(&format!("{} --benchmark BenchmarkLex", repo.whole()));
    assert_eq!(
        [&found["culprit"], &found["benchmark"]],
        [&json!(repo.commits[1]), &json!("a.BenchmarkLex-8")]
    );
    assert_contains(&repo.error(&format!("{} --benchmark BenchmarkRun", repo.whole())), "name one in full");
}

#[test]
fn a_spent_budget_gives_suspects_and_the_same_command_goes_on() {
    let repo = Repo::slower_at(11, 17);
    let found = repo.json(&format!("{} --max-runs 19", repo.whole()));
    assert_eq!(
        (found["outcome"].as_str(), &found["culprit"], repo.logged("run").len()),
        (Some("budget"), &Value::Null, 19)
    );
    assert_contains(&found["suspects"].to_string(), &repo.commits[11]);

    let found = repo.json(&repo.whole());
    assert_eq!(
        (&found["culprit"], found["runs"].as_u64()),
        (&json!(repo.commits[11]), Some(repo.logged("run").len() as u64))
    );
    assert_eq!(repo.logged("build").len(), 6);
}

#[test]
fn ctrl_c_or_a_kill_loses_only_the_run_that_it_cuts() {
    for (signal, code) in [("INT", Some(130)), ("KILL", None)] {
        let repo = Repo::slower_at(11, 17);
        let mut child = repo.pause_in(12, &repo.whole());
        repo.signal(&child, signal);
        assert_eq!(child.wait().unwrap().code(), code);
        repo.unpause();
        let found = repo.json(&repo.whole());
        assert_eq!(
            (&found["culprit"], found["runs"].as_u64()),
            (&json!(repo.commits[11]), Some(repo.logged("run").len() as u64 - 1))
        );
    }
}

#[test]
fn a_benchmark_is_picked_by_its_name_which_no_shell_reads() {
    let name = "a$(touch${IFS}pwned)`b`";
    let repo = Repo::with(5, |commit| {
        let [first, second] = [1, 3].map(|at| if commit < at { 100 } else { 130 });
        vec![("levels", format!("parse {first}\n{name} {second}\n"))]
    });
    let told = r#"echo "told $STEPWATCH_FILTER $STEPWATCH_CONFIG_OS $STEPWATCH_FORGE_TOKEN." >> "$LOG"; ls pwned >> "$LOG"; sh bench.sh"#;
    let mut command =
        repo.command(&format!("{} --json --config os=linux --benchmark {name} --", repo.whole()));
    assert_eq!(
        sandbox::json(command.arg(told).env("STEPWATCH_FORGE_TOKEN", "secret"))["culprit"],
        repo.commits[3]
    );
    assert_eq!(repo.logged("told")[0], r"^a\$\(touch\$\{IFS\}pwned\)`b`$ linux .");
    assert!(repo.logged("pwned").is_empty());
}

#[test]
fn results_may_be_written_to_a_file() {
    let repo = Repo::slower_at(2, 4);
    let mut command = repo.command(&format!("{} --json --results out.csv --", repo.whole()));
    assert_eq!(sandbox::json(command.arg("sh bench.sh > out.csv"))["culprit"], repo.commits[2]);
}

#[test]
fn a_question_that_cannot_be_answered_says_why() {
    let repo =
        Repo::with(4, |commit| [parse(100), ("broken", String::new())][..=usize::from(commit == 3)].into());
    for (arguments, expected) in [
        ("--good nowhere --bad main", "git knows no commit `nowhere`"),
        ("--good main --bad main", "the same commit"),
        ("--good main --bad main~1", "swap them"),
        ("--good main~3 --bad main", "does not build: its build command exited with code 1"),
        ("--good main~3 --bad main~1 --benchmark lex", "did not report `lex`, only `parse`"),
        ("--good main~3 --bad main~1 --metric memory", "reported no `memory` for `parse`, only `time`"),
        ("--good main~3 --bad main~1 -- no-such-program", "it is not on the PATH"),
        ("--good main~3 --bad main~1 --timeout 0.1s -- sleep 60", "timed out"),
    ] {
        assert_contains(&repo.error(&format!("bisect {arguments}")), expected);
    }
    assert_eq!(repo.git("worktree list").lines().count(), 1);
}
