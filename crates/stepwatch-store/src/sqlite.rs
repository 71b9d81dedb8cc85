//! All that is particular to SQLite.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, ToSql, params_from_iter};

use crate::IfMissing;
use crate::error::{Result, StoreError};
use crate::sql::{Connection, Dialect, Row, Scope, Value, values};

/// "stpw", in the file's header, so that nobody else's database is ever changed.
const APPLICATION_ID: i64 = 0x7374_7077;

pub(crate) struct Sqlite {
    database: rusqlite::Connection,
    path: PathBuf,
    file: Option<[u64; 2]>,
    wait: Duration,
    turns: RefCell<HashMap<&'static str, rusqlite::Connection>>,
}

impl Sqlite {
    pub fn open(path: &Path, if_missing: IfMissing, wait: Duration) -> Result<Self> {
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
        let database = connect(&path, wait).map_err(|error| failure(&error, wait))?;
        database.set_prepared_statement_cache_capacity(128);
        let sqlite = Self { database, file: identity(&path), path, wait, turns: RefCell::default() };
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
                Err(StoreError::Busy { .. }) if start.elapsed() < self.wait => {
                    std::thread::sleep(Duration::from_millis(5));
                }
                outcome => return outcome,
            }
        }
    }

    /// An empty database beside the store is the lock, which the system frees if the process dies. All projects
    /// share it.
    fn lock(&self, work: &'static str, wait: Duration) -> Result<()> {
        let path = format!("{}-{work}", self.database.path().unwrap_or_default());
        let lock = self.checked(connect(Path::new(&path), wait))?;
        self.checked(lock.execute_batch("BEGIN EXCLUSIVE"))?;
        self.turns.borrow_mut().insert(work, lock);
        Ok(())
    }

    fn checked<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        outcome.map_err(|error| failure(&error, self.wait))
    }
}

/// It opens no file, since closing one would drop SQLite's locks on it. Windows lets nobody replace an open file.
fn identity(path: &Path) -> Option<[u64; 2]> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    #[cfg(unix)]
    return fs::metadata(path).ok().map(|file| [file.dev(), file.ino()]);
    #[cfg(not(unix))]
    return path.exists().then_some([0; 2]);
}

fn connect(path: &Path, wait: Duration) -> rusqlite::Result<rusqlite::Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
    let connection = rusqlite::Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(wait)?;
    Ok(connection)
}

impl Connection for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect { id: "INTEGER PRIMARY KEY AUTOINCREMENT", bytes: "BLOB", text: "TEXT", has_one_writer: true }
    }

    fn begin_reading(&self) -> Result<()> {
        self.run_script("BEGIN")
    }

    fn begin_writing(&self, _: Scope) -> Result<()> {
        self.run_script("BEGIN IMMEDIATE")
    }

    fn commit(&self) -> Result<()> {
        self.run_script("COMMIT")
    }

    fn roll_back(&self) {
        // After some errors, such as a full disk, the database has already rolled back.
        let _ = self.run_script("ROLLBACK");
    }

    fn is_alive(&self) -> bool {
        // Writes to a file that another has replaced would be acknowledged, and lost.
        self.database.is_autocommit() && self.file.is_some() && identity(&self.path) == self.file
    }

    fn take_turn(&self, _: &str, work: &'static str) -> Result<()> {
        self.lock(work, self.wait)
    }

    fn try_turn(&self, _: &str, work: &'static str) -> Result<bool> {
        match self.lock(work, Duration::ZERO) {
            Err(StoreError::Busy { .. }) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    fn end_turn(&self, _: &str, work: &'static str) {
        self.turns.borrow_mut().remove(work);
    }

    fn schema_version(&self) -> Result<i64> {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        match self.checked(self.database.query_row(query, [], |row| <(i64, i64, i64)>::try_from(row)))? {
            (APPLICATION_ID, version, _) => Ok(version),
            (0, 0, 0) => Ok(0),
            _ => Err(StoreError::Foreign),
        }
    }

    fn set_schema_version(&self, version: usize) -> Result<()> {
        self.run_script(&format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {version}"))
    }

    fn last_id(&self, table: &str) -> Result<i64> {
        let query = "SELECT seq FROM sqlite_sequence WHERE name = ?1";
        Ok((self as &dyn Connection).first(query, values![table], |row| row.get(0))?.unwrap_or(0))
    }

    fn set_last_id(&self, table: &str, id: i64) -> Result<()> {
        self.execute("DELETE FROM sqlite_sequence WHERE name = ?1", values![table])?;
        self.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (?1, ?2)", values![table, id]).map(drop)
    }

    fn run_script(&self, statements: &str) -> Result<()> {
        self.checked(self.database.execute_batch(statements))
    }

    fn execute(&self, statement: &str, parameters: &[Value]) -> Result<usize> {
        let mut statement = self.checked(self.database.prepare_cached(statement))?;
        self.checked(statement.execute(params_from_iter(parameters)))
    }

    fn for_each(
        &self,
        query: &str,
        parameters: &[Value],
        visit: &mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.checked(self.database.prepare_cached(query))?;
        let width = statement.column_count();
        let mut rows = self.checked(statement.query(params_from_iter(parameters)))?;
        while let Some(row) = self.checked(rows.next())? {
            let values: Result<Vec<_>> =
                (0..width).map(|column| value_of(self.checked(row.get_ref(column))?)).collect();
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

fn failure(error: &rusqlite::Error, waited: Duration) -> StoreError {
    let words = error.to_string();
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => StoreError::Foreign,
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => StoreError::CannotWrite(words),
        Some(ErrorCode::DatabaseBusy) => StoreError::Busy { waited },
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            StoreError::Inaccessible(words)
        }
        Some(ErrorCode::DatabaseCorrupt) => StoreError::Damaged(words),
        _ => StoreError::Database(words),
    }
}
