//! What holds for every command.

use assert_cmd::assert::OutputAssertExt;

use crate::sandbox::{Sandbox, assert_contains, stderr, stdout};

const COMMANDS: [&str; 2] = ["detect", "read"];

#[test]
fn help_has_examples() {
    let sandbox = Sandbox::new();
    assert_contains(&sandbox.text("--help"), "Examples:");
    for command in COMMANDS {
        assert_contains(
            &sandbox.text(&format!("{command} --help")),
            &format!("Examples:\n  stepwatch {command}"),
        );
    }
}

#[test]
fn an_error_names_its_cause_and_ends_with_status_2() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.csv", "");
    for command in COMMANDS {
        for (arguments, expected) in [
            ("", "<FILE>"),
            ("missing.csv --json", "missing.csv"),
            ("empty.csv", "empty.csv"),
            ("empty.csv --format xml", "possible values"),
            ("empty.csv --settings missing.toml", "missing.toml"),
        ] {
            assert_contains(&sandbox.error(&format!("{command} {arguments}")), expected);
        }
    }
}

#[test]
fn notes_go_to_standard_error_and_into_the_json() {
    let sandbox = Sandbox::new();
    sandbox.write("gap.csv", "benchmark,commit,value\nlex,a,1\nlex,b,NaN\nlex,c,2\n");
    for command in COMMANDS {
        let output = sandbox.stepwatch(&format!("{command} gap.csv --json")).output().unwrap();
        let printed: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_contains(&stderr(&output), &format!("note: {}", printed["notes"][0].as_str().unwrap()));
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_keeps_the_status() {
    let sandbox = Sandbox::with_regression();
    for (arguments, status) in [
        ("read history.csv --all", 0),
        ("read history.csv --json", 0),
        ("detect history.csv", 0),
        ("detect history.csv --json --fail-on-regression", 1),
        ("--help", 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        sandbox.stepwatch(arguments).stdout(closed).assert().code(status).stderr("");
    }
}

#[test]
fn a_closed_standard_error_is_no_panic() {
    let (_, closed) = std::io::pipe().unwrap();
    Sandbox::new().stepwatch("read missing.csv").stderr(closed).assert().code(2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output =
        Sandbox::with_regression().stepwatch("read history.csv --json").stdout(full).output().unwrap();
    assert_contains(&stderr(&output), "cannot write to standard output");
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn colour_needs_a_terminal_or_a_request_and_yields_to_no_color() {
    let sandbox = Sandbox::with_regression();
    for command in COMMANDS {
        let is_coloured = |variables: &[&str]| {
            let mut stepwatch = sandbox.stepwatch(&format!("{command} history.csv"));
            stdout(&stepwatch.envs(variables.iter().map(|name| (name, "1"))).output().unwrap())
                .contains('\u{1b}')
        };
        assert!(!is_coloured(&[]));
        assert!(is_coloured(&["CLICOLOR_FORCE"]));
        assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
    }
}

#[test]
fn a_message_cannot_steer_the_terminal() {
    assert_contains(&Sandbox::new().error("read a\u{1b}[2J.csv"), "a\\u{1b}[2J.csv");
}
