//! The streams of events that a table names, kept as artifacts. Their paths mean nothing in a store, so they
//! are not kept as facts.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::Cursor;
use std::path::{Component, Path, PathBuf};

use stepwatch_events::{EVENTS_FACT, compressed};
use stepwatch_formats::Provenance;
use stepwatch_model::{CommitIndex, FactsIndex, History, Series};
use stepwatch_report::wording::count;
use stepwatch_store::StoreError;

use super::Sink;
use super::artifacts::{Attached, Attachment};
use crate::stored::sync::LARGEST_ARTIFACT_MIB;
use crate::stored::{Result, streams};

const LARGEST_BYTES: u64 = LARGEST_ARTIFACT_MIB << 20;

pub(super) struct Streams {
    paths: HashMap<FactsIndex, String>,
    /// Those of the tables, with links resolved.
    folders: BTreeSet<PathBuf>,
}

/// Each file is handed to the sink once, however many runs name it.
pub(super) struct TakenStreams<Taken> {
    streams: Streams,
    stored: BTreeMap<String, Result<Taken, LeftOut>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Process {
    Id(u32),
    Row(usize),
}

/// Of one benchmark at one commit.
#[derive(Default)]
struct Named<'a> {
    /// The process of each sample.
    metrics: BTreeMap<&'a str, Vec<Process>>,
    paths: HashMap<Process, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LeftOut {
    Outside,
    Missing,
    Ambiguous,
    Foreign,
    TooLarge,
}

impl Streams {
    /// Takes the paths out of the history's facts.
    pub fn take(history: &mut History, tables: &[PathBuf]) -> Self {
        // Another tool's `events` may be a count, or a list such as `cycles,instructions`.
        let is_path = |text: &String| {
            [".jsonl", ".ndjson", ".json", ".nettrace", ".gz"]
                .iter()
                .any(|extension| text.ends_with(extension))
        };
        let named =
            (0..).zip(&mut history.facts).filter(|(_, facts)| facts.get(EVENTS_FACT).is_some_and(is_path));
        let paths = named
            .filter_map(|(index, facts)| Some((FactsIndex(index), facts.remove(EVENTS_FACT)?)))
            .collect();
        let folder = |table: &PathBuf| match table {
            _ if table.is_dir() => table.canonicalize().ok(),
            _ if table.is_file() => std::path::absolute(table).ok()?.parent()?.canonicalize().ok(),
            _ => None,
        };
        Self { paths, folders: tables.iter().filter_map(folder).collect() }
    }

    pub fn with_none_taken<Taken>(self) -> TakenStreams<Taken> {
        TakenStreams { streams: self, stored: BTreeMap::new() }
    }

    /// A table may come from a stranger, and what is stored may be published. So it gets no file but a stream
    /// in its own folder.
    fn open(&self, path: &Path) -> Result<File, LeftOut> {
        if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(LeftOut::Outside);
        }
        let mut found =
            self.folders.iter().filter_map(|folder| Some((folder, folder.join(path).canonicalize().ok()?)));
        let (folder, path) = found.next().ok_or(LeftOut::Missing)?;
        let is_lines =
            || path.extension().is_some_and(|it| it == "jsonl") && stepwatch_events::read(&path).is_ok();
        if found.next().is_some() {
            Err(LeftOut::Ambiguous)
        } else if !path.starts_with(folder) {
            Err(LeftOut::Outside)
        } else if path.is_file() && (stepwatch_events::recognise(&path).is_some() || is_lines()) {
            File::open(path).map_err(|_| LeftOut::Missing)
        } else {
            Err(LeftOut::Foreign)
        }
    }
}

impl<Taken: Clone> TakenStreams<Taken> {
    /// Gives those of one lane's series, by commit.
    pub fn hand_to(
        &mut self,
        sink: &mut impl Sink<File = Taken>,
        series: &[&Series],
        provenance: &[Provenance],
    ) -> Result<BTreeMap<CommitIndex, Vec<Attachment<Taken>>>> {
        let mut attachments: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if self.streams.paths.is_empty() {
            return Ok(attachments);
        }
        let mut named: BTreeMap<(CommitIndex, &str), Named> = BTreeMap::new();
        for it in series {
            for (sample, &commit) in it.samples.commits.iter().enumerate() {
                let facts = it.samples.facts.get(sample).copied().unwrap_or_default();
                let Named { metrics, paths } = named.entry((commit, &it.key.benchmark)).or_default();
                let processes = metrics.entry(&it.key.metric).or_default();
                let process =
                    provenance[facts.0 as usize].process.map_or(Process::Row(processes.len()), Process::Id);
                processes.push(process);
                paths.extend(self.streams.paths.get(&facts).map(|path| (process, path.clone())));
            }
        }
        for ((commit, benchmark), Named { metrics, mut paths }) in named {
            // Numbers, since a report pairs the artifacts of two runs by name.
            let mut seen = BTreeSet::new();
            for (place, process) in streams::processes(metrics).into_iter().enumerate() {
                let Some(path) = paths.remove(&process).filter(|path| seen.insert(path.clone())) else {
                    continue;
                };
                if !self.stored.contains_key(&path) {
                    self.stored.insert(path.clone(), self.store(sink, Path::new(&path))?);
                }
                if let Ok(file) = &self.stored[&path] {
                    let (name, attached) = (streams::name(place), Attached::File(file.clone()));
                    let attachment = Attachment { name, benchmark: Some(benchmark.into()), attached };
                    attachments.entry(commit).or_default().push(attachment);
                }
            }
        }
        Ok(attachments)
    }

    fn store(&self, sink: &mut impl Sink<File = Taken>, path: &Path) -> Result<Result<Taken, LeftOut>> {
        let mut file = match self.streams.open(path) {
            Ok(file) => file,
            Err(why) => return Ok(Err(why)),
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stored = if file.metadata().is_ok_and(|it| it.len() <= LARGEST_BYTES) {
            sink.file(&name, &mut file)
        } else {
            match compressed(file, LARGEST_BYTES) {
                Ok(Some(bytes)) => sink.file(&format!("{name}.gz"), &mut Cursor::new(bytes)),
                Ok(None) => return Ok(Err(LeftOut::TooLarge)),
                Err(error) => Err(StoreError::File(error)),
            }
        };
        match stored {
            Err(StoreError::File(_)) => Ok(Err(LeftOut::Missing)),
            stored => Ok(Ok(stored?)),
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let mut left_out: BTreeMap<LeftOut, Vec<&String>> = BTreeMap::new();
        for (path, why) in
            self.stored.iter().filter_map(|(path, stored)| Some((path, stored.as_ref().err()?)))
        {
            left_out.entry(*why).or_default().push(path);
        }
        let note = |(why, paths): (LeftOut, Vec<&String>)| {
            let why = match why {
                LeftOut::Outside => "a path must stay within the table's folder".into(),
                LeftOut::Missing => "there is no such readable file in the table's folder".into(),
                LeftOut::Ambiguous => {
                    "the folders of several tables have that file; ingest each table alone".into()
                }
                LeftOut::Foreign => "it is neither a .NET trace nor events as JSON lines".into(),
                LeftOut::TooLarge => format!(
                    "it has over {LARGEST_ARTIFACT_MIB} MiB even compressed, which `sync` does not carry; keep it with \
                     --artifact"
                ),
            };
            format!("left out {} of events, such as `{}`: {why}", count(paths.len(), "stream"), paths[0])
        };
        left_out.into_iter().map(note).collect()
    }
}
