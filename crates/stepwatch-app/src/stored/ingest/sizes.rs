//! The sizes of listings and binaries, as exact metrics.

use std::path::PathBuf;

use stepwatch_codediff::{Sizes, sizes};
use stepwatch_model::{Better, Labels, Measurement, Process, Unit};

use crate::stored::{Error, Result};

/// Each file is a benchmark, and so is each of its sections and of the methods that `patterns` match.
pub(super) fn measurements(
    paths: &[PathBuf],
    patterns: &[String],
    notes: &mut Vec<String>,
) -> Result<Vec<Measurement>> {
    let mut all: Vec<Measurement> = Vec::new();
    let mut has_methods = false;
    for path in paths {
        let files =
            sizes(path, patterns).map_err(|error| Error::Refused(format!("{error}; nothing was stored")))?;
        for Sizes { file, code, sections, methods } in files {
            if all.iter().any(|it| it.benchmark == file) {
                return Err(Error::Refused(format!(
                    "--code names two files called `{file}`; give it a folder that holds both"
                )));
            }
            has_methods |= !methods.is_empty();
            all.push(measurement(file.clone(), "code_size", code));
            all.extend(
                sections
                    .into_iter()
                    .map(|(name, bytes)| measurement(format!("{file}/{name}"), "section_size", bytes)),
            );
            all.extend(
                methods
                    .into_iter()
                    .map(|(name, bytes)| measurement(format!("{file}/{name}"), "code_size", bytes)),
            );
        }
    }
    if !patterns.is_empty() && !has_methods {
        notes.push("no method has a name that --code-method matches".into());
    }
    Ok(all)
}

fn measurement(benchmark: String, metric: &str, bytes: f64) -> Measurement {
    Measurement {
        benchmark: stepwatch_formats::clean_text(&benchmark),
        metric: metric.into(),
        config: Labels::new().into(),
        unit: Unit::Bytes,
        better: Better::Lower,
        exact: true,
        processes: [Process { values: vec![bytes].into(), ..Process::default() }].into(),
    }
}
