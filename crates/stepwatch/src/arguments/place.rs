//! The flags that say where the store is. Doc comments here are the text of `--help`.

use std::env;
use std::ffi::OsString;

use anyhow::bail;
use clap::Args;
use stepwatch_app::Server;
use stepwatch_app::stored::{DEFAULT_DATABASE, Database, Limits};

use super::store::text;

const DEFAULT_PROJECT: &str = "default";

#[derive(Debug, Args)]
pub struct PlaceArguments {
    /// The store: a file, or a postgres:// address [default: STEPWATCH_DB, else .stepwatch/history.db]
    #[arg(long, global = true, value_name = "PATH|URL", display_order = 102)]
    db: Option<OsString>,

    /// A server to use in place of a store; its token goes into STEPWATCH_TOKEN [default: STEPWATCH_SERVER]
    #[arg(long, global = true, value_name = "URL", value_parser = text, display_order = 103)]
    server: Option<String>,

    /// The project within the store
    #[arg(long, global = true, value_name = "NAME", default_value = DEFAULT_PROJECT, value_parser = text, display_order = 104)]
    project: String,
}

/// What a command works on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    Store,
    StoreOrServer,
}

/// CI systems set a variable to nothing where they mean not to set it.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|it| !it.is_empty())
}

impl PlaceArguments {
    pub fn database(&self) -> Database {
        let given = self.db.clone().filter(|it| !it.is_empty()).or_else(|| variable("STEPWATCH_DB"));
        Database::new(given.unwrap_or(DEFAULT_DATABASE.into()).into(), self.project.clone(), Limits::COMMAND)
    }

    /// The same flags, for another command.
    pub fn flags(&self) -> Vec<OsString> {
        let flags = [
            ("--db=", self.db.clone()),
            ("--server=", self.server.clone().map(Into::into)),
            ("--project=", self.named_project().map(Into::into)),
        ];
        flags
            .into_iter()
            .filter_map(|(flag, value)| Some([flag.into(), value?].into_iter().collect()))
            .collect()
    }

    pub fn named_project(&self) -> Option<&str> {
        Some(&*self.project).filter(|&name| name != DEFAULT_PROJECT)
    }

    pub fn server_url(&self) -> Option<String> {
        self.server
            .clone()
            .or_else(|| variable("STEPWATCH_SERVER").map(|url| url.to_string_lossy().into_owned()))
    }

    /// A flag outranks both variables.
    pub fn server(&self, reach: Reach) -> anyhow::Result<Option<Server>> {
        let url = match (&self.server, &self.db) {
            _ if reach == Reach::Nothing => None,
            (Some(_), Some(_)) => bail!("--server stands in for --db; give only one of them"),
            (Some(url), None) => Some(url.clone()),
            (None, Some(_)) => None,
            (None, None) if reach == Reach::Store && variable("STEPWATCH_DB").is_some() => None,
            (None, None) => self.server_url(),
        };
        if url.is_some() && reach == Reach::Store {
            bail!("this command works on the store itself, and not through a server; give it --db");
        }
        Ok(url.map(|url| Server::new(&url, &self.project, crate::console::note)).transpose()?)
    }
}
