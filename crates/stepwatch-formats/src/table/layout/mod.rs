//! What each column of a table is for.

mod measures;
mod roles;
mod runs;

use crate::ColumnSort;

/// A column of values: the only one of a long table, or one for each benchmark or metric.
#[derive(Default)]
pub(super) struct Measure {
    pub column: usize,
    pub benchmark: Option<String>,
    pub metric: Option<String>,
    pub unit: String,
}

/// A column that is kept beside each sample until the whole table shows whether it splits series.
pub(super) struct Loose {
    pub column: usize,
    pub key: String,
    pub leaning: Leaning,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leaning {
    /// By `fact.KEY` or a flag.
    DeclaredFact,
    NamedLikeFact,
    NamedLikeConfig,
    Unknown,
}

#[derive(Default)]
pub(super) struct Layout {
    pub delimiter: u8,
    pub names: Vec<String>,
    pub benchmark: Option<usize>,
    pub metric: Option<usize>,
    pub branch: Option<usize>,
    pub commit: Option<usize>,
    pub run: Option<usize>,
    pub subject: Option<usize>,
    pub time: Option<usize>,
    /// The time of day, where `time` holds the date alone.
    pub clock: Option<usize>,
    pub unit: Option<usize>,
    pub better: Option<usize>,
    pub exact: Option<usize>,
    pub measures: Vec<Measure>,
    pub configs: Vec<(usize, String)>,
    pub loose: Vec<Loose>,
    /// Columns that their names made config or left out, for the note on how columns were sorted.
    pub named_configs: Vec<usize>,
    pub ignored: Vec<usize>,
    pub notes: Vec<String>,
    /// The undeclared columns that a flag or a store's memory sorted, by their keys.
    pub settled: Vec<(String, ColumnSort)>,
}

impl Layout {
    /// Whether rows say which point they belong to.
    pub fn has_points(&self) -> bool {
        self.commit.or(self.time).is_some()
    }
}
