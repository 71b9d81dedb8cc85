//! Everything that was measured.

use crate::{Commits, FactsIndex, Labels, Series};

#[derive(Debug, Clone, PartialEq)]
pub struct History {
    pub commits: Commits,
    /// Sorted by key, so that nothing depends on the order of the input.
    pub series: Vec<Series>,
    /// Each distinct set of facts, once. The first is the empty set.
    pub facts: Vec<Labels>,
    /// The measured repository's web address, where the input names it.
    pub repository_url: Option<String>,
}

impl Default for History {
    fn default() -> Self {
        Self {
            commits: Commits::default(),
            series: Vec::new(),
            facts: vec![Labels::new()],
            repository_url: None,
        }
    }
}

impl History {
    /// The facts recorded beside one sample of a series.
    pub fn facts_of(&self, series: &Series, sample: usize) -> &Labels {
        let FactsIndex(index) = series.samples.facts.get(sample).copied().unwrap_or_default();
        &self.facts[index as usize]
    }
}
