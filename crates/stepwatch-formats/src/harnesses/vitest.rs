//! Vitest's `bench --outputJson`: files hold groups, and groups hold benchmarks. Times are milliseconds.

use jiter::JsonValue;
use stepwatch_model::{Labels, Outcome};

use crate::ReadError;
use crate::json::Json;
use crate::results::metric::TIME;
use crate::results::{Distinct, Harness, Metric, Outline, Shape, Sink};

pub(crate) const JSON: Harness = Harness { name: "vitest", shape: Shape::JsonList { recognises, read } };

fn recognises(document: &JsonValue) -> bool {
    let file = document.field("files").first();
    file.has("filepath") && file.has("groups")
}

fn read(document: &Outline, sink: &mut Sink) -> Result<(), ReadError> {
    let time = Metric::new(TIME, "ms");
    let mut names = Distinct::default();
    document.each("files", sink, |file, sink| {
        for group in file.field("groups").items() {
            let group_name = group.required_text("fullName")?;
            for result in group.field("benchmarks").items() {
                let name = format!("{group_name} > {}", result.required_text("name")?);
                let benchmark = names.benchmark(sink, &name, &Labels::new());
                let samples = result.field("samples").samples()?;
                // The mean agrees with the `hz` that Vitest reports; the median can be far from it.
                match result.field("mean").number() {
                    _ if !samples.is_empty() => sink.samples(benchmark, &time, samples),
                    Some(mean) if result.field("sampleCount").number() != Some(0.0) => {
                        sink.estimate(benchmark, &time, mean);
                        sink.standard_error(result.field("sem").number().unwrap_or(f64::NAN));
                    }
                    _ => sink.unmeasured(
                        benchmark,
                        Outcome::Failed,
                        result.field("error").field("message").text().unwrap_or_default(),
                    ),
                }
            }
        }
        Ok(())
    })
}
