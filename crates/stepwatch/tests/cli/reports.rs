use std::fs::{self, File};

use assert_cmd::assert::OutputAssertExt;

use crate::sandbox::{Sandbox, assert_contains, history};

fn files_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn both_reports_are_written_into_new_folders_beside_the_json() {
    let sandbox = Sandbox::with_regression();
    let found = sandbox.json("detect history.csv --markdown out/issues --html out/pages/report.html");
    assert_eq!(found["summary"]["incidents"], 1);
    assert_contains(&sandbox.read("out/issues/incident-1.md"), "parse");
    assert_contains(&sandbox.read("out/issues/incident-1.md"), "../pages/report.html");
    assert_contains(&sandbox.read("out/pages/report.html"), "render");
}

#[test]
fn a_later_run_removes_its_own_stale_files_and_no_others() {
    let sandbox = Sandbox::with_regression();
    for name in ["README.md", "incident-01.md", "incident-1-notes.md", "graphs/incident-1-sketch.svg"] {
        sandbox.write(&format!("issues/{name}"), "mine");
    }
    let listing = || [files_in(&sandbox, "issues"), files_in(&sandbox, "issues/graphs")];
    let users_files = listing();
    sandbox.text("detect history.csv --markdown issues");
    assert_eq!(listing().concat().len(), users_files.concat().len() + 2);

    sandbox.write("quiet.csv", &history(|_| 100.0));
    sandbox.text("detect quiet.csv --markdown issues");
    assert_eq!(listing(), users_files);
}

#[test]
fn an_input_is_never_overwritten() {
    let sandbox = Sandbox::with_regression();
    let original = sandbox.read("history.csv");
    sandbox.write("stepwatch.toml", "");
    sandbox.write("issues/incident-1.md", &original);
    sandbox.write("results/benchmarks.json", "{}");
    fs::hard_link(sandbox.path("history.csv"), sandbox.path("link.html")).unwrap();
    for arguments in [
        "history.csv --html ./history.csv",
        "history.csv --html new/../history.csv",
        "history.csv --html link.html",
        "history.csv --html stepwatch.toml",
        "issues/incident-1.md --markdown issues",
        "results --html results/benchmarks.json",
    ] {
        assert_contains(&sandbox.error(&format!("detect {arguments}")), "would overwrite this input");
    }
    let redirected = File::open(sandbox.path("history.csv")).unwrap();
    sandbox.stepwatch("detect - --html history.csv").stdin(redirected).assert().code(2);
    assert_eq!(sandbox.read("history.csv"), original);
}

#[test]
fn outputs_are_checked_before_the_input_is_read() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    for (flag, path) in [("--html", "."), ("--html", "file/a.html"), ("--html", "-"), ("--markdown", "file")]
    {
        assert_contains(&sandbox.error(&format!("detect missing.csv {flag} {path}")), flag);
    }
}

#[test]
fn a_failed_run_leaves_earlier_reports_and_no_new_ones() {
    let sandbox = Sandbox::with_regression();
    sandbox.text("detect history.csv --markdown out --html out/report.html");
    let (files, page) = (files_in(&sandbox, "out"), sandbox.read("out/report.html"));
    sandbox.error("detect missing.csv --markdown out --html out/report.html");
    sandbox.error("detect missing.csv --html out/other.html");
    assert_eq!((files_in(&sandbox, "out"), sandbox.read("out/report.html")), (files, page));
}
