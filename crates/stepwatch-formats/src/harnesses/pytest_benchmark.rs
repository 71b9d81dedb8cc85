//! pytest-benchmark's `--benchmark-json` and `--benchmark-save`. Times are seconds a call.

use jiter::JsonValue;
use stepwatch_model::{Labels, Outcome};

use crate::ReadError;
use crate::json::Json;
use crate::results::metric::TIME;
use crate::results::{Distinct, Harness, Metric, Outline, Shape, Sink, error_bar, fact};

pub(crate) const JSON: Harness =
    Harness { name: "pytest-benchmark", shape: Shape::JsonList { recognises, read } };

fn recognises(document: &JsonValue) -> bool {
    let first = document.field("benchmarks").first();
    document.has("machine_info") || first.has("fullname") && first.has("stats")
}

fn read(document: &Outline, sink: &mut Sink) -> Result<(), ReadError> {
    record_machine(&document.root, sink);
    let machine = sink.facts();
    let time = Metric::new(TIME, "s");
    let mut names = Distinct::default();
    document.each("benchmarks", sink, |result, sink| {
        // `name` repeats across classes and files.
        let benchmark = names.benchmark(sink, result.required_text("fullname")?, &Labels::new());
        sink.set_facts(&machine);
        for (key, value) in result.field("extra_info").fields() {
            sink.json_fact(key, value);
        }
        let stats = result.field("stats");
        let samples = stats.field("data").samples()?;
        match stats.field("median").number() {
            _ if !samples.is_empty() => sink.samples(benchmark, &time, samples),
            Some(median) => {
                let [range, deviation, rounds] =
                    ["iqr", "stddev", "rounds"].map(|key| stats.field(key).number().unwrap_or(f64::NAN));
                sink.estimate(benchmark, &time, median);
                sink.standard_error(error_bar::of_median_by_quartiles(range, deviation, rounds));
            }
            None => sink.unmeasured(benchmark, Outcome::Failed, ""),
        }
        Ok(())
    })
}

fn record_machine(document: &JsonValue, sink: &mut Sink) {
    let machine = document.field("machine_info");
    let cpu = machine.field("cpu");
    sink.json_fact(fact::CPU, cpu.field(if cpu.has("brand_raw") { "brand_raw" } else { "brand" }));
    sink.json_fact(fact::CPU_COUNT, cpu.field("count"));
    for (fact, key) in
        [(fact::OS, "system"), ("kernel", "release"), (fact::ARCH, "machine"), (fact::HOST, "node")]
    {
        sink.json_fact(fact, machine.field(key));
    }
    let python =
        ["python_implementation", "python_version"].map(|key| machine.field(key).text().unwrap_or_default());
    sink.fact(fact::RUNTIME, &python.join(" "));
    sink.json_fact(fact::HARNESS_VERSION, document.field("version"));
}
