//! Bencher Metric Format: an object of benchmarks, each an object of measures with a `value` and no unit.

use foldhash::HashMap;
use jiter::JsonValue;
use stepwatch_model::Outcome;

use crate::json::Json;
use crate::message::quoted;
use crate::results::metric::TIME;
use crate::results::{Harness, Metric, Shape, Sink, error_bar};
use crate::text::keyword;

pub(crate) const JSON: Harness = Harness { name: "bmf", shape: Shape::Json { recognises, read } };

fn recognises(document: &JsonValue) -> bool {
    let mut benchmarks = document.fields().iter().map(|(_, measures)| measures);
    let is_measure = |(_, measure): &(_, JsonValue)| measure.field("value").number().is_some();
    benchmarks.clone().all(|measures| matches!(measures, JsonValue::Object(_)))
        && benchmarks.any(|measures| measures.fields().iter().any(is_measure))
}

fn read(document: &JsonValue, sink: &mut Sink) -> Result<(), String> {
    let mut metrics = HashMap::default();
    for (name, measures) in document.fields() {
        let benchmark = sink.benchmark(name);
        if measures.fields().is_empty() {
            sink.unmeasured(benchmark, Outcome::Skipped, "");
        }
        for (measure, figures) in measures.fields() {
            let value = figures.field("value").sample().ok().filter(|_| figures.has("value"));
            let value = value.ok_or_else(|| {
                format!("{} of {} has no number under `value`; correct it", quoted(measure), quoted(name))
            })?;
            sink.estimate(benchmark, metrics.entry(measure).or_insert_with(|| metric_of(measure)), value);
            let [lower, upper] =
                ["lower_value", "upper_value"].map(|key| figures.field(key).number().unwrap_or(f64::NAN));
            // Bounds that leave the value out are something else, such as a deviation given twice.
            if (lower..=upper).contains(&value) {
                sink.standard_error(error_bar::of_usual_margin((upper - lower) / 2.0));
            }
        }
    }
    Ok(())
}

/// Bencher's built-in measures have units by convention.
fn metric_of(measure: &str) -> Metric {
    match keyword(measure).as_str() {
        "latency" => Metric::new(TIME, "ns"),
        "throughput" => Metric::of_unit("ops/s"),
        "buildtime" => Metric::new("build_time", "s"),
        "filesize" => Metric::new("file_size", "B"),
        _ => Metric::by_name(measure),
    }
}
