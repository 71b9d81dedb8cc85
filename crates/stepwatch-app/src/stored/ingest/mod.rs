//! Stores a run, or a whole history.
//!
//! A `parcel` is what was read, with its `site` and the `placing` of its commits. It hands its `contents`, run by
//! run, to a [`Sink`]. The `writer` is the store's, and keeps those that are no `repeats`, all in one transaction.
//! `sending` is a server's, where `receiving` hands them on to the writer.

mod artifacts;
mod ci;
mod contents;
mod entering;
pub(crate) mod machine;
mod parcel;
mod placing;
mod receiving;
mod repeats;
mod sending;
mod site;
mod sizes;
mod streams;
mod writer;

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::path::PathBuf;

pub use artifacts::GivenArtifact;
pub use receiving::{receive, upload_context};
pub(crate) use sending::send;
use stepwatch_formats::ReadOptions;
use stepwatch_model::{CommitIndex, Labels, Timestamp, Unmeasured};
use stepwatch_store::{Content, IfMissing, Meaning, RunId, Slot, StoreError};

use self::artifacts::Attachment;
pub(crate) use self::contents::{AddedFacts, of_measurements};
use self::parcel::Parcel;
use self::writer::Writer;
use super::{Database, Result};
use crate::Settings;

#[derive(Debug, Clone, Default)]
pub struct IngestOptions {
    pub commit: Option<String>,
    pub time: Option<Timestamp>,
    pub branch: Option<String>,
    pub config: Labels,
    pub facts: Labels,
    pub artifacts: Vec<GivenArtifact>,
    /// Listings and binaries whose sizes are stored, and patterns for the methods that get series of their own.
    pub code: Vec<PathBuf>,
    pub code_methods: Vec<String>,
    pub run_id: Option<String>,
    /// The results were measured on another machine, so this one's facts are not theirs.
    pub measured_elsewhere: bool,
    /// This machine measured even the files that name their commits.
    pub measured_here: bool,
}

/// What an upload did.
#[derive(Debug, Default)]
pub struct Ingested {
    pub new_runs: Vec<RunId>,
    pub series: usize,
    pub samples: usize,
    /// Samples that the store already had.
    pub repeated_samples: usize,
    pub commits: usize,
    /// The commit and branch of an upload that has only one. `None` is the main branch.
    pub place: Option<(String, Option<String>)>,
    pub benchmarks_commit: Option<String>,
    pub unmeasured: Vec<Unmeasured>,
    pub notes: Vec<String>,
}

trait Rereadable: Read + Seek {}

impl<T: Read + Seek> Rereadable for T {}

/// Where the runs of an upload go, one config and branch after another.
trait Sink {
    type Lane;
    /// Stands for a file that it has taken.
    type File: Clone;

    fn file(&mut self, name: &str, file: &mut dyn Rereadable) -> Result<Self::File, StoreError>;
    fn lane(&mut self, config: &Labels, branch: Option<&str>) -> Result<Self::Lane>;
    fn slot(
        &mut self,
        lane: &mut Self::Lane,
        benchmark: &str,
        metric: &str,
        meaning: Meaning,
    ) -> Result<Slot>;
    /// `commit` is a place among the upload's.
    fn run(
        &mut self,
        lane: &mut Self::Lane,
        commit: CommitIndex,
        content: Content,
        attachments: Vec<Attachment<Self::File>>,
    ) -> Result<()>;
}

pub fn ingest(
    database: &Database,
    files: &[PathBuf],
    reading: ReadOptions,
    options: &IngestOptions,
    settings: &Settings,
) -> Result<Ingested> {
    let parcel = Parcel::read(files, reading, options, settings, || column_sorts(database))?;
    let mut store = database.open(IfMissing::Create)?;
    let (store, memory) = (store.write_or_start()?, database.memory());
    let mut writer = Writer::new(&store, &memory, &parcel.arrival())?;
    let mut done = parcel.deliver(&mut writer)?;
    done.commits = writer.commit_count();
    done.add(writer.finish()?);
    store.commit()?;
    Ok(done)
}

impl Ingested {
    fn add(&mut self, receipt: crate::wire::Receipt) {
        self.new_runs.extend(receipt.runs.into_iter().map(RunId));
        self.samples += receipt.samples;
        self.repeated_samples += receipt.repeated_samples;
        self.notes.extend(receipt.notes);
    }
}

fn column_sorts(database: &Database) -> Result<BTreeMap<String, String>> {
    match database.open(IfMissing::Fail).and_then(|mut store| store.read()?.column_sorts()) {
        Err(StoreError::Missing | StoreError::NoSuchProject { .. }) => Ok(BTreeMap::new()),
        sorts => Ok(sorts?),
    }
}
