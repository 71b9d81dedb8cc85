//! Vitest's benchmarks.

use super::Found;
use crate::setup::recipe::{Recipe, Toolchain, quoted, shell};
use crate::setup::tree::{Tree, folder_of};

/// Each lock file, and what installs from it.
const INSTALLERS: [(&str, &str); 3] = [
    ("package-lock.json", "npm ci"),
    ("pnpm-lock.yaml", "npx --yes pnpm install --frozen-lockfile"),
    ("yarn.lock", "npx --yes corepack yarn install"),
];

pub(super) fn vitest(tree: &Tree) -> Found {
    let benchmarks: Vec<&str> =
        tree.named(|name| name.contains(".bench.") || name.contains(".benchmark.")).collect();
    let has_benchmarks = |path: &str| benchmarks.iter().any(|it| it.starts_with(folder_of(path)));
    let mut manifests = tree.named(|name| name == "package.json");
    let file = manifests.find(|path| has_benchmarks(path) && tree.text(path).contains("\"vitest\""))?;
    let locked =
        INSTALLERS.iter().find_map(|&(lock, installer)| Some((tree.nearest(file, lock)?, installer)));
    let (lock, installer) = locked.unwrap_or((file.into(), "npm install"));
    let beside = |path: &str, command: &str| match folder_of(path) {
        "" => shell(command.into()),
        folder => shell(format!("cd {} && {command}", quoted(&format!("./{folder}")))),
    };
    let results = "node_modules/.cache/vitest-bench.json";
    let recipe = Recipe {
        build: beside(&lock, installer),
        measure: beside(file, &format!("npx vitest bench --run --outputJson {results}")),
        results: Some(format!("{}{results}", folder_of(file))),
        toolchain: Toolchain::Node,
        ..Recipe::default()
    };
    Some((file.into(), recipe))
}
