//! What `docs/compatibility.md` promises. `command_line.rs` is compiled into the binary's own tests, where
//! hidden flags and aliases can be seen.

mod action;
mod exit_codes;
mod inputs_api;
mod json;
mod keys;
mod recording;
mod releases;
mod routes;
mod snapshot;
mod story;
mod variables;
mod words;

use self::snapshot::{Verdict, judge};

#[test]
fn recording_adds_to_a_snapshot_and_never_takes_from_it() {
    let lines = |lines: &[&str]| lines.iter().map(|&line| line.to_owned()).collect();
    let promised = "a: text\nb\n";
    assert_eq!(judge(promised, &lines(&["a: text", "b"])), Verdict::Kept);
    assert_eq!(judge(promised, &lines(&["a: text", "b: number"])), Verdict::Added("b: number".into()));
    assert_eq!(judge(promised, &lines(&["a: number", "b", "c"])), Verdict::Broken("a: text".into()));
    assert_eq!(judge(promised, &lines(&["a: text", "bb"])), Verdict::Broken("b".into()));
}
