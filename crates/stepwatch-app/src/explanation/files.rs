//! Gathers the runs of tables, histories and what harnesses wrote.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use stepwatch_explain::Run;
use stepwatch_formats::{ReadOptions, Reading, read_upload};
use stepwatch_model::{CommitIndex, Results, SeriesKey};

use super::gathering::{Gathering, ProcessKey};
use crate::{Input, InputError, Settings};

pub(super) fn gather(
    files: &[PathBuf],
    options: ReadOptions,
    settings: &Settings,
    gathering: &mut Gathering,
    notes: &mut Vec<String>,
) -> Result<(), InputError> {
    let (mut provenance, mut numbered, mut dated) = (Vec::new(), HashSet::new(), HashSet::new());
    let read = |options: &ReadOptions| {
        let upload = read_upload(files, options)?;
        // By id, since git may yet reorder the commits.
        let ids = |points: &[CommitIndex]| {
            points.iter().map(|&it| upload.history.commits.id(it).to_owned()).collect()
        };
        (provenance, numbered, dated) =
            (upload.provenance, ids(&upload.numbered_points), ids(&upload.dated_points));
        Ok((Reading { history: upload.history, notes: upload.notes }, upload.results))
    };
    let (input, results) = Input::read_with(read, ReadOptions { rows_are_runs: true, ..options }, settings)?;
    let Input { history, notes: reading_notes, .. } = input;
    notes.extend(reading_notes);

    let facts: Vec<_> = history.facts.into_iter().map(Arc::new).collect();
    let describe = |commit: CommitIndex| {
        let id = history.commits.id(commit);
        ((!numbered.contains(id) && !dated.contains(id)).then(|| Arc::<str>::from(id)), numbered.contains(id))
    };
    let commits: Vec<(Option<Arc<str>>, bool)> = history.commits.indexes().map(describe).collect();
    let mut first_dates = HashMap::new();
    for series in &history.series {
        let slot = gathering.slot(&series.key, &series.unit, series.better);
        let mut nth = 0;
        for (sample, (&at, &value)) in series.samples.commits.iter().zip(&series.samples.values).enumerate() {
            nth = if sample > 0 && series.samples.commits[sample - 1] == at { nth + 1 } else { 0 };
            let index = series.samples.facts.get(sample).map_or(0, |facts| facts.0 as usize);
            let ((commit, is_row), position) = (&commits[at.get()], u64::from(at.0));
            let key = match provenance[index].process.map(u64::from) {
                // The rows of one process have one id, whatever their places or times. Ids ascend as they appear.
                Some(number) if *is_row => ProcessKey { position: 0, number },
                Some(number) if commit.is_none() => ProcessKey {
                    position: *first_dates.entry((&series.key.benchmark, number)).or_insert(position),
                    number,
                },
                Some(number) => ProcessKey { position, number },
                None => ProcessKey { position, number: 1 << 32 | nth },
            };
            gathering.add(slot, key, &Run { commit: commit.clone(), facts: facts[index].clone() }, &[value]);
        }
    }
    add_results(&results, gathering, notes);
    Ok(())
}

/// A harness gives the metrics of a benchmark process by process, so their places join them.
fn add_results(results: &Results, gathering: &mut Gathering, notes: &mut Vec<String>) {
    for it in &results.measurements {
        let key = SeriesKey {
            benchmark: it.benchmark.clone(),
            metric: it.metric.to_string(),
            config: (*it.config).clone(),
            branch: None,
        };
        let slot = gathering.slot(&key, &it.unit, it.better);
        for (number, process) in (0..).zip(&it.processes) {
            let run = Run { commit: None, facts: process.facts.clone() };
            gathering.add(slot, ProcessKey { position: u64::MAX, number }, &run, &process.values);
        }
    }
    let is_summary =
        |it: &stepwatch_model::Measurement| it.processes.len() == 1 && it.processes[0].is_estimate;
    if !results.measurements.is_empty() && results.measurements.iter().all(is_summary) {
        notes.push("the input has only the harness's summaries, which hide modes; give its raw samples, or the files of many runs".into());
    }
}
