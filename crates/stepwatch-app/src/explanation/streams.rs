//! Streams of events: as runs of their own, and beside the runs of a table that names them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use stepwatch_events::{Metric as StreamMetric, Parting, Stream, parting, read, recognise};
use stepwatch_explain::{Explanation, Metric, Observation, Run, Runs};
use stepwatch_model::{Better, Unit};
use stepwatch_report::wording::count;

use super::ExplainError;
use super::gathering::Subject;

/// What stands for the time of a run of which there is only a stream.
const SPANS: [&str; 2] = ["FirstToLastGCSeconds", "first_to_last_event"];
/// Of the fast runs, and of the slow ones. More would cost memory and show nothing new.
const MOST_COMPARED: usize = 40;
/// A few runs that lie closer than this share of the fastest may differ by noise alone.
const LEAST_GAP: f64 = 0.25;
const MOST_FOLDER_DEPTH: usize = 6;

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
            streams.push(Some(file.clone()));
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
    let runs = Runs { runs: vec![Run::default(); kept.len()], metrics, ..Runs::default() };
    Ok(Subject { benchmark, runs, streams, main, ..Subject::default() })
}

fn metrics_of(stream: &Stream) -> Vec<StreamMetric> {
    let mut metrics = stream.metrics().to_vec();
    if let Some(intervals) =
        stream.field("interval").filter(|_| !metrics.iter().any(|it| SPANS.contains(&it.name.as_str())))
    {
        let value = intervals.iter().filter(|it| it.is_finite()).sum();
        metrics.push(StreamMetric {
            name: SPANS[1].into(),
            unit: Unit::Unspecified,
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
    folders: &[PathBuf],
    notes: &mut Vec<String>,
) -> (Option<Parting>, bool) {
    let Some(sides) = sides(explanation, !subject.runs.is_ordered) else { return (None, false) };
    let is_given = !subject.runs.is_ordered;
    let mut problems = Vec::new();
    let mut open = |run: usize| {
        let name = subject.streams[run].as_ref()?;
        let path = if is_given { Ok(name.clone()) } else { locate(name, folders) };
        let stream = path.and_then(|path| match read(&path) {
            Ok(stream) if stream.is_complete || is_given => Ok(stream),
            Ok(stream) => Err(format!("{}: {}", path.display(), stream.notes.join("; "))),
            Err(error) => Err(error.to_string()),
        });
        Some((run, stream.map_err(|problem| problems.push(problem)).ok()?))
    };
    let has_streams = is_given || !folders.is_empty();
    let [fast, slow] = sides.map(|runs| {
        runs.into_iter().filter(|_| has_streams).filter_map(&mut open).take(MOST_COMPARED).collect::<Vec<_>>()
    });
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

/// The names of the streams that were given on their own and are taken as slow.
pub(super) fn slow_files(subject: &Subject, explanation: &Explanation) -> Vec<String> {
    let sides = sides(explanation, true).filter(|_| !subject.runs.is_ordered);
    let name = |run: usize| Some(subject.streams[run].as_ref()?.file_name()?.to_string_lossy().into_owned());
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
