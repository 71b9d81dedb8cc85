//! Which files of a folder are read, and which two make a pair.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::{Error, native, open};

const JIT_EXTENSION: &str = ".dasm";
const OTHER_EXTENSIONS: [&str; 2] = [".asm", "-asm.md"];
/// globset panics where a pattern's automaton is too large.
const LONGEST_PATTERN: usize = 10_000;

#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub is_recursive: bool,
    /// By default `.dasm`; where there is no such file, BenchmarkDotNet's listings and binaries.
    pub extension: Option<String>,
    /// A pattern for the name before the extension.
    pub filter: Option<String>,
}

/// Paths by their names within a folder, which have `/` on every system.
pub(crate) type Files = BTreeMap<String, PathBuf>;

pub(crate) fn is_folder(path: &Path) -> Result<bool, Error> {
    if path == Path::new("-") {
        return Ok(false);
    }
    fs::metadata(path).map(|it| it.is_dir()).map_err(|error| Error::unreadable(path, &error))
}

pub(crate) fn is_binary(path: &Path) -> bool {
    File::open(path).and_then(open::head_of).is_ok_and(|it| native::is_native(&it))
}

pub(crate) fn name_of(path: &Path) -> String {
    let whole =
        if path.file_name().is_some() { path.into() } else { path.canonicalize().unwrap_or_default() };
    whole.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Only `*` and `?` are special, since names of methods are full of brackets.
pub(crate) fn wildcard(pattern: &str) -> Result<GlobMatcher, Error> {
    let refused = |problem: String| Error::new(Path::new("a pattern"), problem);
    if pattern.len() > LONGEST_PATTERN {
        return Err(refused(format!("has more than {LONGEST_PATTERN} bytes; use `*` for a part")));
    }
    let mut glob = String::new();
    for character in pattern.chars() {
        match character {
            '*' if glob.ends_with('*') => {}
            '*' | '?' => glob.push(character),
            _ => glob += &globset::escape(&character.to_string()),
        }
    }
    let glob = GlobBuilder::new(&glob).backslash_escape(false).build();
    Ok(glob.map_err(|error| refused(error.to_string()))?.compile_matcher())
}

impl Selection {
    /// The files to read, and the others.
    pub(crate) fn of(&self, folder: &Path) -> Result<[Files; 2], Error> {
        let mut all = Files::new();
        walk(folder, "", self.is_recursive, &mut all)?;
        let has = |name: &str, extension: &str| stem(name, extension).is_some();
        let jit = all.keys().any(|name| has(name, JIT_EXTENSION)).then_some(JIT_EXTENSION);
        let extension = self.extension.as_deref().or(jit);
        let filter = self.filter.as_deref().map(wildcard).transpose()?;
        let is_chosen = |(name, path): &(String, PathBuf)| {
            let name = name.rsplit('/').next().unwrap_or(name);
            let of_binary = || is_binary(path).then(|| name.split('.').next().unwrap_or(name));
            let stem = match extension {
                Some(extension) => stem(name, extension),
                None => OTHER_EXTENSIONS.iter().find_map(|it| stem(name, it)).or_else(of_binary),
            };
            stem.is_some_and(|stem| filter.as_ref().is_none_or(|it| it.is_match(stem)))
        };
        let (mut chosen, others): (Files, Files) = all.into_iter().partition(is_chosen);
        // `libz.so` leads to `libz.so.1.3`. The shorter name sorts first, and outlasts a new version.
        let mut seen = HashSet::new();
        chosen.retain(|_, path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
        if chosen.is_empty() {
            return Err(Error::new(folder, self.nothing_chosen(extension)));
        }
        Ok([chosen, others])
    }

    fn nothing_chosen(&self, extension: Option<&str>) -> String {
        let what = extension
            .map_or(".dasm or .asm listing, and no ELF or Mach-O file".into(), |it| format!("{it} file"));
        let filter =
            self.filter.as_ref().map(|it| format!(" whose whole name before the extension is `{it}`"));
        let deeper = if self.is_recursive { "" } else { ", and --recursive looks in subfolders" };
        format!("holds no {what}{}; --file-extension picks other files{deeper}", filter.unwrap_or_default())
    }
}

/// The name before the extension, which `.gz` may follow.
fn stem<'a>(name: &'a str, extension: &str) -> Option<&'a str> {
    let before = |name: &'a str| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        end.eq_ignore_ascii_case(extension).then(|| stem.strip_suffix('.').unwrap_or(stem))
    };
    before(name).or_else(|| before(name.strip_suffix(".gz")?))
}

fn walk(folder: &Path, prefix: &str, is_recursive: bool, files: &mut Files) -> Result<(), Error> {
    let unreadable = |error| Error::unreadable(folder, &error);
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        // Such as `.git`, and the `._` files that macOS puts beside others.
        if name.starts_with('.') {
            continue;
        }
        if path.is_file() {
            files.insert(format!("{prefix}{name}"), path);
        } else if is_recursive && entry.file_type().map_err(unreadable)?.is_dir() {
            walk(&path, &format!("{prefix}{name}/"), true, files)?;
        }
    }
    Ok(())
}

pub(crate) fn have_same_bytes(paths: [&Path; 2]) -> io::Result<bool> {
    let [mut one, mut other] = [File::open(paths[0])?, File::open(paths[1])?].map(BufReader::new);
    if one.get_ref().metadata()?.len() != other.get_ref().metadata()?.len() {
        return Ok(false);
    }
    loop {
        let (ones, others) = (one.fill_buf()?, other.fill_buf()?);
        let length = ones.len().min(others.len());
        if length == 0 || ones[..length] != others[..length] {
            return Ok(length == 0);
        }
        one.consume(length);
        other.consume(length);
    }
}
