//! An input as files, which is how most parsers take it.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// Stands between the files of an input that has several.
pub const SEPARATOR: &[u8] = b"\n%%\n";

/// Never empty.
pub fn parts(mut input: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(end) = memchr::memmem::find(input, SEPARATOR) {
        parts.push(&input[..end]);
        input = &input[end + SEPARATOR.len()..];
    }
    parts.push(input);
    parts
}

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Gives each name a part of the input, while there are any.
    pub fn write_parts(&self, names: &[&str], input: &[u8]) {
        names.iter().zip(parts(input)).for_each(|(name, part)| drop(self.write(name, part)));
    }
}
