//! The JSON exports, full and brief. Times are nanoseconds.

use std::borrow::Cow;

use jiter::JsonValue;
use stepwatch_model::Better;

use super::report::{Case, Job, Report, Time, built_in_metric};
use crate::ReadError;
use crate::json::Json;
use crate::results::{Metric, Outline, Sink, fact};

/// Of two keys for one fact, the first is that of old versions.
const FACTS: [(&str, &str); 9] = [
    (fact::CPU, "ProcessorName"),
    (fact::CPU_COUNT, "ProcessorCount"),
    (fact::CPU_COUNT, "LogicalCoreCount"),
    (fact::OS, "OsVersion"),
    (fact::ARCH, "Architecture"),
    (fact::RUNTIME, "ClrVersion"),
    (fact::RUNTIME, "RuntimeVersion"),
    (fact::HARNESS_VERSION, "BenchmarkDotNetVersion"),
    ("configuration", "Configuration"),
];

pub(super) fn recognises(document: &JsonValue) -> bool {
    let first = document.field("Benchmarks").first();
    document.has("HostEnvironmentInfo")
        || first.has("Statistics") && (first.has("FullName") || first.has("Method"))
}

pub(super) fn read(document: &Outline, sink: &mut Sink) -> Result<(), ReadError> {
    let host = document.root.field("HostEnvironmentInfo");
    for (fact, key) in FACTS.into_iter().filter(|(_, key)| host.has(key)) {
        // Some versions wrap a value that is computed on demand.
        let value = host.field(key);
        sink.json_fact(fact, if value.has("Value") { value.field("Value") } else { value });
    }
    let mut report = Report::default();
    document.each("Benchmarks", sink, |case, _| {
        let job = &*job_text(case);
        let (name, job, time) = (name_of(case)?, report.job(job, || parse_job(job)), time_of(case)?);
        let others = others_of(case, &mut report);
        report.others.extend(others);
        report.cases.push(Case { name, job, time, others_end: report.others.len() });
        Ok(())
    })?;
    report.finish(sink);
    Ok(())
}

fn name_of(case: &JsonValue) -> Result<String, String> {
    if let Some(name) = case.field("FullName").label() {
        return Ok(name);
    }
    // Old versions have only the parts, with parameters as `Size=10&Kind=A`.
    let mut parts: Vec<_> = ["Namespace", "Type"].iter().filter_map(|key| case.field(key).text()).collect();
    parts.push(case.required_text("Method")?);
    let parameters = case
        .field("Parameters")
        .label()
        .map(|text| format!("({})", text.replace('=', ": ").replace('&', ", ")));
    Ok(parts.join(".") + &parameters.unwrap_or_default())
}

/// The middle of `Type.Title: Job(Setting=value) [Parameter=value]`. A title may hold `: ` too.
fn job_text<'a>(case: &'a JsonValue) -> Cow<'a, str> {
    // Before 0.10 there is only a list of all the job's settings.
    if let settings @ [_, ..] = case.field("Properties").fields() {
        let settings = settings.iter().filter_map(|(key, value)| Some(format!("{key}={}", value.label()?)));
        return format!("Default({})", settings.collect::<Vec<_>>().join(", ")).into();
    }
    let text = |key| case.field(key).text().unwrap_or_default();
    let (display, title) = (text("DisplayInfo"), format!(".{}: ", text("MethodTitle")));
    let job = display.split_once(&title).or_else(|| display.split_once(": ")).map_or("", |(_, job)| job);
    let first_parameter = text("Parameters").split_once('=').map(|(name, _)| format!(" [{name}="));
    first_parameter.and_then(|start| job.split_once(&start)).map_or(job, |(job, _)| job).into()
}

fn parse_job(text: &str) -> Job {
    let parts = text.strip_suffix(')').and_then(|text| text.split_once('=')).and_then(|(before, _)| {
        let (id, _) = before.rsplit_once('(')?;
        Some((id, &text[id.len() + 1..text.len() - 1]))
    });
    let (id, settings) = parts.unwrap_or((text, ""));
    let settings = settings.split(", ").filter_map(|setting| setting.split_once('='));
    Job { id: id.into(), settings: settings.map(|(key, value)| (key.into(), value.into())).collect() }
}

fn time_of(case: &JsonValue) -> Result<Time, String> {
    let statistics = case.field("Statistics");
    let values = statistics.field("OriginalValues").samples()?;
    // Only the full export says which launch a value came from.
    let mut launches: Vec<Vec<f64>> = Vec::new();
    let mut latest = None;
    for measurement in case.field("Measurements").items().iter().filter(|measurement| is_result(measurement))
    {
        let number = |key| measurement.field(key).number().unwrap_or(f64::NAN);
        let launch = Some(number("LaunchIndex").to_bits());
        let value = number("Nanoseconds") / number("Operations");
        match launches.last_mut() {
            Some(samples) if launch == latest => samples.push(value),
            _ => launches.push(vec![value]),
        }
        latest = launch;
    }
    let count: usize = launches.iter().map(Vec::len).sum();
    Ok(match statistics.field("Mean").number() {
        _ if statistics.fields().is_empty() => Time::Failed,
        _ if count > 0 && values.is_empty() || launches.len() > 1 && count == values.len() => {
            Time::Launches(launches)
        }
        _ if !values.is_empty() => Time::Launches(vec![values]),
        Some(mean) => Time::Mean(mean, statistics.field("StandardError").number().unwrap_or(f64::NAN)),
        None => Time::Failed,
    })
}

/// The others are jitting, pilot, warm-up and overhead. Old versions have no stage.
fn is_result(measurement: &JsonValue) -> bool {
    let [mode, stage] = ["IterationMode", "IterationStage"].map(|key| measurement.field(key).text());
    matches!((mode, stage), (Some("Workload"), Some("Result")) | (Some("Result"), None))
}

fn others_of(case: &JsonValue, report: &mut Report) -> Vec<(usize, f64)> {
    let mut others = Vec::new();
    for metric in case.field("Metrics").items() {
        let descriptor = metric.field("Descriptor");
        let Some((title, value)) = descriptor.field("DisplayName").text().zip(metric.field("Value").number())
        else {
            continue;
        };
        others.push((
            report
                .metric(title, || built_in_metric(title).unwrap_or_else(|| custom_metric(title, descriptor))),
            value,
        ));
    }
    // `Metrics` repeats these where there is any. Without the memory diagnoser, old versions write zeros.
    let memory = case.field("Memory");
    let Some(operations) = memory.field("TotalOperations").number().filter(|&count| count > 0.0) else {
        return others;
    };
    let has = |title: &str| {
        let mut titles = case
            .field("Metrics")
            .items()
            .iter()
            .filter_map(|metric| metric.field("Descriptor").field("DisplayName").text());
        titles.any(|known| {
            known.bytes().filter(|&byte| byte != b' ').take(title.len()).eq(title.bytes())
                && !known.contains("native")
        })
    };
    for (title, key, factor) in [
        ("Allocated", "BytesAllocatedPerOperation", 1.0),
        ("Gen0", "Gen0Collections", 1000.0 / operations),
        ("Gen1", "Gen1Collections", 1000.0 / operations),
        ("Gen2", "Gen2Collections", 1000.0 / operations),
    ] {
        if let Some(value) = memory.field(key).number().filter(|_| !has(title)) {
            others.push((
                report.metric(title, || built_in_metric(title).unwrap_or_else(|| Metric::by_name(title))),
                value * factor,
            ));
        }
    }
    others
}

fn custom_metric(title: &str, descriptor: &JsonValue) -> Metric {
    let unit = descriptor.field("Unit").text().filter(|unit| *unit != "Count").unwrap_or_default();
    let is_higher = matches!(descriptor.field("TheGreaterTheBetter"), JsonValue::Bool(true));
    Metric::new(title, unit).better(if is_higher { Better::Higher } else { Better::Lower })
}
