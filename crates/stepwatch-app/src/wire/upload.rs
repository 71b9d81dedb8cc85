//! An upload, and what it is answered.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{SentRun, is_default};

/// It is stored whole or not at all, and sending it again stores nothing twice.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Upload)]
pub struct SentUpload {
    pub runs: Vec<SentRun>,
    /// What is known of the runs' commits, oldest first. Others are ordered by their arrival.
    #[serde(default)]
    pub commits: Vec<SentCommit>,
    /// Tells a run from another that has the very same values.
    #[serde(default, skip_serializing_if = "is_default")]
    pub run_id: Option<String>,
    /// It is a history, of which the server may have a part.
    #[serde(default, skip_serializing_if = "is_default")]
    pub history: bool,
    /// The main branch's name. By default it is that of the project's settings, else `main` or `master`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub main_branch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ancestry: Option<SentAncestry>,
    /// Whether each undeclared column of a table was taken as `config`, `fact` or `ignored`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub column_sorts: BTreeMap<String, String>,
    /// For links. Only the first is kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repository_url: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = UploadedCommit)]
pub struct SentCommit {
    /// Any text.
    pub name: String,
    /// Git's own, in full.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hash: Option<String>,
    /// When it was made, in RFC 3339.
    #[serde(default, skip_serializing_if = "is_default")]
    pub time: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Option<String>,
}

/// First parents as the client's clone shows them, unmeasured commits included.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = Ancestry)]
pub struct SentAncestry {
    pub commits: Vec<SentLink>,
    /// The hashes to walk back from, beside those of the upload's commits.
    pub tips: Vec<String>,
    /// Where the main branch points, if this clone may say so.
    pub main_tip: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Ancestor)]
pub struct SentLink {
    pub hash: String,
    pub parent: Option<String>,
    pub time: Option<String>,
    #[serde(default)]
    pub subject: String,
}

/// What a client needs before it reads its files.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct UploadContext {
    /// How earlier tables' undeclared columns were sorted.
    pub column_sorts: BTreeMap<String, String>,
    /// The newest commits whose first parent the server has. Ancestry need not go past one of them.
    pub linked_commits: Vec<String>,
    /// The newest commits of the main branch whose parent is missing, as shallow clones leave them.
    #[serde(default)]
    pub gaps: Vec<String>,
    /// That of the oldest commit.
    pub oldest_time: Option<String>,
    /// The largest upload, in bytes.
    pub max_body: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Receipt {
    /// The ids of the new runs.
    pub runs: Vec<i64>,
    pub samples: usize,
    /// Those that the store had already.
    pub repeated_samples: usize,
    pub notes: Vec<String>,
}
