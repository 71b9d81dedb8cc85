//! The status that each kind of ending gives.

use super::snapshot::{Lines, assert_kept};
use super::story::Story;

#[test]
fn exit_codes_stay() {
    let story = Story::new();
    story.sandbox.write("broken.yaml", "variants: {old: 'true', new: 'false'}\nruns: 12");
    story.sandbox.write("failing.yaml", "command: 'false'\nruns: 1");
    story.ends("ingest history.csv", 0);
    story.ends("compare old.txt new.txt --save saved.json", 0);
    let regressions = [
        "detect history.csv",
        "analyze",
        "compare old.txt new.txt",
        "post saved.json --pr 1",
        "codediff --base old --diff grown",
        "run broken.yaml",
        "versus main~30 main",
        "bisect --good main~30 --bad main",
        "ci --no-sync --no-issues",
    ];
    story
        .sandbox
        .write("grown/code.dasm", &story.sandbox.read("old/code.dasm").replace("code 2\n", "code 9\n"));
    let others = [
        "--help",
        "--version",
        "compare old.txt old.txt --fail-on-regression",
        "codediff --base old --diff old --fail-on-regression",
        "versus main~1 main --fail-on-regression",
        "bisect --good main~3 --bad main --fail-on-regression",
        "no-such-command",
        "detect history.csv --no-such-flag",
        "detect missing.csv --fail-on-regression",
        "read trace.txt",
        "incidents --db missing.db",
        "report 99",
        "run failing.yaml",
        "versus main~1 main --build false",
        "work",
    ];
    let gated = regressions.map(|command| format!("{command} --fail-on-regression"));
    let mut lines = Lines::new();
    for arguments in regressions.into_iter().chain(gated.iter().map(String::as_str)).chain(others) {
        let status = story.command(arguments).output().unwrap().status;
        lines.insert(format!("{:?} from `{arguments}`", status.code().unwrap_or(-1)));
    }

    story.sandbox.write("wait.sh", &story.sandbox.waiting_script());
    let waiting = format!("sh {}", story.sandbox.path("wait.sh").display());
    story.sandbox.write("wait.yaml", &format!("command: {waiting}"));
    story.sandbox.write("stepwatch.toml", &format!("[lab]\nmeasure = '{waiting}'"));
    for arguments in [
        "run wait.yaml",
        "versus main~1 main",
        "bisect --good main~9 --bad main",
        "measure",
        "work --retry",
        "ci --no-sync --measure",
        "ci --no-sync --work 9m",
    ] {
        for signal in ["INT", "TERM"] {
            let status = story.sandbox.interrupt(story.command(arguments), signal);
            lines.insert(format!("{} from `{arguments}`, interrupted", status.unwrap_or(-1)));
        }
    }
    assert_kept("exit-codes", &lines);
}
