//! Brings a database's schema up to date.

use crate::Transaction;
use crate::error::{Result, StoreError};
use crate::sql::Connection;

/// A store's format is the number of these that it has run. A released one is never edited.
pub(crate) const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];

/// Runs all the missing migrations or none of them.
pub(crate) fn migrate(sql: &dyn Connection, migrations: &[&str]) -> Result<()> {
    if missing(sql, migrations)?.is_empty() {
        return Ok(());
    }
    sql.begin_writing()?;
    let transaction = Transaction::begun(sql);
    let dialect = sql.dialect();
    // Another command may have run them while this one waited.
    for migration in missing(sql, migrations)? {
        sql.run_script(&migration.replace("{id}", dialect.id).replace("{bytes}", dialect.bytes))?;
    }
    sql.set_schema_version(migrations.len())?;
    transaction.commit()
}

fn missing<'a>(sql: &dyn Connection, migrations: &'a [&'a str]) -> Result<&'a [&'a str]> {
    let found = sql.schema_version()?;
    let missing = usize::try_from(found).ok().and_then(|done| migrations.get(done..));
    missing.ok_or(StoreError::Newer { found, known: migrations.len() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::IfMissing;
    use crate::sqlite::Sqlite;

    const FIRST: &str = "CREATE TABLE notes (id {id}, text TEXT); INSERT INTO notes (text) VALUES ('kept')";
    const SECOND: &str = "ALTER TABLE notes ADD COLUMN data {bytes}";

    fn after_first() -> (tempfile::TempDir, Box<dyn Connection>) {
        let folder = tempfile::tempdir().unwrap();
        let sql = Sqlite::open(&folder.path().join("db"), IfMissing::Create).unwrap();
        migrate(&sql, &[FIRST]).unwrap();
        (folder, Box::new(sql))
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
