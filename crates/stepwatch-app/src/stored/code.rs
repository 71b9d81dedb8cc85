//! Compares the listings and binaries among an incident's artifacts.

use std::io::{self, Write};

use stepwatch_codediff::{Options, compare, may_be_code};
use stepwatch_report::{ArtifactLink, ArtifactRow, CodeRow};
use stepwatch_store::{ArtifactId, Location, StoreError, Transaction};
use tempfile::TempDir;

/// How much of an artifact says whether it is code.
const HEAD: usize = 1 << 18;
const MOST_DIFFS: usize = 5;

pub(super) fn compared(store: &Transaction, artifacts: &[ArtifactRow]) -> Result<Vec<CodeRow>, StoreError> {
    let mut rows = Vec::new();
    for ArtifactRow { name, benchmark, config, sides } in artifacts {
        let [
            Some(ArtifactLink::Stored { id: base, .. }),
            Some(ArtifactLink::Stored { id: diff, name: file, .. }),
        ] = sides
        else {
            continue;
        };
        if !is_code(store, *base)? && !is_code(store, *diff)? {
            continue;
        }
        let folder = TempDir::new().map_err(StoreError::File)?;
        let paths = ["baseline", "compare"].map(|side| folder.path().join(side));
        for (id, path) in [base, diff].into_iter().zip(&paths) {
            copy(store, *id, &mut std::fs::File::create(path).map_err(StoreError::File)?)?;
        }
        // One benchmark's listing is short, and is shown whole.
        let context = if benchmark.is_some() { usize::MAX } else { Options::default().context };
        let options = Options { most_diffs: MOST_DIFFS, compares_text: false, context, ..Options::default() };
        let outcome = compare([&paths[0], &paths[1]], &options).map(|it| it.summary).map(|mut summary| {
            summary.shorten(MOST_DIFFS);
            summary.rename_files(file);
            summary
        });
        let hidden = format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR);
        let outcome = outcome.map_err(|error| error.to_string().replace(&hidden, ""));
        rows.push(CodeRow {
            name: name.clone(),
            benchmark: benchmark.clone(),
            config: config.clone(),
            outcome,
        });
    }
    // What changed comes first.
    rows.sort_by_key(|row| row.outcome.as_ref().is_ok_and(|it| it.same_code));
    Ok(rows)
}

fn copy(store: &Transaction, id: i64, out: &mut dyn Write) -> Result<(), StoreError> {
    match store.artifact(ArtifactId(id))?.map(|artifact| artifact.location) {
        Some(Location::File(file)) => store.copy_file(&file, out),
        _ => Ok(()),
    }
}

fn is_code(store: &Transaction, id: i64) -> Result<bool, StoreError> {
    let mut head = io::Cursor::new(vec![0; HEAD].into_boxed_slice());
    match copy(store, id, &mut head) {
        // A full buffer ends the copying, so that a large trace costs little.
        Ok(()) | Err(StoreError::File(_)) => Ok(may_be_code(&head.get_ref()[..head.position() as usize])),
        Err(error) => Err(error),
    }
}
