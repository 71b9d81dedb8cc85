//! What is to be measured, and how often.

use std::str::FromStr;
use std::time::Duration;

use stepwatch_analysis::{AnalysisSettings, CompareOptions};
use stepwatch_model::phrases::labels;
use stepwatch_model::{Labels, Outcome, Unmeasured};

const DEFAULT_MOST_RUNS: usize = 100;
/// Every run is held in memory.
pub const MOST_RUNS: usize = 1_000_000;
/// A lone variant has no verdict to wait for. This many runs show a second mode.
const RUNS_WITHOUT_VERDICT: usize = 30;

#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// The first is the base.
    pub variants: Vec<String>,
    pub cells: Vec<Cell>,
    pub schedule: Schedule,
    pub settings: AnalysisSettings,
    /// Its `metrics`, if there are any, replace the metrics that decide by default.
    pub options: CompareOptions,
    /// Metrics that decide as well as the default ones.
    pub also_deciding: Vec<String>,
}

/// One variant of one benchmark in one config.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cell {
    /// A place in [`Plan::variants`].
    pub variant: usize,
    pub benchmark: String,
    pub config: Labels,
    /// A fixed count, in place of the schedule's.
    pub runs: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Schedule {
    pub seed: u64,
    /// Unmeasured runs of each cell.
    pub warmup: usize,
    pub runs: Runs,
    /// No round starts that would probably end after this much running.
    pub budget: Option<Duration>,
}

/// Of each cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runs {
    Fixed(usize),
    UntilDecided { most: usize },
}

impl Default for Schedule {
    fn default() -> Self {
        Self { seed: 0, warmup: 1, runs: Runs::UntilDecided { most: DEFAULT_MOST_RUNS }, budget: None }
    }
}

impl Cell {
    /// Whether they differ at most in their variant.
    pub fn is_rival_of(&self, other: &Self) -> bool {
        (&self.benchmark, &self.config) == (&other.benchmark, &other.config)
    }

    pub(super) fn as_failed(&self, reason: &str) -> Unmeasured {
        let (benchmark, config) = (self.benchmark.clone(), self.config.clone());
        Unmeasured { benchmark, config, outcome: Outcome::Failed, reason: Some(reason.into()) }
    }
}

impl Plan {
    pub fn runs_of(&self, cell: &Cell) -> Runs {
        match (cell.runs, self.schedule.runs) {
            (Some(count), _) => Runs::Fixed(count),
            (None, Runs::UntilDecided { most }) if self.variants.len() < 2 => {
                Runs::Fixed(most.min(RUNS_WITHOUT_VERDICT))
            }
            (None, runs) => runs,
        }
    }

    /// The rounds after which the verdicts are looked at. There are none if every count is fixed.
    pub fn looks(&self) -> Vec<usize> {
        let open = self.cells.iter().map(|cell| self.runs_of(cell)).find(|runs| !runs.is_fixed());
        open.map_or_else(Vec::new, |runs| super::looks(runs.most()))
    }

    /// Such as `new: parse (threads=4)`.
    pub fn name_of(&self, cell: usize) -> String {
        let Cell { variant, benchmark, config, .. } = &self.cells[cell];
        let config = if config.is_empty() { String::new() } else { format!(" ({})", labels(config)) };
        format!("{}: {benchmark}{config}", self.variants[*variant])
    }

    /// The places of the cells that differ only in their variant, for each benchmark and config.
    pub(super) fn rivals(&self) -> Vec<Vec<usize>> {
        let mut groups = std::collections::BTreeMap::<_, Vec<usize>>::new();
        for (place, cell) in self.cells.iter().enumerate() {
            groups.entry((&cell.benchmark, &cell.config)).or_default().push(place);
        }
        groups.into_values().collect()
    }
}

impl FromStr for Runs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(count @ 1..=MOST_RUNS) => Ok(Self::Fixed(count)),
            _ if text == "auto" => Ok(Self::UntilDecided { most: DEFAULT_MOST_RUNS }),
            _ => Err(format!("`{text}` is neither `auto` nor a number of runs from 1 to {MOST_RUNS}")),
        }
    }
}

impl Runs {
    pub fn most(self) -> usize {
        let (Self::Fixed(most) | Self::UntilDecided { most }) = self;
        most
    }

    pub fn is_fixed(self) -> bool {
        matches!(self, Self::Fixed(_))
    }
}
