//! The `[report]` table of the settings.

use serde::Deserialize;

use crate::template::{CommandTemplate, UrlTemplate};

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReportSettings {
    pub graph: GraphFormat,
    /// A template for the shell command that runs one benchmark.
    pub repro: Option<String>,
    #[serde(rename = "link")]
    pub links: Vec<LinkSettings>,
    /// The forge that hosts the measured repository, where its host name does not tell.
    pub source_kind: Option<SourceKind>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GraphFormat {
    /// Files beside the Markdown.
    #[default]
    Svg,
    /// One small chart inside the Markdown, which a forge draws.
    Mermaid,
}

/// A link to something that lives elsewhere, such as a payload, a trace or the project's docs.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkSettings {
    pub name: String,
    /// A template for an http(s) address.
    pub url: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    GitHub,
    Gitea,
    GitLab,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct SettingsError {
    place: String,
    problem: String,
}

impl ReportSettings {
    /// Checks the templates. A report leaves out whatever does not pass.
    pub fn validate(&self) -> Result<(), SettingsError> {
        if let Some(repro) = &self.repro {
            CommandTemplate::parse(repro).map_err(|problem| SettingsError {
                place: "[report] repro".into(),
                problem: problem.to_string(),
            })?;
        }
        for link in &self.links {
            let place = format!("[[report.link]] {:?}", link.name);
            if link.name.trim().is_empty() {
                return Err(SettingsError { place, problem: "give the link a name to show".into() });
            }
            UrlTemplate::parse(&link.url)
                .map_err(|problem| SettingsError { place, problem: problem.to_string() })?;
        }
        Ok(())
    }
}
