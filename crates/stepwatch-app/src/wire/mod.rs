//! What a client and a server send each other. Releases of different ages meet here: add fields that have a
//! default, and never rename or remove one.

mod comparison;
mod jobs;
mod paging;
mod runs;
mod upload;

pub use comparison::{ComparisonRequest, GitHints, Judging, SentSide, SentUnmeasured};
pub use jobs::{
    Claim, Claimed, Finding, Finished, JobKind, JobOutcome, ListedJob, News, Release, Renewal, Target, Task,
};
pub use paging::{Page, Paging};
pub(crate) use runs::head_of;
pub use runs::{SentArtifact, SentGroup, SentMeasurement, SentRun};
use serde::{Deserialize, Serialize};
use stepwatch_formats::{clean_text, parse_time};
use stepwatch_model::{Labels, Timestamp};
pub use upload::{Receipt, SentAncestry, SentCommit, SentLink, SentUpload, UploadContext};
use utoipa::ToSchema;

use crate::stored::{Error, Result};

/// How far the analysis has come.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
pub struct AnalysisState {
    /// Grows with every upload.
    pub revision: i64,
    /// The revision that the incidents were last brought up to.
    pub analysed_revision: i64,
}

/// The flags of `stepwatch triage`. They apply to all the incidents or to none.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TriageRequest {
    pub ids: Vec<u32>,
    /// `accepted`, `noise` or `open`.
    #[serde(rename = "as")]
    pub verdict: Option<String>,
    /// What a split or a verdict is for. With none, a verdict is for all.
    pub benchmarks: Vec<String>,
    pub split: bool,
    pub merge_into: Option<u32>,
    /// A commit, `#N` or an address. Empty text takes it back.
    pub cause: Option<String>,
    pub note: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Spelled as it would be if it came from a file. `what` says where it stands.
pub(crate) fn name(text: &str, what: &str) -> Result<String> {
    Some(clean_text(text))
        .filter(|it| !it.is_empty())
        .ok_or_else(|| Error::Refused(format!("{what} is empty")))
}

pub(crate) fn labels(labels: &Labels, what: &str) -> Result<Labels> {
    labels
        .iter()
        .map(|(key, value)| Ok((name(key, &format!("a key of {what}"))?, clean_text(value))))
        .collect()
}

pub(crate) fn time(text: &str) -> Result<Timestamp> {
    let time = text.parse::<Timestamp>().ok().and_then(|it| Timestamp::from_second(it.as_second()).ok());
    time.or_else(|| parse_time(text))
        .ok_or_else(|| Error::Refused(format!("`{text}` is not a time such as 2024-01-31T12:00:00Z")))
}
