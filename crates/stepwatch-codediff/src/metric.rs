//! What is measured of a method. Lower is always better.

use std::ops::{AddAssign, Index, IndexMut};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Named as jit-analyze names them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Metric {
    #[default]
    CodeSize,
    PrologSize,
    PerfScore,
    InstrCount,
    AllocSize,
    ExtraAllocBytes,
    DebugClauseCount,
    DebugVarCount,
    SpillCount,
    SpillWeight,
    ResolutionCount,
    ResolutionWeight,
}

impl Metric {
    pub const ALL: [Self; 12] = [
        Self::CodeSize,
        Self::PrologSize,
        Self::PerfScore,
        Self::InstrCount,
        Self::AllocSize,
        Self::ExtraAllocBytes,
        Self::DebugClauseCount,
        Self::DebugVarCount,
        Self::SpillCount,
        Self::SpillWeight,
        Self::ResolutionCount,
        Self::ResolutionWeight,
    ];

    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn title(self) -> &'static str {
        self.words().1
    }

    /// In the singular.
    pub fn unit(self) -> &'static str {
        self.words().2
    }

    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::CodeSize => ("CodeSize", "Code Size", "byte"),
            Self::PrologSize => ("PrologSize", "Prolog Size", "byte"),
            Self::PerfScore => ("PerfScore", "Perf Score", "PerfScoreUnit"),
            Self::InstrCount => ("InstrCount", "Instruction Count", "Instruction"),
            Self::AllocSize => ("AllocSize", "Allocation Size", "byte"),
            Self::ExtraAllocBytes => ("ExtraAllocBytes", "Extra Allocation Size", "byte"),
            Self::DebugClauseCount => ("DebugClauseCount", "Debug Clause Count", "Clause"),
            Self::DebugVarCount => ("DebugVarCount", "Debug Variable Count", "Variable"),
            Self::SpillCount => ("SpillCount", "Spill Count", "Count"),
            Self::SpillWeight => ("SpillWeight", "Spill Weighted", "Count"),
            Self::ResolutionCount => ("ResolutionCount", "Resolution Count", "Count"),
            Self::ResolutionWeight => ("ResolutionWeight", "Resolution Weighted", "Count"),
        }
    }
}

impl FromStr for Metric {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        (Self::ALL.into_iter().find(|metric| metric.name().eq_ignore_ascii_case(text)))
            .ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// A value for each metric: 0 where the input gives none.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Metrics([f64; Metric::ALL.len()]);

impl Metrics {
    pub fn of_size(bytes: u64) -> Self {
        let mut metrics = Self::default();
        metrics[Metric::CodeSize] = bytes as f64;
        metrics
    }
}

/// The inputs have at most two decimals, so any more are what adding them up has left.
pub(crate) fn tidy(sum: f64) -> f64 {
    (sum * 1e4).round() / 1e4 + 0.0
}

impl Index<Metric> for Metrics {
    type Output = f64;

    fn index(&self, metric: Metric) -> &f64 {
        &self.0[metric as usize]
    }
}

impl IndexMut<Metric> for Metrics {
    fn index_mut(&mut self, metric: Metric) -> &mut f64 {
        &mut self.0[metric as usize]
    }
}

impl AddAssign<&Self> for Metrics {
    fn add_assign(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, value)| *sum += value);
    }
}
