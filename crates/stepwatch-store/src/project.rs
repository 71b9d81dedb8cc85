//! A project's own row.

use crate::error::{Result, StoreError};
use crate::sql::values;
use crate::{CommitId, Transaction};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// Grows with every edit of the history.
    pub revision: i64,
    /// The revision that the incidents were last brought up to.
    pub analysed_revision: i64,
    pub main_tip: Option<CommitId>,
    pub repository_url: Option<String>,
}

impl Transaction<'_> {
    pub(crate) fn start_project(&self, name: &str) -> Result<()> {
        self.sql.execute("INSERT INTO projects (name) VALUES (?1) ON CONFLICT DO NOTHING", values![name])?;
        Ok(())
    }

    pub(crate) fn find_project(&self, name: &str) -> Result<i64> {
        match self.sql.first("SELECT id FROM projects WHERE name = ?1", values![name], |row| row.get(0))? {
            Some(id) => Ok(id),
            None => {
                let known = self.sql.all("SELECT name FROM projects ORDER BY name", &[], |row| row.get(0))?;
                Err(StoreError::NoSuchProject { name: name.into(), known })
            }
        }
    }

    pub fn project(&self) -> Result<Project> {
        let query =
            "SELECT revision, analysed_revision, main_tip, repository_url FROM projects WHERE id = ?1";
        let project = self.sql.first(query, values![self.project], |row| {
            Ok(Project {
                revision: row.get(0)?,
                analysed_revision: row.get(1)?,
                main_tip: row.get(2)?,
                repository_url: row.get(3)?,
            })
        })?;
        project.ok_or_else(|| StoreError::Damaged("the project's row is missing".into()))
    }

    pub fn update_project(&self, project: &Project) -> Result<()> {
        let Project { revision, analysed_revision, main_tip, repository_url } = project;
        self.sql.execute(
            "UPDATE projects SET revision = ?2, analysed_revision = ?3, main_tip = ?4, repository_url = ?5
             WHERE id = ?1",
            values![self.project, *revision, *analysed_revision, *main_tip, repository_url.as_ref()],
        )?;
        Ok(())
    }

    /// Marks the history as edited since the last analysis.
    pub fn next_revision(&self) -> Result<()> {
        self.sql
            .execute("UPDATE projects SET revision = revision + 1 WHERE id = ?1", values![self.project])?;
        Ok(())
    }
}
