//! Explains the benchmarks of files, of streams of events, or of the store.

mod choice;
mod files;
pub(crate) mod gathering;
mod streams;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use stepwatch_events::StreamError;
pub use stepwatch_explain::Questions;
use stepwatch_explain::{Explanation, LEAST_RUNS, Observation, count_modes, explain};
use stepwatch_formats::ReadOptions;
use stepwatch_model::Labels;
use stepwatch_report::modes::{self, Entry};

pub(crate) use self::choice::{Filter, no_match};
use self::gathering::{Gathering, Subject};
use self::streams::Places;
use crate::outputs::write_page;
use crate::stored::{self, Database};
use crate::{InputError, OutputError, ReportPaths, Settings};

#[derive(Debug, thiserror::Error)]
pub enum ExplainError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Stream(#[from] StreamError),
    #[error("{0}")]
    Refused(String),
}

/// Each field mirrors the flag that messages name.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// `--benchmark`: patterns, of which one must match if there are any.
    pub benchmarks: Vec<String>,
    /// `--metric`: likewise. Without any, each benchmark's time is explained.
    pub metrics: Vec<String>,
    /// `--config`: pairs that a config must hold.
    pub config: Labels,
    /// `--branch`. Without it, the store gives its main branch and a file all that it has.
    pub branch: Option<String>,
}

/// The runs of each selected benchmark.
pub struct Gathered {
    subjects: Vec<Subject>,
    filter: Filter,
    places: Places,
    notes: Vec<String>,
}

/// What there is to say, the most first.
pub struct Explained {
    pub entries: Vec<Entry>,
    /// What the user should know about how the input was read.
    pub notes: Vec<String>,
}

impl Gathered {
    pub fn from_files(
        files: &[PathBuf],
        options: ReadOptions,
        selection: &Selection,
        settings: &Settings,
    ) -> Result<Self, ExplainError> {
        let filter = Filter::new(selection, settings).map_err(ExplainError::Refused)?;
        let (mut gathering, mut notes) = (Gathering::default(), Vec::new());
        let (streams, others) = streams::sort_out(files, options.format.is_some())?;
        let mut subjects = Vec::new();
        if !others.is_empty() {
            files::gather(&others, options, settings, &mut gathering, &mut notes)
                .map_err(with_advice_on_pipes)?;
            subjects = choice::name_columns(gathering.finish(), &title(&others), &filter);
        }
        if !streams.is_empty() {
            subjects.push(streams::gather(&streams, title(files), &mut notes)?);
        }
        let folder =
            |file: &PathBuf| if file.is_dir() { file.clone() } else { file.parent().unwrap_or(file).into() };
        let mut folders: Vec<PathBuf> = others.iter().map(folder).collect();
        folders.sort_unstable();
        folders.dedup();
        Ok(Self { subjects, filter, places: Places { folders, store: None }, notes })
    }

    pub fn from_store(
        database: &Database,
        selection: &Selection,
        settings: &Settings,
    ) -> Result<Self, stored::Error> {
        let filter = Filter::new(selection, settings).map_err(stored::Error::Refused)?;
        let subjects = stored::gather_series(database, &filter)?;
        let places = Places { store: Some(database.clone()), ..Places::default() };
        Ok(Self { subjects, filter, places, notes: Vec::new() })
    }

    pub fn explain(self, questions: Questions) -> Result<Explained, ExplainError> {
        let Self { subjects, filter, places, mut notes } = self;
        let chosen = filter.choose(subjects).map_err(ExplainError::Refused)?;
        let questions = Questions { benchmarks: chosen.len(), ..questions };
        let explain = |(mut subject, metrics): (Subject, Vec<usize>)| {
            let (mut notes, is_alone) = (Vec::new(), !filter.names_metrics());
            let entry = |metric| entry(&mut subject, metric, is_alone, &questions, &places, &mut notes);
            (metrics.into_iter().map(entry).collect::<Vec<_>>(), notes)
        };
        let (entries, more_notes): (Vec<_>, Vec<_>) = chosen.into_par_iter().map(explain).unzip();
        let mut entries: Vec<Entry> = entries.into_iter().flatten().collect();
        let mut more_notes: Vec<String> = more_notes.concat();
        more_notes.dedup();
        notes.extend(more_notes);
        entries.sort_by(|a, b| {
            let (a, b) = (a.explanation.weight(), b.explanation.weight());
            b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
        });
        Ok(Explained { entries, notes })
    }
}

/// A stream is recognised by looking into it, which a pipe does not allow.
fn with_advice_on_pipes(error: InputError) -> InputError {
    match error {
        InputError::Read(mut error) if error.place.file == "standard input" && error.place.line.is_none() => {
            error.message += ". A stream of events must be given as a file";
            error.into()
        }
        other => other,
    }
}

/// `is_alone` says that the benchmark's other metrics get no entry.
fn entry(
    subject: &mut Subject,
    metric: usize,
    is_alone: bool,
    questions: &Questions,
    places: &Places,
    notes: &mut Vec<String>,
) -> Entry {
    let commits = subject.runs.runs.chunk_by(|a, b| a.commit == b.commit).count();
    let by_commit = (commits >= LEAST_RUNS).then(|| subject.runs.by_commit());
    let by_commit = by_commit.map(|runs| (explain(&runs, metric, questions), runs));
    // Where the modes lie within each commit, its processes are what differs.
    let is_enough = |(it, _): &(Explanation, _)| {
        it.observation != Observation::Sample || commits == subject.runs.runs.len()
    };
    let (explanation, parting, runs) = match by_commit.filter(is_enough) {
        Some((explanation, runs)) => {
            let parting = streams::compare_commits(subject, metric, &explanation, places, notes);
            (explanation, parting, std::borrow::Cow::Owned(runs))
        }
        None => {
            let mut explanation = explain(&subject.runs, metric, questions);
            let (parting, has_new_metrics) = streams::compare(subject, &explanation, places, notes);
            if has_new_metrics {
                explanation = explain(&subject.runs, metric, questions);
            }
            (explanation, parting, std::borrow::Cow::Borrowed(&subject.runs))
        }
    };
    let others =
        (0..runs.metrics.len()).filter(|&other| other != metric && is_alone && explanation.modes.len() == 1);
    let with_modes = others.filter(|&other| !subject.is_column && count_modes(&runs, other) > 1);
    let commit = |at: usize| Some(runs.runs[explanation.points.get(at)?.run].commit.as_deref()?.to_owned());
    Entry {
        benchmark: subject.benchmark.clone(),
        config: subject.config.clone(),
        branch: subject.branch.clone(),
        trend_commits: explanation.trends.iter().map(|trend| commit(trend.span.start)).collect(),
        other_metrics_with_modes: with_modes.map(|other| runs.metrics[other].name.clone()).collect(),
        slow_files: if parting.is_some() { streams::slow_files(subject, &explanation) } else { Vec::new() },
        parting,
        explanation,
    }
}

/// A name for runs that have none: that of their file, or of the folder of several.
fn title(files: &[PathBuf]) -> String {
    let name = |path: &Path| {
        let name = path.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned();
        let stem = name.trim_end_matches(".gz");
        Some(if path.is_dir() {
            name.clone()
        } else {
            stem.rsplit_once('.').map_or(stem, |it| it.0).to_owned()
        })
    };
    let source = match files {
        [only] => Some(only.as_path()).filter(|it| it.is_file() || it.is_dir()),
        _ => files[0].parent().filter(|&folder| files.iter().all(|file| file.parent() == Some(folder))),
    };
    source.and_then(name).filter(|name| !name.is_empty()).unwrap_or_else(|| "runs".into())
}

/// The place of the HTML page. Holding one means that it was found fit.
pub struct PageFile(PathBuf);

impl PageFile {
    pub fn prepare(file: &Path, inputs: &[&Path]) -> Result<Self, OutputError> {
        ReportPaths::prepare(None, Some(file.to_owned()), inputs).map(|_| Self(file.to_owned()))
    }

    pub fn write(&self, entries: &[Entry], all: bool) -> Result<(), OutputError> {
        write_page(&self.0, &modes::html(entries, all))
    }
}
