//! Runs and their samples.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use stepwatch_model::{Labels, Timestamp};

use crate::error::{Result, StoreError};
use crate::sql::{Value, id_type, json, values};
use crate::tile::{self, Bucket, Content, Tile};
use crate::{CommitId, ConfigId, Part, Transaction};

id_type! {
    /// Counts up in the order of upload, and is never used again.
    RunId
}

#[derive(Debug, Clone, Copy)]
pub struct NewRun<'a> {
    pub config: ConfigId,
    /// `None` is the main branch.
    pub branch: Option<&'a str>,
    pub commit: CommitId,
    /// The uploader's own id of the run.
    pub label: Option<&'a str>,
    pub stored_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    pub id: RunId,
    pub config: ConfigId,
    pub branch: Option<String>,
    pub commit: CommitId,
    pub label: Option<String>,
    pub stored_at: Timestamp,
    pub series_count: u64,
    pub sample_count: u64,
    /// The facts of all its samples.
    pub facts: Arc<Labels>,
    /// The names of the facts that differ between its samples.
    pub varying_facts: BTreeSet<String>,
}

const RUNS: &str =
    "SELECT id, config, branch, commit_id, label, stored_at, series_count, sample_count, facts,
                    varying_facts FROM runs";

impl Transaction<'_> {
    /// `content` has at least one group.
    pub fn add_run(&self, run: NewRun, mut content: Content) -> Result<RunId> {
        content.groups.sort_by_key(|group| group.slot);
        let series_count = content.groups.chunk_by(|a, b| a.slot == b.slot).count();
        let shared = take_shared(&mut content.facts);
        let varying: BTreeSet<&String> = content.facts.iter().flat_map(Labels::keys).collect();
        let NewRun { config, branch, commit, label, stored_at } = run;
        let id = RunId(self.sql.insert(
            "INSERT INTO runs (project, config, branch, commit_id, label, stored_at, series_count, sample_count,
                               facts, varying_facts)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) RETURNING id",
            values![
                self.project,
                config,
                branch.unwrap_or(""),
                commit,
                label,
                stored_at,
                series_count,
                content.values.len(),
                &json(&shared)?,
                &json(&varying)?,
            ],
        )?);
        if varying.is_empty() {
            content.groups.iter_mut().for_each(|group| group.origin.facts = 0);
        } else {
            let statement = "INSERT INTO sample_facts (run, sets) VALUES (?1, ?2)";
            self.sql.execute(statement, values![id, &json(&content.facts)?])?;
        }
        let mut data = Vec::new();
        for groups in content.groups.chunk_by(|a, b| a.slot.bucket() == b.slot.bucket()) {
            data.clear();
            tile::encode(&content, groups, &mut data);
            let statement = "INSERT INTO tiles (run, bucket, data) VALUES (?1, ?2, ?3)";
            self.sql.execute(statement, values![id, groups[0].slot.bucket().0, &data[..]])?;
        }
        Ok(id)
    }

    /// In the order of upload.
    pub fn runs(&self) -> Result<Vec<Run>> {
        self.runs_after(RunId(0))
    }

    pub fn runs_after(&self, run: RunId) -> Result<Vec<Run>> {
        self.runs_where("project = ?1 AND id > ?2", values![self.project, run])
    }

    fn runs_where(&self, condition: &str, parameters: &[Value]) -> Result<Vec<Run>> {
        // Most runs have the facts of many others.
        let (mut runs, mut known) = (Vec::new(), HashMap::<String, Arc<Labels>>::new());
        self.sql.for_each(&format!("{RUNS} WHERE {condition} ORDER BY id"), parameters, &mut |row| {
            let facts = match known.get(row.get::<&str>(8)?) {
                Some(facts) => facts.clone(),
                None => known.entry(row.get(8)?).or_insert(Arc::new(row.json(8)?)).clone(),
            };
            runs.push(Run {
                id: row.get(0)?,
                config: row.get(1)?,
                branch: Some(row.get::<String>(2)?).filter(|branch| !branch.is_empty()),
                commit: row.get(3)?,
                label: row.get(4)?,
                stored_at: row.get(5)?,
                series_count: row.get(6)?,
                sample_count: row.get(7)?,
                facts,
                varying_facts: row.json(9)?,
            });
            Ok(())
        })?;
        Ok(runs)
    }

    /// In the order of upload.
    pub fn runs_at(&self, config: ConfigId, branch: Option<&str>, commit: CommitId) -> Result<Vec<Run>> {
        self.runs_where(
            "config = ?1 AND branch = ?2 AND commit_id = ?3",
            values![config, branch.unwrap_or(""), commit],
        )
    }

    /// Each set of facts that the run's samples refer to, whole.
    pub fn facts_of(&self, run: &Run) -> Result<Vec<Labels>> {
        if run.varying_facts.is_empty() {
            return Ok(vec![Labels::clone(&run.facts)]);
        }
        let query = "SELECT sets FROM sample_facts WHERE run = ?1";
        let sets: Option<Vec<Labels>> = self.sql.first(query, values![run.id], |row| row.json(0))?;
        let mut sets =
            sets.ok_or_else(|| StoreError::Damaged(format!("run {} lacks its facts", run.id.0)))?;
        sets.iter_mut().for_each(|set| set.extend(Labels::clone(&run.facts)));
        Ok(sets)
    }

    pub fn content(&self, run: &Run) -> Result<Content> {
        let mut content = Content { facts: self.facts_of(run)?, ..Content::default() };
        self.for_each_tile_of(run.id, |tile| tile.add_to(&mut content))?;
        if content.values.len() as u64 != run.sample_count
            || content.groups.iter().any(|group| group.origin.facts as usize >= content.facts.len())
        {
            return Err(StoreError::Damaged(format!("run {} is not whole", run.id.0)));
        }
        Ok(content)
    }

    /// Visits a run's buckets, in order.
    pub fn for_each_tile_of(&self, run: RunId, mut visit: impl FnMut(Tile) -> Result<()>) -> Result<()> {
        let query = "SELECT bucket, data FROM tiles WHERE run = ?1 ORDER BY bucket";
        self.sql.for_each(query, values![run], &mut |row| {
            visit(Tile { bucket: Bucket(row.get(0)?), data: row.get(1)? })
        })
    }

    /// Visits one bucket of every run of a branch and config, in no particular order.
    pub fn for_each_tile(
        &self,
        config: ConfigId,
        branch: Option<&str>,
        bucket: Bucket,
        visit: impl FnMut(RunId, Tile) -> Result<()>,
    ) -> Result<()> {
        self.for_each_tile_after(RunId(0), config, branch, bucket, visit)
    }

    /// The same, of the runs that came after one.
    pub fn for_each_tile_after(
        &self,
        run: RunId,
        config: ConfigId,
        branch: Option<&str>,
        bucket: Bucket,
        mut visit: impl FnMut(RunId, Tile) -> Result<()>,
    ) -> Result<()> {
        self.sql.for_each(
            "SELECT runs.id, tiles.data FROM runs JOIN tiles ON tiles.run = runs.id AND tiles.bucket = ?3
             WHERE runs.config = ?1 AND runs.branch = ?2 AND runs.id > ?4",
            values![config, branch.unwrap_or(""), bucket.0, run],
            &mut |row| visit(row.get(0)?, Tile { bucket, data: row.get(1)? }),
        )
    }

    /// Deletes the runs with their samples and artifacts.
    pub fn delete_runs(&self, runs: &[RunId]) -> Result<()> {
        self.edit(Part::OldRuns);
        for &run in runs {
            self.sql
                .execute("DELETE FROM runs WHERE project = ?1 AND id = ?2", values![self.project, run])?;
        }
        self.delete_unused_files()
    }
}

/// Moves the facts that all sets agree on out of them.
fn take_shared(sets: &mut [Labels]) -> Labels {
    let mut shared = sets.first().cloned().unwrap_or_default();
    for set in &*sets {
        shared.retain(|name, value| set.get(name) == Some(value));
    }
    sets.iter_mut().for_each(|set| set.retain(|name, _| !shared.contains_key(name)));
    shared
}
