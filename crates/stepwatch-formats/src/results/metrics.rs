//! Metrics by their spelling.

use super::Metric;
use crate::interner::Interner;

/// The metrics that a file has named so far. Making one takes far longer than reading a line.
#[derive(Default)]
pub(crate) struct Metrics {
    spellings: Interner,
    metrics: Vec<Metric>,
}

impl Metrics {
    pub fn id(&mut self, spelling: &str, make: impl FnOnce() -> Metric) -> usize {
        let id = self.spellings.intern(spelling) as usize;
        if id == self.metrics.len() {
            self.metrics.push(make());
        }
        id
    }

    pub fn get(&mut self, spelling: &str, make: impl FnOnce() -> Metric) -> &Metric {
        let id = self.id(spelling, make);
        &self.metrics[id]
    }

    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter()
    }
}

impl std::ops::Index<usize> for Metrics {
    type Output = Metric;

    fn index(&self, id: usize) -> &Metric {
        &self.metrics[id]
    }
}
