//! All that is particular to SQLite.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, ToSql, params_from_iter};

use crate::IfMissing;
use crate::error::{Result, StoreError};
use crate::sql::{Connection, Dialect, Row, Value};

/// "stpw", in the file's header, so that nobody else's database is ever changed.
const APPLICATION_ID: i64 = 0x7374_7077;
/// The largest import holds the lock for a few minutes.
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);

pub(crate) struct Sqlite(rusqlite::Connection);

impl Sqlite {
    pub fn open(path: &Path, if_missing: IfMissing) -> Result<Self> {
        if path.is_dir() {
            return Err(StoreError::Foreign);
        }
        if if_missing == IfMissing::Fail && !path.exists() {
            return Err(StoreError::Missing);
        }
        let inaccessible = |error: std::io::Error| StoreError::Inaccessible(error.to_string());
        // SQLite would take `:memory:` or `file:…` for something else than a file of that name.
        let path = std::path::absolute(path).map_err(inaccessible)?;
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(inaccessible)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let connection =
            rusqlite::Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_timeout(LONGEST_WAIT)?;
        connection.set_prepared_statement_cache_capacity(64);
        let sqlite = Self(connection);
        if sqlite.schema_version()? == 0 {
            sqlite.prepare_new_file()?;
        }
        // `FULL` syncs the log at each commit, so that an acknowledged run survives a power cut too.
        sqlite.run_script(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -32768;
             PRAGMA journal_size_limit = 0",
        )?;
        Ok(sqlite)
    }

    fn prepare_new_file(&self) -> Result<()> {
        let start = Instant::now();
        loop {
            // Seven full tiles fill a page of this size. Entering WAL mode does not wait for other
            // commands that are doing the same, so it is tried again here.
            match self.run_script("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL") {
                Err(StoreError::Busy { .. }) if start.elapsed() < LONGEST_WAIT => {
                    std::thread::sleep(Duration::from_millis(5));
                }
                outcome => return outcome,
            }
        }
    }
}

impl Connection for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect { id: "INTEGER PRIMARY KEY AUTOINCREMENT", bytes: "BLOB" }
    }

    fn begin_reading(&self) -> Result<()> {
        self.run_script("BEGIN")
    }

    fn begin_writing(&self) -> Result<()> {
        self.run_script("BEGIN IMMEDIATE")
    }

    /// An empty database beside the store is the lock, which the system frees if the process dies.
    fn take_turn(&self, name: &str) -> Result<Box<dyn std::any::Any>> {
        let lock = rusqlite::Connection::open(format!("{}-{name}", self.0.path().unwrap_or_default()))?;
        lock.busy_timeout(LONGEST_WAIT)?;
        lock.execute_batch("BEGIN EXCLUSIVE")?;
        Ok(Box::new(lock))
    }

    fn schema_version(&self) -> Result<i64> {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        match self.0.query_row(query, [], |row| <(i64, i64, i64)>::try_from(row))? {
            (APPLICATION_ID, version, _) => Ok(version),
            (0, 0, 0) => Ok(0),
            _ => Err(StoreError::Foreign),
        }
    }

    fn set_schema_version(&self, version: usize) -> Result<()> {
        self.run_script(&format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {version}"))
    }

    fn run_script(&self, statements: &str) -> Result<()> {
        Ok(self.0.execute_batch(statements)?)
    }

    fn execute(&self, statement: &str, parameters: &[Value]) -> Result<usize> {
        Ok(self.0.prepare_cached(statement)?.execute(params_from_iter(parameters))?)
    }

    fn for_each(
        &self,
        query: &str,
        parameters: &[Value],
        visit: &mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.0.prepare_cached(query)?;
        let width = statement.column_count();
        let mut rows = statement.query(params_from_iter(parameters))?;
        while let Some(row) = rows.next()? {
            let values: Result<Vec<_>> = (0..width).map(|column| value_of(row.get_ref(column)?)).collect();
            visit(Row(&values?))?;
        }
        Ok(())
    }
}

fn value_of(value: ValueRef<'_>) -> Result<Value<'_>> {
    let damaged = |what: &str| StoreError::Damaged(format!("a cell holds {what}"));
    Ok(match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Text(text) => Value::Text(str::from_utf8(text).map_err(|_| damaged("invalid text"))?),
        ValueRef::Blob(bytes) => Value::Bytes(bytes),
        ValueRef::Real(_) => return Err(damaged("a fraction")),
    })
}

impl ToSql for Value<'_> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match *self {
            Self::Null => ValueRef::Null,
            Self::Integer(number) => ValueRef::Integer(number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(bytes) => ValueRef::Blob(bytes),
        }))
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        let words = error.to_string();
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Self::CannotWrite(words),
            Some(ErrorCode::DatabaseBusy) => Self::Busy { minutes: LONGEST_WAIT.as_secs() / 60 },
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
                Self::Inaccessible(words)
            }
            Some(ErrorCode::DatabaseCorrupt) => Self::Damaged(words),
            _ => Self::Database(words),
        }
    }
}
