//! What a search needs from outside.

/// Builds and runs commits.
pub trait Bench {
    /// One run of the commit, which is built first if need be.
    fn measure(&mut self, commit: usize) -> Result<Reading, Stop>;

    /// A later commit that claims to revert this one. The claim is measured before it counts.
    fn reverted_by(&mut self, _commit: usize) -> Option<usize> {
        None
    }

    /// Says what the next runs are for.
    fn announce(&mut self, _stage: Stage) {}
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reading {
    Measured {
        value: f64,
        /// The value is a count that has no noise.
        exact: bool,
        higher_is_bad: bool,
        run_seconds: f64,
        /// Present if this run needed a build.
        build_seconds: Option<f64>,
    },
    /// The commit cannot be measured, and is not asked for again.
    Skipped,
}

/// The bench will measure no more: its budget is spent, or it was interrupted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stop;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stage {
    /// Whether these two differ.
    Comparing([usize; 2]),
    Searching {
        suspects: usize,
        likeliest: usize,
        probability: f64,
    },
    /// Whether the second differs from the first, which is the last measurable commit before it.
    Proving([usize; 2]),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// The least change worth finding, as a fraction. By default 2%, and 0.1% of an exact count.
    pub threshold: Option<f64>,
    /// Shuffles the runs.
    pub seed: u64,
}
