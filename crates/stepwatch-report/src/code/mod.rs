//! Differences in code: jit-analyze's report, what the instructions say, and the diffs.

mod builds;
pub mod diffs;
mod markdown;
pub mod numbers;
pub mod phrases;
pub mod shown;
mod sizes;

pub use builds::{Artifact, Builds, CodeSet, Failure};
pub(crate) use markdown::folded_diffs;
pub use markdown::{comment, markdown};
pub use sizes::text;

/// What jit-analyze's flags say about its report.
#[derive(Debug, Clone)]
pub struct Layout {
    /// Rows in each list. With none, the report ends after the totals.
    pub count: usize,
    pub note: Option<String>,
    pub filter: Option<String>,
    pub method_count: MethodCount,
}

/// The line that counts the methods.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MethodCount {
    Whole,
    WithoutUnchanged,
    LeftOut,
}

impl Default for Layout {
    fn default() -> Self {
        Self { count: 20, note: None, filter: None, method_count: MethodCount::Whole }
    }
}
