//! The environment variables that stepwatch reads, and those that it gives the programs that it measures.

use std::fs;
use std::path::{Path, PathBuf};

use super::snapshot::{Lines, assert_kept};
use super::story::Story;

const PREFIX: &str = "STEPWATCH_";
/// For tests, and for building a release.
const UNPROMISED: [&str; 4] = [
    "STEPWATCH_REPOSITORY",
    "STEPWATCH_FAKE_FORGE_LOG",
    "STEPWATCH_FORGE_WAIT_SCALE",
    "STEPWATCH_TEST_POSTGRES",
];

/// Every file below a folder.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn environment_variables_keep_their_names() {
    let (quoted, mut lines) = (format!("\"{PREFIX}"), Lines::new());
    let packages = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).unwrap();
    for source in packages.map(|it| it.unwrap().path().join("src")).filter(|it| it.is_dir()) {
        let files = files_in(&source);
        for text in files.iter().filter_map(|file| fs::read_to_string(file).ok()) {
            let literals = text.split(&quoted).skip(1).filter_map(|rest| Some(rest.split_once('"')?.0));
            let names = literals
                .filter(|it| !it.is_empty() && it.chars().all(|it| it.is_ascii_uppercase() || it == '_'));
            let names =
                names.map(|name| format!("{PREFIX}{name}")).filter(|it| !UNPROMISED.contains(&it.as_str()));
            lines.extend(names.map(|name| format!("the code names {name}")));
        }
    }

    let story = Story::new();
    let dump = format!("env > {}; sh bench.sh", story.sandbox.path("variables").display());
    story.sandbox.write("stepwatch.toml", &format!("[lab]\nmeasure = '{dump}'\nconfig = {{ os = 'linux' }}"));
    story.sandbox.write("bench.yaml", &format!("command: [sh, -c, '{dump}']"));
    for (command, flags) in [("versus", "main~1 main --benchmark parse"), ("run", "bench.yaml")] {
        story.ends(&format!("{command} {flags} --runs 2"), 0);
        let given = story.sandbox.read("variables");
        let names = given.lines().filter_map(|line| Some(line.split_once('=')?.0));
        let is_inherited = |name: &str| story.forge.environment().iter().any(|it| it.0 == name);
        lines.extend(
            names
                .filter(|it| it.starts_with(PREFIX) && !is_inherited(it))
                .map(|name| format!("{command} sets {name}")),
        );
    }
    assert_kept("variables", &lines);
}
