//! Commits and their first parents.

use stepwatch_model::Timestamp;

use crate::error::Result;
use crate::sql::{id_type, values};
use crate::{Part, Transaction};

id_type! {
    /// Says nothing of the commit's place in history.
    CommitId
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct StoredCommit {
    /// Any text. Of a hash, the longest spelling that has been seen.
    pub name: String,
    /// Git's own, where git knew the commit.
    pub hash: Option<String>,
    pub parent: Option<CommitId>,
    pub time: Option<Timestamp>,
    pub subject: Option<String>,
    /// The order of arrival, which decides where ancestry and time do not.
    pub position: i64,
}

impl Transaction<'_> {
    pub fn commits(&self) -> Result<Vec<(CommitId, StoredCommit)>> {
        let query = "SELECT id, name, hash, parent, time, subject, position FROM commits WHERE project = ?1";
        self.sql.all(query, values![self.project], |row| {
            let commit = StoredCommit {
                name: row.get(1)?,
                hash: row.get(2)?,
                parent: row.get(3)?,
                time: row.get(4)?,
                subject: row.get(5)?,
                position: row.get(6)?,
            };
            Ok((row.get(0)?, commit))
        })
    }

    pub fn add_commit(&self, commit: &StoredCommit) -> Result<CommitId> {
        let StoredCommit { name, hash, parent, time, subject, position } = commit;
        let id = self.sql.insert(
            "INSERT INTO commits (project, name, hash, parent, time, subject, position)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) RETURNING id",
            values![self.project, name, hash.as_ref(), *parent, *time, subject.as_ref(), *position],
        );
        id.map(CommitId)
    }

    pub fn update_commit(&self, id: CommitId, commit: &StoredCommit) -> Result<()> {
        let StoredCommit { name, hash, parent, time, subject, position } = commit;
        self.sql.execute(
            "UPDATE commits SET name = ?2, hash = ?3, parent = ?4, time = ?5, subject = ?6, position = ?7
             WHERE id = ?1",
            values![id, name, hash.as_ref(), *parent, *time, subject.as_ref(), *position],
        )?;
        Ok(())
    }

    pub fn is_measured(&self, commit: CommitId) -> Result<bool> {
        let query = "SELECT id FROM runs WHERE project = ?1 AND commit_id = ?2 LIMIT 1";
        Ok(self.sql.first(query, values![self.project, commit], |_| Ok(()))?.is_some())
    }

    /// Moves what was measured at one commit to another that turned out to be the same.
    pub fn move_runs(&self, from: CommitId, to: CommitId) -> Result<()> {
        self.edit(Part::OldRuns);
        let statement = "UPDATE runs SET commit_id = ?3 WHERE project = ?1 AND commit_id = ?2";
        self.sql.execute(statement, values![self.project, from, to])?;
        Ok(())
    }
}
