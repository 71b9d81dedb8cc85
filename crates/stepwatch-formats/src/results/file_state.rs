//! What became of one file's values, and what the user is told of it.

use crate::message::{Tally, counted};

/// Each process may have facts of its own, so without a limit memory would grow with the square of a file.
pub(super) const MAX_FACTS: usize = 64;

#[derive(Default)]
pub(super) struct FileState {
    pub measured: u64,
    pub unmeasured: Tally<String>,
    pub not_finite: Tally<String>,
    /// Given by another reader of the same log.
    pub repeated: Tally<String>,
    pub has_too_many_facts: bool,
    pub conflict: Option<String>,
}

impl FileState {
    /// The notes, or why the file cannot be used.
    pub fn finish(self) -> Result<Vec<String>, String> {
        if let Some(conflict) = self.conflict {
            return Err(conflict);
        }
        if self.measured == 0 {
            return Err(match (self.unmeasured.first, self.not_finite.first) {
                (Some(first), _) => format!(
                    "holds no result, only {} that failed or did not run, the first being {first}",
                    counted(self.unmeasured.count, "benchmark")
                ),
                (_, Some(first)) => format!("holds no result: {first} is not a finite number"),
                _ => "holds no result; check that the harness's filter matches a benchmark".into(),
            });
        }
        let skipped = |tally: Tally<String>, why: &str| {
            Some(format!("skipped {} {why}, the first being {}", counted(tally.count, "value"), tally.first?))
        };
        let notes = [
            skipped(self.not_finite, "(NaN or infinite)"),
            skipped(self.repeated, "that the log also gives in another form"),
            self.has_too_many_facts.then(|| format!("kept only the first {MAX_FACTS} facts")),
        ];
        Ok(notes.into_iter().flatten().collect())
    }
}
