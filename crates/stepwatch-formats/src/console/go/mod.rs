//! `go test -bench`, in the format of <https://go.dev/design/14313-benchmark-format>.

mod events;
mod suffix;
mod units;

use stepwatch_model::Outcome;

use self::suffix::Suffix;
use self::units::Units;
use super::scan::{self, first_word, is_count, last_word, number};
use crate::ReadError;
use crate::message::quoted;
use crate::results::{Harness, Shape, Sink, fact};

pub(super) const TEXT: Harness = Harness { name: "go", shape: Shape::Log { markers: &[PREFIX], read } };
pub(super) const JSON: Harness =
    Harness { name: "go", shape: Shape::Log { markers: &["\"Action\":"], read: events::read } };

const PREFIX: &str = "Benchmark";

/// How the runtime, the test binary and `go test` say that a process died.
const DEATHS: [&str; 6] = ["panic: ", "fatal error: ", "signal: ", "SIGQUIT", "*** Test killed", EXIT];
const EXIT: &str = "exit status ";

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    // Criterion's `Benchmarking` is no reason to walk its log, and neither is hyperfine's `Benchmark 1:`
    // or the title `"Benchmark"` in JMH's CSV.
    let is_prose = |at: usize| {
        let rest = &log[at + PREFIX.len()..];
        rest.starts_with('"') && log[..at].ends_with('"')
            || rest.starts_with(' ')
                && !rest.trim_start_matches(' ').starts_with('\t')
                && !is_count(first_word(rest).0)
    };
    if !memchr::memmem::find_iter(log.as_bytes(), PREFIX).any(|at| is_name(&log[at..]) && !is_prose(at)) {
        return Ok(());
    }
    read_output(log, "", sink).map_err(|name| scan::cut_short(sink, scan::line_number(log, name), name))
}

/// The error is the name of the benchmark that the output stops in.
fn read_output<'a>(output: &'a str, package: &'a str, sink: &mut Sink) -> Result<(), &'a str> {
    if !scan::contains(output, PREFIX) {
        return Ok(());
    }
    let units = Units::declared_in(output);
    let mut reader = Reader { output, package, units, ..Reader::default() };
    scan::lines(output).try_for_each(|line| reader.read_line(line, sink))?;
    if let Some(name) = reader.running {
        return Err(name);
    }
    reader.end_process(sink);
    reader.report_unmeasured(sink);
    if reader.has_benchmarks {
        for (package, death) in reader.unexplained_deaths {
            let of = if package.is_empty() { String::new() } else { format!(" of {}", quoted(package)) };
            sink.note(
                None,
                format!("the test binary{of} died ({}), so benchmarks may be missing", quoted(death)),
            );
        }
        for package in reader.unbuilt_packages {
            let package = sink.benchmark(package);
            sink.unmeasured(package, Outcome::Failed, "build failed");
        }
    }
    Ok(())
}

#[derive(Default)]
struct Reader<'a> {
    output: &'a str,
    package: &'a str,
    units: Units<'a>,
    /// A header has shown that this stretch of the log is Go's, so that less has to match.
    is_in_process: bool,
    is_in_header: bool,
    has_benchmarks: bool,
    /// Named, with its numbers still to come.
    running: Option<&'a str>,
    /// These wait for the end of the process, since a failure can precede the package's name.
    unmeasured: Vec<(&'a str, Outcome, &'a str)>,
    /// The same with their packages. They wait for the end, since any result shows their names' suffix.
    ended: Vec<(&'a str, &'a str, Outcome, &'a str)>,
    suffix: Suffix<'a>,
    unbuilt_packages: Vec<&'a str>,
    has_died: bool,
    /// How the process died while no benchmark was named, until a stack trace names one.
    death: Option<&'a str>,
    /// A package, and a death that nothing tied to a benchmark.
    unexplained_deaths: Vec<(&'a str, &'a str)>,
    extra_facts: Vec<&'a str>,
    previous_line: &'a str,
    pairs: Vec<(f64, &'a str)>,
    full_name: String,
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, line: &'a str, sink: &mut Sink) -> Result<(), &'a str> {
        if self.running.is_none() && line.starts_with("{\"") {
            // An event of `-json`, of which there may be millions.
            return Ok(());
        }
        let text = line.trim_ascii_start();
        let was_in_header = std::mem::take(&mut self.is_in_header);
        let (word, rest) = first_word(text);
        if is_name(word) {
            self.read_named(word, rest, sink)?;
        } else if let Some(key) = word.strip_suffix(':').filter(|&key| is_header_key(key, was_in_header)) {
            self.read_header(scan::bounded(key), scan::bounded(rest.trim_ascii()), was_in_header, sink);
        } else if matches!(word, "ok" | "FAIL") && is_package_summary(rest) {
            self.read_package_summary(rest, sink);
        } else if matches!(text.trim_ascii_end(), "PASS" | "FAIL") && self.is_in_process {
            // A test binary that is run directly prints nothing after this.
            self.end_process(sink);
            self.is_in_process = false;
        } else if let Some(at) = self.name_after_print(text) {
            let (name, rest) = first_word(&text[at..]);
            self.read_named(name, rest, sink)?;
        } else if word == "---" || self.running.is_some() {
            self.read_outcome(text, sink)?;
        } else if let (Some(message), Some((.., reason @ ""))) = (logged(line), self.unmeasured.last_mut())
            && self.previous_line.contains("--- ")
        {
            *reason = message;
        } else {
            self.read_death(line);
        }
        self.previous_line = line;
        Ok(())
    }

    /// Go runs a benchmark once before it prints the name, so that only the stack trace may have it.
    fn read_death(&mut self, line: &'a str) {
        if let Some(death) = self.death
            && let Some(name) = benchmark_in_frame(line)
        {
            self.unmeasured.push((name, Outcome::Failed, death));
            (self.death, self.has_benchmarks) = (None, true);
        } else if !self.has_died && is_death(line) {
            // An ordinary failure ends with an exit status too.
            let is_explained = line.starts_with(EXIT) && (!self.is_in_process || !self.unmeasured.is_empty());
            if !is_explained {
                (self.death, self.has_died) = (Some(line), true);
            }
        }
    }

    fn read_header(&mut self, key: &'a str, value: &'a str, was_in_header: bool, sink: &mut Sink) {
        if !was_in_header {
            // Failures that came before the first header belong to the package that it names.
            if self.is_in_process {
                self.end_process(sink);
            }
            (self.death, self.has_died) = (None, false);
            sink.next_process();
            self.extra_facts.drain(..).for_each(|key| sink.fact(key, ""));
        }
        (self.is_in_process, self.is_in_header) = (true, true);
        match key {
            "pkg" => self.package = value,
            "goos" => sink.fact(fact::OS, value),
            "goarch" => sink.fact(fact::ARCH, value),
            _ => {
                self.extra_facts.extend((key != fact::CPU).then_some(key));
                sink.fact(key, value);
            }
        }
    }

    fn read_package_summary(&mut self, rest: &'a str, sink: &mut Sink) {
        let (package, after) = first_word(rest);
        if after.trim_ascii_end().ends_with(" failed]") {
            return self.unbuilt_packages.push(package);
        }
        if !self.is_in_process {
            self.package = package;
        }
        self.end_process(sink);
        (self.package, self.is_in_process) = ("", false);
    }

    /// A print that ends without a line break pushes the next name to the right.
    fn name_after_print(&self, text: &str) -> Option<usize> {
        let before_tab = &text[..memchr::memchr(b'\t', text.as_bytes()).filter(|_| self.is_in_process)?];
        let (before, word) = last_word(before_tab);
        let at = word.find(PREFIX).filter(|&at| is_name(&word[at..]))?;
        Some(before.len() + at)
    }

    fn read_named(&mut self, name: &'a str, rest: &'a str, sink: &mut Sink) -> Result<(), &'a str> {
        let (iterations, pairs) = first_word(rest);
        let is_result = is_count(iterations)
            && self.parse_pairs(pairs)
            && (self.is_in_process || self.pairs.iter().any(|(_, unit)| unit.contains('/')));
        let is_padded = rest.starts_with("  ") || rest.trim_start_matches(' ').starts_with('\t');
        let is_started = self.is_in_process && (rest.is_empty() || is_padded)
            || self.has_benchmarks && is_padded && (iterations.is_empty() || is_count(iterations));
        if !is_result && !is_started {
            return Ok(());
        }
        if is_result || is_padded {
            self.suffix.observe(name);
        }
        // With -v a name is announced first, and so are the names of its parents.
        if let Some(previous) = self.running.replace(name)
            && !name.starts_with(previous)
            && self.was_timed(previous)
        {
            self.unmeasured.push((previous, Outcome::Failed, ""));
        }
        if is_result { self.add_result(name, sink) } else { self.read_outcome(rest.trim_ascii_start(), sink) }
    }

    /// The name that opens a result is padded; an announcement stands alone.
    fn was_timed(&self, name: &str) -> bool {
        self.output.as_bytes().get(scan::offset(self.output, name) + name.len()) != Some(&b'\n')
    }

    /// Whatever ends a running benchmark, among what it prints.
    fn read_outcome(&mut self, text: &'a str, sink: &mut Sink) -> Result<(), &'a str> {
        for (marker, outcome) in [("--- FAIL: ", Outcome::Failed), ("--- SKIP: ", Outcome::Skipped)] {
            if let Some((_, after)) = scan::split_once(text, marker) {
                self.add_unmeasured(first_word(after).0, outcome);
                return Ok(());
            }
        }
        let Some(name) = self.running else { return Ok(()) };
        if is_death(text) {
            self.has_died = true;
            self.unmeasured.push((name, Outcome::Failed, text));
            (self.running, self.has_benchmarks) = (None, true);
        } else if self.was_timed(name) && self.parse_pairs_after_print(text) {
            return self.add_result(name, sink);
        }
        Ok(())
    }

    fn add_unmeasured(&mut self, name: &'a str, outcome: Outcome) {
        if !is_name(name) {
            return;
        }
        // With -v the message comes before the outcome; without, after it.
        let running = self.running.take();
        let reason = running.and_then(|_| logged(self.previous_line)).unwrap_or_default();
        // The name that opened the result has the right suffix, even where several are in use.
        let is_same = |timed: &&str| {
            timed.strip_prefix(name).and_then(|rest| rest.strip_prefix('-')).is_some_and(is_count)
        };
        let name = running.filter(is_same).unwrap_or(name);
        let is_child = |child: &str| child.strip_prefix(name).is_some_and(|rest| rest.starts_with('/'));
        if !self.unmeasured.last().is_some_and(|(child, ..)| is_child(child)) {
            self.unmeasured.push((name, outcome, reason));
        }
        self.has_benchmarks = true;
    }

    fn parse_pairs(&mut self, text: &'a str) -> bool {
        self.pairs.clear();
        let mut words = text.split_ascii_whitespace();
        while let Some(word) = words.next() {
            let (Some(value), Some(unit)) = (number(word), words.next()) else { return false };
            if is_count(unit) {
                return false;
            }
            self.pairs.push((value, unit));
        }
        !self.pairs.is_empty()
    }

    /// The iteration count may be glued to a print, so the pairs are found from what follows it.
    fn parse_pairs_after_print(&mut self, text: &'a str) -> bool {
        let count_end = match scan::split_once(text, " ns/op") {
            Some((before, _)) => last_word(before).0.trim_ascii_end().len(),
            None => text.find('\t').unwrap_or(0),
        };
        text[..count_end].ends_with(|c: char| c.is_ascii_digit()) && self.parse_pairs(&text[count_end..])
    }

    fn add_result(&mut self, name: &'a str, sink: &mut Sink) -> Result<(), &'a str> {
        if let Some(&(_, unit)) = self.pairs.last()
            && scan::is_unterminated(self.output, unit)
            && self.units.is_incomplete(unit)
        {
            return Err(name);
        }
        (self.running, self.has_benchmarks) = (None, true);
        (self.death, self.has_died) = (None, false);
        let benchmark = sink.benchmark(self.full_name(name));
        for &(value, unit) in &self.pairs {
            sink.estimate(benchmark, self.units.metric(unit), value);
        }
        Ok(())
    }

    fn end_process(&mut self, sink: &mut Sink) {
        self.unexplained_deaths.extend(self.death.take().map(|death| (self.package, death)));
        self.has_died = false;
        let abandoned = self.running.take().filter(|name| self.was_timed(name));
        self.unmeasured.extend(abandoned.map(|name| (name, Outcome::Failed, "")));
        let package = self.package;
        self.ended.extend(
            self.unmeasured.drain(..).map(|(name, outcome, reason)| (package, name, outcome, reason)),
        );
        sink.next_process();
    }

    fn report_unmeasured(&mut self, sink: &mut Sink) {
        for (package, name, outcome, reason) in std::mem::take(&mut self.ended) {
            self.package = package;
            let name = [name, self.suffix.missing_from(name)].concat();
            let benchmark = sink.benchmark(self.full_name(&name));
            sink.unmeasured(benchmark, outcome, reason);
        }
    }

    fn full_name(&mut self, name: &str) -> &str {
        self.full_name.clear();
        if !self.package.is_empty() {
            self.full_name.extend([scan::bounded(self.package), "."]);
        }
        self.full_name.push_str(name);
        &self.full_name
    }
}

fn is_name(word: &str) -> bool {
    word.strip_prefix(PREFIX).is_some_and(|rest| !rest.starts_with(|c: char| c.is_lowercase() || c == ':'))
}

fn is_death(text: &str) -> bool {
    DEATHS.iter().any(|death| text.starts_with(death))
}

/// Of `a.BenchmarkY(0xc000)`, `a.BenchmarkY.func1(...)` or `created by a.BenchmarkY in goroutine 7`.
fn benchmark_in_frame(line: &str) -> Option<&str> {
    let (function, _) = first_word(line.strip_prefix("created by ").unwrap_or(line));
    let (package, _) = scan::split_once(function, ".Benchmark")?;
    let name = function[package.len() + 1..].split(['(', '.', '[']).next()?;
    let is_function = !line.starts_with([' ', '\t']) && package != "testing" && !package.ends_with(')');
    (is_function && is_name(name)).then_some(name)
}

/// Any `key: value` line is a header by the format, but in a CI log most are other programs' messages.
fn is_header_key(key: &str, follows_header: bool) -> bool {
    matches!(key, "goos" | "goarch" | "pkg")
        || follows_header
            && key.starts_with(|c: char| c.is_ascii_lowercase())
            && !matches!(key, "panic" | "signal" | "error" | "warning")
}

/// The message of an indented `x_test.go:8: message`.
fn logged(line: &str) -> Option<&str> {
    let (_, after_file) = scan::split_once(line.strip_prefix([' ', '\t'])?, ".go:")?;
    Some(after_file.split_once(": ")?.1)
}

/// `ok  PACKAGE 1.2s`, `FAIL PACKAGE [build failed]`.
fn is_package_summary(rest: &str) -> bool {
    let (_, after) = first_word(rest);
    let (took, _) = first_word(after);
    took.strip_suffix('s').and_then(number).is_some() || matches!(took, "(cached)" | "[build" | "[setup")
}
