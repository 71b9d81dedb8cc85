//! What analysis keeps from one time to the next. The store does not look inside it.

use crate::error::Result;
use crate::sql::values;
use crate::{Bucket, CommitId, ConfigId, Part, Transaction};

/// One branch of one config.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaneId {
    pub config: ConfigId,
    /// `None` is the main branch.
    pub branch: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AnalysedLane {
    /// The oldest and the newest commit that it had.
    pub commits: [CommitId; 2],
    /// Stands for all that the findings depend on.
    pub fingerprint: Vec<u8>,
    pub findings: Vec<u8>,
}

impl LaneId {
    fn branch(&self) -> &str {
        self.branch.as_deref().unwrap_or("")
    }
}

impl Transaction<'_> {
    pub fn analysed_lane(&self, lane: &LaneId) -> Result<Option<AnalysedLane>> {
        let query = "SELECT first_commit, last_commit, fingerprint, findings FROM analysed_lanes
                     WHERE config = ?1 AND branch = ?2";
        self.sql.first(query, values![lane.config, lane.branch()], |row| {
            let commits = [row.get(0)?, row.get(1)?];
            Ok(AnalysedLane { commits, fingerprint: row.get(2)?, findings: row.get(3)? })
        })
    }

    pub fn set_analysed_lane(&self, lane: &LaneId, analysed: &AnalysedLane) -> Result<()> {
        self.edit(Part::Findings);
        let AnalysedLane { commits: [first, last], fingerprint, findings } = analysed;
        self.sql.execute(
            "INSERT INTO analysed_lanes (config, branch, first_commit, last_commit, fingerprint, findings)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT (config, branch)
             DO UPDATE SET first_commit = ?3, last_commit = ?4, fingerprint = ?5, findings = ?6",
            values![lane.config, lane.branch(), *first, *last, &fingerprint[..], &findings[..]],
        )?;
        Ok(())
    }

    pub fn memo(&self, lane: &LaneId, bucket: Bucket) -> Result<Option<Vec<u8>>> {
        let query = "SELECT data FROM memos WHERE config = ?1 AND branch = ?2 AND bucket = ?3";
        self.sql.first(query, values![lane.config, lane.branch(), bucket.0], |row| row.get(0))
    }

    pub fn set_memo(&self, lane: &LaneId, bucket: Bucket, memo: &[u8]) -> Result<()> {
        let statement = "INSERT INTO memos (config, branch, bucket, data) VALUES (?1, ?2, ?3, ?4)
                         ON CONFLICT (config, branch, bucket) DO UPDATE SET data = ?4";
        self.sql.execute(statement, values![lane.config, lane.branch(), bucket.0, memo]).map(drop)
    }
}
