//! The modes of a benchmark, and what separates them. Internal to stepwatch: this API may change in any
//! release.
//!
//! [`explain`] takes the [`Runs`] of one benchmark. It picks the `observations`, takes out what their `order`
//! explains, looks for `modes` once `ticks` are smoothed over, ranks the `separators`, and gives `advice`.
//! `docs/explain.md` has the reasons.

mod advice;
mod doubt;
mod explanation;
mod mode;
mod modes;
mod mvalue;
mod observations;
mod order;
mod runs;
mod separators;
mod sorted;
mod ticks;

pub use advice::{Advice, Elsewhere};
pub use explanation::{Explanation, Point, Questions, count_modes, explain};
pub use mode::Mode;
pub use modes::LEAST_RUNS;
pub use mvalue::{MVALUE_LIMITS, mvalue};
pub use observations::{Observation, Within};
pub use order::{Trend, TrendKind};
pub use runs::{Metric, Run, RunKind, Runs};
pub use separators::{Separator, Source, Typical};
