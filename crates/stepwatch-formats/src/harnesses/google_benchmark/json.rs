//! `--benchmark_format=json` and `--benchmark_out`.

use std::borrow::Cow;

use jiter::JsonValue;

use super::rows::{Kind, Rows, Suffix, nanoseconds};
use crate::ReadError;
use crate::json::Json;
use crate::message::quoted;
use crate::results::{Outline, Sink, fact};

pub(super) fn recognises(document: &JsonValue) -> bool {
    let (context, first) = (document.field("context"), document.field("benchmarks").first());
    context.has("num_cpus") && context.has("mhz_per_cpu")
        || first.has("name") && (first.has("real_time") || first.has("run_type"))
}

pub(super) fn read(document: &Outline, sink: &mut Sink) -> Result<(), ReadError> {
    for (key, value) in document.root.field("context").fields() {
        match key.as_ref() {
            "num_cpus" => sink.json_fact(fact::CPU_COUNT, value),
            "mhz_per_cpu" => sink.json_fact("cpu_mhz", value),
            "host_name" => sink.json_fact(fact::HOST, value),
            "library_version" => sink.json_fact(fact::HARNESS_VERSION, value),
            "date" | "json_schema_version" => {}
            // The user's own `--benchmark_context` is among these.
            key => sink.json_fact(key, value),
        }
    }
    let mut rows = Rows::new();
    document.each("benchmarks", sink, |row, sink| add_row(row, &mut rows, sink))?;
    rows.flush(sink);
    Ok(())
}

fn add_row<'a>(row: &JsonValue<'a>, rows: &mut Rows<'a>, sink: &mut Sink) -> Result<(), String> {
    let name = row.required_text("name")?;
    for (flag, message, is_error) in
        [("error_occurred", "error_message", true), ("skipped", "skip_message", false)]
    {
        if matches!(row.field(flag), JsonValue::Bool(true)) {
            Rows::unmeasured(sink, name, is_error, row.field(message).text().unwrap_or_default());
            return Ok(());
        }
    }
    let (kind, name) = match row.field("run_type").text() {
        Some("aggregate") => {
            let Some((own, statistic)) = name.rsplit_once('_') else { return Ok(()) };
            let kind = match row.field("aggregate_name").text().unwrap_or(statistic) {
                "mean" => Kind::Mean,
                "median" => Kind::Median,
                "stddev" => Kind::Deviation,
                _ => return Ok(()),
            };
            (kind, row.field("run_name").text().unwrap_or(own))
        }
        Some(_) => (Kind::Repetition, name),
        None if row.has("big_o") || row.has("rms") => return Ok(()),
        None => (Kind::Unmarked, name),
    };
    let unit = row.field("time_unit").text().unwrap_or("ns");
    let factor = nanoseconds(unit)
        .ok_or_else(|| format!("`time_unit` is {}, not ns, us, ms or s; correct it", quoted(unit)))?;
    let time = |key| {
        row.field(key)
            .number()
            .map(|time| time * factor)
            .ok_or_else(|| format!("{} has no number under `{key}`; run it again", quoted(name)))
    };
    let iterations = row.field("iterations").number().unwrap_or_default() as u64;
    rows.push(Cow::Owned(name.into()), kind, iterations, [time("real_time")?, time("cpu_time")?]);
    for (key, value) in row.fields() {
        if let Some(value) = value.number().filter(|_| !is_built_in(key)) {
            rows.counter(key, Suffix::None, value);
        }
    }
    Ok(())
}

/// Every other number in a row is a counter.
fn is_built_in(key: &str) -> bool {
    matches!(
        key,
        "family_index"
            | "per_family_instance_index"
            | "repetitions"
            | "repetition_index"
            | "threads"
            | "iterations"
            | "real_time"
            | "cpu_time"
    )
}
