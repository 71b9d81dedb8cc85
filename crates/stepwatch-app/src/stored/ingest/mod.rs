//! Stores a run, or a whole history: all of it in one transaction, or nothing.
//!
//! `site` says where it was measured, `placing` gives each point its commit, `contents` cuts it into
//! runs, and `writer` stores those that are no `repeats`.

mod artifacts;
mod ci;
mod contents;
pub(crate) mod machine;
mod placing;
mod repeats;
mod site;
mod sizes;
mod streams;
mod writer;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub use artifacts::GivenArtifact;
use stepwatch_formats::{ColumnSort, ReadOptions, Upload};
use stepwatch_model::{Labels, Measurement, Series, Timestamp, Unmeasured};
use stepwatch_report::wording::count;
use stepwatch_store::{CommitId, IfMissing, Meaning, Project, RunId, StoreError, Transaction};

use self::artifacts::OpenArtifact;
pub(super) use self::contents::AddedFacts;
use self::contents::HistoryRuns;
use self::placing::Placing;
use self::site::Site;
use self::streams::Streams;
use self::writer::{LaneWriter, Shared};
use super::{BENCHMARKS_COMMIT, Database, Error, Result};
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
    /// Benchmarks whose better direction or exactness is not what it was.
    redefined: Vec<String>,
}

/// The series of an upload that belong to one config and branch.
#[derive(Default)]
struct Lane<'a> {
    series: Vec<&'a Series>,
    measurements: Vec<&'a Measurement>,
}

pub fn ingest(
    database: &Database,
    files: &[PathBuf],
    reading: ReadOptions,
    options: &IngestOptions,
    settings: &Settings,
) -> Result<Ingested> {
    let mut done = Ingested::default();
    // A wrong setting, store or artifact should not wait for a long read.
    let site = Site::find(settings, &mut done.notes)?;
    let artifacts: Vec<_> = options.artifacts.iter().map(OpenArtifact::new).collect::<Result<_>>()?;
    let remembered_columns = remembered_columns(database)?;
    let reading = ReadOptions { main_branch: settings.source.branch.clone(), remembered_columns, ..reading };
    let mut upload =
        if files.is_empty() { Upload::default() } else { stepwatch_formats::read_upload(files, &reading)? };
    upload.results.measurements.extend(sizes::measurements(
        &options.code,
        &options.code_methods,
        &mut done.notes,
    )?);
    done.notes.extend(upload.notes.iter().map(ToString::to_string));
    done.unmeasured = std::mem::take(&mut upload.results.unmeasured);
    if upload.history.series.is_empty() && upload.results.measurements.is_empty() {
        return Err(Error::Refused(
            "every benchmark failed or was skipped, so there is nothing to store".into(),
        ));
    }

    let mut streams = Streams::take(&mut upload.history, files);
    let placing = Placing::new(&mut upload, options, &site, &mut done.notes)?;
    if placing.only().is_none() && !artifacts.is_empty() {
        return Err(Error::Refused(
            "an artifact belongs to one run, but the input has several commits".into(),
        ));
    }
    let branch = match (&options.branch, placing.own.map(|own| placing.revision(own)).or(placing.only())) {
        (Some(branch), _) => site.main.stored(branch),
        // Whatever its table says, what a pull request's job measured is not main's.
        (None, Some(revision))
            if !upload.names_branches
                || site.is_pull_request() && (placing.own.is_some() || site.is_jobs(revision)) =>
        {
            site.branch_of(revision, &mut done.notes)
        }
        (None, _) => None,
    };
    let lanes = lanes(&upload, &options.config, &branch, &site)?;
    // A table that names its commits may have been measured anywhere, at any time.
    let is_own_run = placing.own.is_some() && placing.only().is_some();
    let mut facts = options.facts.clone();
    if let Some(commit) = site.benchmarks_commit.as_ref().filter(|_| is_own_run) {
        facts.entry(BENCHMARKS_COMMIT.into()).or_insert_with(|| commit.clone());
    }
    done.benchmarks_commit = facts.get(BENCHMARKS_COMMIT).cloned();
    let added = AddedFacts::new(facts, is_own_run && !options.measured_elsewhere);

    let mut store = database.open(IfMissing::Create)?;
    let store = store.write_or_start()?;
    let (ids, commits_changed) = placing.enter(&store, &site, &mut done.notes)?;
    let (renames, label) = (store.renames()?, options.run_id.as_deref());
    // An export names its branches, and may have only one commit.
    let is_history = placing.only().is_none() || placing.own.is_none() && upload.names_branches;
    let shared = Shared { store: &store, renames, label, now: Timestamp::now(), is_history };
    let mut runs_of_lanes = Vec::new();
    for ((config, branch), lane) in &lanes {
        let writer = LaneWriter::new(&shared, config, branch.as_deref())?;
        let own = placing.own.map(|own| ids[own.get()]);
        runs_of_lanes.push((lane, lane.write(writer, &upload, &added, (&ids, own), &mut done)?));
    }
    for (lane, runs) in &runs_of_lanes {
        streams.attach(&store, &lane.series, &upload.provenance, runs)?;
    }
    done.notes.extend(streams.notes());
    for artifact in artifacts {
        let has_it =
            |(lane, _): &&(&Lane, _)| artifact.given.benchmark.as_ref().is_none_or(|it| lane.has(it));
        let runs: Vec<RunId> =
            runs_of_lanes.iter().filter(has_it).flat_map(|(_, runs)| runs).copied().collect();
        if let Some(benchmark) = artifact.given.benchmark.as_ref().filter(|_| runs.is_empty()) {
            return Err(Error::Refused(format!(
                "the input has no benchmark `{benchmark}` for the artifact `{}`; `stepwatch read` shows the names",
                artifact.given.name
            )));
        }
        artifact.attach(&store, runs)?;
    }
    remember(&store, &upload, &site, &placing)?;
    if commits_changed || !done.new_runs.is_empty() {
        store.next_revision()?;
    }
    store.commit()?;

    done.commits = ids.iter().collect::<BTreeSet<_>>().len();
    let branch = lanes.keys().next().and_then(|(_, branch)| branch.clone());
    done.place = placing.only().map(|only| (only.hash.clone().unwrap_or_else(|| only.name.clone()), branch));
    if let Some(first) = done.redefined.first() {
        done.notes.push(format!(
            "the better direction or the exactness of {} changed, such as `{first}`; the new one holds for all its history",
            count(done.redefined.len(), "series")
        ));
    }
    Ok(done)
}

fn remembered_columns(database: &Database) -> Result<BTreeMap<String, ColumnSort>> {
    let sorts = database.open(IfMissing::Fail).and_then(|mut store| store.read()?.column_sorts());
    match sorts {
        Ok(sorts) => {
            Ok(sorts.into_iter().filter_map(|(name, sort)| Some((name, sort.parse().ok()?))).collect())
        }
        Err(StoreError::Missing | StoreError::NoSuchProject { .. }) => Ok(BTreeMap::new()),
        Err(error) => Err(error.into()),
    }
}

/// Keeps what later commands need beside the runs: the columns' sorting, and the repository's address.
fn remember(store: &Transaction, upload: &Upload, site: &Site, placing: &Placing) -> Result<()> {
    upload.column_sorts.iter().try_for_each(|(name, sort)| store.set_column_sort(name, sort.as_str()))?;
    let project = store.project()?;
    if project.repository_url.is_none() {
        let of_git = || site.repository.as_ref().filter(|_| placing.is_in_git())?.origin_url();
        let repository_url =
            upload.history.repository_url.as_deref().and_then(stepwatch_git::web_url).or_else(of_git);
        store.update_project(&Project { repository_url, ..project })?;
    }
    Ok(())
}

type Lanes<'a> = BTreeMap<(Labels, Option<String>), Lane<'a>>;

fn lanes<'a>(upload: &'a Upload, given: &Labels, branch: &Option<String>, site: &Site) -> Result<Lanes<'a>> {
    let mut by_own: BTreeMap<(&Labels, Option<&str>), Lane> = BTreeMap::new();
    for series in &upload.history.series {
        by_own.entry((&series.key.config, series.key.branch.as_deref())).or_default().series.push(series);
    }
    for measurement in &upload.results.measurements {
        by_own.entry((&measurement.config, None)).or_default().measurements.push(measurement);
    }
    let mut lanes = Lanes::new();
    for ((own, own_branch), mut part) in by_own {
        let mut config = own.clone();
        for (key, value) in given {
            if let Some(other) = config.insert(key.clone(), value.clone()).filter(|other| other != value) {
                return Err(Error::Refused(format!(
                    "--config sets `{key}` to `{value}`, but the input has `{other}` for it; use another key"
                )));
            }
        }
        let lane = lanes
            .entry((config, own_branch.map_or(branch.clone(), |own| site.main.stored(own))))
            .or_default();
        lane.series.append(&mut part.series);
        lane.measurements.append(&mut part.measurements);
    }
    Ok(lanes)
}

impl Lane<'_> {
    fn has(&self, benchmark: &str) -> bool {
        self.series.iter().any(|it| it.key.benchmark == benchmark)
            || self.measurements.iter().any(|it| it.benchmark == benchmark)
    }

    /// `ids` are those of the history's commits, and `own` is that of the measurements. Gives a run for each
    /// commit of the series, in order, and then that of the measurements.
    fn write(
        &self,
        mut writer: LaneWriter,
        upload: &Upload,
        added: &AddedFacts,
        (ids, own): (&[CommitId], Option<CommitId>),
        done: &mut Ingested,
    ) -> Result<Vec<RunId>> {
        done.series += self.series.len() + self.measurements.len();
        let mut series = Vec::with_capacity(self.series.len());
        for &it in &self.series {
            let meaning = Meaning { unit: it.unit.clone(), better: it.better, exact: it.exact };
            series.push((writer.slot(&it.key.benchmark, &it.key.metric, meaning, done)?, it));
        }
        let mut runs = Vec::new();
        for (commit, content) in HistoryRuns::new(upload, series, added) {
            runs.push(writer.add(ids[commit.get()], content, done)?);
        }
        let mut measurements = Vec::with_capacity(self.measurements.len());
        for &it in &self.measurements {
            let meaning = Meaning { unit: it.unit.clone(), better: it.better, exact: it.exact };
            measurements.push((writer.slot(&it.benchmark, &it.metric, meaning, done)?, it));
        }
        if let Some(commit) = own.filter(|_| !measurements.is_empty()) {
            runs.push(writer.add(commit, contents::of_measurements(&measurements, added), done)?);
        }
        Ok(runs)
    }
}
