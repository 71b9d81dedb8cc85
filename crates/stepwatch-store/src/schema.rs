//! Brings a database's schema up to date.
//!
//! No migration crate is used, since these run on our own thin layer, with one text for both databases.

use crate::Transaction;
use crate::error::{Result, StoreError};
use crate::sql::{Connection, Scope};

/// A store's format is the number of these that it has run. A released one is never edited.
pub(crate) const MIGRATIONS: &[&str] =
    &[include_str!("migrations/1.sql"), include_str!("migrations/2.sql"), include_str!("migrations/3.sql")];

/// Runs all the missing migrations or none of them.
pub(crate) fn migrate(sql: &dyn Connection, migrations: &[&str]) -> Result<()> {
    if missing(sql, migrations)?.is_empty() {
        return Ok(());
    }
    let transaction = Transaction::writing(sql, Scope::Everything)?;
    let dialect = sql.dialect();
    // Another command may have run them while this one waited.
    let missing = missing(sql, migrations)?;
    if missing.len() == migrations.len() {
        sql.start_schema()?;
    }
    for migration in missing {
        let migration = migration.replace("TEXT", dialect.text);
        sql.run_script(&migration.replace("{id}", dialect.id).replace("{bytes}", dialect.bytes))?;
    }
    sql.set_schema_version(migrations.len())?;
    transaction.commit()
}

pub(crate) fn missing<'a>(sql: &dyn Connection, migrations: &'a [&'a str]) -> Result<&'a [&'a str]> {
    let found = sql.schema_version()?;
    let missing = usize::try_from(found).ok().and_then(|done| migrations.get(done..));
    missing.ok_or(StoreError::Newer { found, known: migrations.len() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::IfMissing;

    const FIRST: &str = "CREATE TABLE notes (id {id}, text TEXT); INSERT INTO notes (text) VALUES ('kept')";
    const SECOND: &str = "ALTER TABLE notes ADD COLUMN data {bytes}";

    /// In PostgreSQL, where `scripts/postgres.py` runs the tests.
    fn after_first() -> (tempfile::TempDir, Box<dyn Connection>) {
        let folder = tempfile::tempdir().unwrap();
        let in_postgres =
            |url| format!("{url}&schema={}", folder.path().file_name().unwrap().display()).into();
        let location = std::env::var("STEPWATCH_TEST_POSTGRES").map_or(folder.path().join("db"), in_postgres);
        let sql = crate::connect(&location, IfMissing::Create, crate::Limits::COMMAND.wait).unwrap();
        migrate(&*sql, &[FIRST]).unwrap();
        (folder, sql)
    }

    #[test]
    fn only_the_missing_migrations_run_and_rows_survive_them() {
        let (_folder, sql) = after_first();
        migrate(&*sql, &[FIRST, SECOND]).unwrap();
        let texts = sql.all("SELECT text FROM notes WHERE data IS NULL", &[], |row| row.get::<String>(0));
        assert_eq!((texts.unwrap(), sql.schema_version().unwrap()), (vec!["kept".to_owned()], 2));
    }

    #[test]
    fn a_failed_migration_undoes_those_before_it() {
        let (_folder, sql) = after_first();
        assert!(migrate(&*sql, &[FIRST, SECOND, "nonsense"]).is_err());
        assert_eq!(sql.schema_version().unwrap(), 1);
        assert!(sql.run_script("SELECT data FROM notes").is_err());
    }

    #[test]
    fn a_newer_store_is_refused() {
        let (_folder, sql) = after_first();
        assert!(matches!(migrate(&*sql, &[]), Err(StoreError::Newer { found: 1, known: 0 })));
    }
}
