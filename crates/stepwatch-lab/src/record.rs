//! Keeps runs on disk as they finish: a `table` for every other command, and a `journal` to resume from.
//!
//! The journal is written first and is the truth. The table can always be made again from it.

mod journal;
mod line;
mod place;
mod table;
mod variants;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use place::{Start, default_table, folder_of};
use stepwatch_model::Labels;
pub use variants::unmeasured_beside;

use self::table::{Form, Table};
use crate::bench::remove;
use crate::engine::{Measured, Plan, Run};
use crate::process::{Lock, lock};

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{}: {problem}", path.display())]
    Refused { path: PathBuf, problem: String },
}

pub struct Record<'a> {
    plan: &'a Plan,
    path: PathBuf,
    folder: PathBuf,
    files: PathBuf,
    table: Table<'a>,
    /// There is none until a run has succeeded.
    table_file: Option<File>,
    journal: File,
    _lock: Lock,
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> RecordError {
    move |cause| RecordError::Write { path: path.into(), cause }
}

fn refused(path: &Path, problem: impl Into<String>) -> RecordError {
    RecordError::Refused { path: path.into(), problem: problem.into() }
}

impl<'a> Record<'a> {
    /// Also gives the runs to resume from. Only an attempt with the same `fingerprint` is resumed.
    pub fn open(
        path: &Path,
        start: Start,
        plan: &'a Plan,
        fingerprint: &str,
        machine: Labels,
    ) -> Result<(Self, Vec<Run>), RecordError> {
        let folder = folder_of(path);
        place::check(path, &folder, start)?;
        fs::create_dir_all(&folder).map_err(unwritable(&folder))?;
        let lock = lock(&folder.join(place::LOCK)).map_err(unwritable(&folder))?;
        let lock = lock.ok_or_else(|| refused(path, "another `stepwatch run` is writing this"))?;
        let pending = folder.join(place::PENDING);
        remove(&pending).map_err(unwritable(&pending))?;
        let is_pending = start == Start::Overwrite && place::holds_results(path, &folder);
        let files = if is_pending { pending } else { folder.clone() };
        let journal_path = files.join(journal::NAME);
        let (journal, earlier) = if start == Start::Resume {
            journal::resume(&journal_path, fingerprint, plan.cells.len())?
        } else {
            fs::create_dir_all(&files).and_then(|()| place::clear(&files)).map_err(unwritable(&files))?;
            (journal::create(&journal_path, fingerprint).map_err(unwritable(&journal_path))?, Vec::new())
        };
        let table = Table::new(plan, machine, &folder);
        Ok((
            Self { plan, path: path.into(), folder, files, table, table_file: None, journal, _lock: lock },
            earlier,
        ))
    }

    /// Where this attempt's files belong. While earlier results wait to be replaced, that is not [`folder_of`].
    pub fn files(&self) -> &Path {
        &self.files
    }

    /// Adds the last of the runs. With `is_revised`, some of the others have changed.
    pub fn add(&mut self, runs: &[Run], is_revised: bool) -> Result<(), RecordError> {
        let Some(run) = runs.last() else { return Ok(()) };
        journal::append(&mut self.journal, run).map_err(unwritable(&self.files))?;
        match &mut self.table_file {
            _ if is_revised => self.rewrite(runs),
            _ if run.outcome.is_err() => Ok(()),
            Some(file) if self.table.has_columns_for(run) => {
                file.write_all(self.table.rows(run, Form::Whole).as_bytes()).map_err(unwritable(&self.path))
            }
            _ => self.rewrite(runs),
        }
    }

    /// Also writes each variant's own table. Returns where the attempt's files are.
    pub fn finish(mut self, measured: &Measured) -> Result<PathBuf, RecordError> {
        self.rewrite(&measured.runs)?;
        if self.plan.variants.len() > 1 && self.table_file.is_some() {
            variants::write(&self.folder, self.plan, &self.table, measured)?;
        }
        Ok(self.files)
    }

    fn rewrite(&mut self, runs: &[Run]) -> Result<(), RecordError> {
        if runs.iter().all(|run| run.outcome.is_err()) {
            return Ok(());
        }
        if self.files != self.folder {
            place::promote(&self.folder).map_err(unwritable(&self.folder))?;
            self.files.clone_from(&self.folder);
        }
        runs.iter().for_each(|run| self.table.add_columns_for(run));
        self.table_file = None;
        let draft = self.folder.join("table.draft");
        let replace = || {
            fs::write(&draft, self.table.whole(runs.iter(), Form::Whole))?;
            fs::rename(&draft, &self.path)?;
            File::options().append(true).open(&self.path)
        };
        self.table_file = Some(replace().map_err(unwritable(&self.path))?);
        Ok(())
    }
}
