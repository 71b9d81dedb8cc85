//! The objects that `run` prints.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use stepwatch_lab::benchfile::Benchfile;
use stepwatch_lab::process::Launch;
use stepwatch_lab::scores::Scored;
use stepwatch_lab::summary::Summary;
use stepwatch_model::Labels;
use stepwatch_model::comparison::ComparisonTable;

use crate::matrix::Findings;

#[derive(Serialize)]
struct MatrixJson<'a, C> {
    /// The fields of `compare`.
    #[serde(flatten)]
    comparison: C,
    variants: &'a [String],
    out: Cow<'a, str>,
    seed: u64,
    stop: &'static str,
    run_count: usize,
    resumed_run_count: usize,
    measurements: Vec<MeasurementJson<'a>>,
    scores: Vec<ScoreJson<'a>>,
    failures: Vec<FailureJson<'a>>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct MeasurementJson<'a> {
    variant: &'a str,
    benchmark: &'a str,
    metric: &'a str,
    config: &'a Labels,
    unit: String,
    value: f64,
    range: [f64; 2],
    spread: Option<f64>,
    run_count: usize,
}

#[derive(Serialize)]
struct ScoreJson<'a> {
    name: &'a str,
    variant: &'a str,
    benchmark: &'a str,
    config: &'a Labels,
    value: Option<f64>,
    interval: Option<[f64; 2]>,
    against_par: bool,
    change_percent: Option<f64>,
    change_interval: Option<[f64; 2]>,
    missing_metrics: &'a [String],
}

#[derive(Serialize)]
struct FailureJson<'a> {
    run: Option<usize>,
    variant: &'a str,
    benchmark: &'a str,
    config: &'a Labels,
    reason: &'a str,
    exit_code: Option<i32>,
    timed_out: bool,
    last_output: &'a str,
}

#[derive(Serialize)]
struct DryRunJson<'a> {
    builds: Vec<BuildJson<'a>>,
    commands: Vec<CommandJson<'a>>,
    warmup: usize,
    seed: u64,
}

#[derive(Serialize)]
struct BuildJson<'a> {
    variant: Option<&'a str>,
    #[serde(flatten)]
    launch: LaunchJson,
}

#[derive(Serialize)]
struct CommandJson<'a> {
    variant: &'a str,
    benchmark: &'a str,
    config: &'a Labels,
    runs: usize,
    may_end_early: bool,
    #[serde(flatten)]
    launch: LaunchJson,
}

#[derive(Serialize)]
struct LaunchJson {
    command: Vec<String>,
    folder: Option<String>,
    /// Null removes a variable.
    environment: BTreeMap<String, Option<String>>,
    timeout: Option<f64>,
    cpus: Option<Vec<usize>>,
}

pub fn matrix<'a>(findings: &'a Findings, notes: &'a [String]) -> impl Serialize + 'a {
    static NO_TABLE: std::sync::LazyLock<ComparisonTable> = std::sync::LazyLock::new(Default::default);
    let Findings { plan, measured, .. } = findings;
    let failures = measured.failures().map(|(slot, failure)| {
        let cell = &plan.cells[slot.cell];
        FailureJson {
            run: slot.number,
            variant: &plan.variants[cell.variant],
            benchmark: &cell.benchmark,
            config: &cell.config,
            reason: &failure.reason,
            exit_code: failure.exit_code,
            timed_out: failure.timed_out,
            last_output: &failure.last_words,
        }
    });
    MatrixJson {
        comparison: super::comparison(findings.table.as_ref().unwrap_or(&NO_TABLE), notes),
        variants: &plan.variants,
        out: findings.path.to_string_lossy(),
        seed: plan.schedule.seed,
        stop: measured.stop.as_str(),
        run_count: measured.runs.len(),
        resumed_run_count: measured.resumed,
        measurements: findings.summaries.iter().map(MeasurementJson::from).collect(),
        scores: findings.scores.iter().map(ScoreJson::from).collect(),
        failures: failures.collect(),
        warnings: &findings.warnings,
    }
}

/// `folder` is where the runs' files would go.
pub fn dry_run<'a>(benchfile: &'a Benchfile, folder: &Path) -> impl Serialize + 'a {
    let Benchfile { plan, jobs, builds, .. } = benchfile;
    let commands = plan.cells.iter().zip(jobs).map(|(cell, job)| CommandJson {
        variant: &plan.variants[cell.variant],
        benchmark: &cell.benchmark,
        config: &cell.config,
        runs: plan.runs_of(cell).most(),
        may_end_early: !plan.runs_of(cell).is_fixed(),
        launch: (&job.launch_in(folder)).into(),
    });
    let builds =
        builds.iter().map(|it| BuildJson { variant: it.variant.as_deref(), launch: (&it.launch).into() });
    DryRunJson {
        builds: builds.collect(),
        commands: commands.collect(),
        warmup: plan.schedule.warmup,
        seed: plan.schedule.seed,
    }
}

impl From<&Launch> for LaunchJson {
    fn from(launch: &Launch) -> Self {
        let text = |text: &std::ffi::OsString| text.to_string_lossy().into_owned();
        let removed = launch.removed_variables.iter().map(|name| (text(name), None));
        Self {
            command: [&launch.program].into_iter().chain(&launch.arguments).map(text).collect(),
            folder: launch.folder.as_ref().map(|folder| folder.display().to_string()),
            environment: removed
                .chain(launch.variables.iter().map(|(name, value)| (text(name), Some(text(value)))))
                .collect(),
            timeout: launch.time_limit.map(|limit| limit.as_nanos() as f64),
            cpus: launch.cpus.as_ref().map(|cpus| cpus.iter().collect()),
        }
    }
}

impl<'a> From<&'a Summary> for MeasurementJson<'a> {
    fn from(it: &'a Summary) -> Self {
        let Summary { variant, benchmark, metric, config, .. } = it;
        let (unit, value, range, spread, run_count) =
            (it.unit.symbol(), it.median, it.range, it.spread, it.runs);
        Self { variant, benchmark, metric, config, unit, value, range, spread, run_count }
    }
}

impl<'a> From<&'a Scored> for ScoreJson<'a> {
    fn from(it: &'a Scored) -> Self {
        Self {
            name: &it.score,
            variant: &it.variant,
            benchmark: &it.benchmark,
            config: &it.config,
            value: it.value.map(|figure| figure.value),
            interval: it.value.and_then(|figure| figure.interval),
            against_par: it.is_against_par,
            change_percent: it.change.map(|figure| figure.value),
            change_interval: it.change.and_then(|figure| figure.interval),
            missing_metrics: &it.missing,
        }
    }
}
