//! hyperfine's console output: `Benchmark 1: COMMAND`, a line with the mean, and one with the number of runs.

use stepwatch_model::{Labels, Outcome};

use super::scan::{self, first_word, is_count, last_word, number};
use crate::ReadError;
use crate::message::quoted;
use crate::results::metric::{CPU_TIME, TIME};
use crate::results::{Distinct, Harness, Metric, Shape, Sink, error_bar};

pub(super) const CONSOLE: Harness = Harness {
    name: "hyperfine",
    shape: Shape::Log { markers: &["[User: ", "Error: Command terminated"], read },
};

/// In nanoseconds.
struct Times<'a> {
    mean: Time<'a>,
    /// A single run has none.
    deviation: Option<f64>,
    cpu: Option<f64>,
}

struct Time<'a> {
    printed: &'a str,
    value: f64,
    unit: f64,
}

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let [time, cpu_time] = [TIME, CPU_TIME].map(|name| Metric::new(name, "ns"));
    let mut names = Distinct::default();
    let (mut running, mut times, mut last_command) = (None, None, "");
    for line in scan::lines(log) {
        let text = line.trim_ascii();
        let mut runs = f64::NAN;
        if let Some((ordinal, command)) = heading(line) {
            if let Some(abandoned) = running.replace(command) {
                let benchmark = names.benchmark(sink, abandoned, &Labels::new());
                sink.unmeasured(benchmark, Outcome::Failed, "");
            }
            if ordinal == "1" {
                names = Distinct::default();
            }
            times = None;
        } else if let Some((_, figures)) =
            text.strip_prefix("Time (").and_then(|rest| scan::split_once(rest, "):"))
        {
            times = Times::of(figures);
        } else if let Some(range) = text
            .strip_prefix("Range (")
            .filter(|_| !scan::is_unterminated(log, line) || text.ends_with("runs"))
        {
            // Early versions print no count.
            runs = range.strip_suffix(" runs").and_then(|range| number(last_word(range).1)).unwrap_or(0.0);
        } else if let Some(reason) = line
            .strip_prefix("Error: ")
            .filter(|reason| reason.contains("terminated") || reason.starts_with("Failed to"))
        {
            if let Some(command) = running.take() {
                let benchmark = names.benchmark(sink, command, &Labels::new());
                sink.unmeasured(
                    benchmark,
                    Outcome::Failed,
                    scan::split_once(reason, ". ").map_or(reason, |(first, _)| first),
                );
            }
        } else if text.starts_with("Warning: Ignoring non-zero exit code") && !last_command.is_empty() {
            let command = quoted(std::mem::take(&mut last_command));
            sink.note(
                None,
                format!("{command} failed in some runs, so its time is that of a failing command"),
            );
        }
        if let Some(times) = times.take_if(|times| times.deviation.is_none() || !runs.is_nan())
            && let Some(command) = running.take()
        {
            let (benchmark, mean) = (names.benchmark(sink, command, &Labels::new()), times.mean);
            let error = error_bar::of_mean(times.deviation.unwrap_or(f64::NAN), runs);
            sink.next_process();
            sink.estimate(benchmark, &time, mean.value);
            sink.standard_error(mean.unit * error_bar::with_rounding(error / mean.unit, mean.printed));
            times.cpu.into_iter().for_each(|cpu| sink.estimate(benchmark, &cpu_time, cpu));
            last_command = command;
        }
    }
    running.map_or(Ok(()), |command| Err(scan::cut_short(sink, scan::line_number(log, command), command)))
}

/// `Benchmark 1: COMMAND`, which was `Benchmark #1: COMMAND` before version 1.12.
fn heading(line: &str) -> Option<(&str, &str)> {
    let (ordinal, command) = scan::split_once(line.strip_prefix("Benchmark ")?, ": ")?;
    let ordinal = ordinal.trim_start_matches('#');
    is_count(ordinal).then_some((ordinal, command.trim_ascii()))
}

impl<'a> Times<'a> {
    /// `21.0 ms ± 8.5 ms  [User: 2.1 ms, System: 0.0 ms]`
    fn of(figures: &'a str) -> Option<Self> {
        let (wall, cpu) = scan::split_once(figures.strip_suffix(']')?, "[User:")?;
        let (mean, rest) = Time::at_start(wall)?;
        let deviation = Time::at_start(first_word(rest).1).map(|(deviation, _)| deviation.value);
        let cpu = scan::split_once(cpu, ", System:")
            .and_then(|(user, system)| Some(Time::at_start(user)?.0.value + Time::at_start(system)?.0.value));
        Some(Self { mean, deviation, cpu })
    }
}

impl<'a> Time<'a> {
    fn at_start(text: &'a str) -> Option<(Self, &'a str)> {
        let (printed, rest) = first_word(text);
        let (unit, rest) = first_word(rest);
        let unit = nanoseconds(unit)?;
        Some((Self { printed, value: number(printed)? * unit, unit }, rest))
    }
}

fn nanoseconds(unit: &str) -> Option<f64> {
    match unit {
        "s" => Some(1e9),
        "ms" => Some(1e6),
        // Windows garbles the micro sign in several ways.
        _ if unit == "us"
            || unit.ends_with('s') && !unit.starts_with(|c: char| c.is_ascii_alphanumeric()) =>
        {
            Some(1e3)
        }
        _ => None,
    }
}
