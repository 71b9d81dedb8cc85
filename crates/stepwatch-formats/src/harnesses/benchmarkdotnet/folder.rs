//! `BenchmarkDotNet.Artifacts`, or its `results`. They hold each class's results several times over.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::OUTPUTS;
use crate::results::{self, Sink};
use crate::source::{Source, folder_entries};
use crate::{Place, ReadError};

/// How the exports' names end, from the one that keeps the most.
const EXPORTS: [&str; 10] = [
    "-report-full.json",
    "-report-full-compressed.json",
    "-report.json",
    "-report-brief.json",
    "-report-brief-compressed.json",
    // Markdown describes the machine, and CSV does not.
    "-report-github.md",
    "-report-default.md",
    "-report-console.md",
    "-report.md",
    "-report.csv",
];

/// The `Namespace.Type` that an export is named after, and the export's place in [`EXPORTS`].
fn class_and_kind(path: &str) -> Option<(&str, usize)> {
    let path = path.strip_suffix(".gz").unwrap_or(path);
    let (kind, before) =
        EXPORTS.iter().enumerate().find_map(|(kind, end)| Some((kind, path.strip_suffix(end)?)))?;
    let class = before.rsplit(['/', '\\']).next()?;
    // `base-report.csv` is a name that a person gave.
    class.rsplit('.').next()?.starts_with(char::is_uppercase).then_some((class, kind))
}

pub(super) fn class_of_export(path: &str) -> Option<&str> {
    class_and_kind(path).map(|(class, _)| class)
}

/// For each class, its best export.
fn exports(folder: &Path) -> BTreeMap<String, (usize, PathBuf)> {
    let mut best = BTreeMap::new();
    let in_results = folder_entries(&folder.join("results")).unwrap_or_default();
    let is_artifacts = folder_entries(folder).is_ok_and(|inside| {
        inside.iter().all(|path| {
            path.ends_with("results") || path.extension().is_some_and(|extension| extension == "log")
        })
    });
    for path in if is_artifacts { in_results } else { folder_entries(folder).unwrap_or_default() } {
        let name = path.to_string_lossy();
        if let Some((class, kind)) = class_and_kind(&name)
            && best.get(class).is_none_or(|&(known, _)| kind < known)
        {
            best.insert(class.into(), (kind, path.clone()));
        }
    }
    best
}

pub(super) fn recognises(folder: &Path) -> bool {
    let is_its = |path: &Path| {
        let head = Source::open(path).map(|source| source.head()).unwrap_or_default();
        ["BenchmarkDotNet", "HostEnvironmentInfo", "UnrollFactor"].iter().any(|mark| head.contains(mark))
    };
    exports(folder).values().any(|(_, path)| is_its(path))
}

pub(super) fn read(folder: &Path, sink: &mut Sink) -> Result<(), ReadError> {
    let readers: Vec<_> = OUTPUTS.iter().collect();
    for (_, path) in exports(folder).into_values() {
        let mut source = Source::open(&path)?;
        let text = source.read_to_string()?;
        if !results::text::read_part(&source.name, &text, &readers, sink)? {
            return Err(Place::file(&source.name)
                .error("holds no results of BenchmarkDotNet; run it again, or move the file away"));
        }
    }
    Ok(())
}
