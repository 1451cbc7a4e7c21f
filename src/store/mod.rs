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

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use rand::distr::{Alphanumeric, SampleString};
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row, TransactionBehavior};
use tokio::runtime::{Builder, Handle, Runtime};

pub use file::{BEFORE_MIGRATION, TooNew, check, copy, peek};
pub use json::Json;

use crate::config::BACKUPS;

#[derive(Debug, Clone)]
pub struct Store {
    connection: Arc<Mutex<Connection>>,
    thread: Arc<Thread>,
}

/// One thread does all the work, in the order asked for, so that a long chore in many steps holds nobody up.
#[derive(Debug)]
struct Thread {
    handle: Handle,
    runtime: Option<Runtime>,
}

impl Drop for Thread {
    /// A runtime that is simply dropped blocks, which async code may not.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Store {
    /// Blocks. The caller holds the home's lock.
    pub fn open(path: &Path) -> Result<Self> {
        let connection = file::connect(path, &path.with_file_name(BACKUPS), file::MIGRATIONS)
            .with_context(|| format!("can't open {}", path.display()))?;
        let runtime = Builder::new_current_thread().max_blocking_threads(1).thread_name("sqlite").build()?;
        let thread = Thread { handle: runtime.handle().clone(), runtime: Some(runtime) };
        Ok(Self { connection: Arc::new(Mutex::new(connection)), thread: Arc::new(thread) })
    }

    /// Runs `work` off the async threads, with the connection to itself.
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = Arc::clone(&self.connection);
        // A panic rolls its transaction back as it unwinds, so a poisoned lock still guards a sound connection.
        let locked = move || work(&mut connection.lock().unwrap_or_else(PoisonError::into_inner));
        self.thread.handle.spawn_blocking(locked).await?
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
