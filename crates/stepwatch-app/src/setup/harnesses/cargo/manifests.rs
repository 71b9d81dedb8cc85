//! A repository's `Cargo.toml` files, and which of them the workspace at its root has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use toml::{Table, Value};

use crate::setup::tree::{Tree, folder_of};

const FILE: &str = "Cargo.toml";
/// No folder's path is this long, and globset recurses into what a pattern nests.
const LONGEST_PATTERN: usize = 1024;

/// Each with its path, and the shallowest first.
pub(super) struct Manifests<'a>(Vec<(&'a str, Value)>);

impl<'a> Manifests<'a> {
    pub fn read(tree: &'a Tree) -> Self {
        let parsed = |path| Some((path, Value::Table(tree.text(path).parse().ok()?)));
        Self(tree.named(|name| name == FILE).filter_map(parsed).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &Value)> {
        self.0.iter().map(|(path, table)| (*path, table))
    }

    pub fn workspace(&self) -> Option<&Value> {
        self.iter().find(|&(path, _)| path == FILE)?.1.get("workspace")
    }

    /// Those that `--package` reaches from the root: its own, the listed ones, and all that those depend on by path.
    pub fn members(&self) -> BTreeSet<&'a str> {
        let Some(workspace) = self.workspace() else { return BTreeSet::new() };
        let [listed, excluded] = ["members", "exclude"].map(|key| {
            let texts = workspace.get(key).and_then(Value::as_array).into_iter().flatten();
            texts.filter_map(|it| resolved("", it.as_str()?)).collect::<Vec<_>>()
        });
        // Cargo takes no pattern here, but whole folders.
        let is_in = |list: &[String], folder: &str| list.iter().any(|it| Path::new(folder).starts_with(it));
        let mut candidates: BTreeMap<&str, _> =
            self.iter().map(|it| (folder_of(it.0).trim_end_matches('/'), it)).collect();
        candidates.retain(|folder, (_, table)| {
            let is_excluded = is_in(&excluded, folder) && !is_in(&listed, folder);
            folder.is_empty() || !is_excluded && table.get("workspace").is_none()
        });

        let mut due = vec![String::new()];
        for pattern in listed.iter().filter_map(|it| pattern(it)) {
            due.extend(candidates.keys().filter(|it| pattern.is_match(it)).map(|&it| it.to_owned()));
        }
        let mut members = BTreeSet::new();
        while let Some(folder) = due.pop() {
            let Some((path, table)) = candidates.remove(&*folder) else { continue };
            members.insert(path);
            let all = dependencies(table, &["dependencies", "dev-dependencies", "build-dependencies"]);
            due.extend(all.filter_map(|(name, it)| match it.get("workspace") {
                Some(_) => resolved("", workspace.get("dependencies")?.get(name)?.get("path")?.as_str()?),
                None => resolved(&folder, it.get("path")?.as_str()?),
            }));
        }
        members
    }
}

/// Those in the tables named `kinds`, for any target.
pub(super) fn dependencies<'a>(
    manifest: &'a Value,
    kinds: &'a [&str],
) -> impl Iterator<Item = (&'a String, &'a Value)> {
    let of_targets = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let places = [manifest].into_iter().chain(of_targets);
    places.flat_map(|it| kinds.iter().filter_map(|kind| it.get(kind)?.as_table())).flatten()
}

/// `path` as seen from the root and not from `folder`, unless it leads out of the repository.
fn resolved(folder: &str, path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in folder.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    (!path.starts_with('/')).then(|| names.join("/"))
}

/// A set, since globset panics where a single pattern cannot be compiled.
fn pattern(text: &str) -> Option<GlobSet> {
    if text.len() > LONGEST_PATTERN {
        return None;
    }
    GlobSet::new([GlobBuilder::new(text).literal_separator(true).build().ok()?]).ok()
}
