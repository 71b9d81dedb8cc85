//! `completions` and `man`.

use assert_cmd::assert::OutputAssertExt;

use crate::sandbox::{Sandbox, assert_contains};

const SHELLS: [&str; 5] = ["bash", "elvish", "fish", "powershell", "zsh"];

fn commands_of(sandbox: &Sandbox, parent: &str) -> Vec<String> {
    let help = sandbox.text(&format!("{parent} --help"));
    let listed = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let first_lines = listed.lines().filter(|line| !line.starts_with("   "));
    let names = first_lines.filter_map(|line| line.split_whitespace().next());
    names.filter(|&name| name != "help").map(String::from).collect()
}

#[test]
fn each_shell_is_told_of_every_command() {
    let sandbox = Sandbox::new();
    let commands = commands_of(&sandbox, "");
    assert!(commands.contains(&"declare-machine".into()));
    for shell in SHELLS {
        let script = sandbox.text(&format!("completions {shell}"));
        commands.iter().for_each(|command| assert_contains(&script, command));
        assert_contains(&script, "fail-on-regression");
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_flags_and_values() {
    let sandbox = Sandbox::new();
    sandbox.write("stepwatch.bash", &sandbox.text("completions bash"));
    let press_tab = r#"source ./stepwatch.bash; COMP_WORDS=("$0" "$@") COMP_CWORD=$#
        _stepwatch "$0" "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[@]}""#;
    for (typed, offered) in [
        ("det", "detect\n"),
        ("declare-m", "declare-machine\n"),
        ("detect --mark", "--markdown\n"),
        ("detect --rules a", "autofiler\n"),
        ("token rev", "revoke\n"),
    ] {
        let mut bash = sandbox.program("bash", "-c");
        bash.args([press_tab, "stepwatch"]).args(typed.split(' ')).assert().success().stdout(offered);
    }
}

#[test]
fn every_command_has_a_page_that_its_parent_names() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.text("man --out share/man1"), "");
    assert_eq!(sandbox.text("man"), sandbox.read("share/man1/stepwatch.1"));
    for (parent, parent_page) in [("", "stepwatch"), ("token", "stepwatch-token")] {
        let index = sandbox.read(&format!("share/man1/{parent_page}.1")).replace("\\-", "-");
        for command in commands_of(&sandbox, parent) {
            assert_contains(&index, &format!("\n{parent_page}-{command}(1)\n"));
            let page = sandbox.read(&format!("share/man1/{parent_page}-{command}.1")).replace("\\-", "-");
            assert_contains(&page, &format!(".SH NAME\n{parent_page}-{command} - "));
            assert_contains(&page, &format!("\\fB{parent_page}\\fR(1)"));
        }
    }
}

#[test]
fn a_page_keeps_the_usage_and_the_lines_of_its_examples() {
    let sandbox = Sandbox::new();
    sandbox.text("man --out .");
    let page = sandbox.read("stepwatch-detect.1").replace("\\-", "-");
    let version = env!("CARGO_PKG_VERSION");
    assert_contains(
        &page,
        &format!(".TH STEPWATCH-DETECT 1 \" \" \"stepwatch {version}\" \"User Commands\""),
    );
    assert_contains(&page, "\\fBstepwatch detect\\fR [OPTIONS] <FILE>...\n");
    assert_contains(&page, ".SH EXAMPLES\n.nf\nstepwatch detect history.csv\nstepwatch detect ");
    assert_contains(&page, ".SH \"EXIT STATUS\"\n.nf\n0  done\n");
}

#[test]
fn a_shell_can_start_in_a_folder_with_broken_settings() {
    let sandbox = Sandbox::new();
    sandbox.write("stepwatch.toml", "[[");
    assert_contains(&sandbox.text("completions zsh"), "#compdef stepwatch");
    assert_contains(&sandbox.text("man"), ".TH STEPWATCH 1");
}

#[test]
fn what_cannot_be_done_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    assert_contains(&sandbox.error("completions csh"), &SHELLS.join(", "));
    assert_contains(&sandbox.error("completions zsh --json"), "has no JSON");
    assert_contains(&sandbox.error("man --json"), "has no JSON");
    assert_contains(&sandbox.error("man --out file"), "cannot make the folder file");
}

#[test]
fn a_closed_pipe_is_no_panic() {
    for arguments in ["completions bash", "man"] {
        let (_, closed) = std::io::pipe().unwrap();
        Sandbox::new().stepwatch(arguments).stdout(closed).assert().success().stderr("");
    }
}
