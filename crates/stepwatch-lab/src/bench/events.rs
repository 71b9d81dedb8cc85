//! A run's streams of events, as readings.

use std::ffi::OsString;
use std::io;

use stepwatch_events::{Collect, EVENTS_FACT, EVENTS_VARIABLE, dotnet_environment, gather_trace};

use super::artifacts::{Artifacts, EVENTS, TRACE, artifact_name};
use super::{Job, Processes};
use crate::engine::{Reading, Role, Run};
use crate::warnings::Warning;

pub(super) fn variables(job: &Job, artifacts: &Artifacts) -> Vec<(OsString, OsString)> {
    let mut variables = vec![(EVENTS_VARIABLE, artifacts.current(EVENTS).into())];
    variables
        .extend(job.trace.iter().flat_map(|&collect| dotnet_environment(collect, &artifacts.current(TRACE))));
    variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// Returns how many further .NET processes left a trace.
pub(super) fn gather(job: &Job, artifacts: &Artifacts) -> io::Result<usize> {
    job.trace.map_or(Ok(0), |_| Ok(gather_trace(&artifacts.current(TRACE))?.others.len()))
}

/// Also names the stream among the run's facts, by its name in the folder. A bad stream spoils no timing.
pub(super) fn readings(processes: &mut Processes, run: &mut Run) -> Vec<Reading> {
    let Some(number) = run.slot.number else { return Vec::new() };
    let (plan, job) = (processes.plan, &processes.jobs[run.slot.cell]);
    let (cell, mut readings) = (&plan.cells[run.slot.cell], Vec::new());
    let is_traced = job.trace.is_some_and(|collect| collect != Collect::None);
    for kind in [EVENTS].into_iter().chain(is_traced.then_some(TRACE)) {
        let (size, file) = (processes.artifacts.size(kind), artifact_name(number, kind));
        if size == 0 {
            if kind == TRACE {
                processes.warn(Warning::NoTrace { cell: plan.name_of(run.slot.cell) });
            }
            continue;
        }
        if let Some(most) = job.most_trace_size.filter(|&most| size > most) {
            processes.warn(Warning::LargeTrace { file: file.clone(), size, most });
        }
        let path = processes.artifacts.current(kind);
        let stream = match stepwatch_events::read(&path) {
            Ok(stream) if stream.is_complete => stream,
            other => {
                let problem = other.map_or_else(|error| error.to_string(), |stream| stream.notes.join("; "));
                let problem = problem.replace(&path.display().to_string(), &file);
                processes.warn(Warning::BadStream { file, problem });
                continue;
            }
        };
        run.facts.insert(EVENTS_FACT.into(), file);
        let is_further = |name: &&String| !stream.metrics().iter().any(|usual| usual.name == **name);
        let named = plan.also_deciding.iter().chain(&plan.options.metrics).filter(is_further);
        for metric in stream.metrics().iter().cloned().chain(named.filter_map(|name| stream.metric(name))) {
            let role = if metric.zero_if_absent { Role::Counts } else { Role::Informs };
            let reading = Reading {
                better: metric.better,
                ..Reading::of(cell, &metric.name, metric.unit, metric.value, role)
            };
            readings.retain(|known: &Reading| !known.is_of_same_series(&reading));
            readings.push(reading);
        }
    }
    readings
}
