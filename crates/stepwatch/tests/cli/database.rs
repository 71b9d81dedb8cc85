//! Where a test's stores are: in SQLite files, or each in a schema of the database that `scripts/postgres.py`
//! starts.

use std::path::{Path, PathBuf};
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use stepwatch_store::{IfMissing, Store};

use crate::sandbox::stdout;

pub const POSTGRES_VARIABLE: &str = "STEPWATCH_TEST_POSTGRES";

pub enum Database {
    Sqlite(PathBuf),
    Postgres { url: String, schema: String },
}

impl Database {
    /// What `--db` takes.
    pub fn address(&self) -> String {
        match self {
            Self::Sqlite(file) => file.display().to_string(),
            Self::Postgres { url, schema } => format!("{url}&schema={schema}"),
        }
    }

    pub fn open(&self) -> Store {
        Store::open(Path::new(&self.address()), "default", IfMissing::Fail).unwrap()
    }

    pub fn execute(&self, statements: &str) {
        match self {
            Self::Sqlite(file) => {
                rusqlite::Connection::open(file).unwrap().execute_batch(statements).unwrap()
            }
            Self::Postgres { url, schema } => _ = psql(url, schema, statements),
        }
    }

    /// The query has one column, and no line ends in its values.
    pub fn column(&self, query: &str) -> Vec<String> {
        match self {
            Self::Sqlite(file) => {
                let connection = rusqlite::Connection::open(file).unwrap();
                let mut query = connection.prepare(query).unwrap();
                let text = |row: &rusqlite::Row| {
                    Ok(match row.get(0)? {
                        rusqlite::types::Value::Text(text) => text,
                        other => format!("{other:?}"),
                    })
                };
                query.query_map([], text).unwrap().map(Result::unwrap).collect()
            }
            Self::Postgres { url, schema } => psql(url, schema, query).lines().map(Into::into).collect(),
        }
    }

    /// These bytes as SQL.
    pub fn literal(&self, hex: &str) -> String {
        match self {
            Self::Sqlite(_) => format!("x'{hex}'"),
            Self::Postgres { .. } => format!("'\\x{hex}'"),
        }
    }

    /// Whether the text is anywhere in what is stored.
    pub fn holds(&self, text: &str) -> bool {
        match self {
            Self::Sqlite(_) => ["", "-wal"].into_iter().any(|ending| {
                let bytes = std::fs::read(self.address() + ending).unwrap_or_default();
                String::from_utf8_lossy(&bytes).contains(text)
            }),
            Self::Postgres { schema, .. } => self
                .column(&format!("SELECT schema_to_xml('{schema}', true, false, '')"))
                .concat()
                .contains(text),
        }
    }

    pub fn remove(&self) {
        match self {
            Self::Sqlite(file) => std::fs::remove_dir_all(file.parent().unwrap()).unwrap(),
            Self::Postgres { schema, .. } => self.execute(&format!("DROP SCHEMA {schema} CASCADE")),
        }
    }
}

fn psql(url: &str, schema: &str, statements: &str) -> String {
    let folder = PathBuf::from(std::env::var_os("STEPWATCH_POSTGRES").unwrap_or_default());
    let mut psql = Command::new(folder.join("psql"));
    psql.args(["-XAtq", "--command", statements, url]).env("PGOPTIONS", format!("-c search_path={schema}"));
    stdout(psql.assert().success().get_output())
}
