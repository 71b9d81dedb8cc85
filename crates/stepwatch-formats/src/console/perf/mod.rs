//! `perf stat`: its table, and the rows of `-x` and `-j`.

pub(super) mod rows;
pub(super) mod table;

use foldhash::{HashMap, HashSet};
use stepwatch_model::Outcome;

use super::scan::{self, Metrics};
use crate::message::listed;
use crate::results::metric::{CPU_TIME, TIME};
use crate::results::{BenchmarkId, Metric, Sink};

/// perf's counts vary from run to run, so none is exact.
pub(super) fn event_metric(event: &str, unit: &str) -> Metric {
    // perf adds `:u` by itself when it may not count the kernel.
    let name = match event.strip_suffix(":u").unwrap_or(event) {
        "task-clock" => CPU_TIME.into(),
        "duration_time" => TIME.into(),
        "cpu-cycles" => "cycles".into(),
        name => name.replace('-', "_"),
    };
    let unit = match name.as_str() {
        _ if !unit.is_empty() => unit,
        // Recent versions print the clocks in nanoseconds, without a unit.
        CPU_TIME | TIME | "cpu_clock" | "user_time" | "system_time" => "ns",
        "instructions" | "cycles" => &name,
        _ => "count",
    };
    Metric::new(&name, unit)
}

/// One line of counts, as it is printed.
struct Count<'a> {
    /// The processor or interval that it is limited to, if any.
    part: &'a str,
    value: &'a str,
    unit: &'a str,
    event: &'a str,
    /// With `-r`, the standard error of the mean as a percentage. Else empty.
    spread: &'a str,
}

/// Adds up the counts of one process at a time.
#[derive(Default)]
struct Counters<'a> {
    metrics: Metrics,
    spelling: String,
    totals: Vec<Total<'a>>,
    by_event: HashMap<&'a str, usize>,
    uncounted: Vec<&'a str>,
    uncounted_set: HashSet<&'a str>,
}

struct Total<'a> {
    event: &'a str,
    unit: &'a str,
    value: f64,
    /// NaN where there is none.
    error: f64,
}

impl<'a> Counters<'a> {
    fn add(&mut self, count: &Count<'a>, decimal_mark: char) {
        let Some(value) = local_number(count.value, decimal_mark) else {
            self.uncounted.extend(self.uncounted_set.insert(count.event).then_some(count.event));
            return;
        };
        let error = local_number(count.spread, decimal_mark_of(count.spread))
            .map_or(f64::NAN, |percent| value * percent / 100.0);
        let is_old_clock =
            count.unit.is_empty() && count.event.contains("-clock") && count.value.contains(decimal_mark);
        let unit = if is_old_clock { "msec" } else { count.unit };
        match self.by_event.get(count.event) {
            // An event that is in two groups is printed twice, and counts the same thing.
            Some(_) if count.part.is_empty() => {}
            // The parts of one run share its noise, so their errors add up as they are.
            Some(&place) => {
                self.totals[place].value += value;
                self.totals[place].error += error;
            }
            None => {
                self.by_event.insert(count.event, self.totals.len());
                self.totals.push(Total { event: count.event, unit, value, error });
            }
        }
    }

    fn end_process(&mut self, benchmark: BenchmarkId, sink: &mut Sink) {
        sink.next_process();
        if self.totals.is_empty() {
            sink.unmeasured(benchmark, Outcome::Failed, "no event was counted");
        }
        for Total { event, unit, value, error } in self.totals.drain(..) {
            let has_plain_twin =
                event.strip_suffix(":u").is_some_and(|plain| self.by_event.contains_key(plain));
            self.spelling.clear();
            self.spelling.extend([event, if has_plain_twin { "\n" } else { " " }, unit]);
            let metric = self.metrics.get(&self.spelling, || {
                let metric = event_metric(event, unit);
                if has_plain_twin {
                    Metric { name: format!("{}:u", metric.name).into(), ..metric }
                } else {
                    metric
                }
            });
            sink.estimate(benchmark, metric, value);
            sink.standard_error(error);
        }
        // Clearing costs as much as the largest process had events.
        self.by_event.clear();
        self.by_event.shrink_to(64);
    }

    fn finish(self, sink: &mut Sink) {
        if !self.uncounted.is_empty() {
            sink.note(
                None,
                format!("perf did not count {} everywhere it was asked to", listed(self.uncounted)),
            );
        }
    }
}

/// Of a number that is too small to have its digits grouped.
fn decimal_mark_of(number: &str) -> char {
    if number.as_bytes().contains(&b',') { ',' } else { '.' }
}

/// A number in any locale: whatever is neither a digit nor the decimal mark groups digits.
fn local_number(text: &str, decimal_mark: char) -> Option<f64> {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mut plain = [0; 48];
    // A mark that repeats groups digits too, as in `12,34,567`.
    let has_decimals = text.matches(decimal_mark).count() == 1;
    let kept = text.chars().filter(|&c| c.is_ascii_digit() || has_decimals && c == decimal_mark);
    let mut len = 0;
    for c in kept {
        *plain.get_mut(len)? = if c == decimal_mark { b'.' } else { c as u8 };
        len += 1;
    }
    scan::number(str::from_utf8(&plain[..len]).ok()?)
}
