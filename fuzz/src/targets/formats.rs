//! Histories, and what harnesses write.

use std::path::Path;

use stepwatch_app::explanation::{Gathered, Questions, Selection};
use stepwatch_app::{Settings, json};
use stepwatch_formats::{DateOrder, DecimalMark, Format, ReadOptions, read_any, read_upload};
use stepwatch_report::modes;

use crate::checks::{self, placed};
use crate::scratch::Scratch;
use crate::seeds::{blocks, files};
use crate::{Outcome, Target};

pub const TABLE: Target = Target {
    name: "table",
    run: table,
    seeds: || [blocks("docs/input.md", "csv"), files("fuzz/seeds/table")].concat(),
    sources: &["formats/src/table", "formats/src/date.rs", "formats/src/number.rs", "formats/src/units.rs"],
};

pub const RUNS: Target = Target {
    name: "runs",
    run: runs,
    seeds: || [blocks("docs/explain.md", "csv"), files("fuzz/seeds/runs.csv")].concat(),
    sources: TABLE.sources,
};

pub const DATA_JS: Target = Target {
    name: "data_js",
    run: |input| read(&Scratch::new().write("data.js", input), &ReadOptions::default()),
    seeds: || files("fuzz/seeds/data.js"),
    sources: &["formats/src/github_action_benchmark.rs", "formats/src/units.rs"],
};

pub const ASV: Target = Target {
    name: "asv",
    run: |input| folder(&["benchmarks.json", "box/machine.json", "box/a.json", "box/b.json"], input),
    seeds: || files("fuzz/seeds/asv.txt"),
    sources: &["formats/src/asv.rs"],
};

pub const HARNESS: Target = Target {
    name: "harness",
    run: harness,
    seeds: || files("crates/stepwatch-formats/tests/harnesses/fixtures"),
    sources: &["formats/src/harnesses", "formats/src/units.rs"],
};

pub const CRITERION: Target = Target {
    name: "criterion",
    run: |input| folder(&["criterion/a/new/benchmark.json", "criterion/a/new/sample.json"], input),
    seeds: || files("fuzz/seeds/criterion.txt"),
    sources: &["formats/src/harnesses/criterion.rs"],
};

pub const CONSOLE: Target = Target {
    name: "console",
    run: console,
    seeds: || {
        [files("crates/stepwatch-formats/tests/console/fixtures"), files("fuzz/seeds/console")].concat()
    },
    sources: &["formats/src/console", "lab/src/output"],
};

fn read(path: &Path, options: &ReadOptions) -> Outcome {
    let (reading, results) = read_any(&[path.into()], options).map_err(placed)?;
    if !reading.history.series.is_empty() {
        checks::history(reading.history, &Settings::default());
    }
    checks::results(results);
    Ok(())
}

fn folder(names: &[&str], input: &[u8]) -> Outcome {
    let scratch = Scratch::new();
    scratch.write_parts(names, input);
    read(scratch.path(), &ReadOptions::default())
}

/// Also as `ingest` reads it, with flags that the input's length picks.
fn table(input: &[u8]) -> Outcome {
    let scratch = Scratch::new();
    let file = scratch.write("history.csv", input);
    let flags = ReadOptions {
        date_order: Some([DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd][input.len() % 3]),
        decimal: Some([DecimalMark::Point, DecimalMark::Comma][input.len() % 2]),
        ..ReadOptions::default()
    };
    if let Ok(upload) = read_upload(std::slice::from_ref(&file), &flags).map_err(placed) {
        upload.history.series.iter().for_each(|series| checks::finite(&series.samples.values));
    }
    read(&file, &ReadOptions::default())
}

/// A table as `explain` takes it.
fn runs(input: &[u8]) -> Outcome {
    let scratch = Scratch::new();
    let (files, options) = ([scratch.write("runs.csv", input)], ReadOptions::default());
    let gathered = Gathered::from_files(&files, options, &Selection::default(), &Settings::default())?;
    let explained = gathered.explain(Questions::default())?;
    checks::printable(&json::explanation::explanation(&explained));
    modes::markdown(&explained.entries, true);
    modes::html(&explained.entries, true);
    Ok(())
}

/// Also with a `--format` that the input's length picks, which gives a reader what it would not recognise.
fn harness(input: &[u8]) -> Outcome {
    let scratch = Scratch::new();
    let (file, names) = (scratch.write("results", input), Format::names());
    let format = names[input.len() % names.len()].parse().ok();
    let _ = read(&file, &ReadOptions { format, ..ReadOptions::default() });
    read(&file, &ReadOptions::default())
}

/// As `run` reads what a program printed.
fn console(input: &[u8]) -> Outcome {
    let printed = stepwatch_lab::output::printed(&Scratch::new().write("output", input)).map_err(placed)?;
    checks::results(printed.ok_or("no harness printed this")?);
    Ok(())
}
