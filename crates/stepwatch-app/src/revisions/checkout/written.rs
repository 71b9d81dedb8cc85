//! Tells what one run wrote from what lay there before, which may be years of results and is never touched.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use ignore::WalkBuilder;

/// The files at a place, which is a file or a folder.
pub(super) struct Snapshot {
    place: PathBuf,
    files: BTreeMap<PathBuf, (Option<SystemTime>, u64)>,
}

impl Snapshot {
    pub fn of(place: &Path) -> Self {
        let entries = WalkBuilder::new(place).standard_filters(false).build().flatten();
        let files = entries.filter_map(|entry| {
            let about = entry.path().metadata().ok().filter(fs::Metadata::is_file)?;
            Some((entry.into_path(), (about.modified().ok(), about.len())))
        });
        Self { place: place.into(), files: files.collect() }
    }

    /// Copies the files that were written since into `folder`, and gives the copy of the place, if there were any.
    /// Names are kept, since some harnesses' files are read by them.
    pub fn copy_news(&self, folder: &Path) -> io::Result<Option<PathBuf>> {
        let (copy, mut any) = (folder.join(self.place.file_name().unwrap_or_default()), false);
        for (file, about) in Self::of(&self.place).files {
            let Ok(within) = file.strip_prefix(&self.place) else { continue };
            if self.files.get(&file) != Some(&about) {
                let target: PathBuf = copy.components().chain(within.components()).collect();
                fs::create_dir_all(target.parent().unwrap_or(folder))?;
                fs::copy(&file, target)?;
                any = true;
            }
        }
        Ok(any.then_some(copy))
    }
}
