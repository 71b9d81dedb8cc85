//! hyperfine's `--export-json`. Each run of a command is a process of its own.

use jiter::JsonValue;
use stepwatch_model::{Labels, Outcome};

use crate::ReadError;
use crate::json::Json;
use crate::message::quoted;
use crate::results::metric::{CPU_TIME, PEAK_MEMORY, TIME};
use crate::results::{Distinct, Harness, Metric, Outline, Shape, Sink};

pub(crate) const JSON: Harness = Harness { name: "hyperfine", shape: Shape::JsonList { recognises, read } };

fn recognises(document: &JsonValue) -> bool {
    document.field("results").first().field("command").text().is_some()
}

fn read(document: &Outline, sink: &mut Sink) -> Result<(), ReadError> {
    let (time, cpu_time) = (Metric::new(TIME, "s"), Metric::new(CPU_TIME, "s"));
    let memory = Metric::new(PEAK_MEMORY, "B");
    let mut names = Distinct::default();
    document.each("results", sink, |result, sink| {
        let name = name_of(result)?;
        let benchmark = names.benchmark(sink, &name, &Labels::new());
        let (times, exit_codes) = (result.field("times").items(), result.field("exit_codes").items());
        let sizes = result.field("memory_usage_byte").items();
        for (run, seconds) in times.iter().enumerate() {
            sink.next_process();
            // A command that a signal ended has `null`.
            let failure = exit_codes.get(run).filter(|code| code.number() != Some(0.0));
            sink.fact(
                "exit_code",
                &failure.map(|code| code.label().unwrap_or("signal".into())).unwrap_or_default(),
            );
            sink.samples(benchmark, &time, [seconds.sample()?]);
            sink.samples(benchmark, &memory, sizes.get(run).and_then(Json::number));
        }
        sink.fact("exit_code", "");
        if times.is_empty() {
            match result.field("median").number().or(result.field("mean").number()) {
                Some(seconds) => sink.estimate(benchmark, &time, seconds),
                None => sink.unmeasured(benchmark, Outcome::Failed, ""),
            }
        }
        if let Some((user, system)) = result.field("user").number().zip(result.field("system").number()) {
            sink.estimate(benchmark, &cpu_time, user + system);
        }
        let failures = exit_codes.iter().filter(|code| code.number() != Some(0.0)).count();
        if failures > 0 {
            let runs = exit_codes.len();
            sink.note(
                None,
                format!(
                    "{} failed in {failures} of {runs} runs, so its time is that of a failing command",
                    quoted(&name)
                ),
            );
        }
        Ok(())
    })
}

/// The command, and the parameters that it does not show, such as those that only `--prepare` uses.
fn name_of(result: &JsonValue) -> Result<String, String> {
    let command = result.required_text("command")?;
    let parameters = result.field("parameters").fields().iter();
    let hidden: Vec<_> = parameters
        .filter_map(|(name, value)| {
            Some(format!("{name} = {}", value.label().filter(|value| !command.contains(value))?))
        })
        .collect();
    Ok(if hidden.is_empty() { command.into() } else { format!("{command} ({})", hidden.join(", ")) })
}
