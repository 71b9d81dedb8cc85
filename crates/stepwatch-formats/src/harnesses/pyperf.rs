//! pyperf's JSON, which pyperformance writes too. Each run is a process of its own.
//!
//! Metadata is layered: what all runs share moves up to their benchmark, and from there to the file.

use jiter::JsonValue;
use stepwatch_model::{Labels, Outcome};

use crate::ReadError;
use crate::json::Json;
use crate::results::metric::{PEAK_MEMORY, TIME};
use crate::results::{Distinct, Harness, Metric, Outline, Shape, Sink, fact};

pub(crate) const JSON: Harness = Harness { name: "pyperf", shape: Shape::JsonList { recognises, read } };

const FACTS: [(&str, &str); 6] = [
    (fact::CPU, "cpu_model_name"),
    (fact::CPU_COUNT, "cpu_count"),
    (fact::OS, "platform"),
    (fact::HOST, "hostname"),
    (fact::RUNTIME, "python_version"),
    (fact::HARNESS_VERSION, "perf_version"),
];

fn recognises(document: &JsonValue) -> bool {
    matches!(document.field("benchmarks").first().field("runs"), JsonValue::Array(_))
}

#[derive(Clone, Default)]
struct Metadata {
    name: Option<String>,
    unit: Option<String>,
    /// Of the worker, and of the command that it ran if it ran one.
    peak_memory: [Option<f64>; 2],
}

impl Metadata {
    /// Adds a layer, whose facts go to the sink.
    fn with(mut self, owner: &JsonValue, sink: &mut Sink) -> Self {
        // Before version 1.0 of the format, shared metadata had a key of its own.
        for (key, value) in ["common_metadata", "metadata"].iter().flat_map(|key| owner.field(key).fields()) {
            match key.as_ref() {
                "name" => self.name = value.label(),
                "unit" => self.unit = value.label(),
                "mem_max_rss" => self.peak_memory[0] = value.number(),
                "command_max_rss" => self.peak_memory[1] = value.number(),
                key => {
                    if let Some((fact, _)) = FACTS.iter().find(|(_, name)| *name == key) {
                        sink.json_fact(fact, value);
                    }
                }
            }
        }
        self
    }

    fn metric(&self) -> Metric {
        match self.unit.as_deref() {
            None | Some("second") => Metric::new(TIME, "s"),
            // `--track-memory` and `--tracemalloc` both record a peak.
            Some("byte") => Metric::new(PEAK_MEMORY, "B"),
            Some("integer") => Metric::of_unit(""),
            Some(unit) => Metric::of_unit(unit),
        }
    }
}

fn read(document: &Outline, sink: &mut Sink) -> Result<(), ReadError> {
    let of_file = Metadata::default().with(&document.root, sink);
    let file_facts = sink.facts();
    let memory = Metric::new(PEAK_MEMORY, "B");
    let mut names = Distinct::default();
    document.each("benchmarks", sink, |result, sink| {
        sink.set_facts(&file_facts);
        let shared = of_file.clone().with(result, sink);
        let (facts, runs) = (sink.facts(), result.field("runs"));
        let first = shared.clone().with(runs.first(), sink);
        let name =
            first.name.as_deref().ok_or("this benchmark has no `name` in any `metadata`; run it again")?;
        let (benchmark, metric) = (names.benchmark(sink, name, &Labels::new()), first.metric());
        let mut measured = false;
        for run in runs.items() {
            let values = run.field(if run.has("values") { "values" } else { "samples" }).samples()?;
            // The run that calibrates has only warm-ups.
            if values.is_empty() {
                continue;
            }
            measured = true;
            sink.next_process();
            sink.set_facts(&facts);
            let [worker, command] = Metadata { peak_memory: shared.peak_memory, ..Metadata::default() }
                .with(run, sink)
                .peak_memory;
            sink.samples(benchmark, &metric, values);
            if metric.name != memory.name {
                sink.samples(benchmark, &memory, command.or(worker));
            }
        }
        if !measured {
            sink.unmeasured(benchmark, Outcome::Failed, "no run has values");
        }
        Ok(())
    })
}
