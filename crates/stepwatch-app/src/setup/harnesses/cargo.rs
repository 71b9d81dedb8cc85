//! Criterion and Divan, which `cargo bench` runs.

use toml::{Table, Value};

use super::Found;
use crate::setup::recipe::{Recipe, Toolchain, words};
use crate::setup::tree::{Tree, folder_of};

struct Package {
    manifest: String,
    name: String,
    /// Without them cargo passes over a benchmark in silence.
    features: Vec<String>,
}

pub(super) fn criterion(tree: &Tree) -> Found {
    cargo_bench(tree, &["criterion", "criterion2", "codspeed-criterion-compat"])
}

pub(super) fn divan(tree: &Tree) -> Found {
    cargo_bench(tree, &["divan", "codspeed-divan-compat"])
}

fn cargo_bench(tree: &Tree, crates: &[&str]) -> Found {
    let manifests = tree.named(|name| name == "Cargo.toml");
    let packages: Vec<Package> = manifests.filter_map(|manifest| package(tree, manifest, crates)).collect();
    let (first, workspace) =
        (packages.first()?, tree.text("Cargo.toml").parse::<Table>().unwrap_or_default());
    let members: Vec<&Package> = packages.iter().filter(|it| is_member(tree, it, &workspace)).collect();

    // With a folder that cargo's own settings share out, the last build would be measured for every commit.
    let mut selection = vec!["--target-dir=target".to_owned()];
    let chosen = if members.len() > 1 {
        selection.extend(members.iter().map(|it| format!("--package={}", it.name)));
        members
    } else {
        if first.manifest != "Cargo.toml" || workspace.contains_key("workspace") {
            selection.push(match &members[..] {
                [only] if only.manifest == first.manifest => format!("--package={}", first.name),
                _ => format!("--manifest-path={}", first.manifest),
            });
        }
        vec![first]
    };
    let features =
        chosen.iter().flat_map(|it| it.features.iter().map(|feature| format!("{}/{feature}", it.name)));
    let features = features.collect::<Vec<_>>().join(",");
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

fn package(tree: &Tree, manifest: &str, crates: &[&str]) -> Option<Package> {
    let table = Value::Table(tree.text(manifest).parse().ok()?);
    let of_targets = table.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let lists = [&table].into_iter().chain(of_targets).flat_map(|it| {
        ["dependencies", "dev-dependencies"].into_iter().filter_map(|key| it.get(key)?.as_table())
    });
    let mut dependencies =
        lists.flatten().map(|(name, it)| it.get("package").and_then(Value::as_str).unwrap_or(name));
    // Both harnesses need a `[[bench]]`, to turn cargo's own off.
    let benches =
        table.get("bench")?.as_array().filter(|_| dependencies.any(|name| crates.contains(&name)))?;
    let required = benches.iter().filter_map(|bench| bench.get("required-features")?.as_array()).flatten();
    let mut features: Vec<String> = required.filter_map(|it| Some(it.as_str()?.to_owned())).collect();
    features.sort();
    features.dedup();
    Some(Package {
        manifest: manifest.into(),
        name: table.get("package")?.get("name")?.as_str()?.into(),
        features,
    })
}

/// Whether `--package` at the root reaches it.
fn is_member(tree: &Tree, package: &Package, root: &Table) -> bool {
    let Some(workspace) = root.get("workspace") else { return false };
    let folder = folder_of(&package.manifest).trim_end_matches('/');
    let lists = |key: &str| {
        let patterns =
            workspace.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
        let glob = |it: &str| globset::Glob::new(it.trim_start_matches("./").trim_end_matches('/')).ok();
        patterns.filter_map(glob).any(|glob| glob.compile_matcher().is_match(folder))
    };
    let has_own =
        || tree.text(&package.manifest).parse::<Table>().is_ok_and(|it| it.contains_key("workspace"));
    folder.is_empty() || lists("members") && !lists("exclude") && !has_own()
}
