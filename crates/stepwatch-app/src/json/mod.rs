//! The JSON that commands print. Scripts rely on these names: add fields, never rename or remove one.

mod bisection;
mod builds;
mod case;
mod change;
mod comparison;
mod detection;
pub mod explanation;
mod filing;
mod incident;
pub mod matrix;
pub mod pages;
pub mod parting;
mod posting;
mod reading;
mod saved_comparison;
mod status;
mod uploads;

pub use bisection::{bisection, work};
pub use builds::{codediff, versus};
pub use case::{analysis, incidents, report};
pub use comparison::comparison;
pub use detection::detection;
pub use filing::filed;
pub use posting::{addressed, posted};
pub use reading::reading;
pub(crate) use saved_comparison::SavedComparison;
use serde::{Serialize, Serializer};
pub use status::status;
use stepwatch_model::{CommitIndex, Commits, Labels, Series};
pub use uploads::{ingested, runs};
use utoipa::ToSchema;

/// A list that is written as it is made, since the whole of it may outweigh the history.
struct Streamed<F>(F);

impl<F, I> Serialize for Streamed<F>
where
    F: Fn() -> I,
    I: IntoIterator<Item: Serialize>,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// Names a series, in the same words wherever one appears.
#[derive(Serialize, ToSchema)]
#[schema(as = SeriesName)]
struct SeriesJson<'a> {
    benchmark: &'a str,
    metric: &'a str,
    #[schema(value_type = BTreeMap<String, String>)]
    config: &'a Labels,
    branch: Option<&'a str>,
    unit: String,
    better: &'static str,
}

impl<'a> From<&'a Series> for SeriesJson<'a> {
    fn from(series: &'a Series) -> Self {
        Self {
            benchmark: &series.key.benchmark,
            metric: &series.key.metric,
            config: &series.key.config,
            branch: series.key.branch.as_deref(),
            unit: series.unit.symbol(),
            better: series.better.as_str(),
        }
    }
}

/// RFC 3339, in UTC.
fn commit_time(commits: &Commits, commit: CommitIndex) -> Option<String> {
    commits.time(commit).map(|time| time.to_string())
}
