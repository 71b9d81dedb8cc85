//! The thin layer between the queries and a database.
//!
//! Queries number their parameters `?1`, `?2`, and keep to what SQLite and PostgreSQL both take. Users'
//! text only ever travels as a parameter.

use serde::Serialize;
use serde::de::DeserializeOwned;
use stepwatch_model::Timestamp;

use crate::error::{Result, StoreError};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Value<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

/// What differs between the databases, beyond their connections.
pub(crate) struct Dialect {
    /// A key that counts up and is never used twice.
    pub id: &'static str,
    pub bytes: &'static str,
    /// Text that sorts by its bytes.
    pub text: &'static str,
    /// Whether every writer waits for all others, whatever its [`Scope`].
    pub has_one_writer: bool,
}

/// What a writer has to itself.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Scope<'a> {
    Project(&'a str),
    /// The tables that belong to no project.
    Common,
    Everything,
}

pub(crate) trait Connection: Send {
    fn dialect(&self) -> Dialect;
    fn begin_reading(&self) -> Result<()>;
    fn begin_writing(&self, scope: Scope) -> Result<()>;
    /// All projects share the stored files. A writer has them to itself from here on.
    fn lock_files(&self) -> Result<()> {
        Ok(())
    }
    fn commit(&self) -> Result<()>;
    fn roll_back(&self);
    /// Whether one that has lain idle still leads to the store.
    fn is_alive(&self) -> bool;
    /// A lock that outlasts transactions, and ends with the connection at the latest.
    fn take_turn(&self, project: &str, work: &'static str) -> Result<()>;
    /// The same, without waiting. Returns whether it was free.
    fn try_turn(&self, project: &str, work: &'static str) -> Result<bool>;
    fn end_turn(&self, project: &str, work: &'static str);
    /// The number of migrations that have run. Somebody else's database is an error.
    fn schema_version(&self) -> Result<i64>;
    /// Comes before the first migration.
    fn start_schema(&self) -> Result<()> {
        Ok(())
    }
    fn set_schema_version(&self, version: usize) -> Result<()>;
    /// The highest that the table's `{id}` has ever been.
    fn last_id(&self, table: &str) -> Result<i64>;
    fn set_last_id(&self, table: &str, id: i64) -> Result<()>;
    /// Lets the planner know of a table that was just filled.
    fn update_statistics(&self, _table: &str) -> Result<()> {
        Ok(())
    }
    fn run_script(&self, statements: &str) -> Result<()>;
    /// Returns how many rows changed.
    fn execute(&self, statement: &str, parameters: &[Value]) -> Result<usize>;
    /// `visit` may not use this connection.
    fn for_each(
        &self,
        query: &str,
        parameters: &[Value],
        visit: &mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<()>;
}

impl dyn Connection + '_ {
    pub fn all<T>(
        &self,
        query: &str,
        parameters: &[Value],
        read: impl Fn(Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.for_each(query, parameters, &mut |row| read(row).map(|it| rows.push(it)))?;
        Ok(rows)
    }

    pub fn first<T>(
        &self,
        query: &str,
        parameters: &[Value],
        read: impl Fn(Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(query, parameters, read)?.into_iter().next())
    }

    /// Runs an `INSERT … RETURNING id`.
    pub fn insert(&self, statement: &str, parameters: &[Value]) -> Result<i64> {
        let id = self.first(statement, parameters, |row| row.get(0))?;
        id.ok_or_else(|| StoreError::Database("a new row was given no id".into()))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'a>(pub &'a [Value<'a>]);

impl<'a> Row<'a> {
    pub fn get<T: FromValue<'a>>(self, column: usize) -> Result<T> {
        let value = self.0.get(column).copied().and_then(T::from_value);
        value.ok_or_else(|| StoreError::Damaged(format!("column {} of a row has the wrong type", column + 1)))
    }

    pub fn json<T: DeserializeOwned>(self, column: usize) -> Result<T> {
        serde_json::from_str(self.get(column)?).map_err(|error| StoreError::Damaged(error.to_string()))
    }
}

pub(crate) fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| StoreError::Database(error.to_string()))
}

pub(crate) trait FromValue<'a>: Sized {
    fn from_value(value: Value<'a>) -> Option<Self>;
}

macro_rules! from_value {
    ($($type:ty: $pattern:pat => $converted:expr,)+) => {$(
        impl<'a> FromValue<'a> for $type {
            fn from_value(value: Value<'a>) -> Option<Self> {
                if let $pattern = value { $converted } else { None }
            }
        }
    )+};
}

from_value! {
    i64: Value::Integer(number) => Some(number),
    u32: Value::Integer(number) => number.try_into().ok(),
    u64: Value::Integer(number) => number.try_into().ok(),
    bool: Value::Integer(number) => Some(number != 0),
    Timestamp: Value::Integer(second) => Timestamp::from_second(second).ok(),
    &'a str: Value::Text(text) => Some(text),
    String: Value::Text(text) => Some(text.into()),
    &'a [u8]: Value::Bytes(bytes) => Some(bytes),
    Vec<u8>: Value::Bytes(bytes) => Some(bytes.into()),
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: Value<'a>) -> Option<Self> {
        if value == Value::Null { Some(None) } else { T::from_value(value).map(Some) }
    }
}

macro_rules! into_value {
    ($($type:ty: $name:ident => $converted:expr,)+) => {$(
        impl<'a> From<$type> for Value<'a> {
            fn from($name: $type) -> Self {
                $converted
            }
        }
    )+};
}

into_value! {
    i64: number => Self::Integer(number),
    u32: number => Self::Integer(number.into()),
    usize: number => Self::Integer(number as i64),
    bool: truth => Self::Integer(truth.into()),
    Timestamp: time => Self::Integer(time.as_second()),
    &'a str: text => Self::Text(text),
    &'a String: text => Self::Text(text),
    &'a [u8]: bytes => Self::Bytes(bytes),
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// A query's parameters.
macro_rules! values {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::Value::from($value)),*] };
}
pub(crate) use values;

/// The key of a table's rows, as a type of its own.
macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub i64);

        impl From<$name> for $crate::sql::Value<'_> {
            fn from(id: $name) -> Self {
                Self::Integer(id.0)
            }
        }

        impl $crate::sql::FromValue<'_> for $name {
            fn from_value(value: $crate::sql::Value) -> Option<Self> {
                i64::from_value(value).map(Self)
            }
        }
    };
}
pub(crate) use id_type;
