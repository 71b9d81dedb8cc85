//! Criterion and Divan, which `cargo bench` runs.

mod manifests;

use std::collections::BTreeSet;

use toml::Value;

use self::manifests::{Manifests, dependencies};
use super::Found;
use crate::setup::recipe::{Recipe, Toolchain, words};
use crate::setup::tree::Tree;

struct Package {
    manifest: String,
    name: String,
    /// As `--features` takes them. Without them cargo passes over a benchmark in silence.
    features: Vec<String>,
}

pub(super) fn criterion(tree: &Tree) -> Found {
    cargo_bench(tree, &["criterion", "criterion2", "codspeed-criterion-compat"])
}

pub(super) fn divan(tree: &Tree) -> Found {
    cargo_bench(tree, &["divan", "codspeed-divan-compat"])
}

fn cargo_bench(tree: &Tree, crates: &[&str]) -> Found {
    let manifests = Manifests::read(tree);
    let packages: Vec<Package> =
        manifests.iter().filter_map(|(path, table)| package(path, table, crates)).collect();
    let (first, members) = (packages.first()?, manifests.members());
    let members: Vec<&Package> = packages.iter().filter(|it| members.contains(&*it.manifest)).collect();

    // With a folder that cargo's own settings share out, the last build would be measured for every commit.
    let mut selection = vec!["--target-dir=target".to_owned()];
    let chosen = if members.len() > 1 {
        selection.extend(members.iter().map(|it| format!("--package={}", it.name)));
        members
    } else {
        if first.manifest != "Cargo.toml" || manifests.workspace().is_some() {
            selection.push(match &members[..] {
                [only] if only.manifest == first.manifest => format!("--package={}", first.name),
                _ => format!("--manifest-path={}", first.manifest),
            });
        }
        vec![first]
    };
    let features: BTreeSet<&str> = chosen.iter().flat_map(|it| &it.features).map(String::as_str).collect();
    let features = Vec::from_iter(features).join(",");
    selection.extend((!features.is_empty()).then(|| format!("--features={features}")));

    let selection: Vec<&str> = selection.iter().map(String::as_str).collect();
    let left_out = packages.iter().filter(|it| chosen.iter().all(|chosen| chosen.manifest != it.manifest));
    let recipe = Recipe {
        build: words([&["cargo", "bench", "--no-run"][..], &selection]),
        measure: words([&["cargo", "bench"][..], &selection, &["--", "{filter}"]]),
        toolchain: Toolchain::Rust,
        notes: left_out
            .map(|it| format!("{} is in another workspace, and is not measured", it.manifest))
            .collect(),
        ..Recipe::default()
    };
    Some((chosen[0].manifest.clone(), recipe))
}

fn package(manifest: &str, table: &Value, crates: &[&str]) -> Option<Package> {
    let mut used = dependencies(table, &["dependencies", "dev-dependencies"])
        .map(|(name, it)| it.get("package").and_then(Value::as_str).unwrap_or(name));
    // Both harnesses need a `[[bench]]`, to turn cargo's own off.
    let benches = table.get("bench")?.as_array().filter(|_| used.any(|name| crates.contains(&name)))?;
    let name = table.get("package")?.get("name")?.as_str()?;
    let required = benches.iter().filter_map(|bench| bench.get("required-features")?.as_array()).flatten();
    // That of a dependency names its crate already.
    let in_full = |it: &str| if it.contains('/') { it.into() } else { format!("{name}/{it}") };
    let features = required.filter_map(Value::as_str).map(in_full).collect();
    Some(Package { manifest: manifest.into(), name: name.into(), features })
}
