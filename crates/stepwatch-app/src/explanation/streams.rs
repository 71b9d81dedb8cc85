//! Streams of events: as runs of their own, and beside the runs of a table that names them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use stepwatch_events::{
    Metric as StreamMetric, Parting, Stream, StreamError, parting, read, read_from, recognise,
};
use stepwatch_explain::{Explanation, Metric, Observation, Run, Runs};
use stepwatch_model::{Better, Unit};
use stepwatch_report::wording::count;

use super::ExplainError;
use super::gathering::{StreamName, Subject};
use crate::stored::{Database, copy_artifact};

/// What stands for the time of a run of which there is only a stream.
const SPANS: [&str; 2] = ["FirstToLastGCSeconds", "first_to_last_event"];
/// Of the fast runs, and of the slow ones. More would cost memory and show nothing new.
const MOST_COMPARED: usize = 40;
/// A few runs that lie closer than this share of the fastest may differ by noise alone.
const LEAST_GAP: f64 = 0.25;
const MOST_FOLDER_DEPTH: usize = 6;

/// Where the streams that runs name may lie.
#[derive(Default)]
pub(super) struct Places {
    /// Those of the tables.
    pub folders: Vec<PathBuf>,
    pub store: Option<Database>,
}

impl Places {
    /// `is_given` says that the user named the file, and no table.
    fn read(&self, name: &StreamName, is_given: bool) -> Option<Result<Stream, String>> {
        let whole = |name: &str, stream: Result<Stream, StreamError>| match stream {
            Ok(stream) if stream.is_complete || is_given => Ok(stream),
            Ok(stream) => Err(format!("{name}: {}", stream.notes.join("; "))),
            Err(error) => Err(error.to_string()),
        };
        let from_file = |path: &Path| whole(&path.display().to_string(), read(path));
        match name {
            StreamName::File(path) if is_given => Some(from_file(path)),
            StreamName::File(_) if self.folders.is_empty() => None,
            StreamName::File(name) => Some(locate(name, &self.folders).and_then(|path| from_file(&path))),
            StreamName::Artifact(id) => {
                let (name, mut bytes) = (format!("artifact {}", id.0), Vec::new());
                let copied =
                    copy_artifact(self.store.as_ref()?, *id, &mut bytes).map_err(|it| it.to_string());
                Some(copied.and_then(|()| whole(&name, read_from(&name, &bytes[..]))))
            }
        }
    }
}

/// The streams among the inputs, and the other inputs. A folder that has a table is read through that.
pub(super) fn sort_out(
    files: &[PathBuf],
    has_format: bool,
) -> Result<(Vec<PathBuf>, Vec<PathBuf>), ExplainError> {
    let (mut streams, mut others) = (Vec::new(), Vec::new());
    for file in files {
        let inside = if file.is_dir() { files_in(file, 0)? } else { vec![file.clone()] };
        let has_extension = |file: &Path, known: &[&str]| {
            file.extension().is_some_and(|it| known.iter().any(|known| it.eq_ignore_ascii_case(known)))
        };
        let tables: Vec<_> = inside.iter().filter(|it| has_extension(it, &["csv", "tsv"])).cloned().collect();
        let is_stream =
            |file: &PathBuf| !has_format && (has_extension(file, &["nettrace"]) || recognise(file).is_some());
        let found: Vec<_> = inside.into_iter().filter(is_stream).collect();
        match (found.is_empty(), tables.is_empty()) {
            (true, _) => others.push(file.clone()),
            (false, false) if file.is_dir() => others.extend(tables),
            (false, _) => streams.extend(found),
        }
    }
    Ok((streams, others))
}

fn files_in(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, ExplainError> {
    let entries =
        fs::read_dir(folder).and_then(|it| it.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>());
    let mut paths = entries
        .map_err(|error| ExplainError::Refused(format!("{}: cannot be read: {error}", folder.display())))?;
    paths.retain(|path| !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.')));
    paths.sort_unstable();
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path);
        } else if depth < MOST_FOLDER_DEPTH && !path.is_symlink() {
            files.extend(files_in(&path, depth + 1)?);
        }
    }
    Ok(files)
}

/// Each file is a run. Their names say nothing certain of their order.
pub(super) fn gather(
    files: &[PathBuf],
    benchmark: String,
    notes: &mut Vec<String>,
) -> Result<Subject, ExplainError> {
    let summaries: Vec<_> = files
        .par_iter()
        .map(|file| read(file).map(|it| (metrics_of(&it), it.notes, it.is_complete)))
        .collect();
    let (mut kept, mut streams) = (Vec::new(), Vec::new());
    let has_complete = summaries.iter().flatten().any(|it| it.2);
    for (file, summary) in files.iter().zip(summaries) {
        let (metrics, own_notes, is_complete) = summary?;
        notes.extend(own_notes.iter().map(|note| format!("{}: {note}", file.display())));
        if is_complete || !has_complete {
            kept.push((kept.len(), metrics));
            streams.push(Some(StreamName::File(file.clone())));
        } else {
            notes
                .push(format!("{}: left out, since part of a run would pass for a fast one", file.display()));
        }
    }
    let metrics = columns(&kept);
    let span = metrics.iter().position(|metric| SPANS.contains(&metric.name.as_str()));
    let main = span.or_else(|| super::choice::main_metric(&metrics));
    let main = main.ok_or_else(|| {
        ExplainError::Refused(format!("{}: holds no events to explain", files[0].display()))
    })?;
    if span.is_none() {
        notes.push(format!(
            "the events have no times, so `{}` stands for each run; --metric picks another",
            metrics[main].name
        ));
    }
    if span.is_some_and(|span| metrics[span].unit == Unit::Unspecified) {
        notes.push("the events' times have no unit; a key such as `time_ms` gives one".into());
    }
    let runs = Runs { runs: vec![Run::default(); kept.len()], metrics, ..Runs::default() };
    Ok(Subject { benchmark, runs, streams, main, ..Subject::default() })
}

fn metrics_of(stream: &Stream) -> Vec<StreamMetric> {
    let mut metrics = stream.metrics().to_vec();
    if let Some((value, unit)) =
        stream.span().filter(|_| !metrics.iter().any(|it| SPANS.contains(&it.name.as_str())))
    {
        metrics.push(StreamMetric {
            name: SPANS[1].into(),
            unit,
            better: Better::Lower,
            value,
            zero_if_absent: false,
        });
    }
    metrics
}

/// From each run's metrics to each metric's runs.
fn columns(runs: &[(usize, Vec<StreamMetric>)]) -> Vec<Metric> {
    let kinds: BTreeMap<&str, &StreamMetric> =
        runs.iter().flat_map(|it| &it.1).map(|it| (it.name.as_str(), it)).collect();
    let column = |kind: &StreamMetric| {
        let sample = |(run, metrics): &(usize, Vec<StreamMetric>)| {
            let own = metrics.iter().find(|it| it.name == kind.name && it.unit == kind.unit);
            Some((*run, own.map(|it| it.value).or(kind.zero_if_absent.then_some(0.0))?))
        };
        let samples = runs.iter().filter_map(sample).collect();
        Metric { name: kind.name.clone(), unit: kind.unit.clone(), better: kind.better, samples }
    };
    kinds.into_values().map(column).collect()
}

/// Where the slow runs' events part from the fast ones', and whether the streams gave the subject new metrics.
pub(super) fn compare(
    subject: &mut Subject,
    explanation: &Explanation,
    places: &Places,
    notes: &mut Vec<String>,
) -> (Option<Parting>, bool) {
    let Some(sides) = sides(explanation, !subject.runs.is_ordered) else { return (None, false) };
    let is_given = !subject.runs.is_ordered;
    let mut problems = Vec::new();
    let mut open = |run: usize| {
        let stream = places.read(subject.streams[run].as_ref()?, is_given)?;
        Some((run, stream.map_err(|problem| problems.push(problem)).ok()?))
    };
    let [fast, slow] =
        sides.map(|runs| runs.into_iter().filter_map(&mut open).take(MOST_COMPARED).collect::<Vec<_>>());
    notes.extend(
        problems
            .first()
            .map(|first| format!("left out {} of events; {first}", count(problems.len(), "stream"))),
    );
    if fast.is_empty() || slow.is_empty() {
        return (None, false);
    }
    let mut summaries: Vec<_> =
        fast.iter().chain(&slow).map(|(run, stream)| (*run, stream.metrics().to_vec())).collect();
    summaries.sort_by_key(|(run, _)| *run);
    let metrics = &mut subject.runs.metrics;
    let mut new = columns(&summaries);
    new.retain(|it| metrics.iter().all(|known| known.name != it.name));
    let has_new_metrics = !new.is_empty();
    metrics.extend(new);
    let [fast, slow] = [&fast, &slow].map(|side| side.iter().map(|(_, stream)| stream).collect::<Vec<_>>());
    (Some(parting(&fast, &slow)), has_new_metrics)
}

/// The same where each observation is a commit, for which the process nearest its median stands.
pub(super) fn compare_commits(
    subject: &mut Subject,
    metric: usize,
    explanation: &Explanation,
    places: &Places,
    notes: &mut Vec<String>,
) -> Option<Parting> {
    subject.streams.iter().flatten().next()?;
    let commits = subject.runs.runs.chunk_by(|a, b| a.commit == b.commit).enumerate();
    let commits: Vec<usize> = commits.flat_map(|(commit, runs)| vec![commit; runs.len()]).collect();
    let (samples, mut by_process) = (&subject.runs.metrics[metric].samples, explanation.clone());
    by_process.points.retain_mut(|point| {
        let start = samples.partition_point(|it| commits[it.0] < point.run);
        let own = samples[start..].iter().take_while(|it| commits[it.0] == point.run);
        let distance = |it: &(usize, f64)| (it.1 - point.value).abs();
        let nearest = own.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map(|it| point.run = it.0).is_some()
    });
    compare(subject, &by_process, places, notes).0
}

/// The names of the streams that were given on their own and are taken as slow.
pub(super) fn slow_files(subject: &Subject, explanation: &Explanation) -> Vec<String> {
    let sides = sides(explanation, true).filter(|_| !subject.runs.is_ordered);
    let name = |run: usize| match subject.streams[run].as_ref()? {
        StreamName::File(path) => Some(path.file_name()?.to_string_lossy().into_owned()),
        StreamName::Artifact(_) => None,
    };
    sides.into_iter().flat_map(|[_, slow]| slow).filter_map(name).collect()
}

/// The runs of the best mode and of the worst. Streams that were given on their own are often too few to
/// show modes, and then part at their widest gap, if it is wider than all the others together.
fn sides(explanation: &Explanation, is_given: bool) -> Option<[Vec<usize>; 2]> {
    let (best, last) = (explanation.best_mode(), explanation.modes.len() - 1);
    let points = &explanation.points;
    if last > 0 && explanation.observation != Observation::Sample {
        return Some(
            [best, last - best]
                .map(|mode| points.iter().filter(|it| it.mode == Some(mode)).map(|it| it.run).collect()),
        );
    }
    let sign = if explanation.better == Better::Lower { 1.0 } else { -1.0 };
    let mut costs: Vec<_> = points.iter().map(|it| (sign * it.value, it.run)).collect();
    costs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let gap = |at: usize| costs[at].0 - costs[at - 1].0;
    let cut = (1..costs.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b)))?;
    let is_clear =
        2.0 * gap(cut) > costs[costs.len() - 1].0 - costs[0].0 && gap(cut) > LEAST_GAP * costs[0].0.abs();
    (is_given && is_clear)
        .then(|| [&costs[..cut], &costs[cut..]].map(|side| side.iter().map(|it| it.1).collect()))
}

/// A table names its streams from its own folder, and a run does not remember its table.
fn locate(name: &Path, folders: &[PathBuf]) -> Result<PathBuf, String> {
    // The table may be a stranger's, and must not open whatever it likes.
    let inside = |folder: &PathBuf| {
        let (path, folder) =
            (folder.join(name).canonicalize().ok()?, Path::new(".").join(folder).canonicalize().ok()?);
        (path.starts_with(folder) && path.is_file()).then_some(path)
    };
    let mut found: Vec<_> = folders.iter().filter_map(inside).collect();
    found.dedup();
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(format!("`{}` is no file in the table's folder", name.display())),
        _ => {
            Err(format!("`{}` lies beside several of the tables; explain them one at a time", name.display()))
        }
    }
}
