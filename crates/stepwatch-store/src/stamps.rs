//! Tells a process that keeps part of a project in memory whether it is still what the store has.
//!
//! A stamp is a random number that every edit of its part replaces. Unlike a counter, it is not met again after
//! a backup has been restored.

use std::hash::{BuildHasher, RandomState};

use crate::error::Result;
use crate::sql::values;
use crate::{ConfigId, Transaction};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The project's own row, whose revision counts every edit of the history.
    History,
    /// The runs that there already are. A new one leaves them as they were.
    OldRuns,
    Series(ConfigId),
    /// The incidents, and their issues.
    Ledger,
    /// What the last analysis stored.
    Findings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp(i64);

impl Part {
    fn name(self) -> String {
        match self {
            Self::History => "history".into(),
            Self::OldRuns => "runs".into(),
            Self::Series(config) => format!("series {}", config.0),
            Self::Ledger => "ledger".into(),
            Self::Findings => "findings".into(),
        }
    }
}

fn random() -> i64 {
    RandomState::new().hash_one(()) as i64
}

impl Transaction<'_> {
    /// That of a part which this transaction has edited equals no other.
    pub fn stamp(&self, part: Part) -> Result<Stamp> {
        if self.edited.borrow().contains(&part) {
            return Ok(Stamp(random()));
        }
        let query = "SELECT stamp FROM stamps WHERE project = ?1 AND part = ?2";
        Ok(Stamp(self.sql.first(query, values![self.project, &part.name()], |row| row.get(0))?.unwrap_or(0)))
    }

    pub(crate) fn edit(&self, part: Part) {
        self.edited.borrow_mut().insert(part);
    }

    pub(crate) fn renew_all_stamps(&self) -> Result<()> {
        let series = self.configs()?.into_iter().map(|(config, _)| Part::Series(config));
        series
            .chain([Part::History, Part::OldRuns, Part::Ledger, Part::Findings])
            .for_each(|part| self.edit(part));
        self.renew_stamps()
    }

    /// Gives the parts that were edited so far the stamps that they will have once this is committed.
    pub fn renew_stamps(&self) -> Result<()> {
        for part in self.edited.take() {
            let statement = "INSERT INTO stamps (project, part, stamp) VALUES (?1, ?2, ?3)
                             ON CONFLICT (project, part) DO UPDATE SET stamp = ?3";
            self.sql.execute(statement, values![self.project, &part.name(), random()])?;
        }
        Ok(())
    }
}
