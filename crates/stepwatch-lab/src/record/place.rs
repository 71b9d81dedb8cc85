//! Where results go, and what may be replaced there.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{RecordError, journal, refused, table};
use crate::bench::remove;

pub(super) const LOCK: &str = "lock";
/// In the folder. An attempt that is to replace earlier results lives here until one of its runs succeeds.
pub(super) const PENDING: &str = "overwrite.pending";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    New,
    Resume,
    Overwrite,
}

/// The folder for all that belongs to a table.
pub fn folder_of(table: &Path) -> PathBuf {
    let mut folder = table.as_os_str().to_owned();
    folder.push(".runs");
    folder.into()
}

/// `bench-1.csv` beside `bench.yaml`, or the next number. Only a new start passes over the newest.
pub fn default_table(benchfile: &Path, start: Start) -> PathBuf {
    let stem = benchfile.file_stem().unwrap_or_default().to_string_lossy();
    let numbered = |number: u64| benchfile.with_file_name(format!("{stem}-{number}.csv"));
    let number_of = |entry: fs::DirEntry| -> Option<u32> {
        let name = entry.file_name().into_string().ok()?;
        name.strip_prefix(&*stem)?
            .strip_prefix('-')?
            .trim_end_matches(".runs")
            .strip_suffix(".csv")?
            .parse()
            .ok()
    };
    let beside = benchfile.with_file_name(".");
    let newest =
        fs::read_dir(beside).into_iter().flatten().flatten().filter_map(number_of).max().map_or(1, u64::from);
    let is_taken = |path: &Path| check(path, &folder_of(path), Start::New).is_err();
    numbered(newest + u64::from(start == Start::New && is_taken(&numbered(newest))))
}

pub(super) fn check(path: &Path, folder: &Path, start: Start) -> Result<(), RecordError> {
    let found = fs::symlink_metadata(path).ok();
    let ends_like_folder =
        path.to_string_lossy().ends_with(std::path::is_separator) || path.file_name().is_none();
    if found.as_ref().is_some_and(|it| !it.is_file()) || path == Path::new("-") || ends_like_folder {
        return Err(refused(path, "results need an ordinary file; give `--out` a name such as results.csv"));
    }
    let has_journal = folder.join(journal::NAME).is_file();
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    if !has_journal && entries.any(|entry| entry.file_name() != LOCK && entry.file_name() != PENDING) {
        return Err(refused(
            folder,
            "this folder is not one of stepwatch's; move it, or give another `--out`",
        ));
    }
    if has_table(path) && !is_ours(path) {
        return Err(refused(
            path,
            "this file was not written by `stepwatch run`; move it, or give another `--out`",
        ));
    }
    match start {
        Start::Resume if !has_journal => {
            Err(refused(path, "there is nothing to resume; leave out `--resume`"))
        }
        Start::New if holds_results(path, folder) => Err(refused(
            path,
            "holds earlier results; add `--resume` to go on with them or `--overwrite` to replace them, or give \
             another `--out`",
        )),
        _ => Ok(()),
    }
}

fn has_table(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() > 0)
}

/// An attempt in which nothing succeeded is not worth protecting.
pub(super) fn holds_results(path: &Path, folder: &Path) -> bool {
    has_table(path)
        || journal::read(&folder.join(journal::NAME))
            .is_ok_and(|it| it.runs.iter().any(|run| run.outcome.is_ok()))
}

fn is_ours(path: &Path) -> bool {
    let mut start = [0; table::FIRST_COLUMNS.len()];
    let is_read = fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && start == table::FIRST_COLUMNS.as_bytes()
}

/// The journal stays, to be replaced next: without it the folder would no longer be known as ours.
pub(super) fn clear(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if ![LOCK, PENDING, journal::NAME].iter().any(|&name| entry.file_name() == name) {
            remove(&entry.path())?;
        }
    }
    Ok(())
}

/// Puts the pending attempt's files in the place of the earlier one's.
pub(super) fn promote(folder: &Path) -> io::Result<()> {
    clear(folder)?;
    let pending = folder.join(PENDING);
    for entry in fs::read_dir(&pending)?.collect::<io::Result<Vec<_>>>()? {
        fs::rename(entry.path(), folder.join(entry.file_name()))?;
    }
    fs::remove_dir(pending)
}
