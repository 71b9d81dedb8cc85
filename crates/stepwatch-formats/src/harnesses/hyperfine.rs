//! hyperfine's `--export-json`. Each run of a command is a process of its own.

use jiter::JsonValue;
use stepwatch_model::Outcome;

use crate::json::Json;
use crate::message::quoted;
use crate::results::metric::{PEAK_MEMORY, TIME};
use crate::results::{Harness, Metric, Shape, Sink};

pub(crate) const JSON: Harness = Harness { name: "hyperfine", shape: Shape::Json { recognises, read } };

fn recognises(document: &JsonValue) -> bool {
    document.field("results").items().first().is_some_and(|first| first.field("command").text().is_some())
}

fn read(document: &JsonValue, sink: &mut Sink) -> Result<(), String> {
    let (time, memory) = (Metric::new(TIME, "s"), Metric::new(PEAK_MEMORY, "B"));
    for result in document.field("results").items() {
        let name = result.field("command").text().ok_or("a result has no `command`")?;
        let benchmark = sink.benchmark(name);
        for value in result.field("times").items() {
            sink.next_process();
            sink.samples(benchmark, &time, value.number());
        }
    }
    Ok(())
}
