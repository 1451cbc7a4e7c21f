//! Small named values that outlive a restart, such as a channel's cursor.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn get<T: DeserializeOwned>(db: &Connection, name: &str) -> Result<Option<T>> {
    let json: Option<String> = db
        .prepare_cached("SELECT value FROM state WHERE name = ?")?
        .query_row([name], |row| row.get(0))
        .optional()?;
    Ok(json.as_deref().map(serde_json::from_str).transpose()?)
}

pub fn set(db: &Connection, name: &str, value: &impl Serialize) -> Result<()> {
    db.prepare_cached("INSERT OR REPLACE INTO state (name, value) VALUES (?, ?)")?
        .execute((name, serde_json::to_string(value)?))?;
    Ok(())
}
