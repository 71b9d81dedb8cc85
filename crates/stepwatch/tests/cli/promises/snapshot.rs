//! A snapshot is a sorted file with one promise on each line. Lines are added, and never changed or removed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub const RECORD: &str = "STEPWATCH_RECORD=1 cargo test --workspace --bin stepwatch --test cli promises::";

pub type Lines = BTreeSet<String>;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Kept,
    Added(String),
    Broken(String),
}

pub fn is_recording() -> bool {
    env::var("STEPWATCH_RECORD").is_ok_and(|value| value == "1")
}

pub fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cli/promises/snapshots/{name}.txt"))
}

/// A line that only names something is kept by any line that goes on to describe it, after a colon.
pub fn judge(promised: &str, found: &Lines) -> Verdict {
    let is_kept = |line: &str| {
        let described = format!("{line}: ");
        found.contains(line)
            || found.range(described.clone()..).next().is_some_and(|it| it.starts_with(&described))
    };
    let promised: BTreeSet<&str> = promised.lines().collect();
    let broken: Vec<_> = promised.iter().copied().filter(|line| !is_kept(line)).collect();
    let added: Vec<_> = found.iter().map(String::as_str).filter(|line| !promised.contains(line)).collect();
    match (&broken[..], &added[..]) {
        ([], []) => Verdict::Kept,
        ([], _) => Verdict::Added(added.join("\n")),
        _ => Verdict::Broken(broken.join("\n")),
    }
}

#[track_caller]
pub fn assert_kept(name: &str, found: &Lines) {
    let promised = fs::read_to_string(file(name)).unwrap_or_else(|error| {
        panic!("A promise is broken: snapshots/{name}.txt cannot be read ({error}). Restore it from git.")
    });
    match judge(&promised, found) {
        Verdict::Kept => {}
        Verdict::Added(_) if is_recording() => {
            let all: BTreeSet<&str> = promised.lines().chain(found.iter().map(String::as_str)).collect();
            fs::write(file(name), all.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
        }
        Verdict::Added(lines) => {
            panic!(
                "These are new, and every later release must keep them:\n\n{lines}\n\nTo promise that:\n\n{RECORD}\n"
            )
        }
        Verdict::Broken(lines) => panic!(
            "A promise is broken. These lines of snapshots/{name}.txt are no longer true:\n\n{lines}\n\n\
             Keep the old behaviour beside the new; see docs/compatibility.md."
        ),
    }
}
