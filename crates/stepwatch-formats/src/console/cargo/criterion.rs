//! Criterion.rs's console report: `NAME  time:   [LOW ESTIMATE HIGH]`, and `thrpt:` below it.

use foldhash::HashMap;
use stepwatch_model::{Outcome, Unit};

use super::rows::Rows;
use crate::ReadError;
use crate::console::scan::{self, number};
use crate::message::quoted;
use crate::results::{Harness, Metric, Shape, Sink, error_bar};

pub(in crate::console) const CONSOLE: Harness =
    Harness { name: "criterion", shape: Shape::Log { markers: &["time: ", ": Warming up for "], read } };

/// A name that does not fit in this column stands on a line of its own.
const NAME_COLUMN: &str = "                        ";

/// How far above its result such a name is looked for.
const LINES_SEARCHED: usize = 64;

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let mut labels = memchr::memmem::find_iter(log.as_bytes(), b"time: ");
    let has_interval = labels.any(|at| log[at + "time: ".len()..].trim_start_matches(' ').starts_with('['));
    if !has_interval && !scan::contains(log, ": Warming up for ") {
        return Ok(());
    }
    let mut reader = Reader { log, rows: Rows::new(log), ..Reader::default() };
    let cut_short = |sink: &Sink, name| scan::cut_short(sink, scan::line_number(log, name), name);
    scan::lines(log).try_for_each(|line| reader.read_line(line)).map_err(|name| cut_short(sink, name))?;

    let mut unfinished: Vec<_> = reader.progress.into_values().filter(|progress| progress.owed > 0).collect();
    unfinished.sort_unstable_by_key(|progress| scan::offset(log, progress.name));
    for Progress { name, .. } in unfinished {
        if name == reader.last_started {
            return Err(cut_short(sink, name));
        }
        reader.rows.unmeasured(name, name, Outcome::Failed, "");
    }
    if let Some(line) = reader.stray_death {
        let message = "a process failed here, between benchmarks; any that it had yet to run are missing";
        sink.note(Some(scan::line_number(log, line)), message);
    }
    if let Some(name) = reader.guessed {
        let message = format!(
            "took {} for a benchmark's name, although other lines part it from the result; keep standard error in \
             the log, since Criterion's progress settles that",
            quoted(name)
        );
        sink.note(Some(scan::line_number(log, name)), message);
    }
    reader.rows.finish(sink);
    Ok(())
}

#[derive(Default)]
struct Reader<'a> {
    log: &'a str,
    rows: Rows<'a>,
    /// Progress goes to standard error, which a log may merge out of order, so it is matched by name.
    progress: HashMap<&'a str, Progress<'a>>,
    last_started: &'a str,
    running: Option<&'a str>,
    is_analyzed: bool,
    /// The lines since the last result. A long name stands on one of its own, and prints on the others.
    lines_above: Vec<&'a str>,
    /// The first name that was picked from above a print, with no progress to confirm it.
    guessed: Option<&'a str>,
    last_measured: &'a str,
    takes_throughput: bool,
    stray_death: Option<&'a str>,
}

struct Progress<'a> {
    /// Where it was started last.
    name: &'a str,
    /// How many more starts than results it has.
    owed: i64,
}

/// An error is the name of the benchmark that the output stops in.
impl<'a> Reader<'a> {
    fn read_line(&mut self, line: &'a str) -> Result<(), &'a str> {
        if let Some((before, label, interval)) = labelled_interval(line) {
            return self.read_interval(before, label, interval);
        }
        if let Some(progress) = line.strip_prefix("Benchmarking ") {
            self.read_progress(scan::bounded(progress.trim_ascii_end()));
        } else if let Some(reason) = super::death(self.log, line) {
            if let Some(name) = self.running {
                self.rows.unmeasured(name, line, Outcome::Failed, reason);
                self.settle(name);
            } else if !self.rows.is_empty() && self.takes_throughput {
                self.stray_death.get_or_insert(line);
            }
            self.takes_throughput = false;
        } else if !line.trim_ascii().is_empty() {
            if self.lines_above.len() == 2 * LINES_SEARCHED {
                self.lines_above.drain(..LINES_SEARCHED);
            }
            self.lines_above.push(line.trim_ascii_end());
        }
        Ok(())
    }

    fn read_progress(&mut self, progress: &'a str) {
        let Some((name, stage)) = progress.rsplit_once(": ") else { return };
        self.is_analyzed = stage == "Analyzing";
        if stage.starts_with("Warming up for ") {
            let progress = self.progress.entry(name).or_insert(Progress { name, owed: 0 });
            *progress = Progress { name, owed: progress.owed + 1 };
            (self.running, self.last_started) = (Some(name), name);
            if progress.owed == 0 {
                self.progress.remove(name);
            }
        }
    }

    fn read_interval(&mut self, before: &'a str, label: Label, interval: &'a str) -> Result<(), &'a str> {
        // What precedes a whole column of blanks is a print that ended without a line break.
        let before = if before.ends_with(NAME_COLUMN) { "" } else { before.trim_ascii() };
        let name = match self.running {
            // A print that ends without a line break is glued to the name.
            Some(running) if self.is_analyzed && before.ends_with(running) => {
                &before[before.len() - running.len()..]
            }
            _ if before.is_empty() && matches!(label, Label::Time) && !interval.contains('%') => {
                self.name_above()
            }
            _ => before,
        };
        let Some((interval, _)) = scan::split_once(interval, "]") else {
            let is_ours = !self.rows.is_empty() || self.running.is_some() || figures(interval).is_some();
            let place =
                [name, self.last_measured].into_iter().find(|name| !name.is_empty()).unwrap_or(interval);
            return if is_ours && scan::is_last(self.log, interval) { Err(place) } else { Ok(()) };
        };
        // Changes are percentages, which are no estimate.
        let Some([low, (value, unit), high]) = figures(interval) else { return Ok(()) };
        match label {
            Label::Time if !name.is_empty() => {
                self.rows.start(name, interval);
                self.settle(name);
                (self.takes_throughput, self.last_measured) = (true, name);
                self.lines_above.clear();
            }
            Label::Throughput if self.takes_throughput => {}
            _ => return Ok(()),
        }
        let id = self.rows.metrics.id(unit, || metric(unit));
        let factor = self.rows.metrics[id].scale.factor;
        let mut in_unit = |(bound, own): (f64, &str)| {
            if own == unit {
                bound
            } else {
                bound * self.rows.metrics.get(own, || metric(own)).scale.factor / factor
            }
        };
        let margin = (in_unit(high) - in_unit(low)) / 2.0;
        self.rows.add_with_error(id, value, error_bar::of_usual_margin(margin));
        Ok(())
    }

    fn name_above(&mut self) -> &'a str {
        let above = || self.lines_above.iter().rev().copied();
        let is_started = |line: &&str| self.progress.get(line).is_some_and(|progress| progress.owed > 0);
        let running = self.running.filter(|name| self.is_analyzed && name.len() >= NAME_COLUMN.len());
        // A print that ends without a line break is glued to the name.
        let glued =
            || running.and_then(|name| above().find_map(|line| line.get(line.strip_suffix(name)?.len()..)));
        if let Some(name) = above().find(is_started).or_else(glued).or(running) {
            return name;
        }
        let last = above().next().unwrap_or_default();
        let name = above().find(|line| could_be_long_name(line)).unwrap_or(last);
        if name != last {
            self.guessed.get_or_insert(name);
        }
        name.trim_ascii()
    }

    fn settle(&mut self, name: &'a str) {
        self.running.take_if(|running| *running == name);
        let progress = self.progress.entry(name).or_insert(Progress { name, owed: 0 });
        progress.owed -= 1;
        if progress.owed == 0 {
            self.progress.remove(name);
        }
    }
}

/// Criterion cuts names at 100 bytes, and may add `...` and a number.
fn could_be_long_name(line: &str) -> bool {
    const OWN_MESSAGES: [&str; 4] = ["Found ", "Warning: ", "Gnuplot not found", "Criterion.rs ERROR"];
    (NAME_COLUMN.len()..=110).contains(&line.len())
        && !line.starts_with([' ', '\t'])
        && !OWN_MESSAGES.iter().any(|message| line.starts_with(message))
        && !scan::is_log_record(line)
}

enum Label {
    Time,
    Throughput,
}

/// What precedes the label, and what follows the interval's opening bracket.
fn labelled_interval(line: &str) -> Option<(&str, Label, &str)> {
    memchr::memrchr_iter(b'[', line.as_bytes()).find_map(|at| {
        let (before, interval) = (line[..at].trim_ascii_end(), &line[at + 1..]);
        let time = before.strip_suffix("time:").map(|before| (before, Label::Time, interval));
        time.or_else(|| Some((before.strip_suffix("thrpt:")?, Label::Throughput, interval)))
    })
}

/// The lower bound, the estimate and the upper bound, each with its unit. A cut may have taken the last.
fn figures(interval: &str) -> Option<[(f64, &str); 3]> {
    let mut words = interval.split_ascii_whitespace();
    let mut figure = || number(words.next()?).zip(words.next());
    let (low, estimate) = (figure()?, figure()?);
    Some([low, estimate, figure().unwrap_or((f64::NAN, estimate.1))])
}

fn metric(unit: &str) -> Metric {
    if let Some(prefix) = unit.strip_suffix("elem/s") {
        return Metric::of_unit(&format!("{prefix}items/s"));
    }
    let metric = Metric::of_unit(unit);
    match unit.strip_suffix("b/s") {
        Some(prefix) if metric.scale.unit == Unit::BytesPerSecond => {
            Metric::of_unit(&format!("{prefix}bit/s"))
        }
        _ => metric,
    }
}
