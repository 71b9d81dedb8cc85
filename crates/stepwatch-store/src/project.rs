//! A project's own row.

use crate::error::{Result, StoreError};
use crate::sql::values;
use crate::{CommitId, Part, RunId, Transaction};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// Grows with every edit of the history.
    pub revision: i64,
    /// The revision that the incidents were last brought up to.
    pub analysed_revision: i64,
    /// The newest run of that revision.
    pub analysed_run: RunId,
    pub main_tip: Option<CommitId>,
    pub repository_url: Option<String>,
}

impl Transaction<'_> {
    /// The names of all the store's projects, sorted.
    pub fn project_names(&self) -> Result<Vec<String>> {
        self.sql.all("SELECT name FROM projects ORDER BY name", &[], |row| row.get(0))
    }

    pub(crate) fn find_or_start_project(&self, name: &str) -> Result<i64> {
        match self.find_project(name) {
            Err(StoreError::NoSuchProject { .. }) => {
                self.sql.insert("INSERT INTO projects (name) VALUES (?1) RETURNING id", values![name])
            }
            found => found,
        }
    }

    pub(crate) fn find_project(&self, name: &str) -> Result<i64> {
        match self.sql.first("SELECT id FROM projects WHERE name = ?1", values![name], |row| row.get(0))? {
            Some(id) => Ok(id),
            None => Err(StoreError::NoSuchProject { name: name.into(), known: self.project_names()? }),
        }
    }

    /// Each project by name, with its revision and the one that was analysed.
    pub fn revisions(&self) -> Result<std::collections::BTreeMap<String, [i64; 2]>> {
        let query = "SELECT name, revision, analysed_revision FROM projects";
        let rows = self.sql.all(query, &[], |row| Ok((row.get(0)?, [row.get(1)?, row.get(2)?])))?;
        Ok(rows.into_iter().collect())
    }

    pub fn project(&self) -> Result<Project> {
        let query = "SELECT revision, analysed_revision, main_tip, repository_url, analysed_run FROM projects WHERE id = ?1";
        let project = self.sql.first(query, values![self.project], |row| {
            Ok(Project {
                revision: row.get(0)?,
                analysed_revision: row.get(1)?,
                main_tip: row.get(2)?,
                repository_url: row.get(3)?,
                analysed_run: row.get(4)?,
            })
        })?;
        project.ok_or_else(|| StoreError::Damaged("the project's row is missing".into()))
    }

    pub fn update_project(&self, project: &Project) -> Result<()> {
        self.edit(Part::History);
        let Project { revision, analysed_revision, analysed_run, main_tip, repository_url } = project;
        self.sql.execute(
            "UPDATE projects SET revision = ?2, analysed_revision = ?3, main_tip = ?4, repository_url = ?5,
                                 analysed_run = ?6 WHERE id = ?1",
            values![
                self.project,
                *revision,
                *analysed_revision,
                *main_tip,
                repository_url.as_ref(),
                *analysed_run
            ],
        )?;
        Ok(())
    }

    /// Marks the history as edited since the last analysis.
    pub fn next_revision(&self) -> Result<()> {
        self.edit(Part::History);
        self.sql
            .execute("UPDATE projects SET revision = revision + 1 WHERE id = ?1", values![self.project])?;
        Ok(())
    }
}
