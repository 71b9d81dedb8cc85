//! Finds seeds in the repository: its fixtures, examples and docs, and `fuzz/seeds` for what has none of those.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const LONGEST_WORD: usize = 40;

pub fn located(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A file, or all below a folder in the order of their names.
pub fn files(path: &str) -> Vec<Vec<u8>> {
    let Ok(entries) = fs::read_dir(located(path)) else {
        return vec![fs::read(located(path)).unwrap_or_else(|error| panic!("{path}: {error}"))];
    };
    let names: BTreeSet<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    names.iter().flat_map(|name| files(&format!("{path}/{}", name.display()))).collect()
}

pub fn texts(path: &str) -> Vec<String> {
    files(path).iter().map(|file| String::from_utf8_lossy(file).replace("\r\n", "\n")).collect()
}

/// The fenced blocks of a page that are in one language.
pub fn blocks(path: &str, language: &str) -> Vec<Vec<u8>> {
    let (pages, opening) = (texts(path), format!("```{language}\n"));
    let starts = pages.iter().flat_map(|page| page.split(&opening).skip(1));
    starts.filter_map(|rest| Some(rest.split_once("```")?.0.into())).collect()
}

/// The short string literals and field names of source files, near enough.
pub fn literals(sources: &[&str]) -> Vec<String> {
    let texts: Vec<_> = sources.iter().flat_map(|path| texts(&format!("crates/stepwatch-{path}"))).collect();
    let lines = || texts.iter().flat_map(|text| text.lines());
    let quoted = lines().flat_map(|line| line.split('"').skip(1).step_by(2));
    let fields = lines().filter_map(|line| line.strip_suffix(',')?.split_once(": ")?.0.rsplit(' ').next());
    let words: BTreeSet<_> = quoted.chain(fields).filter(|word| word.len() <= LONGEST_WORD).collect();
    words.into_iter().map(str::to_owned).collect()
}
