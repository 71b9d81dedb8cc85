//! What one or more executions of a harness measured, with no commit attached.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{Better, Labels, Unit, median};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Results {
    /// One for each benchmark, metric and config, in the order of the input.
    pub measurements: Vec<Measurement>,
    /// The benchmarks that the input names but gives no value for.
    pub unmeasured: Vec<Unmeasured>,
}

/// A file may hold a million, most of one process with one value. So what they have in common is shared,
/// and short lists need no allocation.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Measurement {
    pub benchmark: String,
    pub metric: Arc<str>,
    pub config: Arc<Labels>,
    pub unit: Unit,
    pub better: Better,
    /// A count that has no noise.
    pub exact: bool,
    /// Never empty.
    pub processes: SmallVec<[Process; 1]>,
}

/// The part of a measurement that one process made. Its samples share that process's luck, such as
/// its memory layout, so they understate how much another process would differ.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Process {
    /// Finite, in the measurement's unit, and never empty.
    pub values: SmallVec<[f64; 2]>,
    /// The one value is the harness's own summary of samples that the input does not keep.
    pub is_estimate: bool,
    /// The harness's own standard error of that estimate, in the measurement's unit. It is finite and
    /// positive, covers only the noise within this process, and is `None` unless `is_estimate`.
    pub standard_error: Option<f64>,
    /// Shared, since a file's facts hold for thousands of processes.
    pub facts: Arc<Labels>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unmeasured {
    pub benchmark: String,
    pub config: Labels,
    pub outcome: Outcome,
    /// The harness's own words, where it gives any.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Failed,
    Skipped,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        }
    }
}

impl Measurement {
    pub fn samples(&self) -> impl Iterator<Item = f64> + '_ {
        self.processes.iter().flat_map(|process| process.values.iter().copied())
    }

    /// The median of all samples.
    pub fn value(&self) -> f64 {
        median(&self.samples().collect::<Vec<_>>())
    }
}
