//! The short form: variants, crossed with configs and benchmarks.

mod arguments;
mod builds;
mod keys;
mod launches;
mod shell;

use std::mem::take;

use stepwatch_events::Collect;

use self::arguments::with_arguments;
use self::builds::{builds, shared_build_note};
use self::keys::{Benchmark, Config, File, Variant, Words, in_full};
use self::launches::{command, placed, rival_launches};
use super::values::{self, Count, Parsed, Percentage, Time};
use super::yaml::{self, Problem};
use super::{Benchfile, Origin};
use crate::bench::{Job, Output};
use crate::engine::{Cell, Runs};
use crate::process::Launch;

pub(super) fn read(text: &str, origin: &Origin) -> Result<Benchfile, Problem> {
    let mut file: File = yaml::parse(text)?;
    let variants = in_full(take(&mut file.variants), |command| Variant { command, ..Variant::default() });
    let configs = in_full(take(&mut file.configs), |args| Config { args, ..Config::default() });
    let benchmarks = in_full(take(&mut file.benchmarks), |args| Benchmark { args, ..Benchmark::default() });
    configs.require("config", benchmarks.iter().flat_map(|(_, it)| it.only_configs.iter().flatten()))?;

    let (only_variant, only_config, only_benchmark) = Default::default();
    let all_variants = variants.or(("default", &only_variant));
    let (mut read, template) = (settings(&file)?, template(&file)?);
    read.plan.variants = all_variants.iter().map(|&(name, _)| name.into()).collect();
    for (benchmark_name, benchmark) in benchmarks.or((&origin.stem, &only_benchmark)) {
        for (config_name, config) in configs.or(("", &only_config)) {
            if benchmark
                .only_configs
                .as_ref()
                .is_some_and(|only| only.iter().all(|it| it.value != config_name))
            {
                continue;
            }
            let mut commands = Vec::new();
            for &(name, variant) in &all_variants {
                let arguments: Vec<_> =
                    [&variant.args, &config.args, &benchmark.args].into_iter().flatten().collect();
                let command = command(&file, variant, benchmark).map_err(String::from);
                let command = command.and_then(|command| with_arguments(command, &arguments));
                commands.push(command.map_err(|problem| Problem {
                    line: variants.line_of(name).or(benchmarks.line_of(benchmark_name)),
                    message: format!(
                        "for the variant `{name}` and the benchmark `{benchmark_name}`, {problem}"
                    ),
                })?);
            }
            for (place, (launch, (_, variant))) in
                rival_launches(&commands).into_iter().zip(&all_variants).enumerate()
            {
                let launch = Launch {
                    time_limit: benchmark.timeout.or(file.timeout).map(|Time(limit)| limit),
                    cpus: template.launch.cpus.clone(),
                    samples_threads: template.launch.samples_threads,
                    ..placed(launch, &file, variant, &[&config.env, &benchmark.env], origin)?
                };
                let output = match benchmark.results.as_deref().or(file.results.as_deref()) {
                    None | Some("stdout") => Output::Printed,
                    Some("none") => Output::Ignored,
                    Some(path) => Output::Written(path.into()),
                };
                let prefix = if benchmarks.is_empty() { String::new() } else { format!("{benchmark_name}/") };
                let cell = Cell {
                    variant: place,
                    benchmark: benchmark_name.into(),
                    config: (!configs.is_empty())
                        .then(|| ("config".into(), config_name.into()))
                        .into_iter()
                        .collect(),
                    runs: benchmark.runs.map(|Count(count)| count),
                };
                read.add(cell, Job { launch, output, prefix, ..template.clone() })?;
            }
        }
    }
    if read.jobs.is_empty() {
        return Err(Problem::anywhere("`only_configs` leaves nothing to run"));
    }
    read.builds = builds(&file, &variants, origin)?;
    read.notes.extend(shared_build_note(&read));
    Ok(read)
}

fn settings(file: &File) -> Result<Benchfile, Problem> {
    let mut read = Benchfile { scores: values::scores(&file.scores)?, ..Benchfile::default() };
    let (schedule, options) = (&mut read.plan.schedule, &mut read.plan.options);
    schedule.runs = match (file.runs, file.max_runs) {
        (Some(Parsed(Runs::Fixed(_))), Some(_)) => {
            return Err(Problem::anywhere("`max_runs` goes with `runs: auto`, not with a fixed count"));
        }
        (_, Some(Count(most))) => Runs::UntilDecided { most },
        (runs, None) => runs.map_or(schedule.runs, |Parsed(runs)| runs),
    };
    schedule.warmup = file.warmup.map_or(schedule.warmup, usize::from);
    (schedule.seed, schedule.budget) = (file.seed, file.budget.map(|Time(budget)| budget));
    options.threshold = file.threshold.map(|Percentage(fraction)| fraction);
    options.metrics = file.metrics.iter().flat_map(Words::names).cloned().collect();
    Ok(read)
}

/// What all jobs share.
fn template(file: &File) -> Result<Job, Problem> {
    let mut job = Job::default();
    job.launch.cpus = file.pin.clone().map(|Parsed(cpus)| cpus);
    for (place, name) in
        file.collect.iter().flat_map(|it| it.value.names().iter().map(move |name| (it, name)))
    {
        match values::collect(name).map_err(|message| Problem::at(place, message))? {
            Collect::None => {}
            Collect::ThreadTimes => job.launch.samples_threads = true,
            _ if job.trace.is_some() => {
                return Err(Problem::at(place, "a run can have only one kind of trace"));
            }
            trace => job.trace = Some(trace),
        }
    }
    Ok(job)
}
