//! The folder in which `versus` leaves logs, listings and reports, after their worktrees are gone.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use stepwatch_report::code::Artifact;

use super::{Error, Result};

/// Says that the folder is ours to empty.
const MARK: &str = ".stepwatch-artifacts";
/// Of the names of all that is put there.
const ENDINGS: [&str; 8] =
    [MARK, "-base", "-head", "-base.log", "-head.log", "-base.printed", "-head.printed", "-diff.md"];

pub(super) struct Keepsakes {
    pub folder: PathBuf,
}

impl Keepsakes {
    /// Empties it of an earlier command's files. A folder with anyone else's is refused.
    pub fn open(folder: &Path) -> Result<Self> {
        let is_ours = folder.join(MARK).is_file();
        let is_foreign = |entry: fs::DirEntry| {
            !is_ours || !ENDINGS.iter().any(|it| entry.file_name().to_string_lossy().ends_with(it))
        };
        if fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_foreign)) {
            return Err(Error::Refused(format!(
                "{} holds other files; give --artifacts a new or an empty folder",
                folder.display()
            )));
        }
        let open = || {
            if is_ours {
                fs::remove_dir_all(folder)?;
            }
            fs::create_dir_all(folder)?;
            fs::write(folder.join(MARK), "")?;
            Ok(Self { folder: std::path::absolute(folder)? })
        };
        open().map_err(|cause| Self::unwritable(folder, &cause))
    }

    pub fn unwritable(path: &Path, cause: &io::Error) -> Error {
        Error::Refused(format!("cannot write {}: {cause}; --artifacts names another folder", path.display()))
    }

    pub fn list(&self) -> Vec<Artifact> {
        let artifact = |entry: fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned()
                + if entry.path().is_dir() { "/" } else { "" };
            Artifact {
                name,
                bytes: entry.metadata().map_or(0, |it| {
                    if it.is_dir() { super::shelf::size_of(&entry.path()) } else { it.len() }
                }),
            }
        };
        let mut all: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(artifact).collect();
        all.retain(|it| it.bytes > 0);
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }
}

pub(super) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::copy(from, to).map(drop)
}

/// The last lines, without the codes that colour them.
pub(super) fn end_of_log(log: &Path) -> String {
    use std::io::{Read, Seek, SeekFrom};
    const BYTES: u64 = 8000;
    let mut bytes = Vec::new();
    let start = fs::File::open(log).and_then(|mut file| {
        let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(BYTES)))?;
        file.read_to_end(&mut bytes).map(|_| start)
    });
    let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string();
    let whole_lines =
        text.split_once('\n').filter(|_| start.is_ok_and(|it| it > 0)).map_or(&*text, |(_, rest)| rest);
    whole_lines.trim_end().into()
}
