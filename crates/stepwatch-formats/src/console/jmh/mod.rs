//! JMH's console output: the iterations of each benchmark, and the table that sums them up.
//!
//! Iterations give what the JSON does. The table stands in for the benchmarks whose iterations the log lacks.

mod iterations;
mod table;

use foldhash::HashSet;
use stepwatch_model::Outcome;

use self::iterations::Run;
use self::table::Table;
use super::scan;
use crate::ReadError;
use crate::harnesses::jmh::{Config, Metrics, NAME};
use crate::results::{BenchmarkId, Harness, Shape, Sink, fact};

pub(super) const CONSOLE: Harness =
    Harness { name: NAME, shape: Shape::Log { markers: &["# Benchmark: ", "Error  "], read } };

/// What the runs and tables of one log share.
#[derive(Default)]
struct Shared {
    config: Config,
    metrics: Metrics,
    /// Reused for each row of a table.
    name: String,
    /// The benchmarks that have run since the last table, as `key` spells them.
    have_run: HashSet<String>,
}

fn read(log: &str, sink: &mut Sink) -> Result<(), ReadError> {
    let mut shared = Shared::default();
    let (mut run, mut table): (Option<Run>, Option<Table>) = (None, None);
    let (mut mode, mut threads) = ("", "");
    let cut_short = |sink: &Sink, line: &str, name| scan::cut_short(sink, scan::line_number(log, line), name);
    for line in scan::lines(log) {
        if let Some((key, value)) =
            line.strip_prefix("# ").and_then(|setting| scan::split_once(setting, ": "))
        {
            let value = value.trim_ascii();
            if matches!(
                key,
                "JMH version" | "VM version" | "VM invoker" | "Benchmark" | "Run complete. Total time"
            ) {
                run.take().into_iter().for_each(|run| run.finish(&mut shared, sink));
            }
            match key {
                "JMH version" => sink.fact(fact::HARNESS_VERSION, scan::bounded(value)),
                "VM version" => sink.fact(fact::RUNTIME, &runtime(scan::bounded(value))),
                "Threads" => threads = scan::bounded(scan::first_word(value).0),
                "Benchmark mode" => mode = short_mode(value),
                "Benchmark" if !mode.is_empty() => run = Some(Run::new(value, mode, threads)),
                _ => run.iter_mut().for_each(|run| run.read_setting(key, value)),
            }
        } else if let Some(next) = Table::with_header(line) {
            run.take().into_iter().for_each(|run| run.finish(&mut shared, sink));
            table = Some(next);
        } else if let Some(run) = &mut run {
            run.read_line(line);
        } else if let Some(rows) = &mut table {
            if scan::is_unterminated(log, line) && rows.is_cut(line) {
                return Err(cut_short(sink, line, scan::first_word(line).0));
            } else if line.trim_ascii().is_empty() {
                (table, shared.have_run) = (None, HashSet::default());
            } else {
                rows.read_row(line, &mut shared, sink);
            }
        }
    }
    if let Some(run) = run {
        if !run.has_ended() {
            return Err(cut_short(
                sink,
                log.trim_ascii_end().rsplit('\n').next().unwrap_or(log),
                run.method(),
            ));
        }
        run.finish(&mut shared, sink);
    }
    shared.metrics.finish(sink);
    Ok(())
}

/// As the JSON gives it, from `JDK 17.0.15, OpenJDK 64-Bit Server VM, 17.0.15+6`.
fn runtime(text: &str) -> String {
    match text.strip_prefix("JDK ").unwrap_or(text).split(", ").collect::<Vec<_>>()[..] {
        [version, name, _] => format!("{name} {version}"),
        _ => text.into(),
    }
}

fn short_mode(long: &str) -> &'static str {
    let modes = [("Throughput", "thrpt"), ("Average", "avgt"), ("Sampling", "sample"), ("Single", "ss")];
    modes.iter().find(|(start, _)| long.starts_with(start)).map_or("", |(_, mode)| mode)
}

/// A name without its package, which the table drops or shortens, and with its mode.
fn key(name: &str, mode: &str) -> String {
    let class = name.bytes().position(|byte| byte.is_ascii_uppercase() || byte == b'(').unwrap_or(name.len());
    let start = name[..class].rfind('.').map_or(0, |dot| dot + 1);
    [&name[start..], "\n", mode].concat()
}

/// JMH prints a score below its precision as `≈ 10⁻⁴`.
fn report_too_small(benchmark: BenchmarkId, sink: &mut Sink) {
    sink.unmeasured(
        benchmark,
        Outcome::Skipped,
        "too small to print; pass a finer unit with -tu, or -rf json",
    );
}

/// `≈ 0`, `≈ 10⁻⁴`, or what a console without those signs makes of them.
fn is_approximate(sign: &str) -> bool {
    matches!(sign, "≈" | "?")
}
