//! The `[server]` table: how a server is reached, and the settings of its projects.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::{Settings, SettingsError, parse_size};

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, written `[server]`")]
pub struct ServerSettings {
    /// The address that people use, where it is not the one that the server listens on.
    pub url: Option<String>,
    /// Further names that it answers to.
    pub hosts: Vec<String>,
    /// Whether reading needs no token.
    pub public: bool,
    /// In bytes, before and after decompression.
    #[serde(deserialize_with = "size")]
    pub max_body: u64,
    pub projects: BTreeMap<String, ServedProject>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, written `[server.projects.NAME]`")]
pub struct ServedProject {
    /// Relative to the server's settings file.
    settings: Option<PathBuf>,
    pub public: Option<bool>,
    /// Without it, issues are filed if there is a `[forge]` table and a token for it.
    pub file_issues: Option<bool>,
    /// The environment variable with the token for this project's forge.
    pub forge_token_variable: Option<String>,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self { url: None, hosts: Vec::new(), public: false, max_body: 128 << 20, projects: BTreeMap::new() }
    }
}

fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    parse_size(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

impl Settings {
    /// What a server with these settings uses for a project. They are those of its `own` project. Any other
    /// without a file shares their policy, but not their repositories.
    pub fn served(&self, project: Option<&str>, own: &str) -> Result<Self, SettingsError> {
        let listed = project.and_then(|name| self.server.projects.get(name)?.settings.as_ref());
        let folder = self.file().and_then(Path::parent).unwrap_or(Path::new("."));
        let file = listed.map(|file| folder.join(file)).or_else(|| self.file.clone());
        let mut settings = file.map_or_else(|| Ok(Self::default()), |file| Self::load(Some(&file)))?;
        if listed.is_none() && project != Some(own) {
            (settings.source, settings.forge) = Default::default();
        }
        settings.source_folder()?;
        Ok(Self { is_served: true, ..settings })
    }

    /// Lets issues link to their incidents' pages, unless the settings name other reports.
    pub fn link_issues_to(&mut self, server_url: &str, project: &str) {
        let project = utf8_percent_encode(project, NON_ALPHANUMERIC);
        self.issues.report_url.get_or_insert(format!("{server_url}/p/{project}/incidents/{{incident}}"));
    }
}
