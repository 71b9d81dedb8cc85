//! Copies a whole store into an empty one, row for row, so that every id stays what it was.

use crate::error::{Result, StoreError};
use crate::sql::{Connection, Row, Scope, Value};
use crate::{Store, Transaction};

/// Each comes after those that it refers to. Tokens are merged, and browsers sign in again.
const TABLES: [&str; 19] = [
    "projects",
    "commits",
    "configs",
    "series",
    "runs",
    "sample_facts",
    "tiles",
    "artifacts",
    "file_chunks",
    "renames",
    "column_sorts",
    "declared_machines",
    "incidents",
    "issues",
    "sync_points",
    "synced_runs",
    "analysed_lanes",
    "memos",
    "leases",
];
const WITH_IDS: [&str; 5] = ["projects", "commits", "configs", "runs", "artifacts"];
const BATCH_ROWS: usize = 256;
const BATCH_BYTES: usize = 4 << 20;

/// Each table with the number of its rows.
pub type Copied = Vec<(&'static str, u64)>;

impl Store {
    /// Copies every project as it is at one moment. The destination gets all of it or nothing.
    pub fn copy_to(&mut self, destination: &mut Store) -> Result<Copied> {
        let (source, mut target) = (self.read_common()?, destination.writing(Scope::Everything)?);
        if !target.project_names()?.is_empty() {
            return Err(StoreError::NotEmpty);
        }
        let mut copied = Vec::new();
        for table in TABLES {
            copied.push((table, copy_table(source.sql, target.sql, table)?));
        }
        for table in WITH_IDS {
            // The id of a deleted row is never used again.
            let last = source.sql.last_id(table)?;
            if last > 0 {
                target.sql.set_last_id(table, last)?;
            }
        }
        copied.push(("tokens", copy_tokens(&source, &target)?));
        // A server may remember another store that was in this place.
        for name in target.project_names()? {
            target.project = target.find_project(&name)?;
            target.renew_all_stamps()?;
        }
        target.commit()?;
        Ok(copied)
    }
}

fn copy_table(source: &dyn Connection, target: &dyn Connection, table: &str) -> Result<u64> {
    let (mut batch, mut rows) = (Batch::default(), 0);
    source.for_each(&format!("SELECT * FROM {table}"), &[], &mut |row| {
        rows += 1;
        batch.push(row);
        if batch.rows.len() == BATCH_ROWS || batch.bytes > BATCH_BYTES {
            std::mem::take(&mut batch).insert(target, table)?;
        }
        Ok(())
    })?;
    batch.insert(target, table)?;
    if target.first(&format!("SELECT count(*) FROM {table}"), &[], |row| row.get(0))? != Some(rows) {
        return Err(StoreError::Database(format!("the copy of `{table}` has another number of rows")));
    }
    target.update_statistics(table)?;
    Ok(rows)
}

fn copy_tokens(source: &Transaction, target: &Transaction) -> Result<u64> {
    let tokens = source.tokens_by_hash()?;
    for (sha256, token) in &tokens {
        if target.token_with(sha256)?.is_none() {
            target.add_token(token, sha256)?;
        }
    }
    Ok(tokens.len() as u64)
}

enum Kept {
    Plain(Value<'static>),
    Text(String),
    Bytes(Vec<u8>),
}

#[derive(Default)]
struct Batch {
    rows: Vec<Vec<Kept>>,
    bytes: usize,
}

impl Batch {
    fn push(&mut self, row: Row) {
        let keep = |value: &Value| match *value {
            Value::Null => Kept::Plain(Value::Null),
            Value::Integer(number) => Kept::Plain(Value::Integer(number)),
            Value::Text(text) => {
                self.bytes += text.len();
                Kept::Text(text.into())
            }
            Value::Bytes(bytes) => {
                self.bytes += bytes.len();
                Kept::Bytes(bytes.into())
            }
        };
        let row = row.0.iter().map(keep).collect();
        self.rows.push(row);
    }

    fn insert(self, target: &dyn Connection, table: &str) -> Result<()> {
        let Some(width) = self.rows.first().map(Vec::len) else { return Ok(()) };
        let places =
            |row: usize| (1..=width).map(|column| format!("?{}", row * width + column)).collect::<Vec<_>>();
        let rows: Vec<_> = (0..self.rows.len()).map(|row| format!("({})", places(row).join(","))).collect();
        let values = self.rows.iter().flatten().map(|kept| match kept {
            Kept::Plain(value) => *value,
            Kept::Text(text) => Value::Text(text),
            Kept::Bytes(bytes) => Value::Bytes(bytes),
        });
        let statement = format!("INSERT INTO {table} VALUES {}", rows.join(","));
        target.execute(&statement, &values.collect::<Vec<_>>()).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::schema::MIGRATIONS;

    #[test]
    fn no_table_is_forgotten() {
        let definitions = || MIGRATIONS.iter().flat_map(|script| script.split("CREATE TABLE ").skip(1));
        let name = |definition: &'static str| definition.split(' ').next().unwrap();
        let left_out = ["tokens", "sessions", "stamps"];
        let all: BTreeSet<_> = definitions().map(name).collect();
        assert_eq!(all, TABLES.into_iter().chain(left_out).collect());
        let with_ids: BTreeSet<_> = definitions().filter(|it| it.contains("{id}")).map(name).collect();
        assert_eq!(with_ids, WITH_IDS.into_iter().chain(["tokens"]).collect());
    }
}
