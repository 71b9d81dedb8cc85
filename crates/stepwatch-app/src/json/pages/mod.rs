//! The answers of a server's reading routes. Scripts rely on these names too.

mod comparison;
mod incidents;
mod project;
mod series;

pub use comparison::{ComparisonAnswer, ComparisonPage, ComparisonQuery, comparison_answer};
pub use incidents::{CodePage, IncidentPage, Triaged, triaged};
pub use project::{CommitJson, HealthList, HealthRow, OverviewJson, SearchHit};
use serde::Serialize;
pub use series::{PointJson, SeriesPage};

pub use super::case::{CaseJson, ReportJson};
pub use super::change::ChangeJson;
use crate::stored::{Error, Result};

/// JSON that is written already, since it borrowed from what the store lent.
pub struct Written(pub Vec<u8>);

pub fn written(value: &impl Serialize) -> Result<Written> {
    serde_json::to_vec(value).map(Written).map_err(|error| Error::Output(error.into()))
}
