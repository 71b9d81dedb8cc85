//! The `[report]` table of the settings.

use serde::Deserialize;

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReportSettings {
    /// A template for the shell command that runs one benchmark.
    pub repro: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{key}: {problem}")]
pub struct SettingsError {
    key: String,
    problem: String,
}

impl ReportSettings {
    pub fn validate(&self) -> Result<(), SettingsError> {
        match self.repro.as_deref() {
            Some("") => Err(SettingsError { key: "report.repro".into(), problem: "it is empty".into() }),
            _ => Ok(()),
        }
    }
}
