//! Work outside the database that an event has committed to. It is done at least once, in order.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Json, change, rows, value};
use crate::chat::EventId;

#[derive(Debug)]
pub struct Effect<T> {
    pub id: i64,
    pub event: EventId,
    pub work: T,
    /// Whether the owner has been told that it is held up.
    pub reported: bool,
}

pub fn add(db: &Connection, event: EventId, work: &impl Serialize) -> Result<()> {
    change(db, "INSERT INTO effects (event, effect) VALUES (?, ?)", (event, Json(work))).map(drop)
}

pub fn pending<T: DeserializeOwned>(db: &Connection) -> Result<Vec<Effect<T>>> {
    rows(db, "SELECT * FROM effects ORDER BY id", [], |row| {
        let (id, event, reported) = (row.get("id")?, row.get("event")?, row.get("reported")?);
        Ok(Effect { id, event, work: Json::get(row, "effect")?, reported })
    })
}

pub fn pending_for(db: &Connection, event: EventId) -> Result<bool> {
    Ok(value::<i64>(db, "SELECT 1 FROM effects WHERE event = ?", [event])?.is_some())
}

pub fn count(db: &Connection) -> Result<u32> {
    Ok(value(db, "SELECT count(*) FROM effects", [])?.unwrap_or_default())
}

pub fn done(db: &Connection, id: i64) -> Result<()> {
    change(db, "DELETE FROM effects WHERE id = ?", [id]).map(drop)
}

pub fn reported(db: &Connection, event: EventId) -> Result<()> {
    change(db, "UPDATE effects SET reported = 1 WHERE event = ?", [event]).map(drop)
}
