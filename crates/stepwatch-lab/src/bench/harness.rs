//! The results that a run reported itself, as readings.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use stepwatch_model::{Labels, Results, Unmeasured};

use super::artifacts::{Artifacts, RESULTS, STDOUT};
use super::{Job, Output};
use crate::engine::{Cell, Reading, Role, Run};
use crate::output;

/// Searching more output than this for results, when no run has had any, would only slow the runner.
const WORTH_ANOTHER_SEARCH: u64 = 64 << 10;
const MOST_DEPTH: usize = 6;

/// When a job's results were last written. An earlier run's must not be read as this one's.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp(Option<SystemTime>);

impl Stamp {
    pub fn of(job: &Job) -> Self {
        Self(results_path(job).and_then(|path| newest(&path, 0)))
    }
}

fn results_path(job: &Job) -> Option<PathBuf> {
    let Output::Written(path) = &job.output else { return None };
    Some(job.launch.folder.as_ref().map_or(path.clone(), |folder| folder.join(path)))
}

fn newest(path: &Path, depth: usize) -> Option<SystemTime> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten().filter(|_| depth < MOST_DEPTH);
    entries.filter_map(|entry| newest(&entry.path(), depth + 1)).chain(path.metadata().ok()?.modified()).max()
}

/// An error completes "the run ...".
pub(super) fn read(
    job: &Job,
    artifacts: &Artifacts,
    before: Stamp,
    none_so_far: bool,
) -> Result<Option<Results>, String> {
    let Some(path) = results_path(job) else {
        let size = artifacts.size(STDOUT);
        if job.output == Output::Ignored || size == 0 || none_so_far && size > WORTH_ANOTHER_SEARCH {
            return Ok(None);
        }
        return output::printed(&artifacts.current(STDOUT)).map_err(|error| {
            let line = error.place.line.map(|line| format!(" on line {line}")).unwrap_or_default();
            format!("printed broken results{line}: {}", error.message)
        });
    };
    if Stamp::of(job) == before {
        return Err(format!("did not write {}", path.display()));
    }
    if path.is_file() {
        // Only a record: the results are read from where they are.
        let _ = fs::copy(&path, artifacts.current(RESULTS));
    }
    output::written(&path).map(Some).map_err(|error| format!("wrote broken results: {error}"))
}

/// Also gives the run its facts, and the benchmarks that have no value.
pub(super) fn readings(
    results: Results,
    job: &Job,
    cell: &Cell,
    run: &mut Run,
) -> Result<Vec<Reading>, String> {
    let config = |own: Labels| own.into_iter().chain(cell.config.clone()).collect::<Labels>();
    let name =
        |own: &str| if own.is_empty() { cell.benchmark.clone() } else { format!("{}{own}", job.prefix) };
    if results.measurements.is_empty() && !results.unmeasured.is_empty() {
        return Err("reported only failed or skipped benchmarks".into());
    }
    for it in results.unmeasured {
        run.unmeasured.push(Unmeasured { benchmark: name(&it.benchmark), config: config(it.config), ..it });
    }
    let mut readings = Vec::new();
    for it in results.measurements {
        if readings.is_empty() {
            run.facts.extend(it.processes.iter().take(1).flat_map(|process| Labels::clone(&process.facts)));
        }
        readings.push(Reading {
            // However many processes a harness starts, they share this run's place in the order.
            values: it.samples().collect(),
            role: if it.benchmark.is_empty() { Role::Informs } else { Role::Decides },
            benchmark: name(&it.benchmark),
            config: config(Labels::clone(&it.config)),
            metric: it.metric.to_string(),
            unit: it.unit,
            better: it.better,
            exact: it.exact,
        });
    }
    Ok(readings)
}
