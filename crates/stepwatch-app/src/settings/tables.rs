//! The shape of the settings file. The crates below own the tables that they use.

use std::path::PathBuf;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use stepwatch_analysis::{MachineSettings, PolicyRule};
use stepwatch_forge::ForgeSettings;
use stepwatch_model::Rules;
use stepwatch_report::ReportSettings;
use toml::Spanned;

use super::code::CodeSettings;
use super::issues::{Area, IssueSettings};
use super::lab::LabSettings;
use super::server::ServerSettings;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SettingsFile {
    pub rules: Rules,
    pub source: Source,
    pub policy: Vec<PolicyRule>,
    pub machine: MachineSettings,
    #[serde(deserialize_with = "valid_report")]
    pub report: ReportSettings,
    pub forge: ForgeSettings,
    pub issues: IssueSettings,
    pub area: Vec<Area>,
    pub lab: LabSettings,
    pub code: Vec<Spanned<CodeSettings>>,
    pub server: ServerSettings,
}

/// The measured repository.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, written `[source]`")]
pub(crate) struct Source {
    #[serde(deserialize_with = "repository_url")]
    pub url: Option<String>,
    pub path: Option<Spanned<PathBuf>>,
    pub branch: Option<String>,
}

fn valid_report<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ReportSettings, D::Error> {
    let report = ReportSettings::deserialize(deserializer)?;
    report.validate().map_err(D::Error::custom)?;
    Ok(report)
}

fn repository_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let problem = "expected the repository's web address, such as \"https://github.com/acme/widget\"";
    stepwatch_git::web_url(&String::deserialize(deserializer)?)
        .map(Some)
        .ok_or_else(|| D::Error::custom(problem))
}
