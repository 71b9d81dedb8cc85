//! The `[issues]` and `[[area]]` tables: what is filed, and whom it goes to.

use std::fmt;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use stepwatch_analysis::Pattern;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, written `[issues]`")]
pub(crate) struct IssueSettings {
    /// More new incidents in one run become one summary.
    pub max_new: usize,
    pub improvements: bool,
    /// An incident is filed only once a worker has reproduced it.
    pub only_confirmed: bool,
    /// For every issue.
    pub labels: Vec<String>,
    /// The config keys that become labels. Without it, all do.
    pub label_keys: Option<Vec<String>>,
    /// Where a report that leaves nothing out is published. `{incident}` stands for the id.
    #[serde(deserialize_with = "web_address")]
    pub report_url: Option<String>,
    /// The same for its graph, which the forge must be able to fetch.
    #[serde(deserialize_with = "web_address")]
    pub graph_url: Option<String>,
}

impl Default for IssueSettings {
    fn default() -> Self {
        Self {
            max_new: 10,
            improvements: true,
            only_confirmed: false,
            labels: Vec::new(),
            label_keys: None,
            report_url: None,
            graph_url: None,
        }
    }
}

fn web_address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let address = String::deserialize(deserializer)?;
    let is_web = address.starts_with("https://") || address.starts_with("http://");
    is_web
        .then_some(Some(address))
        .ok_or_else(|| D::Error::custom("expected an address that starts with https://"))
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, written `[[area]]`")]
pub(crate) struct Area {
    #[serde(rename = "match")]
    benchmark: Option<Pattern>,
    pub labels: Vec<String>,
    pub owners: Vec<Account>,
    pub assignees: Vec<Account>,
    pub milestone: Option<String>,
}

impl Area {
    pub fn matches(&self, benchmark: &str) -> bool {
        self.benchmark.as_ref().is_none_or(|pattern| pattern.matches(benchmark))
    }
}

/// A login or a team, without its `@`.
#[derive(Debug)]
pub(crate) struct Account(String);

pub(crate) fn is_account(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte))
}

impl<'de> Deserialize<'de> for Account {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let name = Some(text.trim().trim_start_matches('@')).filter(|name| is_account(name));
        name.map(|name| Self(name.into()))
            .ok_or_else(|| D::Error::custom("expected a login, or a team such as \"acme/json\""))
    }
}

impl fmt::Display for Account {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
