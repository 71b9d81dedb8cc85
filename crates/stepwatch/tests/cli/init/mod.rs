//! `stepwatch init`. `scripts/check_init.py` runs what it writes with the real harnesses.

mod harnesses;
mod workflows;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_contains};

const CRATE: &str =
    "[package]\nname = 'widget'\n[dev-dependencies]\ncriterion = '0.7'\n[[bench]]\nname = 'b'\n";

fn repository(origin: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::on_sqlite();
    sandbox.git("init --initial-branch=main");
    if !origin.is_empty() {
        sandbox.git(&format!("remote add origin {origin}"));
    }
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

fn rust_crate() -> Sandbox {
    repository("git@github.com:acme/widget.git", &[("Cargo.toml", CRATE)])
}

fn lines(list: &Value) -> String {
    list.as_array().unwrap().iter().map(|line| format!("{}\n", line.as_str().unwrap())).collect()
}

#[test]
fn it_writes_at_the_root_from_any_folder_and_again_changes_nothing() {
    let sandbox = rust_crate();
    sandbox.write("src/lib.rs", "");
    sandbox.stepwatch("init").current_dir(sandbox.path("src")).assert().success();
    let settings = sandbox.read("stepwatch.toml");
    assert_contains(&settings, "url = \"https://github.com/acme/widget\"");
    assert_contains(&sandbox.text("init"), "Wrote .github/workflows/stepwatch.yml");
    assert_eq!(sandbox.read("stepwatch.toml"), settings);
}

#[test]
fn a_file_of_the_users_is_replaced_only_by_force_and_then_even_a_broken_one() {
    let sandbox = rust_crate();
    sandbox.write(".github/workflows/stepwatch.yml", "mine");
    assert_contains(&sandbox.error("init"), "stepwatch.yml is there already, so nothing was written");
    assert_contains(&sandbox.text("init --dry-run"), "==> stepwatch.toml <==");
    assert!(!sandbox.path("stepwatch.toml").exists());
    assert_eq!(sandbox.read(".github/workflows/stepwatch.yml"), "mine");

    sandbox.write("stepwatch.toml", "[broken");
    sandbox.text("init --force");
    assert_contains(&sandbox.read("stepwatch.toml"), "[lab]");
}

#[cfg(unix)]
#[test]
fn force_replaces_a_link_and_not_what_it_leads_to() {
    let sandbox = rust_crate();
    sandbox.write("precious", "kept");
    std::os::unix::fs::symlink("precious", sandbox.path("stepwatch.toml")).unwrap();
    sandbox.text("init --force");
    assert_eq!(sandbox.read("precious"), "kept");
}

#[test]
fn the_settings_load_as_written_and_with_every_suggestion_switched_on() {
    let sandbox = repository("https://git.example.com/acme/widget", &[("Cargo.toml", CRATE)]);
    sandbox.text("init --forge gitea");
    sandbox.write("run.csv", "benchmark,value\na,1\n");
    sandbox.text("read run.csv");
    let written = sandbox.read("stepwatch.toml");
    let switch_on = |line: &str| {
        format!("{}\n", line.strip_prefix('#').filter(|it| !it.starts_with(' ')).unwrap_or(line))
    };
    let switched_on: String = written.lines().map(switch_on).collect();
    assert_contains(&switched_on, "\nthreshold = ");
    sandbox.write("stepwatch.toml", &switched_on);
    sandbox.text("read run.csv");
}

#[test]
fn what_it_cannot_know_it_asks_for() {
    assert_contains(&Sandbox::on_sqlite().error("init"), "run `stepwatch init` in a clone");
    let sandbox = repository("", &[]);
    assert_contains(&sandbox.error("init"), "name the command that runs yours");
    assert_contains(&rust_crate().error("init --harness go"), "(looked for go)");

    let setup: Value =
        serde_json::from_str(&sandbox.text("init --json --build make -- ./bench --fast")).unwrap();
    assert_contains(&lines(&setup["notes"]), "name one with --forge");
    assert_eq!(setup["files"].as_array().unwrap().len(), 1);
    assert_contains(
        &sandbox.read("stepwatch.toml"),
        "build = \"make\"\nmeasure = [\"./bench\", \"--fast\"]\n",
    );
}

#[test]
fn a_history_on_the_pages_branch_is_pointed_out() {
    let sandbox = repository("", &[("dev/bench/data.js", "window.BENCHMARK_DATA = {}")]);
    for command in ["add .", "commit -m pages", "branch gh-pages", "rm -r dev", "commit -m code"] {
        sandbox.git(command);
    }
    sandbox.write("Cargo.toml", CRATE);
    assert_contains(
        &lines(&sandbox.json("init")["next"]),
        "git show gh-pages:dev/bench/data.js | stepwatch ingest -",
    );
}
