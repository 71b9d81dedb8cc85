//! The `[[code]]` tables: the sets of code that `versus` compares.

use std::path::PathBuf;

use serde::Deserialize;
use stepwatch_codediff::{Budget, Metric};

use super::CommandLine;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, written `[[code]]`")]
pub struct CodeSettings {
    pub name: String,
    /// Runs after the build.
    pub command: Option<CommandLine>,
    /// From the root of the worktree. Without one, the command fills `STEPWATCH_CODE_DIR` or prints its listings.
    pub path: Option<PathBuf>,
    pub file_extension: Option<String>,
    pub filter: Option<String>,
    #[serde(default)]
    pub metrics: Vec<Metric>,
    pub budget: Option<Budget>,
}

impl CodeSettings {
    /// What is wrong with it, if anything.
    pub(crate) fn problem(&self) -> Option<String> {
        let problem = match &self.path {
            None if self.command.is_none() => "needs a `path`, a `command`, or both",
            Some(path) if path.has_root() || path.starts_with("..") => {
                "has a path outside the worktree, which both builds would share"
            }
            _ => return None,
        };
        Some(format!("the set of code `{}` {problem}", self.name))
    }
}
