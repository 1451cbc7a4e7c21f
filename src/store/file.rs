//! The database as a file: opening, migrating, checking and copying it. Each blocks.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

/// How the name of a copy made before a migration starts.
pub const BEFORE_MIGRATION: &str = "before-format-";
pub(super) const MIGRATIONS: &[&str] = &[include_str!("migrations/001_first.sql")];

#[derive(Debug, thiserror::Error)]
#[error("it was written by a newer biseo (format {0}). Upgrade biseo; the file is untouched")]
pub struct TooNew(u32);

pub(super) fn connect(path: &Path, backups: &Path, migrations: &[&str]) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    // Closing would fold the log into a file that is not ours to change.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let (format, latest) = (format(&connection, migrations)?, migrations.len());
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    if (1..latest).contains(&format) {
        fs::create_dir_all(backups)?;
        let new = tempfile::NamedTempFile::new_in(backups)?;
        copy(&connection, new.path()).context("it has to be backed up before it is upgraded")?;
        new.as_file().sync_all()?;
        new.persist(backups.join(format!("{BEFORE_MIGRATION}{latest}.db")))?;
    }
    // `fullfsync` is what makes a commit durable on macOS.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
         PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 8000000;",
    )?;
    connection.set_prepared_statement_cache_capacity(96);
    if format < latest {
        super::transact(&mut connection, |db| {
            migrations[format..].iter().try_for_each(|step| db.execute_batch(step))?;
            Ok(db.pragma_update(None, "user_version", u32::try_from(latest)?)?)
        })?;
    }
    Ok(connection)
}

fn format(db: &Connection, migrations: &[&str]) -> Result<usize> {
    match db.pragma_query_value(None, "user_version", |row| row.get(0))? {
        format if format as usize > migrations.len() => bail!(TooNew(format)),
        format => Ok(format as usize),
    }
}

/// A connection that only reads, and so needs no lock.
pub fn peek(path: &Path) -> Result<Connection> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
        .with_context(|| format!("can't open {}", path.display()))?;
    // All that it can write is a scratch `copy`, which need not wait for the disk.
    db.pragma_update(None, "synchronous", "OFF").map(|()| db).map_err(Into::into)
}

/// Whether this biseo can read all of it.
pub fn check(db: &Connection) -> Result<()> {
    format(db, MIGRATIONS)?;
    let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    ensure!(verdict == "ok", "the database is damaged ({verdict})");
    Ok(())
}

/// One moment of it, however many are writing meanwhile.
pub fn copy(db: &Connection, to: &Path) -> Result<()> {
    db.execute("VACUUM INTO ?", [to.to_str().context("the path isn't UTF-8")?])?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_migration_is_preceded_by_a_copy_and_a_newer_file_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let (path, backups) = (folder.path().join("biseo.db"), folder.path().join("backups"));
        let next = [MIGRATIONS, &["DELETE FROM state"]].concat();
        connect(&path, &backups, MIGRATIONS)
            .unwrap()
            .execute("INSERT INTO state VALUES ('a', '1')", [])
            .unwrap();
        assert!(!backups.exists());

        let upgraded = connect(&path, &backups, &next).unwrap();
        let before = peek(&backups.join(format!("{BEFORE_MIGRATION}{}.db", next.len()))).unwrap();
        let rows = |db: &Connection| {
            db.query_row("SELECT count(*) FROM state", [], |row| row.get::<_, u32>(0)).unwrap()
        };
        assert_eq!((rows(&before), rows(&upgraded)), (1, 0));
        check(&before).unwrap();

        // As after a crash, the newest pages are still in the log.
        upgraded.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
        drop(upgraded);
        let files = || ["biseo.db", "biseo.db-wal"].map(|name| fs::read(folder.path().join(name)).unwrap());
        let untouched = files();
        assert!(connect(&path, &backups, MIGRATIONS).unwrap_err().is::<TooNew>());
        assert!(files() == untouched);
    }
}
