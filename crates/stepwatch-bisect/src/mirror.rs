//! Shows a stretch of commits upside down, so that a search for a step up finds a step down.

use std::collections::BTreeSet;

use crate::{Bench, Reading, Stage, Stop};

pub(crate) struct Mirror<'a> {
    pub bench: &'a mut dyn Bench,
    /// The commit that is shown as 0.
    pub start: usize,
    /// Shared with the search outside, so that neither asks for them again.
    pub skipped: &'a mut BTreeSet<usize>,
}

impl Bench for Mirror<'_> {
    fn measure(&mut self, commit: usize) -> Result<Reading, Stop> {
        let commit = self.start + commit;
        if self.skipped.contains(&commit) {
            return Ok(Reading::Skipped);
        }
        let mut reading = self.bench.measure(commit)?;
        match &mut reading {
            Reading::Measured { higher_is_bad, .. } => *higher_is_bad = !*higher_is_bad,
            Reading::Skipped => drop(self.skipped.insert(commit)),
        }
        Ok(reading)
    }

    fn announce(&mut self, stage: Stage) {
        let outside = |commit| self.start + commit;
        self.bench.announce(match stage {
            Stage::Comparing(pair) => Stage::Comparing(pair.map(outside)),
            Stage::Proving(pair) => Stage::Proving(pair.map(outside)),
            Stage::Searching { suspects, likeliest, probability } => {
                Stage::Searching { suspects, likeliest: outside(likeliest), probability }
            }
        });
    }
}
