//! stepwatch's vocabulary, as types. Internal to stepwatch: this API may change in any release.
//!
//! A [`History`] is what was measured and [`Findings`] is what analysis made of it. Findings refer
//! to their history by index. Neither is a wire format: JSON has its own types at the boundary.

mod change;
mod commit;
pub mod comparison;
mod findings;
mod history;
mod incident;
mod ledger;
pub mod phrases;
mod reorder;
mod results;
mod series;
mod trial;
mod unit;

pub use change::{Change, ChangeKind, Check, DECLARED_MACHINE, Direction, MachineChange, Mode, Side};
pub use commit::{CommitDetails, CommitIndex, CommitRange, Commits, is_build_number, short_id};
pub use findings::{Adjusted, Adjustment, BadRun, Findings, Rules, SeriesSummary};
pub use history::History;
pub use incident::{Incident, IncidentId, IncidentState};
pub use jiff::Timestamp;
pub use ledger::{Event, EventKind, Ledger, Member, TrackedIncident, Verdict};
pub use results::{Measurement, Outcome, Process, Results, Unmeasured};
pub use series::{
    Better, FactsIndex, Labels, Point, Samples, Series, SeriesKey, benchmark_group, has_labels, median,
};
pub use trial::{Culprit, Effect, Trial, TrialKind, TrialOutcome};
pub use unit::{Unit, format_number, format_percent};

/// Changes whenever the code of this crate does.
pub const SOURCE_HASH: u64 = include!(concat!(env!("OUT_DIR"), "/source_hash"));
