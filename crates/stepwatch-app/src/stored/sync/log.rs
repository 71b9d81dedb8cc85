//! The entries of a data branch's log: a header, then one [`Change`] on each line.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use stepwatch_store::{StoreError, SyncPoint};

use super::files::{FORMAT, Files};
use super::state::{ArtifactRecord, Change, State};
use crate::digest::sha256;
use crate::stored::{Error, Result};

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    /// The file name of the entry before, so that one name stands for the whole log up to it.
    previous: Option<String>,
}

/// The log, read from where a store left off.
#[derive(Default)]
pub(super) struct Log {
    /// What it added up to there.
    pub base: State,
    /// What it adds up to now.
    pub state: State,
    /// The order in which the runs since then were uploaded.
    pub order_of_runs: HashMap<String, usize>,
    pub last_entry: Option<String>,
    length: usize,
    /// The store left off at an entry that this branch lacks, so it is read from its start.
    pub is_another_branch: bool,
}

impl Log {
    pub fn read(files: &mut Files, known: &SyncPoint) -> Result<Self> {
        let entries = files.entries();
        let mut log = Self::default();
        let place = entries.iter().position(|(_, path)| known.last_entry.as_ref() == Some(path));
        if let Some(place) = place {
            log.base = state_of(known)?;
            (log.state, log.last_entry, log.length) =
                (log.base.clone(), known.last_entry.clone(), entries[place].0);
        }
        log.is_another_branch = known.last_entry.is_some() && place.is_none();
        for (number, path) in entries.into_iter().skip(place.map_or(0, |place| place + 1)) {
            log.add(files, number, &path)?;
            // The store pushed it, but did not get to hear so.
            if known.offered_entry.as_ref() == Some(&path) {
                log.base = log.state.clone();
            }
            (log.last_entry, log.length) = (Some(path), number);
        }
        Ok(log)
    }

    fn header(&self) -> Header {
        let previous = self.last_entry.as_ref().and_then(|path| path.rsplit('/').next());
        Header { format: FORMAT, previous: previous.map(str::to_owned) }
    }

    fn add(&mut self, files: &mut Files, number: usize, path: &str) -> Result<()> {
        let contents = files.read(path)?;
        let mut lines = contents.trim_ascii_end().split(|&byte| byte == b'\n');
        let header = lines.next().unwrap_or_default();
        files.check_format(path, header)?;
        let header: Header = serde_json::from_slice(header).map_err(|error| files.damaged(path, error))?;
        if header.previous != self.header().previous || number != self.length + 1 {
            let previous = header.previous.map_or("no entry".into(), |name| format!("`{name}`"));
            return Err(
                files.damaged(path, format!("it follows {previous}, which is not the entry before it"))
            );
        }
        let mut changes = Vec::new();
        for (line, text) in (2..).zip(lines) {
            let change: Change = serde_json::from_slice(text)
                .map_err(|error| files.damaged(path, format!("line {line}: {error}")))?;
            if let Change::Run { key, .. } = &change {
                let next = self.order_of_runs.len();
                self.order_of_runs.entry(key.clone()).or_insert(next);
            }
            self.state.apply(change.clone());
            changes.push((line, change));
        }
        match changes.iter().find(|(_, change)| !self.is_whole(change)) {
            Some((line, _)) => Err(files.damaged(path, format!("line {line} is no whole record"))),
            None => Ok(()),
        }
    }

    fn is_whole(&self, change: &Change) -> bool {
        let has_its_owner = match change {
            Change::Artifact { key, value: Some(artifact) } => {
                let is_named = !matches!(artifact, ArtifactRecord::File { sha256, .. } if sha256.len() != 64);
                is_named && self.state.runs.contains_key(&key.run)
            }
            Change::Issue { key, .. } => self.state.incidents.contains_key(key),
            _ => true,
        };
        has_its_owner
            && change.is_possible()
            && change.commits().into_iter().all(|commit| self.state.commits.contains_key(commit))
    }

    /// The path and contents of the entry that would come next.
    pub fn next_entry(&self, files: &Files, changes: &[Change]) -> Result<(String, String)> {
        let contents = lines(&[self.header()])? + &lines(changes)?;
        Ok((files.entry_path(self.length + 1, &sha256(contents.as_bytes())), contents))
    }
}

pub(super) fn lines(records: &[impl Serialize]) -> Result<String> {
    let lines = records.iter().map(|record| serde_json::to_string(record).map(|line| line + "\n"));
    lines.collect::<Result<_, _>>().map_err(|error| Error::Output(error.into()))
}

/// What a store keeps of a log that ends with this entry.
pub(super) fn point(last_entry: Option<String>, state: &State) -> Result<SyncPoint> {
    Ok(SyncPoint { last_entry, offered_entry: None, state: lines(&state.changes_since(&State::default()))? })
}

fn state_of(point: &SyncPoint) -> Result<State, StoreError> {
    let mut state = State::default();
    for line in point.state.lines() {
        state.apply(serde_json::from_str(line).map_err(|error| StoreError::Damaged(error.to_string()))?);
    }
    Ok(state)
}
