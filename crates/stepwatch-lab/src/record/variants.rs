//! A table for each variant, for `compare` to pair. A table has no place for failures, so they lie beside it.

use std::fs;
use std::path::{Path, PathBuf};

use stepwatch_model::Unmeasured;

use super::line::UnmeasuredLine;
use super::table::{Form, Table};
use super::{RecordError, refused, unwritable};
use crate::bench::remove;
use crate::engine::{Measured, Plan, measured_series};

/// `failures-2-new.json` for `variant-2-new.table`, so that `variant*` matches only tables.
fn failures_path(table: &Path) -> Option<PathBuf> {
    let name = table.file_name()?.to_str()?.strip_prefix("variant-")?.strip_suffix(".table")?;
    Some(table.with_file_name(format!("failures-{name}.json")))
}

pub(super) fn write(
    folder: &Path,
    plan: &Plan,
    table: &Table,
    measured: &Measured,
) -> Result<(), RecordError> {
    let series = measured_series(&measured.runs);
    for (variant, name) in plan.variants.iter().enumerate() {
        let own = measured.runs.iter().filter(|run| plan.cells[run.slot.cell].variant == variant);
        let name: String =
            name.chars().take(40).map(|it| if it.is_alphanumeric() { it } else { '_' }).collect();
        let path = folder.join(format!("variant-{}-{name}.table", variant + 1));
        fs::write(&path, table.whole(own, Form::OneVariant(&series))).map_err(unwritable(&path))?;

        let contest = measured.contests.iter().find(|it| it.variant == variant);
        let mut unmeasured = measured.results[variant].unmeasured.clone();
        contest.inspect(|it| it.add_broken_to(&mut unmeasured));
        let lines: Vec<UnmeasuredLine> = unmeasured.into_iter().map(Into::into).collect();
        let Some(path) = failures_path(&path) else { continue };
        let write =
            || if lines.is_empty() { remove(&path) } else { fs::write(&path, serde_json::to_vec(&lines)?) };
        write().map_err(unwritable(&path))?;
    }
    Ok(())
}

/// What failed or was skipped in the variant whose table this is. Any other file has nothing.
pub fn unmeasured_beside(table: &Path) -> Result<Vec<Unmeasured>, RecordError> {
    let Some(path) = failures_path(table).filter(|path| path.is_file()) else { return Ok(Vec::new()) };
    let read = || Ok::<Vec<UnmeasuredLine>, std::io::Error>(serde_json::from_slice(&fs::read(&path)?)?);
    let lines = read().map_err(|error| refused(&path, format!("cannot be read: {error}")))?;
    Ok(lines.into_iter().map(Into::into).collect())
}
