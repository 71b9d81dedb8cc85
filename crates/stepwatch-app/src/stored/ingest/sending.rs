//! Sends a parcel to a server. A large history goes in parts, each of which is stored whole.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use stepwatch_formats::ReadOptions;
use stepwatch_git::LinkedCommit;
use stepwatch_model::{CommitIndex, Labels};
use stepwatch_store::{Content, Meaning, Slot, StoreError};

use super::artifacts::{Attached, Attachment};
use super::entering::{Ancestry, Arrival};
use super::parcel::Parcel;
use super::site::Revision;
use super::{IngestOptions, Ingested, Rereadable, Sink};
use crate::stored::commits::{time_of, walk_back};
use crate::stored::{Error, Result};
use crate::wire::{
    self, Receipt, SentAncestry, SentArtifact, SentCommit, SentLink, SentMeasurement, SentRun, SentUpload,
    UploadContext,
};
use crate::{Server, Settings};

/// A part this small keeps other uploads waiting for a moment only.
const PART_BYTES: usize = 16 << 20;

pub(crate) fn send(
    server: &Server,
    files: &[PathBuf],
    reading: ReadOptions,
    options: &IngestOptions,
    settings: &Settings,
) -> Result<Ingested> {
    let context = server.upload_context()?;
    let parcel = Parcel::read(files, reading, options, settings, || Ok(context.column_sorts.clone()))?;
    let mut arrival = parcel.arrival();
    if !context.gaps.is_empty() && parcel.site.repository.as_ref().is_some_and(|it| !it.is_shallow()) {
        arrival.ancestry.iter_mut().for_each(|ancestry| ancestry.tips.extend(context.gaps.iter().cloned()));
    }
    let commit = |Revision { name, hash, time, subject }: &Revision| SentCommit {
        name: name.clone(),
        hash: hash.clone(),
        time: time.map(|time| time.to_string()),
        subject: subject.clone(),
    };
    let commits: Vec<_> = arrival.revisions.iter().map(commit).collect();
    // The first part has every commit, so that their order is settled at once.
    let part = SentUpload {
        runs: Vec::new(),
        commits: commits.clone(),
        ancestry: arrival.ancestry.as_ref().map(|it| ancestry(&arrival, it, &context)).transpose()?,
        run_id: arrival.run_id,
        history: arrival.is_history,
        main_branch: parcel.site.main.all().first().map(|&name| name.into()),
        column_sorts: arrival.column_sorts,
        repository_url: arrival.repository_url,
    };
    let part_bytes = PART_BYTES.min(usize::try_from(context.max_body / 2).unwrap_or(usize::MAX));
    let mut sender =
        Sender { server, commits, part, used: BTreeSet::new(), bytes: 0, part_bytes, receipts: Vec::new() };
    let mut done = parcel.deliver(&mut sender)?;
    sender.flush()?;
    sender.receipts.into_iter().for_each(|receipt| done.add(receipt));
    Ok(done)
}

/// As much as the store would ask a clone for, and more where the context does not say that it has it.
fn ancestry(arrival: &Arrival, ancestry: &Ancestry, context: &UploadContext) -> Result<SentAncestry> {
    let stored = context.oldest_time.as_deref().map(wire::time).transpose()?;
    let first = arrival.revisions.iter().find(|it| it.hash.is_some());
    let in_git =
        time_of(ancestry.source, first.filter(|it| it.time.is_none()).and_then(|it| it.hash.as_ref()))?;
    let oldest = arrival.revisions.iter().filter_map(|it| it.time).chain(stored).chain(in_git).min();
    let tips = arrival.tips(ancestry);
    let wanted = tips.iter().map(String::as_str).collect();
    let mut linked: HashSet<String> = context.linked_commits.iter().cloned().collect();
    let mut commits = Vec::new();
    for tip in &tips {
        let walked = walk_back(ancestry.source, tip, (&wanted, oldest), &|hash| linked.contains(hash))?;
        for LinkedCommit { commit, parent } in walked {
            linked.insert(commit.hash.clone());
            let time = commit.time.map(|time| time.to_string());
            commits.push(SentLink { hash: commit.hash, parent, time, subject: commit.subject });
        }
    }
    Ok(SentAncestry { commits, tips: ancestry.tips.clone(), main_tip: ancestry.main_tip.clone() })
}

struct Sender<'a> {
    server: &'a Server,
    commits: Vec<SentCommit>,
    part: SentUpload,
    /// The commits of the part's runs.
    used: BTreeSet<CommitIndex>,
    bytes: usize,
    part_bytes: usize,
    receipts: Vec<Receipt>,
}

struct SentLane {
    config: Labels,
    branch: Option<String>,
    heads: Vec<SentMeasurement>,
}

impl Sender<'_> {
    fn flush(&mut self) -> Result<()> {
        let used = std::mem::take(&mut self.used);
        if !self.receipts.is_empty() {
            self.part.commits = used.into_iter().map(|commit| self.commits[commit.get()].clone()).collect();
        }
        match self.server.upload(&self.part) {
            Ok(receipt) => self.receipts.push(receipt),
            Err(error) if self.receipts.is_empty() => return Err(error),
            Err(error) => {
                return Err(Error::Refused(format!(
                    "{error}. The parts of the input before this one were stored, and are not stored twice if the \
                     command is run again"
                )));
            }
        }
        (self.part.runs, self.part.ancestry, self.bytes) = (Vec::new(), None, 0);
        Ok(())
    }
}

impl Sink for Sender<'_> {
    type Lane = SentLane;
    /// Its name, and its content in Base64.
    type File = Rc<[String; 2]>;

    fn file(&mut self, name: &str, file: &mut dyn Rereadable) -> Result<Self::File, StoreError> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(StoreError::File)?;
        Ok(Rc::new([name.into(), BASE64_STANDARD.encode(bytes)]))
    }

    fn lane(&mut self, config: &Labels, branch: Option<&str>) -> Result<SentLane> {
        Ok(SentLane { config: config.clone(), branch: branch.map(Into::into), heads: Vec::new() })
    }

    fn slot(&mut self, lane: &mut SentLane, benchmark: &str, metric: &str, meaning: Meaning) -> Result<Slot> {
        lane.heads.push(wire::head_of(benchmark, metric, &meaning));
        Ok(Slot(lane.heads.len() as u32 - 1))
    }

    fn run(
        &mut self,
        lane: &mut SentLane,
        commit: CommitIndex,
        content: Content,
        attachments: Vec<Attachment<Self::File>>,
    ) -> Result<()> {
        let artifact = |Attachment { name, benchmark, attached }: Attachment<Self::File>| match attached {
            Attached::Link(url) => {
                SentArtifact { name, benchmark, url: Some(url), ..SentArtifact::default() }
            }
            Attached::File(file) => {
                let [file, content] = Rc::unwrap_or_clone(file).map(Some);
                SentArtifact { name, benchmark, url: None, file, content }
            }
        };
        let run = SentRun {
            commit: self.commits[commit.get()].name.clone(),
            branch: lane.branch.clone(),
            config: lane.config.clone(),
            artifacts: attachments.into_iter().map(artifact).collect(),
            ..SentRun::of(content, &lane.heads)
        };
        let weight = run.weight();
        if self.bytes > 0 && self.bytes + weight > self.part_bytes {
            self.flush()?;
        }
        self.bytes += weight;
        self.used.insert(commit);
        self.part.runs.push(run);
        Ok(())
    }
}
