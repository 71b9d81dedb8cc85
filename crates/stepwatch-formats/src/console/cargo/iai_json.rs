//! The summaries of iai-callgrind and Gungraun: `--output-format=json` and `summary.json`, versions 1 to 7.

use jiter::JsonValue;
use stepwatch_model::Outcome;

use super::iai_metrics::{is_counter, metric, needs_prefix};
use crate::json::Json;
use crate::results::{Harness, Shape, Sink};

pub(in crate::console) const JSON: Harness = Harness { name: "iai", shape: Shape::Json { recognises, read } };

fn recognises(summary: &JsonValue) -> bool {
    summary.field("benchmark_exe").text().is_some()
        || matches!(summary.field("kind").text(), Some("LibraryBenchmark" | "BinaryBenchmark"))
}

fn read(summary: &JsonValue, sink: &mut Sink) -> Result<(), String> {
    let path = summary
        .field("module_path")
        .text()
        .ok_or("this summary has no `module_path` to name its benchmark")?;
    let benchmark = sink.benchmark(&format!("{path} {}", summary.field("id").text().unwrap_or_default()));
    sink.next_process();
    let (mut has_counter, mut is_measured) = (false, false);
    for (tool, counts) in totals(summary) {
        let has_prefix = needs_prefix(tool, has_counter);
        has_counter |= is_counter(tool);
        for (label, count) in counts.fields() {
            let new = new_value(count);
            let Some(value) = plain_number(new) else { continue };
            let unit = new.field("unit").text().unwrap_or_default();
            sink.estimate(benchmark, &metric(tool, has_prefix, label, unit), value);
            is_measured = true;
        }
    }
    if !is_measured {
        sink.unmeasured(benchmark, Outcome::Skipped, "no tool counted anything");
    }
    Ok(())
}

/// Each tool, and its counts over all threads and processes.
fn totals<'a, 'j>(summary: &'a JsonValue<'j>) -> impl Iterator<Item = (&'a str, &'a JsonValue<'j>)> {
    let callgrind = summary.field("callgrind_summary");
    let before_version_3 = callgrind.field("summaries").items().first().map(|first| first.field("events"));
    let callgrind =
        before_version_3.unwrap_or(callgrind.field("callgrind_run").field("total").field("summary"));
    let profiles = summary.field("profiles").items().iter().chain(summary.field("tool_summaries").items());
    let profiles = profiles.map(|profile| {
        // From version 3 to 6 the counts are wrapped in the name of their kind.
        let total = profile.field("summaries").field("total");
        let wrapped = (if total.has("summary") { total.field("summary") } else { total }).fields().first();
        let in_version_2 = profile.field("summaries").first().field("costs_summary");
        let counts = match wrapped {
            Some((_, counts)) => counts,
            None if !in_version_2.fields().is_empty() => in_version_2,
            None if profile.has("data") => profile.field("data").field("total").field("metrics"),
            None => profile.field("summaries").first().field("error_summary"),
        };
        (profile.field("tool").text().filter(|tool| tool.len() <= 16).unwrap_or("valgrind"), counts)
    });
    (!callgrind.fields().is_empty()).then_some(("callgrind", callgrind)).into_iter().chain(profiles)
}

/// Null where only the old run has the count.
fn new_value<'a, 'j>(count: &'a JsonValue<'j>) -> &'a JsonValue<'j> {
    let pair = count.field("metrics");
    let candidates = [
        pair.field("Both").items().first(),
        Some(pair.field("Left")),
        Some(count.field("values").field("new")),
    ];
    candidates
        .into_iter()
        .flatten()
        .find(|new| !matches!(new, JsonValue::Null))
        .unwrap_or(if count.has("new") { count.field("new") } else { count })
}

fn plain_number(value: &JsonValue) -> Option<f64> {
    value
        .number()
        .or_else(|| ["Int", "Float", "value"].iter().find_map(|wrapper| value.field(wrapper).number()))
}
