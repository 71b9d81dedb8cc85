//! The summary as a Markdown table, exported or printed to the console, with the machine described above it.

use std::borrow::Cow;

use super::folder::class_of_export;
use super::report::Job;
use super::summary::Summary;
use crate::harnesses::cells::{is_unterminated, lines_from, position};
use crate::results::{Sink, fact};
use crate::{ReadError, json};

pub(super) fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    if memchr::memchr(b'|', log.as_bytes()).is_none() {
        return Ok(());
    }
    let mut preamble =
        Preamble { class: class_of_export(sink.file()).unwrap_or_default().into(), ..Preamble::default() };
    let mut table: Option<Summary> = None;
    let mut cells = Vec::new();
    let mut lines = lines_from(log, 0).peekable();
    while let Some((at, line)) = lines.next() {
        let is_row = position(line.as_bytes(), b'|').is_some();
        if is_row {
            split(line, &mut cells);
        }
        let is_header = is_row && lines.next_if(|(_, below)| is_rule(below)).is_some();
        if is_header || !is_row && (line.is_empty() || line.starts_with(['/', '`'])) {
            table.take().into_iter().for_each(|summary| summary.finish(sink));
        }
        if is_header {
            table = Summary::new(&cells, &preamble.class, std::mem::take(&mut preamble.job));
        } else if let Some(summary) = table.as_mut().filter(|_| is_row) {
            let is_cut = !line.ends_with('|') && line.starts_with('|') && is_unterminated(log, at);
            let added = match cells.len() {
                width if width == summary.width() && !is_cut => summary.add_row(&cells),
                width if line.starts_with('|') || is_unterminated(log, at) => Err(format!(
                    "this row is incomplete or has a stray `|` ({width} cells under {} titles); if the file is cut short, fetch or write it again",
                    summary.width()
                )),
                _ => Ok(()),
            };
            added.map_err(|problem| json::place_of(sink.file(), log, at).error(problem))?;
        } else if table.is_none() {
            preamble.read(line, sink);
        }
    }
    table.into_iter().for_each(|summary| summary.finish(sink));
    Ok(())
}

/// `|------- |-----:|`
fn is_rule(line: &str) -> bool {
    line.bytes().all(|byte| matches!(byte, b'|' | b'-' | b':' | b' '))
        && line.contains("--")
        && line.contains('|')
}

/// Replaces `cells` with those of a row, without its bold marks and escapes.
fn split<'a>(line: &'a str, cells: &mut Vec<Cow<'a, str>>) {
    cells.clear();
    let line = line.strip_prefix('|').unwrap_or(line);
    let line = line.strip_suffix('|').unwrap_or(line);
    let bar_from = |from: usize| Some(from + position(&line.as_bytes()[from..], b'|')?);
    let bars = std::iter::successors(bar_from(0), |bar| bar_from(bar + 1));
    let bars = bars.filter(|&at| !line[..at].ends_with('\\'));
    let has_escapes = memchr::memchr2(b'&', b'\\', line.as_bytes()).is_some();
    let mut start = 0;
    for end in bars.chain([line.len()]) {
        let cell = line[start..end].trim_ascii();
        let cell = cell.strip_prefix("**").and_then(|cell| cell.strip_suffix("**")).unwrap_or(cell);
        cells.push(if has_escapes { unescape(cell).into() } else { cell.into() });
        start = end + 1;
    }
}

fn unescape(cell: &str) -> String {
    const ESCAPES: [(&str, &str); 7] = [
        ("\\|", "|"),
        ("&#124;", "|"),
        ("&#39;", "'"),
        ("&quot;", "\""),
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&amp;", "&"),
    ];
    ESCAPES.iter().fold(cell.into(), |cell, (escape, plain)| cell.replace(escape, plain))
}

/// What the lines above a table say of it.
#[derive(Default)]
struct Preamble {
    class: String,
    job: Job,
    /// The line before named the version and the system, so this one names the processor.
    expects_processor: bool,
}

impl Preamble {
    fn read(&mut self, line: &str, sink: &mut Sink) {
        if std::mem::take(&mut self.expects_processor) {
            let (cpu, counts) = line.split_once(", ").unwrap_or((line, ""));
            sink.fact(fact::CPU, cpu.trim_start_matches("Processor="));
            let logical = counts.split_once(" logical").and_then(|(before, _)| before.rsplit(' ').next());
            sink.fact(fact::CPU_COUNT, logical.unwrap_or_default());
        } else if let Some((version, os)) =
            line.strip_prefix("BenchmarkDotNet").and_then(|rest| rest.split_once(", "))
            && let Some(version) =
                version.strip_prefix([' ', '=']).and_then(|version| version.strip_prefix('v'))
        {
            sink.fact(fact::HARNESS_VERSION, version);
            sink.fact(fact::OS, os.trim_start_matches("OS="));
            (self.job, self.expects_processor) = (Job::default(), true);
        } else if let Some((_, host)) = line.strip_prefix("[Host]").and_then(|rest| rest.split_once(": ")) {
            let (runtime, compiler) = host.rsplit_once(", ").unwrap_or((host, ""));
            sink.fact(fact::RUNTIME, runtime);
            sink.fact(fact::ARCH, compiler.split(' ').next().unwrap_or_default());
        } else if let Some(class) = class_of_export(line) {
            // The console lists the files that it exported just before it prints their table.
            self.class = class.into();
        } else {
            // The columns that are the same in every row: `Job=ShortRun  Runtime=.NET 8.0`.
            for (key, value) in line.split("  ").map_while(|setting| setting.split_once('=')) {
                match key {
                    "Job" => self.job.id = value.into(),
                    "Runtime" => self.job.settings = vec![(key.into(), value.into())],
                    _ => {}
                }
            }
        }
    }
}
