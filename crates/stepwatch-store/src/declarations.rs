//! What people have told the store about its history.

use std::collections::BTreeMap;

use stepwatch_model::Labels;

use crate::error::Result;
use crate::sql::{json, values};
use crate::{CommitId, Transaction};

/// From `commit` on, the configs that have all of `labels` ran on the machine called `name`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeclaredMachine {
    pub commit: CommitId,
    pub labels: Labels,
    pub name: String,
}

impl Transaction<'_> {
    /// Each former name of a benchmark, with its present one.
    pub fn renames(&self) -> Result<BTreeMap<String, String>> {
        self.pairs("SELECT old_name, new_name FROM renames WHERE project = ?1")
    }

    /// Both names must be present ones, unless `new` is a former name of `old`.
    pub fn rename(&self, old: &str, new: &str) -> Result<()> {
        for statement in [
            "UPDATE renames SET new_name = ?3 WHERE project = ?1 AND new_name = ?2",
            "INSERT INTO renames (project, old_name, new_name) VALUES (?1, ?2, ?3)",
        ] {
            self.sql.execute(statement, values![self.project, old, new])?;
        }
        self.forget_rename(new)
    }

    /// Lets what was uploaded as `old` go by that name again.
    pub fn forget_rename(&self, old: &str) -> Result<()> {
        let statement = "DELETE FROM renames WHERE project = ?1 AND old_name = ?2";
        self.sql.execute(statement, values![self.project, old]).map(drop)
    }

    /// How each undeclared column of the tables so far was sorted.
    pub fn column_sorts(&self) -> Result<BTreeMap<String, String>> {
        self.pairs("SELECT name, sort FROM column_sorts WHERE project = ?1")
    }

    pub fn set_column_sort(&self, name: &str, sort: &str) -> Result<()> {
        let statement = "INSERT INTO column_sorts (project, name, sort) VALUES (?1, ?2, ?3)
                         ON CONFLICT (project, name) DO UPDATE SET sort = ?3";
        self.sql.execute(statement, values![self.project, name, sort]).map(drop)
    }

    pub fn declared_machines(&self) -> Result<Vec<DeclaredMachine>> {
        let query = "SELECT commit_id, labels, name FROM declared_machines WHERE project = ?1 ORDER BY commit_id, labels";
        self.sql.all(query, values![self.project], |row| {
            Ok(DeclaredMachine { commit: row.get(0)?, labels: row.json(1)?, name: row.get(2)? })
        })
    }

    pub fn declare_machine(&self, machine: &DeclaredMachine) -> Result<()> {
        let statement =
            "INSERT INTO declared_machines (project, commit_id, labels, name) VALUES (?1, ?2, ?3, ?4)
                         ON CONFLICT (project, commit_id, labels) DO UPDATE SET name = ?4";
        let labels = json(&machine.labels)?;
        self.sql.execute(statement, values![self.project, machine.commit, &labels, &machine.name]).map(drop)
    }

    /// Returns whether there was such a declaration.
    pub fn forget_machine(&self, commit: CommitId, labels: &Labels) -> Result<bool> {
        let statement = "DELETE FROM declared_machines WHERE project = ?1 AND commit_id = ?2 AND labels = ?3";
        Ok(self.sql.execute(statement, values![self.project, commit, &json(labels)?])? > 0)
    }

    fn pairs(&self, query: &str) -> Result<BTreeMap<String, String>> {
        let pairs = self.sql.all(query, values![self.project], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(pairs.into_iter().collect())
    }
}
