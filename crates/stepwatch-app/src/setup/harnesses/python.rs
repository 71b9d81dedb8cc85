//! asv and pytest-benchmark.

use std::collections::BTreeSet;

use toml::{Table, Value};

use super::{Found, between, without_comments};
use crate::setup::recipe::{Recipe, Toolchain, quoted, shell, words};
use crate::setup::tree::{Tree, folder_of, name_of};

/// Hosted runners have a new name for each job, and asv would start new series for each.
const MACHINE: &str = "ci";
/// Each checkout has its own, or the commit that was installed last would be measured for all.
const ENVIRONMENT: &str = ".stepwatch/venv";

pub(super) fn asv(tree: &Tree) -> Found {
    let file = tree.named(|name| matches!(name, "asv.conf.json" | "asv.conf.jsonc")).next()?;
    let text = tree.text(file);
    let text: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let setting = |key: &str| between(text.split_once(&format!("\"{key}\""))?.1, "\"", "\"");
    let results = setting("results_dir").unwrap_or("results").trim_start_matches("./");
    let results = format!("{}{results}", folder_of(file));
    let mut run = format!("asv run --machine {MACHINE} --record-samples --show-stderr");
    if file != name_of(file) {
        run += &format!(" --config {}", quoted(file));
    }
    let manager = setting("environment_type").filter(|kind| !matches!(*kind, "virtualenv" | "existing"));
    let mut notes = Vec::from_iter(
        manager.map(|it| format!("asv makes its environments with {it}; add a step that installs it")),
    );
    if setting("repo").is_some_and(|repo| repo.contains(':')) {
        notes.push(format!(
            "{file} measures a repository by its address, which must have each commit of this one; set its `repo` to a \
             path if it is this one, and else see \"Benchmarks in another repository\" in the manual"
        ));
    }
    let recipe = Recipe {
        build: words([&["asv", "machine", "--yes", "--machine", MACHINE][..]]),
        measure: shell(format!(r#"{run} --bench "$STEPWATCH_FILTER" "$STEPWATCH_COMMIT^!""#)),
        config: Some(("machine", MACHINE)),
        toolchain: python(
            tree,
            file,
            text.split_once("\"pythons\"").and_then(|(_, it)| between(it, "\"", "\"")),
        ),
        pip_packages: Some("asv virtualenv"),
        remark: Some(
            "asv's machine is `ci`, in three places below. To go on with the series of a machine that has a history,\n\
             measure on that machine and use its name.",
        ),
        history: tree.has(&format!("{results}/benchmarks.json")).then(|| results.clone()),
        results: Some(results),
        notes,
        ..Recipe::default()
    };
    Some((file.into(), recipe))
}

pub(super) fn pytest_benchmark(tree: &Tree) -> Found {
    let lists_packages = |name: &str| {
        matches!(name, "pyproject.toml" | "setup.py" | "setup.cfg" | "tox.ini" | "noxfile.py" | "Pipfile")
            || name.ends_with(".txt")
    };
    let is_prose = |path: &str| path.ends_with(".txt") && !path.contains("requirements");
    let file = tree
        .named(lists_packages)
        .find(|path| !is_prose(path) && names_plugin(&without_comments(&tree.text(path), "#", "\n")))?;
    let project = ["pyproject.toml", "setup.py"].into_iter().find_map(|name| tree.nearest(file, name));
    let project = project.filter(|path| {
        let text = tree.text(path);
        path.ends_with(".py") || ["[project]", "[build-system]"].iter().any(|table| text.contains(table))
    });
    let folder = project.as_deref().map_or("", folder_of);

    let mut packages = String::from("pytest pytest-benchmark");
    let manifest = Value::Table(tree.text(file).parse::<Table>().unwrap_or_default());
    let list_with_plugin = |lists: Option<&Value>| {
        let has_plugin = |list: &Value| names_plugin(&list.to_string());
        lists?.as_table()?.iter().find(|(_, list)| has_plugin(list)).map(|(name, _)| name.clone())
    };
    if project.is_some() {
        let extra = list_with_plugin(manifest.get("project").and_then(|it| it.get("optional-dependencies")));
        let extra = extra.map(|extra| format!("[{extra}]")).unwrap_or_default();
        packages += &format!(" {}", quoted(&format!("./{folder}{extra}")));
    }
    let pip = format!("{ENVIRONMENT}/bin/python -m pip install --quiet");
    let mut build = format!("python3 -m venv {ENVIRONMENT}");
    if file.ends_with(".txt") {
        packages += &format!(" -r {}", quoted(file));
    } else if let Some(group) = list_with_plugin(manifest.get("dependency-groups")) {
        build += &format!(" && {pip} 'pip>=25.1'");
        packages += &format!(" --group {}", quoted(&format!("{file}:{group}")));
    }
    let (program, results) = (format!("{ENVIRONMENT}/bin/python"), ".stepwatch/pytest-benchmark.json");
    let tests = &places_with_benchmarks(tree, folder);
    let recipe = Recipe {
        build: shell(format!("{build} && {pip} {packages}")),
        measure: words([
            &[&*program, "-m", "pytest", "--benchmark-only", "--benchmark-json", results][..],
            tests,
        ]),
        results: Some(results.into()),
        toolchain: python(tree, file, None),
        ..Recipe::default()
    };
    Some((file.into(), recipe))
}

/// Other tests may need packages that are not installed. A folder that is for benchmarks is named whole, for those to come.
fn places_with_benchmarks<'a>(tree: &'a Tree, project: &str) -> Vec<&'a str> {
    let takes_fixture = |path: &&str| {
        let text = tree.text(path);
        let uses = ["benchmark(", "benchmark.pedantic(", "@benchmark\n", "mark.benchmark"];
        path.starts_with(project) && text.contains("def test") && uses.iter().any(|it| text.contains(it))
    };
    let place = |path: &'a str| {
        let folder = folder_of(path);
        if ["bench", "perf"].iter().any(|word| folder[project.len()..].contains(word)) {
            folder
        } else {
            path
        }
    };
    let files = tree.named(|name| name.ends_with(".py")).filter(takes_fixture);
    files.map(place).collect::<BTreeSet<_>>().into_iter().collect()
}

fn python(tree: &Tree, file: &str, asked: Option<&str>) -> Toolchain {
    let pinned = tree.nearest(file, ".python-version").map(|path| tree.text(&path));
    let is_version =
        |it: &&str| it.starts_with("3.") && it.chars().all(|it| it.is_ascii_digit() || it == '.');
    Toolchain::Python(
        asked.into_iter().chain(pinned.as_deref()).map(str::trim).find(is_version).map(Into::into),
    )
}

fn names_plugin(text: &str) -> bool {
    text.to_lowercase().replace('_', "-").contains("pytest-benchmark")
}
