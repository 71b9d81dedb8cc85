//! perf's default output, from `Performance counter stats for 'COMMAND':` to `seconds time elapsed`.

use super::{Count, Counters, local_number};
use crate::ReadError;
use crate::console::scan::{self, first_word};
use crate::results::metric::TIME;
use crate::results::{Harness, Metric, Shape, Sink};

pub(in crate::console) const TABLE: Harness =
    Harness { name: "perf-stat", shape: Shape::Log { markers: &[TITLE], read } };

const ELAPSED: &str = "seconds time elapsed";
const TITLE: &str = "Performance counter stats for ";

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let seconds = Metric::new(TIME, "s");
    let mut counters = Counters::default();
    let mut lines = scan::lines(log).map(str::trim_ascii).filter(|line| !line.is_empty()).peekable();
    let (mut counts, mut runs) = (Vec::new(), Vec::new());
    while let Some(line) = lines.next() {
        let Some((_, title)) = scan::split_once(line, TITLE) else { continue };
        let command = command(title);
        let (elapsed, spread) = loop {
            let Some(line) = lines.next_if(|line| !line.starts_with(TITLE)) else {
                return Err(scan::cut_short(sink, scan::line_number(log, title), command));
            };
            match split_number(line) {
                (elapsed, rest)
                    if !elapsed.is_empty()
                        && (rest.starts_with(ELAPSED)
                            || rest.starts_with("+-") && rest.contains(ELAPSED)) =>
                {
                    break (elapsed, spread(rest));
                }
                // `--table` lists each run as `0.0243 (+0.0035) ###`.
                (run, rest) if !run.is_empty() && rest.starts_with('(') => runs.push(run),
                _ => counts.extend(count(line)),
            }
        };
        while let Some(count) = lines.peek().and_then(|line| cpu_seconds(line)) {
            counts.push(count);
            lines.next();
        }

        // The elapsed time always has decimals, so it shows the locale's mark.
        let decimal_mark = elapsed.chars().rfind(|&c| c == '.' || c == ',').unwrap_or('.');
        let benchmark = sink.benchmark(command);
        if runs.is_empty() {
            counters.add(
                &Count { part: "", value: elapsed, unit: "s", event: "duration_time", spread },
                decimal_mark,
            );
        }
        for count in counts.drain(..).filter(|count| !count.event.starts_with("duration_time")) {
            counters.add(&count, decimal_mark);
        }
        let has_counts = runs.is_empty() || !counters.totals.is_empty();
        for run in runs.drain(..) {
            sink.next_process();
            sink.samples(benchmark, &seconds, local_number(run, decimal_mark));
        }
        if has_counts {
            counters.end_process(benchmark, sink);
        }
    }
    counters.finish(sink);
    Ok(())
}

/// Of `'sleep 1' (5 runs):`. A process id is left out, since it differs each time.
fn command(title: &str) -> &str {
    let Some((before, quoted)) = title.split_once('\'') else { return title.trim_end_matches(':') };
    if before.is_empty() { quoted.rsplit_once('\'').map_or(quoted, |(command, _)| command) } else { before }
}

/// `[CPU0]  VALUE [UNIT] EVENT [CGROUP]  [# derived]  [(spread)]`
fn count(line: &str) -> Option<Count<'_>> {
    let row = scan::split_once(line, "#").map_or(line, |(row, _)| row);
    let (part, row) = match first_word(row) {
        (part, rest) if part.starts_with("CPU") => (part, rest),
        // A socket, die, core or node is followed by how many processors it has.
        (part, rest) if matches!(part.as_bytes(), [b'S' | b'N', b'0'..=b'9', ..]) => {
            (part, first_word(rest).1)
        }
        _ => ("", row),
    };
    let row = row.trim_ascii_start();
    let (value, rest) = match row.strip_prefix("<not ") {
        Some(rest) => ("<not counted>", rest.split_once('>')?.1),
        None => split_number(row),
    };
    let (first, rest) = first_word(rest);
    let (second, _) = first_word(rest);
    let is_unit =
        matches!(first, "msec" | "ns" | "us" | "ms" | "s" | "Joules" | "MiB" | "MB" | "Bytes" | "C" | "RPM")
            && second.starts_with(char::is_alphabetic);
    let (unit, event) = if is_unit { (first, second) } else { ("", first) };
    (!value.is_empty() && event.starts_with(char::is_alphabetic)).then_some(Count {
        part,
        value,
        unit,
        event,
        spread: spread(line),
    })
}

/// The number in `( +-  1.93% )`.
fn spread(line: &str) -> &str {
    let percent = scan::split_once(line, "( +-").and_then(|(_, rest)| scan::split_once(rest, "%"));
    percent.map_or("", |(percent, _)| percent.trim_ascii())
}

fn cpu_seconds(line: &str) -> Option<Count<'_>> {
    let (value, rest) = split_number(line);
    let event = match rest {
        "seconds user" => "user_time",
        "seconds sys" => "system_time",
        _ => return None,
    };
    Some(Count { part: "", value, unit: "s", event, spread: "" })
}

/// The number at the start, grouped in any locale's way, and what follows the space after it.
fn split_number(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    let is_inner =
        |c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | ' ' | '\'' | '’' | '\u{a0}' | '\u{202f}');
    let end = if text.starts_with(|c: char| c.is_ascii_digit()) {
        text.find(|c| !is_inner(c)).unwrap_or(text.len())
    } else {
        0
    };
    let (number, rest) = text.split_at(end);
    if number.ends_with(' ') || rest.is_empty() { (number.trim_ascii_end(), rest) } else { ("", text) }
}
