//! The console output of iai, iai-callgrind and Gungraun: a benchmark's name, then `  LABEL: NEW|OLD`.

use stepwatch_model::Outcome;

use super::iai_metrics::{is_counter, metric, needs_prefix};
use super::rows::Rows;
use crate::ReadError;
use crate::console::scan::{self, first_word, number};
use crate::results::{Harness, Shape, Sink};

pub(in crate::console) const CONSOLE: Harness = Harness {
    name: "iai",
    shape: Shape::Log { markers: &["Instructions:", "|N/A", " without regressions", "_runner: Error"], read },
};

/// The default block ends with `Estimated Cycles`, and never with one of these.
const INNER_LABELS: [&str; 9] = [
    "L1 Accesses",
    "L2 Accesses",
    "RAM Accesses",
    "L1 Data Hits",
    "L1 Hits",
    "L2 Hits",
    "LL Hits",
    "RAM Hits",
    "Total read+write",
];

const RUNNERS: [&str; 2] = ["iai_callgrind_runner", "gungraun_runner"];

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let mut reader = Reader { log, rows: Rows::new(log), ..Reader::default() };
    for line in scan::lines(log) {
        reader.read_line(line);
        reader.rows.flush_if_many(sink);
    }
    if let Some((name, line)) = reader.unfinished() {
        return Err(scan::cut_short(sink, scan::line_number(log, line), name));
    }
    reader.end_block();
    reader.rows.finish(sink);
    Ok(())
}

#[derive(Default)]
struct Reader<'a> {
    log: &'a str,
    rows: Rows<'a>,
    block: Option<Block<'a>>,
    values: Vec<(usize, f64)>,
    previous_line: &'a str,
    has_seen_inner_labels: bool,
    spelling: String,
}

#[derive(Default)]
struct Block<'a> {
    name: &'a str,
    tool: &'a str,
    has_prefix: bool,
    has_counter: bool,
    /// Where the current tool's values start.
    tool_start: usize,
    /// A label that was too long to share a line with its value.
    lone_label: &'a str,
    last_label: &'a str,
    last_line: &'a str,
    is_cut: bool,
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, line: &'a str) {
        // `show_grid` draws in the indentation.
        if let Some(text) = ["  ", "| ", "|-", "|="].iter().find_map(|indent| line.strip_prefix(indent)) {
            self.read_indented(text.trim_ascii());
        } else if let Some(name) = header(line) {
            self.start_block(name);
        } else if self.block.is_some() {
            self.read_other(line);
        }
        if !line.is_empty() {
            self.previous_line = line;
        }
    }

    fn read_other(&mut self, line: &'a str) {
        let is_runners = RUNNERS.iter().any(|runner| line.starts_with(runner)) && line.contains(": Error");
        let reason = if is_runners { Some(line) } else { super::death(self.log, line) };
        if let (Some(reason), Some(block)) = (reason, &self.block)
            && self.values.is_empty()
            && (is_runners || !self.rows.is_empty())
        {
            self.rows.unmeasured(block.name, block.name, Outcome::Failed, reason);
            self.block = None;
        } else if line.starts_with("Gungraun result")
            || line.starts_with("Iai-Callgrind result")
            || line == "Regressions:"
        {
            self.end_block();
        }
    }

    fn read_indented(&mut self, text: &'a str) {
        // The first iai names a benchmark by its function alone.
        if text.starts_with("Instructions:") && is_path(self.previous_line) && !text.contains('|') {
            self.start_block(self.previous_line);
        }
        let Some(block) = &mut self.block else { return };
        if let Some(headline) = text.strip_prefix("======= ") {
            block.start_tool(first_word(headline).0, self.values.len());
        } else if text.starts_with("## ") {
            // With `show_intermediate` each thread and process comes first, and their total last.
            self.values.truncate(block.tool_start);
        } else if text.starts_with("Comparison with ") {
            self.end_block();
        } else if let Some(label) = text.strip_suffix(':') {
            block.lone_label = label;
            block.is_cut = scan::is_unterminated(self.log, text);
        } else {
            let (figures, is_paired) =
                scan::split_once(text, "|").map_or((text, false), |(new, _)| (new, true));
            let (label, figures) = figures.rsplit_once(':').unwrap_or((block.lone_label, figures));
            block.lone_label = "";
            let is_known = is_paired
                || matches!(label, "Instructions" | "Estimated Cycles")
                || INNER_LABELS.contains(&label);
            let is_unterminated = scan::is_unterminated(self.log, text);
            match number(first_word(figures).0) {
                Some(value) if is_known && !matches!(label, "" | "Baselines" | "Command") => {
                    block.is_cut = is_unterminated && !is_paired && !text.ends_with(')');
                    (block.last_label, block.last_line) = (label, text);
                    self.add(label, value);
                }
                _ => block.is_cut = is_unterminated && !is_paired,
            }
        }
    }

    fn add(&mut self, label: &str, value: f64) {
        let Some(block) = &mut self.block else { return };
        if block.tool.is_empty() {
            block.start_tool("callgrind", 0);
        }
        self.has_seen_inner_labels |= INNER_LABELS.contains(&label);
        self.spelling.clear();
        self.spelling.extend([block.tool, if block.has_prefix { "_" } else { " " }, label]);
        let metric = self.rows.metrics.id(&self.spelling, || {
            let (label, unit) =
                label.strip_suffix(']').and_then(|rest| rest.rsplit_once(" [")).unwrap_or((label, ""));
            metric(block.tool, block.has_prefix, label, unit)
        });
        self.values.push((metric, value));
    }

    fn start_block(&mut self, name: &'a str) {
        self.end_block();
        self.block = Some(Block { name, ..Block::default() });
    }

    fn end_block(&mut self) {
        if let Some(block) = self.block.take()
            && !self.values.is_empty()
        {
            self.rows.start(block.name, block.name);
            self.values.drain(..).for_each(|(metric, value)| self.rows.add(metric, value));
        }
    }

    /// The benchmark that the output stops in, and where.
    fn unfinished(&self) -> Option<(&'a str, &'a str)> {
        let block = self.block.as_ref()?;
        if self.values.is_empty() {
            let file = |name: &str| name.split("::").next().map(str::to_owned);
            let is_benchmark = !self.rows.is_empty() && file(self.rows.last_name()) == file(block.name);
            return is_benchmark.then_some((block.name, block.name));
        }
        let expects_more = INNER_LABELS.contains(&block.last_label)
            || block.last_label == "Instructions" && self.has_seen_inner_labels;
        let is_cut = block.is_cut || expects_more && scan::is_last(self.log, block.last_line);
        is_cut.then_some((block.name, self.previous_line))
    }
}

impl<'a> Block<'a> {
    fn start_tool(&mut self, tool: &'a str, first_value: usize) {
        // Only a tool's own name is kept, so that a long line cannot be repeated in every metric's.
        self.tool = if tool.len() <= 16 { tool } else { "valgrind" };
        (self.has_prefix, self.tool_start) = (needs_prefix(tool, self.has_counter), first_value);
        self.has_counter |= is_counter(tool);
    }
}

/// `file::group::function id` of `file::group::function id:arguments`. Arguments may be cut short.
fn header(line: &str) -> Option<&str> {
    let (path, rest) = first_word(line);
    if line.starts_with([' ', '\t']) || scan::split_once(path, "::").is_none() || !is_path(path) {
        return None;
    }
    let id = rest.split(':').next().unwrap_or_default().trim_ascii_end();
    (id.is_empty() || id.strip_prefix(' ').is_some_and(is_path)).then(|| &line[..path.len() + id.len()])
}

fn is_path(text: &str) -> bool {
    !text.is_empty()
        && !text.ends_with(':')
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':' | b'#' | 0x80..))
}
