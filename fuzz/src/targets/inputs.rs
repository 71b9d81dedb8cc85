//! What `inputs measure` and `inputs generate` read.

use stepwatch_app::inputs::{Language, Measurement, Request};

use crate::scratch::Scratch;
use crate::seeds::files;
use crate::{Outcome, Target};

pub const SOURCE: Target = Target {
    name: "source",
    run: source,
    seeds: || {
        let examples = ["examples/bimodal/search.py", "examples/dotnet-gc/Pinning.cs", "fuzz/seeds/native.c"];
        [examples.map(files).concat(), files("crates/stepwatch-app/src/inputs/literals.rs")].concat()
    },
    sources: &["app/src/inputs/literals.rs", "app/src/inputs/scanner.rs"],
};

pub const HISTOGRAM: Target = Target {
    name: "histogram",
    run: histogram,
    seeds: || files("fuzz/seeds/histogram"),
    sources: &["app/src/inputs/histogram.rs"],
};

const EXTENSIONS: [&str; Language::ALL.len()] =
    ["c", "cpp", "cs", "go", "java", "js", "kt", "php", "py", "rb", "rs", "swift", "ts"];
/// Generating takes the time and memory that it is asked to.
const MOST_GENERATED_BYTES: u64 = 1 << 16;

fn source(input: &[u8]) -> Outcome {
    let scratch = Scratch::new();
    let files = EXTENSIONS.map(|extension| scratch.write(&format!("a.{extension}"), input));
    let measurement = Measurement::take(&files, &[], true)?;
    assert_eq!(measurement.identifiers, measurement.lengths.iter().map(|bar| bar.count).sum::<u64>());
    assert!(measurement.lengths.iter().all(|bar| bar.length > 0));
    Ok(())
}

fn histogram(input: &[u8]) -> Outcome {
    let scratch = Scratch::new();
    let file = scratch.write("lengths", input);
    let request = Request {
        count: 50,
        lengths: None,
        histogram: Some(&file),
        alphabet: None,
        unique: input.len().is_multiple_of(2),
        language: None,
        keywords: None,
        avoided: None,
        symbols: None,
        mix: None,
        per_line: 10,
    };
    let planned = request.plan(Some(1))?;
    if planned.bytes <= MOST_GENERATED_BYTES {
        assert_eq!(planned.text().as_str().len() as u64, planned.bytes);
    }
    Ok(())
}
