//! Small named values that outlive a restart, such as a channel's cursor.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Json, change, value};

pub fn get<T: DeserializeOwned>(db: &Connection, name: &str) -> Result<Option<T>> {
    Ok(value(db, "SELECT value FROM state WHERE name = ?", [name])?.map(|Json(value)| value))
}

pub fn set(db: &Connection, name: &str, value: &impl Serialize) -> Result<()> {
    change(db, "INSERT OR REPLACE INTO state (name, value) VALUES (?, ?)", (name, Json(value)))?;
    Ok(())
}
