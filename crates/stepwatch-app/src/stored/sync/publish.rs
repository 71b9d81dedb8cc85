//! Makes the commit that gives a data branch what it lacks of a store.

use std::collections::HashSet;

use stepwatch_git::NewCommit;
use stepwatch_report::wording::count;
use stepwatch_store::{StoredFile, SyncPoint, SyncedRun, Transaction};

use super::Tally;
use super::files::{Files, README};
use super::log::{Log, lines, point};
use super::samples::Slots;
use super::snapshot::Snapshot;
use super::state::{ArtifactRecord, Change};
use crate::digest::sha256;
use crate::stored::Result;

const README_TEXT: &str = "\
# Benchmark history

`stepwatch sync` keeps this repository's benchmark runs, incidents and triage on this branch. It only adds
files, and refuses to work if one is edited, removed or added by hand.

To look at them, run `stepwatch sync --pull-only` and then `stepwatch status` in an ordinary checkout.
";

pub(super) struct Offer {
    pub commit: String,
    pub tally: Tally,
    /// The branch once it has taken the commit.
    pub point: SyncPoint,
}

/// The store must have taken in all of the log. Gives nothing if the branch lacks nothing.
pub(super) fn offer(store: &Transaction, files: &Files, log: &Log, ours: &Snapshot) -> Result<Option<Offer>> {
    let mut changes = ours.state.changes_since(&log.state);
    // A commit's former spelling stays, as does how far a lane got that has no runs just now.
    changes.retain(|it| {
        !matches!(it, Change::Commit { value: None, .. } | Change::Analysed { value: None, .. })
    });
    if changes.is_empty() {
        return Ok(None);
    }
    changes.sort_by_key(|change| match change {
        Change::Run { key, .. } => ours.runs.get(key).map(|run| run.id),
        _ => None,
    });

    let mut new = NewFiles { files, commit: files.branch.new_commit(files.tip)?, added: HashSet::new() };
    new.add(README.into(), README_TEXT.as_bytes())?;
    let mut slots = Slots::new(store);
    for change in &mut changes {
        match change {
            Change::Run { key, value: Some(record) } if !files.has(&files.samples_path(&record.samples)) => {
                let run = &ours.runs[key];
                let contents = lines(&[slots.samples_of(run)?])?;
                record.samples = sha256(contents.as_bytes());
                new.add(files.samples_path(&record.samples), contents.as_bytes())?;
                let synced = SyncedRun { name: key.clone(), samples_sha256: record.samples.clone() };
                store.set_synced_run(run.id, &synced)?;
            }
            Change::Artifact { value: Some(ArtifactRecord::File { name, sha256 }), .. } => {
                let mut contents = Vec::new();
                store.copy_file(
                    &StoredFile { name: name.clone(), size: 0, sha256: sha256.clone() },
                    &mut contents,
                )?;
                new.add(files.artifact_path(sha256), &contents)?;
            }
            _ => {}
        }
    }
    let (path, contents) = log.next_entry(files, &changes)?;
    new.add(path.clone(), contents.as_bytes())?;

    let mut tally = Tally::default();
    tally.add(&changes);
    let (runs, incidents) = (count(tally.runs, "run"), count(tally.incidents, "incident"));
    let commit = new.commit.finish(&format!("Record {runs} and {incidents} [skip ci]\n"))?;
    let mut state = log.state.clone();
    changes.into_iter().for_each(|change| state.apply(change));
    Ok(Some(Offer { commit, tally, point: point(Some(path), &state)? }))
}

struct NewFiles<'a> {
    files: &'a Files<'a>,
    commit: NewCommit,
    added: HashSet<String>,
}

impl NewFiles<'_> {
    /// A path that the branch has is left as it is.
    fn add(&mut self, path: String, contents: &[u8]) -> Result<()> {
        if !self.files.has(&path) && self.added.insert(path.clone()) {
            self.commit.add(&path, contents)?;
        }
        Ok(())
    }
}
