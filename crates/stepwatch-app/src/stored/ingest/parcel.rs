//! An upload as it was read on the measuring machine, before any store has seen it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use stepwatch_formats::{ReadOptions, Upload};
use stepwatch_model::{Labels, Measurement, Series};
use stepwatch_store::Meaning;

use super::artifacts::{Attachment, OpenArtifact};
use super::contents::{AddedFacts, HistoryRuns, of_measurements};
use super::entering::{Ancestry, Arrival};
use super::placing::Placing;
use super::site::Site;
use super::streams::Streams;
use super::{IngestOptions, Ingested, Sink, sizes};
use crate::Settings;
use crate::stored::{BENCHMARKS_COMMIT, Error, Result};

pub(super) struct Parcel<'a> {
    options: &'a IngestOptions,
    pub site: Site,
    upload: Upload,
    placing: Placing,
    /// Of the results that name none.
    branch: Option<String>,
    added: AddedFacts,
    artifacts: Vec<OpenArtifact<'a>>,
    streams: Streams,
    done: Ingested,
}

/// The series of an upload that belong to one config and branch.
#[derive(Default)]
struct Lane<'a> {
    series: Vec<&'a Series>,
    measurements: Vec<&'a Measurement>,
}

type Lanes<'a> = BTreeMap<(Labels, Option<String>), Lane<'a>>;

impl<'a> Parcel<'a> {
    /// `column_sorts` asks the store how it sorted the columns of earlier tables.
    pub fn read(
        files: &[PathBuf],
        reading: ReadOptions,
        options: &'a IngestOptions,
        settings: &Settings,
        column_sorts: impl FnOnce() -> Result<BTreeMap<String, String>>,
    ) -> Result<Self> {
        let mut done = Ingested::default();
        // A wrong setting, store or artifact should not wait for a long read.
        let site = Site::find(settings, &mut done.notes)?;
        let artifacts: Vec<_> = options.artifacts.iter().map(OpenArtifact::new).collect::<Result<_>>()?;
        let remembered_columns =
            column_sorts()?.into_iter().filter_map(|(name, sort)| Some((name, sort.parse().ok()?))).collect();
        let reading =
            ReadOptions { main_branch: settings.source.branch.clone(), remembered_columns, ..reading };
        let mut upload = if files.is_empty() {
            Upload::default()
        } else {
            stepwatch_formats::read_upload(files, &reading)?
        };
        let sizes = sizes::measurements(&options.code, &options.code_methods, &mut done.notes)?;
        upload.results.measurements.extend(sizes);
        done.notes.extend(upload.notes.iter().map(ToString::to_string));
        done.unmeasured = std::mem::take(&mut upload.results.unmeasured);
        if upload.history.series.is_empty() && upload.results.measurements.is_empty() {
            return Err(Error::Refused(
                "every benchmark failed or was skipped, so there is nothing to store".into(),
            ));
        }

        let streams = Streams::take(&mut upload.history, files);
        let placing = Placing::new(&mut upload, options, &site, &mut done.notes)?;
        if placing.only().is_none() && !artifacts.is_empty() {
            return Err(Error::Refused(
                "an artifact belongs to one run, but the input has several commits".into(),
            ));
        }
        let branch = match (
            &options.branch,
            placing.own.map(|own| &placing.revisions[own.get()]).or(placing.only()),
        ) {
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
        // A table that names its commits may have been measured anywhere, at any time.
        let is_own_run = placing.own.is_some() && placing.only().is_some();
        let mut facts = options.facts.clone();
        if let Some(commit) = site.benchmarks_commit.as_ref().filter(|_| is_own_run) {
            facts.entry(BENCHMARKS_COMMIT.into()).or_insert_with(|| commit.clone());
        }
        done.benchmarks_commit = facts.get(BENCHMARKS_COMMIT).cloned();
        let added =
            AddedFacts::new(facts, options.measured_here || is_own_run && !options.measured_elsewhere);
        done.notes.extend(placing.note_on_missing_commits(&site));
        let parcel = Self { options, site, upload, placing, branch, added, artifacts, streams, done };
        parcel.check_artifacts(&lanes(&parcel.upload, &options.config, &parcel.branch, &parcel.site)?)?;
        Ok(parcel)
    }

    fn check_artifacts(&self, lanes: &Lanes) -> Result<()> {
        for given in &self.options.artifacts {
            if let Some(benchmark) =
                given.benchmark.as_ref().filter(|it| !lanes.values().any(|lane| lane.has(it)))
            {
                return Err(Error::Refused(format!(
                    "the input has no benchmark `{benchmark}` for the artifact `{}`; `stepwatch read` shows the names",
                    given.name
                )));
            }
        }
        Ok(())
    }

    pub fn arrival(&self) -> Arrival<'_> {
        let Self { site, upload, placing, .. } = self;
        let repository = site.repository.as_ref().filter(|_| placing.is_in_git());
        let in_upload = upload.history.repository_url.as_deref().and_then(stepwatch_git::web_url);
        Arrival {
            revisions: &placing.revisions,
            ancestry: repository.map(|source| Ancestry {
                source,
                tips: site.main_tips.clone(),
                main_tip: site.main_tips.first().filter(|_| !site.is_pull_request()).cloned(),
            }),
            run_id: self.options.run_id.clone(),
            // An export names its branches, and may have only one commit.
            is_history: placing.only().is_none() || placing.own.is_none() && upload.names_branches,
            column_sorts: upload
                .column_sorts
                .iter()
                .map(|(name, sort)| (name.clone(), sort.as_str().into()))
                .collect(),
            repository_url: in_upload.or_else(|| repository?.origin_url()),
        }
    }

    /// What it gives lacks what only the store can say.
    pub fn deliver<S: Sink>(self, sink: &mut S) -> Result<Ingested> {
        let Self { options, site, upload, placing, branch, added, artifacts, streams, mut done } = self;
        let lanes = lanes(&upload, &options.config, &branch, &site)?;
        let given: Vec<_> = artifacts.into_iter().map(|it| it.hand_to(sink)).collect::<Result<_>>()?;
        let mut streams = streams.with_none_taken();
        for ((config, branch), lane) in &lanes {
            done.series += lane.series.len() + lane.measurements.len();
            let is_own = |it: &&Attachment<_>| it.benchmark.as_ref().is_none_or(|name| lane.has(name));
            let given: Vec<_> = given.iter().filter(is_own).cloned().collect();
            let mut of_commits = streams.hand_to(sink, &lane.series, &upload.provenance)?;
            let target = &mut sink.lane(config, branch.as_deref())?;

            let mut series = Vec::with_capacity(lane.series.len());
            for &it in &lane.series {
                let meaning = Meaning { unit: it.unit.clone(), better: it.better, exact: it.exact };
                series.push((sink.slot(target, &it.key.benchmark, &it.key.metric, meaning)?, it));
            }
            for (commit, content) in HistoryRuns::new(&upload, series, &added) {
                let attachments = [of_commits.remove(&commit).unwrap_or_default(), given.clone()].concat();
                sink.run(target, commit, content, attachments)?;
            }
            let mut measurements = Vec::with_capacity(lane.measurements.len());
            for &it in &lane.measurements {
                let meaning = Meaning { unit: it.unit.clone(), better: it.better, exact: it.exact };
                measurements.push((sink.slot(target, &it.benchmark, &it.metric, meaning)?, it));
            }
            if let Some(commit) = placing.own.filter(|_| !measurements.is_empty()) {
                sink.run(target, commit, of_measurements(&measurements, &added), given)?;
            }
        }
        done.notes.extend(streams.notes());
        done.commits = placing.revisions.len();
        let branch = lanes.keys().next().and_then(|(_, branch)| branch.clone());
        done.place =
            placing.only().map(|only| (only.hash.clone().unwrap_or_else(|| only.name.clone()), branch));
        Ok(done)
    }
}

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
}
