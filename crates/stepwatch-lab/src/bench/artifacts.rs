//! The files of a run. Each is written as `current.KIND`, so that every process sees the same environment,
//! and is then renamed after its run if it holds anything.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use stepwatch_formats::text_cell;

use super::{Job, Output};
use crate::engine::Run;
use crate::process::ThreadTime;

pub(super) const STDOUT: &str = "stdout";
pub(super) const STDERR: &str = "stderr";
pub(super) const EVENTS: &str = "events.jsonl";
pub(super) const TRACE: &str = "nettrace";
pub(super) const FILES: &str = "files";
pub(super) const RESULTS: &str = "results";

const CURRENT: &str = "current";
/// Of a successful run's output. A compressor writing to standard output must not fill the disk.
const MOST_KEPT_BYTES: u64 = 4 << 20;

pub(super) struct Artifacts {
    folder: PathBuf,
    kept_in: PathBuf,
}

/// Such as `0007.stdout`.
pub fn artifact_name(number: usize, kind: &str) -> String {
    format!("{number:04}.{kind}")
}

/// The last few lines of a file, or nothing.
pub fn last_words(path: &Path) -> String {
    const BYTES: u64 = 1000;
    const LINES: usize = 5;
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(BYTES)))?;
        file.read_to_end(&mut bytes)
    });
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(LINES)..].join("\n")
}

impl Artifacts {
    pub fn new(folder: PathBuf) -> Self {
        Self { kept_in: folder.clone(), folder }
    }

    pub fn keep_in(&mut self, folder: &Path) {
        folder.clone_into(&mut self.kept_in);
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn current(&self, kind: &str) -> PathBuf {
        self.folder.join(format!("{CURRENT}.{kind}"))
    }

    pub fn size(&self, kind: &str) -> u64 {
        fs::metadata(self.current(kind)).map_or(0, |file| file.len())
    }

    /// What an interrupted run left must not pass for the next one's.
    pub fn clear_current(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().split_once('.').is_some_and(|(stem, _)| stem == CURRENT) {
                remove(&entry.path())?;
            }
        }
        Ok(())
    }

    pub fn make_fresh_folder(&self) -> io::Result<()> {
        fs::create_dir_all(self.current(FILES))
    }

    pub fn last_words(&self) -> String {
        let words = [STDERR, STDOUT]
            .into_iter()
            .filter(|kind| self.size(kind) > 0)
            .map(|kind| last_words(&self.current(kind)));
        words.into_iter().find(|words| !words.is_empty()).unwrap_or_default()
    }

    pub fn keep(&self, run: &Run, job: &Job, threads: &[ThreadTime]) -> io::Result<()> {
        let kept = |kind: &str| run.slot.number.map(|number| self.kept_in.join(artifact_name(number, kind)));
        let keep = |kind: &str| match kept(kind) {
            // An attempt that was killed may have left this very name.
            Some(path) => remove(&path).and_then(|()| fs::rename(self.current(kind), path)),
            None => remove(&self.current(kind)),
        };
        for kind in [STDOUT, STDERR, EVENTS] {
            let size = self.size(kind);
            if size > MOST_KEPT_BYTES && kind != EVENTS && run.outcome.is_ok() {
                File::options().write(true).open(self.current(kind))?.set_len(MOST_KEPT_BYTES)?;
            }
            if size > 0 {
                keep(kind)?;
            }
        }
        if job.has_fresh_folder && fs::remove_dir(self.current(FILES)).is_err() {
            keep(FILES)?;
        }
        if job.trace.is_some() || matches!(job.output, Output::Written(_)) {
            let names = fs::read_dir(&self.folder)?
                .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
            for name in names.collect::<io::Result<Vec<_>>>()? {
                let kind = name.strip_prefix(CURRENT).and_then(|rest| rest.strip_prefix('.'));
                kind.filter(|kind| kind.starts_with(TRACE) || *kind == RESULTS).map_or(Ok(()), keep)?;
            }
        }
        let path = kept("threads").filter(|_| !threads.is_empty());
        path.map_or(Ok(()), |path| fs::write(path, thread_table(threads)))
    }
}

/// A file or a folder, if it is there.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn thread_table(threads: &[ThreadTime]) -> String {
    let mut table = String::from("process,thread,name,user_ns,system_ns,waiting_ns\n");
    for ThreadTime { process, id, name, user, system, waiting } in threads {
        let waiting = waiting.map(|time| time.as_nanos().to_string()).unwrap_or_default();
        let (name, user, system) = (text_cell(name), user.as_nanos(), system.as_nanos());
        let _ = writeln!(table, "{process},{id},{name},{user},{system},{waiting}");
    }
    table
}
