//! What Criterion.rs saves: its folder, and the lines of `cargo criterion --message-format=json`.
//!
//! A sample is the time of a batch divided by its iterations. All of a benchmark's come from one process.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiter::JsonValue;
use stepwatch_model::Unit;

use crate::json::{self, Json};
use crate::message::{counted, quoted};
use crate::results::metric::{BYTES_PER_SECOND, ITEMS_PER_SECOND, TIME};
use crate::results::{Harness, Metric, Shape, Sink};
use crate::source::{Source, folder_entries};
use crate::{Place, ReadError};

pub(crate) const FOLDER: Harness =
    Harness { name: "criterion", shape: Shape::Folder { recognises: is_its_folder, read: read_folder } };

pub(crate) const JSON_LINES: Harness =
    Harness { name: "criterion", shape: Shape::Json { recognises: is_its_line, read: read_line } };

/// A benchmark's folder is `group`, `group/function` or `group/function/value`.
const NAME_PARTS: usize = 3;

/// A result this much older than the newest was probably not part of the same run.
const STALE_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

fn is_its_line(line: &JsonValue) -> bool {
    line.field("reason").text() == Some("benchmark-complete")
}

fn read_line(line: &JsonValue, sink: &mut Sink) -> Result<(), String> {
    let metric = Metric::of_unit(line.field("unit").text().unwrap_or("ns"));
    let samples = per_iteration(line.field("measured_values"), line.field("iteration_count"))?;
    let amounts = line.field("throughput").items().iter();
    let amounts =
        amounts.filter_map(|it| Some((it.field("unit").text()?, it.field("per_iteration").number()?)));
    add(line.required_text("id")?, &metric, &samples, amounts, sink);
    Ok(())
}

/// A benchmark's own folder, or one that holds nothing but benchmarks and their report.
fn is_its_folder(folder: &Path) -> bool {
    let holds_any = |folder: &Path| !latest_runs(folder, NAME_PARTS - 1).is_empty();
    let mut inside = folder_entries(folder).unwrap_or_default();
    inside.retain(|path| {
        !path.ends_with("report")
            && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    is_run(folder) && folder.ends_with("new")
        || is_run(&folder.join("new"))
        || !inside.is_empty() && inside.iter().all(|path| holds_any(path))
}

fn is_run(folder: &Path) -> bool {
    folder.join("benchmark.json").is_file()
}

/// The `new` folders down to some depth. `base` and named baselines beside them are earlier runs.
fn latest_runs(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut runs = Vec::from_iter(Some(folder.join("new")).filter(|run| is_run(run)));
    if depth > 0 {
        let inside = folder_entries(folder).unwrap_or_default();
        let below = inside.iter().filter(|path| path.is_dir() && !path.is_symlink() && !is_run(path));
        runs.extend(below.flat_map(|path| latest_runs(path, depth - 1)));
    }
    runs
}

fn read_folder(folder: &Path, sink: &mut Sink) -> Result<(), ReadError> {
    // Twice the depth, since this may be a folder of several copies of `target/criterion`.
    let runs = if is_run(folder) { vec![folder.into()] } else { latest_runs(folder, 2 * NAME_PARTS) };
    let time = Metric::new(TIME, "ns");
    let mut written: Vec<(SystemTime, String)> = Vec::new();
    for run in runs {
        let (about_path, samples_path) = (run.join("benchmark.json"), run.join("sample.json"));
        let ((about_file, about), (samples_file, samples)) = (text_of(&about_path)?, text_of(&samples_path)?);
        let (about, samples) = (json::parse(&about_file, &about)?, json::parse(&samples_file, &samples)?);
        // The folder's own name has lost the characters that a file system might refuse.
        let name =
            about.required_text("full_id").map_err(|problem| Place::file(&about_file).error(problem))?;
        let samples = match samples.items() {
            // Before 0.3.3 the file was a pair of lists.
            [iterations, times] => per_iteration(times, iterations),
            _ => per_iteration(samples.field("times"), samples.field("iters")),
        };
        let samples = samples.map_err(|problem| Place::file(&samples_file).error(problem))?;
        let throughput = about.field("throughput");
        let amounts = throughput.fields().iter().chain(throughput.field("ElementsAndBytes").fields());
        sink.next_process();
        add(
            name,
            &time,
            &samples,
            amounts.filter_map(|(unit, amount)| Some((unit.as_ref(), amount.number()?))),
            sink,
        );
        written.extend(
            samples_path.metadata().and_then(|file| file.modified()).ok().map(|time| (time, name.into())),
        );
    }
    note_stale(&written, sink);
    Ok(())
}

fn text_of(path: &Path) -> Result<(String, String), ReadError> {
    let mut source = Source::open(path)?;
    let text = source.read_to_string()?;
    Ok((source.name, text))
}

/// Criterion never removes the folder of a benchmark that was deleted or filtered out.
fn note_stale(written: &[(SystemTime, String)], sink: &mut Sink) {
    let Some(newest) = written.iter().map(|(time, _)| *time).max() else { return };
    let is_stale = |time: SystemTime| newest.duration_since(time).is_ok_and(|age| age > STALE_AFTER);
    let stale: Vec<_> = written.iter().filter(|(time, _)| is_stale(*time)).collect();
    if let Some((_, first)) = stale.first() {
        let benchmarks = counted(stale.len(), "benchmark");
        sink.note(None, format!("holds {benchmarks} measured over a day before the newest, the first being {}; delete the folder before a run to be rid of old results", quoted(first)));
    }
}

fn per_iteration(totals: &JsonValue, iterations: &JsonValue) -> Result<Vec<f64>, String> {
    let (totals, iterations) = (totals.samples()?, iterations.samples()?);
    if totals.is_empty() || totals.len() != iterations.len() {
        return Err(
            "this result should have an iteration count for each measured value; run the benchmark again"
                .into(),
        );
    }
    Ok(totals.iter().zip(iterations).map(|(total, iterations)| total / iterations).collect())
}

/// `amounts` is what one iteration gets through, with its unit.
fn add<'a>(
    name: &str,
    metric: &Metric,
    samples: &[f64],
    amounts: impl Iterator<Item = (&'a str, f64)>,
    sink: &mut Sink,
) {
    let benchmark = sink.benchmark(name);
    sink.samples(benchmark, metric, samples.iter().copied());
    // There is one amount of bytes and one of elements at most.
    for (unit, amount) in amounts.take(2).filter(|_| metric.scale.unit == Unit::Nanoseconds) {
        let bytes = || Metric::in_base_unit(BYTES_PER_SECOND, Unit::BytesPerSecond);
        let (rate, amount) = match unit.to_ascii_lowercase().as_str() {
            "bytes" | "bytesdecimal" => (bytes(), amount),
            "bits" => (bytes(), amount / 8.0),
            _ => (Metric::in_base_unit(ITEMS_PER_SECOND, Unit::PerSecond("items".into())), amount),
        };
        sink.samples(
            benchmark,
            &rate,
            samples.iter().map(|time| amount * 1e9 / (time * metric.scale.factor)),
        );
    }
}
