//! The files of a repository that are its own: not ignored, hidden, vendored or in a submodule.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

const FOREIGN_FOLDERS: [&str; 9] = [
    "node_modules",
    "vendor",
    "third_party",
    "third-party",
    "external",
    "extern",
    "_deps",
    "target",
    "site-packages",
];
const MOST_DEPTH: usize = 10;
/// What names a harness stands near the start of a file.
const MOST_BYTES: u64 = 1 << 20;

pub(super) struct Tree {
    pub root: PathBuf,
    /// From the root, with forward slashes, and the shallowest first.
    paths: Vec<String>,
}

impl Tree {
    pub fn read(root: &Path) -> Self {
        let is_own = |entry: &DirEntry| {
            let is_foreign = FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name);
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            entry.depth() == 0 || !is_folder || !(is_foreign || entry.path().join(".git").exists())
        };
        let entries =
            WalkBuilder::new(root).max_depth(Some(MOST_DEPTH)).filter_entry(is_own).build().flatten();
        let mut paths: Vec<String> = entries
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
            .filter_map(|entry| {
                let names = entry.path().strip_prefix(root).ok()?.iter().map(|name| name.to_str());
                Some(names.collect::<Option<Vec<_>>>()?.join("/"))
            })
            .filter(|path| !path.contains(char::is_control))
            .collect();
        paths.sort_by_cached_key(|path| (depth(path), path.clone()));
        Self { root: root.into(), paths }
    }

    /// The paths whose last part fits.
    pub fn named(&self, fits: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str).filter(move |path| fits(name_of(path)))
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// A file that cannot be read is empty.
    pub fn text(&self, path: &str) -> String {
        let mut bytes = Vec::new();
        let _ =
            File::open(self.root.join(path)).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n")
    }

    /// The file of this name beside `path`, or in the nearest folder above.
    pub fn nearest(&self, path: &str, name: &str) -> Option<String> {
        let folders = path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""]);
        folders.map(|folder| format!("{folder}{name}")).find(|path| self.has(path))
    }
}

pub(super) fn depth(path: &str) -> usize {
    path.matches('/').count()
}

pub(super) fn name_of(path: &str) -> &str {
    &path[folder_of(path).len()..]
}

/// With its final slash, so that of a file at the root is empty.
pub(super) fn folder_of(path: &str) -> &str {
    path.rfind('/').map_or("", |at| &path[..=at])
}
