//! The records that a data branch holds. Every later release reads these names, and any change to them
//! is a new [`FORMAT`](super::files::FORMAT).
//!
//! A commit is named by its key in [`State::commits`], a run by its key in [`State::runs`], and the main
//! branch by `null`. Times are Unix seconds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stepwatch_model::{CommitIndex, IncidentId, Labels, Timestamp};
use stepwatch_store::{IssueLink, PortableIncident};

macro_rules! records {
    ($($(#[$doc:meta])* $kind:ident in $field:ident: $key:ty => $value:ty,)+) => {
        #[derive(Debug, Clone, Default, PartialEq)]
        pub(super) struct State {
            $($(#[$doc])* pub $field: BTreeMap<$key, $value>,)+
        }

        /// One line of the log. It replaces the record with its key, or without a value deletes it.
        #[derive(Debug, Clone, Serialize, Deserialize)]
        #[serde(tag = "kind", rename_all = "snake_case")]
        pub(super) enum Change {
            $($kind { key: $key, value: Option<$value> },)+
        }

        impl State {
            pub fn apply(&mut self, change: Change) {
                match change {
                    $(Change::$kind { key, value: Some(value) } => _ = self.$field.insert(key, value),
                    Change::$kind { key, value: None } => _ = self.$field.remove(&key),)+
                }
            }

            pub fn changes_since(&self, old: &Self) -> Vec<Change> {
                let mut changes = Vec::new();
                $(changes.extend(differences(&old.$field, &self.$field).map(|(key, value)| Change::$kind { key, value }));)+
                changes
            }
        }
    };
}

records! {
    /// By git's hash, or else by name. None is ever deleted.
    Commit in commits: String => CommitRecord,
    Project in project: () => ProjectRecord,
    /// By a hash of what makes two uploads the same.
    Run in runs: String => RunRecord,
    Artifact in artifacts: ArtifactKey => ArtifactRecord,
    /// From each former name of a benchmark to its present one.
    Rename in renames: String => String,
    ColumnSort in column_sorts: String => String,
    /// The name of each declared machine.
    Machine in machines: MachineKey => String,
    /// The oldest and the newest commit that an analysis saw.
    Analysed in analysed: LaneKey => [String; 2],
    Incident in incidents: IncidentId => PortableIncident,
    Issue in issues: IncidentId => IssueLink,
}

fn differences<K: Ord + Clone, V: PartialEq + Clone>(
    old: &BTreeMap<K, V>,
    new: &BTreeMap<K, V>,
) -> impl Iterator<Item = (K, Option<V>)> {
    let gone = old.keys().filter(|key| !new.contains_key(key)).map(|key| (key.clone(), None));
    let changed = new.iter().filter(|&(key, value)| old.get(key) != Some(value));
    gone.chain(changed.map(|(key, value)| (key.clone(), Some(value.clone()))))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct CommitRecord {
    /// What uploads call it, where that is not its key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Whether its key is git's own hash.
    pub in_git: bool,
    pub parent: Option<String>,
    pub time: Option<i64>,
    pub subject: Option<String>,
    /// Orders the commits that ancestry and time do not.
    pub arrival: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ProjectRecord {
    pub main_tip: Option<String>,
    pub repository_url: Option<String>,
    /// The history has changed since the incidents were brought up to date.
    pub unanalysed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RunRecord {
    pub commit: String,
    pub config: Labels,
    pub branch: Option<String>,
    pub run_id: Option<String>,
    pub stored_at: i64,
    /// The SHA-256 of its file.
    pub samples: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct ArtifactKey {
    pub run: String,
    pub benchmark: Option<String>,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ArtifactRecord {
    Link(String),
    File { name: String, sha256: String },
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct MachineKey {
    pub commit: String,
    pub config: Labels,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct LaneKey {
    pub config: Labels,
    pub branch: Option<String>,
}

impl Change {
    /// The commits that must be on the branch with it.
    pub fn commits(&self) -> Vec<&String> {
        match self {
            Self::Commit { key, value } => {
                value.iter().filter_map(|commit| commit.parent.as_ref()).chain([key]).collect()
            }
            Self::Project { value: Some(project), .. } => project.main_tip.iter().collect(),
            Self::Run { value: Some(run), .. } => vec![&run.commit],
            Self::Machine { key, .. } => vec![&key.commit],
            Self::Analysed { value: Some(ends), .. } => ends.iter().collect(),
            Self::Incident { value: Some(incident), .. } => incident.commits.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a store could hold it.
    pub fn is_possible(&self) -> bool {
        let is_time = |second: i64| Timestamp::from_second(second).is_ok();
        match self {
            Self::Commit { value, .. } => {
                value.as_ref().is_some_and(|commit| commit.time.is_none_or(is_time))
            }
            Self::Run { value: Some(run), .. } => is_time(run.stored_at),
            Self::Incident { key, value } => value.as_ref().is_some_and(|incident| {
                let commits = vec![CommitIndex(0); incident.commits.len()];
                (1..u32::MAX / 2).contains(&key.0) && incident.to_incident(*key, &commits).is_some()
            }),
            _ => true,
        }
    }
}
