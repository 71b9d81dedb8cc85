//! One benchmark's stretch of the log, from `# Benchmark:` to the next. Each fork is a process.

use stepwatch_model::Outcome;

use super::{Shared, is_approximate, key, report_too_small};
use crate::console::scan::{self, last_word};
use crate::harnesses::jmh::{name, number};
use crate::results::Sink;

#[derive(Default)]
pub(super) struct Run<'a> {
    method: &'a str,
    parameters: &'a str,
    mode: &'a str,
    threads: &'a str,
    fork: usize,
    is_warm_up_fork: bool,
    stage: Stage,
    /// They wait, since JMH discards them all if a later fork fails.
    scores: Vec<Score<'a>>,
    is_too_small: bool,
    failure: Option<&'a str>,
    has_summary: bool,
}

#[derive(Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Other,
    /// The benchmark's prints may come between `Iteration 1:` and its score.
    Primary,
    Secondaries,
}

struct Score<'a> {
    fork: usize,
    label: &'a str,
    /// `None` if it is only approximate.
    value: Option<f64>,
    unit: &'a str,
}

impl<'a> Run<'a> {
    pub fn new(method: &'a str, mode: &'a str, threads: &'a str) -> Self {
        Self { method, mode, threads, ..Self::default() }
    }

    pub fn method(&self) -> &'a str {
        self.method
    }

    pub fn has_ended(&self) -> bool {
        self.has_summary || self.failure.is_some()
    }

    /// A line of the form `# KEY: VALUE`.
    pub fn read_setting(&mut self, key: &str, value: &'a str) {
        self.stage = Stage::Other;
        match key {
            "Parameters" => {
                self.parameters =
                    value.strip_prefix('(').and_then(|list| list.strip_suffix(')')).unwrap_or(value)
            }
            "Fork" | "Warmup Fork" => (self.fork, self.is_warm_up_fork) = (self.fork + 1, key != "Fork"),
            _ => self.read_failure(value),
        }
    }

    pub fn read_line(&mut self, line: &'a str) {
        let mut text = line;
        if let Some((_, rest)) = line.strip_prefix("Iteration ").and_then(|rest| scan::split_once(rest, ":"))
        {
            (self.stage, text) = (if self.is_warm_up_fork { Stage::Other } else { Stage::Primary }, rest);
        }
        self.read_failure(text.trim_ascii());
        self.has_summary |= line.starts_with("Result \"");
        match (&self.stage, (self.stage != Stage::Other).then(|| score(text)).flatten()) {
            (Stage::Primary, Some((_, value, unit))) if unit.ends_with("/op") || unit.starts_with("ops/") => {
                self.is_too_small |= value.is_none();
                self.scores.push(Score { fork: self.fork, label: "", value, unit });
                self.stage = Stage::Secondaries;
            }
            (Stage::Secondaries, Some((label, value, unit))) if line.starts_with("  ") => {
                if let Some(label) = label.trim_ascii().strip_suffix(':') {
                    self.scores.push(Score { fork: self.fork, label, value, unit });
                }
            }
            (Stage::Secondaries, _) if line.is_empty() => self.stage = Stage::Other,
            _ => {}
        }
    }

    /// `<failure>` and then the exception, or `<forked VM failed with exit code 137>`.
    fn read_failure(&mut self, text: &'a str) {
        if self.failure == Some("") && !text.is_empty()
            || self.failure.is_none() && text.starts_with("<forked VM failed")
        {
            self.failure = Some(text);
        } else if self.failure.is_none() && text.ends_with("<failure>") {
            self.failure = Some("");
        }
    }

    pub fn finish(self, shared: &mut Shared, sink: &mut Sink) {
        let name = name(self.method, parameters(self.parameters));
        let benchmark = shared.config.benchmark(&name, self.mode, self.threads, sink);
        shared.have_run.insert(key(&name, self.mode));
        if self.failure.is_some() || self.scores.is_empty() {
            return sink.unmeasured(benchmark, Outcome::Failed, self.failure.unwrap_or_default());
        } else if self.is_too_small {
            report_too_small(benchmark, sink);
        }
        for fork in self.scores.chunk_by(|a, b| a.fork == b.fork) {
            sink.next_process();
            for score in fork.iter().filter(|score| !(self.is_too_small && score.label.is_empty())) {
                // A count that is too small to print, such as bytes allocated, is as good as none.
                let value = score.value.or((!score.unit.ends_with("s/op")).then_some(0.0));
                if let Some(metric) = shared.metrics.get(score.label, score.unit) {
                    sink.samples(benchmark, metric, value);
                }
            }
        }
    }
}

/// What precedes `12.5 ns/op`, `12.5 ±(99.9%) 0.3 ns/op` or `≈ 10⁻⁴ s/op`, the value, and the unit.
fn score(text: &str) -> Option<(&str, Option<f64>, &str)> {
    let (before, unit) = last_word(text);
    let (before, mut value) = last_word(before);
    let (mut before, (earlier, sign)) = (before, last_word(before));
    if is_approximate(sign) {
        return Some((earlier, None, unit));
    } else if sign.ends_with("%)") {
        (before, value) = last_word(earlier);
    }
    Some((before, Some(number(value)?), unit))
}

/// The pairs of `kind = a, b, size = 10`. A value may hold `, ` itself.
fn parameters(mut list: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (key, rest) = scan::split_once(list, " = ")?;
        let starts_pair = |&at: &usize| {
            rest[at + 1..].strip_prefix(' ').is_some_and(|next| scan::first_word(next).1.starts_with(" = "))
        };
        let end = memchr::memchr_iter(b',', rest.as_bytes()).find(starts_pair);
        list = end.map_or("", |end| &rest[end + 2..]);
        Some((key, &rest[..end.unwrap_or(rest.len())]))
    })
}
