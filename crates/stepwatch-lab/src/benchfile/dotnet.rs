//! The benchfile of the GC benchmarks in dotnet/performance. The axis that `vary` names gives the variants,
//! and the others become configs.

mod arguments;
mod config;
mod host;
mod keys;
mod unhonoured;

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use stepwatch_events::Collect;
use stepwatch_model::Labels;

pub use self::config::inherited;
use self::config::{Config, Setting};
use self::host::{Finder, Host};
use self::keys::{Axis, Benchmark, File};
use super::values::{self, Collected, Count, Time};
use super::written::Written;
use super::yaml::{self, Problem};
use super::{Benchfile, Origin};
use crate::bench::Job;
use crate::engine::{Cell, Runs};
use crate::process::{self, Cpus, Launch};

/// Any of these at the top marks the form.
pub const OWN_KEYS: [&str; 4] = ["coreclrs", "test_executables", "common_config", "vary"];

const ONLY_CONFIG: &str = "only_config";
const LEAST_SECONDS: f64 = 10.0;
const TIME_LIMIT: Duration = Duration::from_secs(90);

pub(super) fn read(text: &str, origin: &Origin) -> Result<Benchfile, Problem> {
    let file: File = yaml::parse(text)?;
    check(&file)?;
    let mut read = Benchfile { scores: values::scores(&file.scores)?, ..Benchfile::default() };
    read.plan.schedule.runs =
        Runs::Fixed(file.options.default_iteration_count.map_or(1, |Count(count)| count));

    let mut finder = Finder { origin, missing: Vec::new() };
    let executables: Vec<_> = file
        .test_executables
        .iter()
        .map(|(name, path)| (name.value.as_str(), finder.executable(path)))
        .collect();
    let hosts = file.coreclrs.iter().map(|(name, it)| Ok((name.value.as_str(), finder.host(name, it)?)));
    let hosts = hosts.collect::<Result<Vec<_>, Problem>>()?;
    let only_config = Config::default();
    let configs = file.configs.or((ONLY_CONFIG, &only_config));
    let benchmarks: Vec<_> = file.benchmarks.iter().map(|(name, it)| (name.value.as_str(), it)).collect();

    // In the order of `Axis`.
    let axes = [names(&hosts), names(&configs), names(&executables), names(&benchmarks)];
    let vary =
        file.vary.as_ref().map(|vary| vary.value as usize).filter(|&axis| axis != Axis::Machine as usize);
    let vary = vary.or((0..Axis::Benchmark as usize).find(|&axis| axes[axis].len() > 1)).unwrap_or(0);
    read.plan.variants = axes[vary].iter().map(|&name| name.into()).collect();
    for (b, &(_, benchmark)) in benchmarks.iter().enumerate() {
        for (c, &(name, config)) in configs.iter().enumerate() {
            if benchmark.only_configs.as_ref().is_some_and(|only| only.iter().all(|it| it.value != name)) {
                continue;
            }
            for (e, (_, executable)) in executables.iter().enumerate() {
                for (h, (coreclr, host)) in hosts.iter().enumerate() {
                    let settings = config::combined([&file.common_config, config], coreclr)?;
                    let job = job(&file, benchmark, host, executable, &settings);
                    let runs = benchmark.iteration_count.map(|Count(count)| count);
                    read.add(Cell { runs, ..cell(&axes, [h, c, e, b], vary) }, job)?;
                }
            }
        }
    }
    if read.jobs.is_empty() {
        return Err(Problem::anywhere("`only_configs` leaves nothing to run"));
    }
    let notes = unhonoured::unhonoured(&file, collect(&file));
    read.notes = notes.into_iter().map(|note| origin.error(note).to_string()).collect();
    let inherited = config::inherited().join(", ".as_ref());
    if !inherited.is_empty() {
        read.notes
            .push(format!("runs do not inherit {}, which would change them unseen", inherited.display()));
    }
    if file.configs.iter().map(|(_, it)| it).chain([&file.common_config]).any(Config::affinitizes)
        && one_cpu().is_none()
    {
        read.notes.push("`affinitize` is not applied, since this system cannot pin a process".into());
    }
    read.missing = finder.missing;
    Ok(read)
}

fn check(file: &File) -> Result<(), Problem> {
    let required = [
        ("test_executables", file.test_executables.is_empty()),
        ("coreclrs", file.coreclrs.is_empty()),
        ("benchmarks", file.benchmarks.is_empty()),
    ];
    if let Some((key, _)) = required.iter().find(|(_, is_empty)| *is_empty) {
        return Err(Problem::anywhere(format!("a .NET benchfile needs at least one entry under `{key}`")));
    }
    let configs = file.configs.iter().map(|(_, config)| config).chain([&file.common_config]);
    file.coreclrs
        .require("coreclr", configs.flat_map(|it| it.coreclr_specific.iter()).map(|(name, _)| name))?;
    // Even a config that no benchmark uses.
    for (_, config) in file.configs.iter() {
        for (coreclr, _) in file.coreclrs.iter() {
            config::combined([&file.common_config, config], &coreclr.value)?;
        }
    }
    let only = file.benchmarks.iter().flat_map(|(_, it)| it.only_configs.iter().flatten());
    file.configs.require("config", only.filter(|name| !file.configs.is_empty() || name.value != ONLY_CONFIG))
}

fn names<'a, T>(axis: &[(&'a str, T)]) -> Vec<&'a str> {
    axis.iter().map(|(name, _)| *name).collect()
}

fn collect(file: &File) -> Collect {
    file.options.collect.map(|Collected(collect)| collect).unwrap_or_default()
}

fn cell(axes: &[Vec<&str>; 4], places: [usize; 4], vary: usize) -> Cell {
    let name = |axis: usize| axes[axis][places[axis]];
    let keys = ["coreclr", "config", "executable"].into_iter().enumerate();
    let config: Labels = (keys.filter(|&(axis, _)| axis != vary && name(axis) != ONLY_CONFIG))
        .map(|(axis, key)| (key.into(), name(axis).into()))
        .collect();
    let last = Axis::Benchmark as usize;
    // Rivals must share a name.
    let benchmark = if vary == last { axes[last].join(" vs ") } else { name(last).into() };
    Cell { variant: places[vary], benchmark, config, runs: None }
}

fn job(file: &File, benchmark: &Benchmark, host: &Host, executable: &Path, settings: &[&Setting]) -> Job {
    let options = &file.options;
    let arguments = match &benchmark.arguments {
        None => Vec::new(),
        Some(Written::Text(line)) => line.split_whitespace().map(Into::into).collect(),
        Some(Written::List(words) | Written::Full(arguments::GcPerfSim(words))) => words.clone(),
    };
    let hosted = host.program.as_ref().map(|_| OsString::from(executable));
    let arguments = hosted.into_iter().chain(arguments.into_iter().map(Into::into));
    let mut launch = Launch {
        variables: config::variables(settings),
        removed_variables: config::inherited(),
        time_limit: Some(
            benchmark.max_seconds.or(options.default_max_seconds).map_or(TIME_LIMIT, |Time(it)| it),
        ),
        cpus: settings.contains(&&Setting::Affinitize(true)).then(one_cpu).flatten(),
        samples_threads: collect(file) == Collect::ThreadTimes,
        ..Launch::new(host.program.as_deref().unwrap_or(executable), arguments)
    };
    launch.variables.extend(host.core_root.iter().map(|root| ("CORE_ROOT".into(), root.into())));
    let least_seconds = benchmark.min_seconds.or(options.default_min_seconds).unwrap_or(LEAST_SECONDS);
    Job {
        launch,
        trace: Some(collect(file)).filter(|&collect| collect != Collect::None),
        has_fresh_folder: true,
        least_time: Duration::try_from_secs_f64(least_seconds).ok(),
        most_trace_size: Some((options.max_trace_size_gb.unwrap_or(1.0) * 1e9) as u64),
        ..Job::default()
    }
}

/// The first that a process may be pinned to.
fn one_cpu() -> Option<Cpus> {
    (0..)
        .map_while(|cpu: usize| cpu.to_string().parse().ok())
        .find(|cpus| process::check_pinning(cpus).is_ok())
}
