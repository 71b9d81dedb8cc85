//! The folder that holds one clone's builds, within a bound on their size.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use fs4::fs_std::FileExt;
use stepwatch_git::Repository;
use stepwatch_lab::process::Interrupt;

use super::{Error, Result, Watcher, digest};

const BUILDS: &str = "builds";
/// Beside a worktree, a file with this extension holds its size, and says that its build was finished.
const FINISHED: &str = "built";

pub(super) struct Shelf {
    pub folder: PathBuf,
    /// The name and size of each build, the least recently used first.
    builds: Vec<(String, u64)>,
    _lock: File,
}

impl Shelf {
    /// Waits for any other command that has it, since the two would disturb each other's runs as well.
    /// There is none after an interrupt.
    pub fn open(
        repository: &Repository,
        parent: Option<&Path>,
        interrupt: &Interrupt,
        watcher: &mut dyn Watcher,
    ) -> Result<Option<Self>> {
        let name = digest(&repository.home()?.to_string_lossy());
        let folder = parent.map_or_else(cache_folder, Path::to_owned).join(name);
        let unusable = |cause| Error::Folder { folder: folder.clone(), cause };
        fs::create_dir_all(folder.join(BUILDS)).map_err(unusable)?;
        let lock = File::create(folder.join("lock")).map_err(unusable)?;
        let mut has_said = false;
        while !FileExt::try_lock_exclusive(&lock).map_err(unusable)? {
            if !std::mem::replace(&mut has_said, true) {
                watcher.note("another stepwatch is measuring this clone's commits; waiting for it");
            }
            if interrupt.is_set() {
                return Ok(None);
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        let mut shelf =
            Self { folder: std::path::absolute(&folder).map_err(unusable)?, builds: Vec::new(), _lock: lock };
        shelf.take_stock(repository).map_err(unusable)?;
        Ok(Some(shelf))
    }

    /// Clears away the builds that were cut short.
    fn take_stock(&mut self, repository: &Repository) -> io::Result<()> {
        let mut found = Vec::new();
        for entry in fs::read_dir(self.folder.join(BUILDS))? {
            let (path, name) = entry.map(|it| (it.path(), it.file_name().to_string_lossy().into_owned()))?;
            let mark = path.with_extension(FINISHED);
            match fs::read_to_string(&mark).ok().and_then(|size| size.parse().ok()) {
                _ if !path.is_dir() => {}
                Some(size) => found.push((mark.metadata()?.modified()?, name, size)),
                None => repository.remove_worktree(&path)?,
            }
        }
        found.sort();
        self.builds = found.into_iter().map(|(_, name, size)| (name, size)).collect();
        Ok(())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(BUILDS).join(name)
    }

    /// Whether the build is there. It then counts as the one used last.
    pub fn touch(&mut self, name: &str) -> bool {
        let place = self.builds.iter().position(|(known, _)| known == name);
        place.map(|place| self.builds[place..].rotate_left(1)).is_some()
    }

    /// Marks a worktree as built.
    pub fn add(&mut self, name: &str) -> io::Result<()> {
        let size = size_of(&self.path(name));
        fs::write(self.path(name).with_extension(FINISHED), size.to_string())?;
        self.builds.push((name.into(), size));
        Ok(())
    }

    pub fn remove(&mut self, name: &str, repository: &Repository) -> io::Result<()> {
        self.builds.retain(|(known, _)| known != name);
        // The mark goes first, so that half a folder never passes for a build.
        let _ = fs::remove_file(self.path(name).with_extension(FINISHED));
        repository.remove_worktree(&self.path(name))
    }

    /// Removes builds until one more, as large as the largest, fits. The one used last and those that are
    /// `needed` stay. Says whether it fits.
    pub fn make_room(&mut self, bound: u64, needed: &[String], repository: &Repository) -> io::Result<bool> {
        let largest = self.builds.iter().map(|&(_, size)| size).max().unwrap_or(0);
        while self.builds.iter().map(|&(_, size)| size).sum::<u64>() + largest > bound {
            let spare = self.builds.iter().rev().skip(1).rfind(|(name, _)| !needed.contains(name));
            let Some((name, _)) = spare.cloned() else { return Ok(false) };
            self.remove(&name, repository)?;
        }
        Ok(true)
    }
}

/// Outside the checkout, whose files a build tool would otherwise find above the worktree.
fn cache_folder() -> PathBuf {
    let named = |variable| env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    let cache = named("XDG_CACHE_HOME").or_else(|| named("LOCALAPPDATA"));
    cache.or_else(|| Some(named("HOME")?.join(".cache"))).unwrap_or_else(env::temp_dir).join("stepwatch")
}

/// Links are not followed.
pub(super) fn size_of(folder: &Path) -> u64 {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let size = |entry: fs::DirEntry| {
        entry.metadata().map_or(0, |it| if it.is_dir() { size_of(&entry.path()) } else { it.len() })
    };
    entries.map(size).sum()
}
