//! A compared listing or binary as a page shows it. All of it is plain text.

use stepwatch_codediff::summary::MethodDiff;

use super::{diffs, phrases};
use crate::{CodeRow, wording};

const MOST_ROWS: usize = 2000;

pub struct ShownArtifact<'a> {
    pub title: String,
    pub summary: String,
    pub diffs: Vec<ShownDiff<'a>>,
}

pub struct ShownDiff<'a> {
    pub method: &'a str,
    pub sizes: String,
    /// The baseline beside the compared code.
    pub rows: Vec<[&'a str; 2]>,
    pub left_out: usize,
}

impl<'a> ShownArtifact<'a> {
    pub fn of(CodeRow { name, benchmark, config, outcome }: &'a CodeRow) -> Self {
        let mut title = name.clone();
        title.extend(benchmark.as_ref().map(|it| format!(" of {it}")));
        title.extend((!config.is_empty()).then(|| format!(" on {}", wording::labels(config))));
        let (summary, diffs) = match outcome {
            Ok(it) if it.same_code => (phrases::code(it), Vec::new()),
            Ok(it) => {
                let shown = |diff: &'a MethodDiff| {
                    let mut rows = diffs::side_by_side(&diff.lines);
                    let left_out = rows.drain(rows.len().min(MOST_ROWS)..).count();
                    ShownDiff {
                        method: &diff.method,
                        sizes: phrases::sizes_of(diff, it.first.metric),
                        rows,
                        left_out,
                    }
                };
                (
                    format!("{} {}", phrases::size(&it.first), phrases::code(it)),
                    it.diffs.iter().map(shown).collect(),
                )
            }
            Err(problem) => (format!("It cannot be compared: {problem}."), Vec::new()),
        };
        Self { title, summary, diffs }
    }
}
