//! The flags that say where the store is. Doc comments here are the text of `--help`.

use std::env;
use std::ffi::OsString;

use anyhow::bail;
use clap::Args;
use stepwatch_app::Server;
use stepwatch_app::stored::{DEFAULT_DATABASE, Database, Limits};

use super::store::text;

#[derive(Debug, Args)]
pub struct PlaceArguments {
    /// The store: a file, or a postgres:// address [default: STEPWATCH_DB, else .stepwatch/history.db]
    #[arg(long, global = true, value_name = "PATH|URL", display_order = 102)]
    db: Option<OsString>,

    /// A server to use in place of a store; its token goes into STEPWATCH_TOKEN [default: STEPWATCH_SERVER]
    #[arg(long, global = true, value_name = "URL", value_parser = text, display_order = 103)]
    server: Option<String>,

    /// The project within the store
    #[arg(long, global = true, value_name = "NAME", default_value = "default", value_parser = text, display_order = 104)]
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

    /// A flag outranks both variables.
    pub fn server(&self, reach: Reach) -> anyhow::Result<Option<Server>> {
        let in_environment = || variable("STEPWATCH_SERVER").map(|url| url.to_string_lossy().into_owned());
        let url = match (&self.server, &self.db) {
            _ if reach == Reach::Nothing => None,
            (Some(_), Some(_)) => bail!("--server stands in for --db; give only one of them"),
            (Some(url), None) => Some(url.clone()),
            (None, Some(_)) => None,
            (None, None) if reach == Reach::Store && variable("STEPWATCH_DB").is_some() => None,
            (None, None) => in_environment(),
        };
        if url.is_some() && reach == Reach::Store {
            bail!("this command works on the store itself, and not through a server; give it --db");
        }
        Ok(url.map(|url| Server::new(&url, &self.project, crate::console::note)).transpose()?)
    }
}
