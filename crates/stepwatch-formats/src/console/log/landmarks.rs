//! Texts that show where a harness's own line starts. Whatever stands before that is a prefix.

use std::sync::LazyLock;

use crate::console::scan::{self, is_count, last_word, number};
use crate::searcher::Searcher;

/// Where the harness's line starts, given the text before the landmark and from it on.
type Start = fn(before: &str, from: &str) -> Option<usize>;

const HERE: Start = |before, _| Some(before.len());

/// For lines whose own indentation is not known, and does not matter to their reader.
const INDENTED: Start = |before, _| Some(before.len().min(before.trim_ascii_end().len() + 1));

const LANDMARKS: [(&str, Start); 27] = [
    (" ns/op", go_result),
    ("goos: ", HERE),
    ("{\"Time\":\"", HERE),
    (" ... bench:", libtest_result),
    (": Warming up for ", |before, _| before.find("Benchmarking ")),
    ("time:   [", |before, _| before.strip_suffix("                        ").map(str::len)),
    (" outliers among ", |before, _| before.rfind("Found ")),
    ("├─ ", divan_row),
    ("╰─ ", divan_row),
    ("Instructions:  ", |before, _| before.strip_suffix("  ").map(str::len)),
    ("benchmark name  ", HERE),
    ("<BenchmarkResults ", INDENTED),
    ("Fastest is ", HERE),
    ("Performance counter stats for ", INDENTED),
    ("Benchmark  ", |before, from| {
        (from.contains(" Iterations") || from.contains(" Score ")).then_some(before.len())
    }),
    ("name,iterations,", HERE),
    ("BenchmarkDotNet", |before, from| {
        matches!(from.as_bytes()[15..], [b' ' | b'=', b'v', ..]).then_some(before.len())
    }),
    ("# JMH version: ", HERE),
    ("Name (time in ", HERE),
    ("Time (mean ", |before, _| before.strip_suffix("  ").map(str::len)),
    ("WARNING: the benchmark result", HERE),
    ("p995  ", |before, _| before.rfind("     name ")),
    ("Test command: ", HERE),
    ("{\"reason\":\"benchmark-", HERE),
    ("\"mhz_per_cpu\": ", INDENTED),
    ("\"jmhVersion\" : ", INDENTED),
    ("\"exit_codes\": ", INDENTED),
];

static SEARCHER: LazyLock<Searcher> =
    LazyLock::new(|| Searcher::new(LANDMARKS.iter().map(|&(text, _)| text)));

/// The prefix of the first line that has one and a landmark. `from` is where a line starts.
pub(super) fn next_prefix(log: &str, mut from: usize) -> Option<&str> {
    loop {
        let found = SEARCHER.find(log.as_bytes().get(from..)?)?;
        let at = from + found.start();
        let start = memchr::memrchr(b'\n', &log.as_bytes()[..at]).map_or(0, |end| end + 1);
        let end = memchr::memchr(b'\n', &log.as_bytes()[at..]).map_or(log.len(), |len| at + len);
        from = end + 1;
        let before = &log[start..at];
        // A document or a table may quote what a harness printed.
        if before.is_empty() || before.starts_with("{\"") {
            continue;
        }
        let len = LANDMARKS[found.pattern()].1(before, &log[at..end]);
        if let Some(prefix) = len.map(|len| &before[..len]).filter(|prefix| is_prefix(prefix)) {
            return Some(prefix);
        }
    }
}

fn is_prefix(text: &str) -> bool {
    const LONGEST: usize = 400;
    text.len() <= LONGEST
        && text.ends_with([' ', '\t', ':', '|', '>', ']'])
        && !text.trim_ascii().is_empty()
        && !text.trim_ascii_start().starts_with(['"', '{'])
        && !text.contains("\":")
}

/// `BenchmarkA-8  100  12.5`
fn go_result(before: &str, _: &str) -> Option<usize> {
    if before.starts_with("Benchmark") {
        return None;
    }
    let (before, value) = last_word(before);
    let (before, iterations) = last_word(before);
    if !is_count(iterations) {
        return None;
    }
    let (before, name) = last_word(before);
    let (glued, _) = scan::split_once(name, "Benchmark").filter(|_| number(value).is_some())?;
    Some(before.len() + glued.len())
}

fn libtest_result(before: &str, _: &str) -> Option<usize> {
    if before.starts_with("test ") {
        return None;
    }
    let starts = before.match_indices("test ").map(|(at, _)| at);
    // `ctest ` is no start, and neither is a `test ` in the prefix or, as Criterion allows, in the name.
    let mut starts = starts.filter(|&at| !before[..at].ends_with(char::is_alphanumeric));
    let names_one_word = |&at: &usize| scan::first_word(&before[at + 5..]).1.trim_ascii().is_empty();
    starts.clone().find(names_one_word).or_else(|| starts.next())
}

/// Only a row at the top of the tree shows where it starts. Deeper ones follow bars or more blanks.
fn divan_row(before: &str, from: &str) -> Option<usize> {
    let is_top = !before.ends_with("  ") && !before.contains('│');
    (is_top && from.matches('│').count() >= 5).then_some(before.len())
}
