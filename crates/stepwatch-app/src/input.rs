//! Reads a history, and adds what git knows of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use stepwatch_formats::{ReadError, ReadOptions, Reading, ResultsReading};
use stepwatch_git::{FirstParentLine, GitError, Repository, web_url};
use stepwatch_model::{History, Labels, Measurement, Point, Results, Series};

use crate::{Settings, SettingsError};

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Source(#[from] SettingsError),
}

/// A history, ready for analysis.
#[derive(Debug, Default)]
pub struct Input {
    pub history: History,
    /// What the user should know about how it was read and ordered.
    pub notes: Vec<String>,
    /// The measured repository's web address.
    pub source_url: Option<String>,
    /// Empty when git does not know the commits.
    pub(crate) line: FirstParentLine,
}

const FALLBACK: &str = "placed by time, else by row";

impl Input {
    pub fn read(files: &[PathBuf], options: ReadOptions, settings: &Settings) -> Result<Self, InputError> {
        let read = |options: &ReadOptions| {
            Ok((stepwatch_formats::read_history(files, options)?, Results::default()))
        };
        Ok(Self::read_with(read, options, settings)?.0)
    }

    /// Takes the output of harnesses too, which has no commits and so stays apart from the history.
    pub fn read_any(
        files: &[PathBuf],
        options: ReadOptions,
        settings: &Settings,
    ) -> Result<(Self, Results), InputError> {
        Self::read_with(|options| stepwatch_formats::read_any(files, options), options, settings)
    }

    /// Takes every file for further processes of one commit, as `compare` does. The history stays empty.
    pub fn read_results(files: &[PathBuf], settings: &Settings) -> Result<(Self, Results), InputError> {
        let read = |options: &ReadOptions| {
            let ResultsReading { results, notes } = stepwatch_formats::read_results(files, options)?;
            Ok((Reading { history: History::default(), notes }, results))
        };
        Self::read_with(read, ReadOptions::default(), settings)
    }

    pub(crate) fn read_with(
        read: impl FnOnce(&ReadOptions) -> Result<(Reading, Results), ReadError>,
        options: ReadOptions,
        settings: &Settings,
    ) -> Result<(Self, Results), InputError> {
        let source = &settings.source;
        let mut notes = Vec::new();
        // A wrong setting should not wait for a long read.
        let repository = open_repository(settings, &mut notes)?;
        let options = ReadOptions { main_branch: source.branch.clone(), ..options };
        let (Reading { history, notes: reading_notes }, results) = read(&options)?;
        notes.extend(reading_notes.iter().map(ToString::to_string));

        let source_url = source.url.clone().or_else(|| web_url(history.repository_url.as_deref()?));
        let mut input = Self { history, notes, source_url, line: FirstParentLine::default() };
        if let Some(repository) = repository.filter(|_| !input.history.series.is_empty()) {
            input.consult(&repository, settings);
        }
        Ok((input, results))
    }

    fn consult(&mut self, repository: &Repository, settings: &Settings) {
        let source = &settings.source;
        let commits = self.history.commits.len();
        let advice = advice_on_missing_commits(repository);
        match repository.order(&mut self.history, source.branch.as_deref()) {
            Ok(Some(ancestry)) => {
                if ancestry.unknown > 0 {
                    let unknown = ancestry.unknown;
                    self.notes
                        .push(format!("git lacks {unknown} of the {commits} commits ({FALLBACK}); {advice}"));
                }
                self.source_url = self.source_url.take().or_else(|| repository.origin_url());
                self.line = ancestry.line;
            }
            // The repository that we happen to be in need have nothing to do with the history.
            Ok(None) if source.path.is_none() => {}
            Ok(None) => {
                self.notes.push(format!("`source.path` has none of the commits ({FALLBACK}); {advice}"))
            }
            Err(error) => self.notes.push(without_git(&error)),
        }
    }
}

pub(crate) fn advice_on_missing_commits(repository: &Repository) -> &'static str {
    if repository.is_shallow() {
        "the clone is shallow: `git fetch --unshallow` brings the rest"
    } else {
        "`git fetch` may bring them"
    }
}

pub(crate) fn open_repository(
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Option<Repository>, SettingsError> {
    let folder = settings.source_folder()?;
    if settings.is_served && folder.is_none() {
        return Ok(None);
    }
    match (Repository::open(folder.as_deref().unwrap_or(Path::new("."))), folder) {
        (Ok(repository), _) => return Ok(Some(repository)),
        (Err(GitError::NotInstalled | GitError::NotARepository), None) => {}
        (Err(error @ GitError::NotInstalled), Some(_)) | (Err(error), None) => {
            notes.push(without_git(&error))
        }
        (Err(error), Some(folder)) => return Err(settings.source_path_error(&folder, &error)),
    }
    Ok(None)
}

fn without_git(error: &GitError) -> String {
    format!("commits are {FALLBACK}, because {error}")
}

/// The facts that all the samples of a point agree on.
pub fn shared_facts(history: &History, series: &Series, point: &Point) -> Labels {
    let mut shared = history.facts_of(series, point.samples.start).clone();
    for sample in point.samples.clone().skip(1) {
        let facts = history.facts_of(series, sample);
        shared.retain(|key, value| facts.get(key) == Some(value));
    }
    shared
}

/// The facts that all the processes of a measurement agree on.
pub fn measurement_facts(measurement: &Measurement) -> Labels {
    let mut all = measurement.processes.iter().map(|process| &process.facts);
    let Some(first) = all.next() else { return Labels::new() };
    let mut shared = Labels::clone(first);
    for facts in all.filter(|facts| !Arc::ptr_eq(facts, first)) {
        shared.retain(|key, value| facts.get(key) == Some(value));
    }
    shared
}
