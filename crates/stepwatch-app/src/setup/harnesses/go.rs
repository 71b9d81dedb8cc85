//! Go's own benchmarks.

use super::Found;
use crate::setup::recipe::{Recipe, Toolchain, words};
use crate::setup::tree::{Tree, folder_of};

pub(super) fn testing(tree: &Tree) -> Found {
    let has_benchmark = |path: &&str| tree.text(path).lines().any(|line| line.starts_with("func Benchmark"));
    let mut tests = tree.named(|name| name.ends_with("_test.go")).filter(has_benchmark);
    let module = tests.find_map(|test| tree.nearest(test, "go.mod"))?;
    let folder = folder_of(&module);
    let go: &[&str] = if folder.is_empty() { &["go", "test"] } else { &["go", "-C", folder, "test"] };
    let recipe = Recipe {
        build: words([go, &["-run", "^$", "./..."]]),
        measure: words([go, &["-run", "^$", "-bench", "{filter}", "-benchmem", "./..."]]),
        toolchain: Toolchain::Go(module.clone()),
        ..Recipe::default()
    };
    Some((module, recipe))
}
