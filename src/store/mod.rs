//! The SQLite database: one connection, durable commits, versioned migrations.

pub mod chats;
pub mod effects;
pub mod erasing;
mod file;
pub mod inbox;
mod json;
pub mod outbox;
pub mod pruning;
pub mod state;
pub mod tokens;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc;

use anyhow::{Context, Result};
use rand::distr::{Alphanumeric, SampleString};
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row, TransactionBehavior};
use tokio::sync::oneshot;

pub use file::{BEFORE_MIGRATION, TooNew, check, copy, peek};
pub use json::Json;

use crate::config::BACKUPS;

type Job = Box<dyn FnOnce(&mut Connection) + Send>;

/// One thread has the connection, and works in the order asked for. It closes the database once every copy of this is
/// gone, and the runtime waits for that as it shuts down.
#[derive(Debug, Clone)]
pub struct Store(mpsc::Sender<Job>);

impl Store {
    /// Blocks, on a thread of the runtime. The caller holds the home's lock.
    pub fn open(path: &Path) -> Result<Self> {
        let mut connection = file::connect(path, &path.with_file_name(BACKUPS), file::MIGRATIONS)
            .with_context(|| format!("can't open {}", path.display()))?;
        let (store, jobs) = mpsc::channel::<Job>();
        tokio::task::spawn_blocking(move || {
            for job in jobs {
                // A panic rolls its transaction back as it unwinds, and so leaves a sound connection.
                let _ = catch_unwind(AssertUnwindSafe(|| job(&mut connection)));
            }
        });
        Ok(Self(store))
    }

    /// Runs `work` off the async threads, with the connection to itself.
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (done, result) = oneshot::channel();
        let _ = self.0.send(Box::new(move |connection| drop(done.send(work(connection)))));
        result.await.context("biseo's work on the database broke off")?
    }

    /// Runs `work` in one transaction, which is on disk when this returns.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with(|connection| transact(connection, work)).await
    }
}

pub fn transact<T>(connection: &mut Connection, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let result = work(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

/// Commits without waiting for the disk: enough to outlive the process, though not a power cut.
pub fn jot<T>(connection: &mut Connection, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    connection.execute_batch("PRAGMA synchronous = NORMAL")?;
    let result = transact(connection, work);
    connection.execute_batch("PRAGMA synchronous = FULL")?;
    result
}

/// For a key, a token or a file that nothing else may share.
pub fn random_name() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), 16)
}

/// Every row of a query.
pub fn rows<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(db.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
}

/// The first row of a query, if there is one.
pub fn row<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Option<T>> {
    Ok(db.prepare_cached(sql)?.query_row(params, read).optional()?)
}

/// The first column of a query's first row, if there is one and it is not null.
pub fn value<T: FromSql>(db: &Connection, sql: &str, params: impl Params) -> Result<Option<T>> {
    Ok(row(db, sql, params, |row| row.get::<_, Option<T>>(0))?.flatten())
}

/// Runs a statement, and says whether it changed anything.
pub fn change(db: &Connection, sql: &str, params: impl Params) -> Result<bool> {
    Ok(db.prepare_cached(sql)?.execute(params)? > 0)
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn work_outlasts_a_panic_and_its_caller_and_the_database_is_closed_with_the_runtime() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("biseo.db");
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let store = Store::open(&path).unwrap();
            let broken = store.write::<()>(|db| state::set(db, "broken", &1).map(|()| panic!("a bug")));
            assert!(broken.await.is_err());
            store.write(|db| state::set(db, "unawaited", &1)).now_or_never();
        });
        assert!(!folder.path().join("biseo.db-wal").exists());
        let names = rows(&peek(&path).unwrap(), "SELECT name FROM state", [], |row| row.get::<_, String>(0));
        assert_eq!(names.unwrap(), ["unawaited"]);
    }
}
