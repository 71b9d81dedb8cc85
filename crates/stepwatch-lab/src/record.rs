//! Keeps runs on disk as they finish: a `table` for every other command, and a `journal` to resume from.
//!
//! The journal is written first and is the truth. The table can always be made again from it.

mod journal;
mod place;
mod table;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use place::{Start, default_table, folder_of};
use stepwatch_model::Labels;

use self::table::Table;
use crate::engine::{Plan, Run};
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
        let journal_path = folder.join(journal::NAME);
        let (journal, earlier) = if start == Start::Resume {
            journal::resume(&journal_path, fingerprint, plan.cells.len())?
        } else {
            place::clear(path, &folder).map_err(unwritable(path))?;
            (journal::create(&journal_path, fingerprint).map_err(unwritable(&journal_path))?, Vec::new())
        };
        let table = Table::new(plan, machine, &folder);
        let mut record =
            Self { plan, path: path.into(), folder, table, table_file: None, journal, _lock: lock };
        record.rewrite(&earlier)?;
        Ok((record, earlier))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A warm-up is not kept.
    pub fn add(&mut self, run: &Run) -> Result<(), RecordError> {
        if run.slot.number.is_none() {
            return Ok(());
        }
        let journal_path = self.folder.join(journal::NAME);
        journal::append(&mut self.journal, run).map_err(unwritable(&journal_path))?;
        match &mut self.table_file {
            _ if run.outcome.is_err() => Ok(()),
            Some(file) if self.table.has_columns_for(run) => {
                file.write_all(self.table.rows(run, true).as_bytes()).map_err(unwritable(&self.path))
            }
            _ => self.rewrite(&journal::read(&journal_path)?.runs),
        }
    }

    /// Also writes a table for each variant, without the variant's column, so that `compare` can pair them.
    pub fn finish(mut self, runs: &[Run]) -> Result<(), RecordError> {
        self.rewrite(runs)?;
        self.table.move_into_folder();
        for (variant, name) in self.plan.variants.iter().enumerate().filter(|_| self.plan.variants.len() > 1)
        {
            let own = runs.iter().filter(|run| self.plan.cells[run.slot.cell].variant == variant);
            let name: String =
                name.chars().take(40).map(|it| if it.is_alphanumeric() { it } else { '_' }).collect();
            let path = self.folder.join(format!("variant-{}-{name}.table", variant + 1));
            fs::write(&path, self.table.whole(own, false)).map_err(unwritable(&path))?;
        }
        Ok(())
    }

    fn rewrite(&mut self, runs: &[Run]) -> Result<(), RecordError> {
        if runs.iter().all(|run| run.outcome.is_err()) {
            return Ok(());
        }
        runs.iter().for_each(|run| self.table.add_columns_for(run));
        self.table_file = None;
        let draft = self.folder.join("table.draft");
        let replace = || {
            fs::write(&draft, self.table.whole(runs.iter(), true))?;
            fs::rename(&draft, &self.path)?;
            File::options().append(true).open(&self.path)
        };
        self.table_file = Some(replace().map_err(unwritable(&self.path))?);
        Ok(())
    }
}
