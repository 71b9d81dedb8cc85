//! Recognises a repository's harness. Each one gives the file that shows it, and its recipe.

mod cargo;
mod cmake;
mod dotnet;
mod go;
mod java;
mod node;
mod python;

use super::recipe::Recipe;
use super::tree::{Tree, depth};
use super::{SetupError, SetupOptions};

type Found = Option<(String, Recipe)>;

/// A harness's name, and the file that shows it.
pub type Recognised = (&'static str, String);

struct Harness {
    /// As `--format` calls its output.
    name: &'static str,
    recognise: fn(&Tree) -> Found,
}

const HARNESSES: [Harness; 9] = [
    Harness { name: "criterion", recognise: cargo::criterion },
    Harness { name: "divan", recognise: cargo::divan },
    Harness { name: "go", recognise: go::testing },
    Harness { name: "asv", recognise: python::asv },
    Harness { name: "pytest-benchmark", recognise: python::pytest_benchmark },
    Harness { name: "benchmarkdotnet", recognise: dotnet::benchmarkdotnet },
    Harness { name: "google-benchmark", recognise: cmake::google_benchmark },
    Harness { name: "jmh", recognise: java::jmh },
    Harness { name: "vitest", recognise: node::vitest },
];

pub fn harness_names() -> [&'static str; HARNESSES.len()] {
    HARNESSES.map(|harness| harness.name)
}

/// Of several, the one nearest the root is taken for the project's own.
pub(super) fn choose(
    tree: &Tree,
    options: &SetupOptions,
) -> Result<(Option<Recognised>, Recipe), SetupError> {
    if options.measure.is_some() {
        let results = options.results.as_ref().map(|path| path.to_string_lossy().into_owned());
        let (build, measure) = (options.build.clone(), options.measure.clone());
        return Ok((None, Recipe { build, measure, results, ..Recipe::default() }));
    }
    let wanted = HARNESSES.iter().filter(|it| options.harness.as_ref().is_none_or(|name| name == it.name));
    let mut found: Vec<_> = wanted.filter_map(|it| Some((it.name, (it.recognise)(tree)?))).collect();
    found.sort_by_key(|(_, (file, _))| depth(file));
    let mut found = found.into_iter();
    let Some((name, (file, mut recipe))) = found.next() else {
        let sought = options.harness.clone().unwrap_or_else(|| harness_names().join(", "));
        return Err(SetupError::Refused(format!(
            "found no benchmarks here (looked for {sought}); name the command that runs yours, as in `stepwatch \
             init --build make -- ./bench`"
        )));
    };
    let others = found.filter(|(_, (_, other))| other.measure != recipe.measure);
    let others =
        others.map(|(other, (file, _))| format!("{file} shows {other} too; `--harness {other}` takes that"));
    recipe.notes.extend(others.collect::<Vec<_>>());
    Ok((Some((name, file)), recipe))
}

/// What stands between the first `start` and the next `end`.
fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// Drops all from each `start` to the next `end`.
fn without_comments(text: &str, start: &str, end: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, comment)) = rest.split_once(start) {
        kept.extend([before, "\n"]);
        rest = comment.split_once(end).map_or("", |(_, after)| after);
    }
    kept + rest
}
