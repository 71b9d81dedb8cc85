//! Bencher Metric Format: an object of benchmarks, each an object of measures with a `value` and no unit.

use jiter::{Jiter, JiterError, JsonValue};
use stepwatch_model::Outcome;

use crate::ReadError;
use crate::json::Json;
use crate::message::quoted;
use crate::results::metric::TIME;
use crate::results::{Harness, Metric, Metrics, Outline, Shape, Sink, error_bar, picked};
use crate::text::keyword;

pub(crate) const JSON: Harness = Harness { name: "bmf", shape: Shape::JsonList { recognises, read } };

fn recognises(document: &JsonValue) -> bool {
    let mut benchmarks = document.fields().iter().map(|(_, measures)| measures);
    let is_measure = |(_, measure): &(_, JsonValue)| measure.field("value").number().is_some();
    benchmarks.clone().all(|measures| matches!(measures, JsonValue::Object(_)))
        && benchmarks.any(|measures| measures.fields().iter().any(is_measure))
}

/// Why reading stopped.
struct Problem(String);

impl From<JiterError> for Problem {
    fn from(error: JiterError) -> Self {
        Self(format!("a benchmark is not an object of measures ({}); correct it", error.error_type))
    }
}

fn read(document: &Outline, sink: &mut Sink) -> Result<(), ReadError> {
    walk(&mut document.walk(), sink).map_err(|Problem(problem)| document.error(sink, problem))
}

/// A tree of the whole document would take many times its size.
fn walk(jiter: &mut Jiter, sink: &mut Sink) -> Result<(), Problem> {
    let (mut metrics, mut name, mut measure) = (Metrics::default(), String::new(), String::new());
    let mut next_benchmark = jiter.next_object()?;
    while let Some(key) = next_benchmark {
        key.clone_into(&mut name);
        let benchmark = sink.benchmark(&name);
        let mut next_measure = jiter.next_object()?;
        if next_measure.is_none() {
            sink.unmeasured(benchmark, Outcome::Skipped, "");
        }
        while let Some(key) = next_measure {
            key.clone_into(&mut measure);
            let [value, lower, upper] = picked(jiter, ["value", "lower_value", "upper_value"])?;
            let value = value.and_then(|value| value.sample().ok()).ok_or_else(|| {
                Problem(format!(
                    "{} of {} has no number under `value`; correct it",
                    quoted(&measure),
                    quoted(&name)
                ))
            })?;
            sink.estimate(benchmark, metrics.get(&measure, || metric_of(&measure)), value);
            let number =
                |bound: Option<JsonValue>| bound.and_then(|bound| bound.number()).unwrap_or(f64::NAN);
            let (lower, upper) = (number(lower), number(upper));
            // Bounds that leave the value out are something else, such as a deviation given twice.
            if (lower..=upper).contains(&value) {
                sink.standard_error(error_bar::of_usual_margin((upper - lower) / 2.0));
            }
            next_measure = jiter.next_key()?;
        }
        next_benchmark = jiter.next_key()?;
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
