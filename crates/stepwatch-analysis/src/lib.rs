//! Changes, checks and incidents. Internal to stepwatch: this API may change in any release.
//!
//! Analysis knows no file, database, forge or clock, and its results do not depend on the number of
//! threads. `lane/stages.rs` lists the stages in order; `docs/detection.md` explains each.

mod checks;
mod cohort;
mod compare;
mod coverage;
mod detect;
mod edge;
pub mod follow;
mod incidents;
mod lane;
mod machine;
mod measure;
mod memo;
mod run_effects;
mod sealed;
mod settings;
mod sides;
mod small_steps;
mod survey;
mod ticks;
mod timeline;
mod together;
mod undo;

pub use compare::{CompareError, CompareOptions, Past, PastPoint, compare, compare_with_past};
pub use lane::{ChangedMemos, LaneFindings, LaneSource, analyze, analyze_lane, group_lanes};
pub use settings::{AnalysisSettings, MachineSettings, Pattern, PolicyRule};

/// In a shorter series no change is actionable on its own, unless it is an exact count.
pub const LEAST_POINTS: usize = 16;

/// Changes whenever the code that findings depend on does, or the platform that it is built for.
pub const FINGERPRINT: u64 = include!(concat!(env!("OUT_DIR"), "/source_hash"))
    ^ stepwatch_stats::SOURCE_HASH
    ^ stepwatch_model::SOURCE_HASH;
