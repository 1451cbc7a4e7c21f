//! The SQLite database: one connection, durable commits, versioned migrations.

pub mod state;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, TransactionBehavior};
use rusqlite_migration::{M, Migrations};

const MIGRATIONS: &[M<'static>] = &[M::up(include_str!("migrations/001_first.sql"))];

#[derive(Debug, Clone)]
pub struct Store(Arc<Mutex<Connection>>);

impl Store {
    /// Blocks. The caller holds the home's lock.
    pub fn open(path: &Path) -> Result<Self> {
        let connection = connect(path).with_context(|| format!("can't open {}", path.display()))?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// Runs `work` off the async threads, with the connection to itself.
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = Arc::clone(&self.0);
        // A panic rolls its transaction back as it unwinds, so a poisoned lock still guards a sound connection.
        tokio::task::spawn_blocking(move || {
            work(&mut connection.lock().unwrap_or_else(PoisonError::into_inner))
        })
        .await?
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

fn connect(path: &Path) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    let version: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version > MIGRATIONS.len() as i64 {
        bail!("it was written by a newer biseo (format {version}). Upgrade biseo; the file is untouched");
    }
    // `fullfsync` is what makes a commit durable on macOS.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;",
    )?;
    connection.set_prepared_statement_cache_capacity(96);
    Migrations::from_slice(MIGRATIONS).to_latest(&mut connection)?;
    Ok(connection)
}
