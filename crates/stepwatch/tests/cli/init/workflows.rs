//! Which forge a repository shows, and its workflow. `scripts/check_guides.py` lints and runs them.

use super::{CRATE, lines, repository, rust_crate};
use crate::sandbox::assert_contains;

#[test]
fn the_forge_follows_from_the_address_and_else_from_the_files() {
    for (origin, file, expected, needs_kind) in [
        ("git@github.com:a/b.git", ".gitlab-ci.yml", ".github/workflows/stepwatch.yml", false),
        ("https://gitlab.com/a/b/c", "README", ".gitlab-ci.yml", false),
        ("https://gitlab.example.com/a/b", ".gitlab-ci.yml", ".gitlab/stepwatch.yml", true),
        ("https://codeberg.org/a/b", "README", ".gitea/workflows/stepwatch.yml", false),
        ("https://codeberg.org/a/b", ".github/workflows/ci.yml", ".github/workflows/stepwatch.yml", false),
        (
            "https://git.example.com/a/b",
            ".forgejo/workflows/ci.yml",
            ".forgejo/workflows/stepwatch.yml",
            true,
        ),
    ] {
        let sandbox = repository(origin, &[("Cargo.toml", CRATE), (file, "mine")]);
        assert_eq!(sandbox.json("init")["files"][1]["path"], expected, "{origin}");
        assert_eq!(sandbox.read("stepwatch.toml").contains("[forge]\nkind = "), needs_kind, "{origin}");
        assert_eq!(sandbox.read(file), "mine");
        assert_eq!(sandbox.json("init")["files"][1]["path"], expected, "{origin}, again");
    }
}

#[test]
fn it_follows_the_main_branch_and_not_the_one_that_is_checked_out() {
    let sandbox = rust_crate();
    for command in [
        "switch -c 1.0",
        "commit --allow-empty -m a",
        "update-ref refs/remotes/origin/1.0 HEAD",
        "switch -c topic",
    ] {
        sandbox.git(command);
    }
    sandbox.git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/1.0");
    sandbox.text("init");
    assert_contains(&sandbox.read(".github/workflows/stepwatch.yml"), "branches: [\"1.0\"]");
}

#[test]
fn a_labs_workflow_has_a_job_for_each_queue_and_none_for_forks() {
    let sandbox = rust_crate();
    let setup =
        sandbox.json("init --queue a --queue b --queue a --server https://perf.example.com --project widget");
    let workflow = sandbox.read(".github/workflows/stepwatch.yml");
    for expected in [
        "queue: [\"a\",\"b\"]",
        "--config queue=${{ matrix.queue }} --server https://perf.example.com --project widget",
        "head.repo.full_name == github.repository",
        "contents: read",
    ] {
        assert_contains(&workflow, expected);
    }
    assert_contains(&lines(&setup["next"]), "token create ci --scope read,upload --project widget");
}

#[test]
fn the_first_step_names_the_origin_and_changes_nothing_else() {
    let own = "--server https://perf.example.com --project widget --results 'my out' --build 'make -j2' -- ./bench \"it's\" ''";
    for (forge, flags) in
        [("github", own), ("gitea", "-- './bench | tail'"), ("gitlab", "--harness criterion")]
    {
        let files = [("go.mod", ""), ("a_test.go", "func BenchmarkA("), ("ffi/Cargo.toml", CRATE)];
        let sandbox = repository("", &files);
        let typed = |line: &str| {
            let line = line.replacen("stepwatch", "\"$0\" --json", 1);
            let mut shell = sandbox.program("sh", "-c");
            crate::sandbox::json(shell.args([&line, env!("CARGO_BIN_EXE_stepwatch")]))
        };
        let first = typed(&format!("stepwatch init --forge {forge} {flags}"));
        assert_eq!(first["forge"], forge);
        let (_, advice) = first["next"][0].as_str().unwrap().split_once(": ").unwrap();
        let origin = "https://example.com/a/stepwatch";
        let advised = typed(&advice.replace("URL", origin));
        assert_eq!(advised["files"][0], first["files"][0]);
        let wanted = typed(&format!("stepwatch init --install-from {origin} --forge {forge} {flags}"));
        assert_eq!(advised["files"], wanted["files"]);
    }
}

#[test]
fn nothing_that_a_shell_would_run_and_no_password_gets_into_a_workflow() {
    let sandbox = rust_crate();
    assert_contains(&sandbox.error("init --queue $(id)"), "`$(id)` cannot go into a workflow");
    assert_contains(
        &sandbox.error("init --install-from https://example.com/a;id"),
        "--install-from takes an address",
    );
    for flag in ["--server", "--install-from"] {
        assert!(!sandbox.error(&format!("init {flag} https://me:secret@example.com/a")).contains("secret"));
    }
    sandbox.text("init --install-from https://example.com/a/stepwatch#v1.0");
    assert_contains(
        &sandbox.read(".github/workflows/stepwatch.yml"),
        "--git https://example.com/a/stepwatch --rev v1.0",
    );
}
