//! The one queue of events: `received → prepared → running → done | failed`.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::{Connection, Row};

use super::{Json, change, row, rows, value};
use crate::chat::{Body, Caller, Event, EventId, Heard};

#[derive(Debug, Clone)]
pub struct NewEvent {
    pub key: String,
    pub caller: Caller,
    pub sent_at: DateTime<Utc>,
    pub body: Body,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    Failed,
    Silent(&'static str),
}

/// None if an event with this key is already there.
pub fn add(db: &Connection, event: &NewEvent, now: DateTime<Utc>) -> Result<Option<EventId>> {
    value(
        db,
        "INSERT INTO inbox (key, address, who, body, sent_at, received_at) VALUES (?, ?, ?, ?, ?, ?)
         ON CONFLICT (key) DO NOTHING RETURNING id",
        (
            &event.key,
            Json(&event.caller.address),
            Json(&event.caller.who),
            Json(&event.body),
            event.sent_at,
            now,
        ),
    )
}

pub fn get(db: &Connection, id: EventId) -> Result<Option<Event>> {
    row(db, "SELECT * FROM inbox WHERE id = ?", [id], event)
}

/// The events that have not ended, oldest first.
pub fn open(db: &Connection) -> Result<Vec<Event>> {
    rows(db, "SELECT * FROM inbox INDEXED BY inbox_open WHERE ended_at IS NULL ORDER BY id", [], event)
}

pub fn count_open(db: &Connection) -> Result<u32> {
    Ok(value(db, "SELECT count(*) FROM inbox WHERE ended_at IS NULL", [])?.unwrap_or_default())
}

/// None while the event is open.
pub fn ended_well(db: &Connection, id: EventId) -> Result<Option<bool>> {
    value(db, "SELECT state = 'done' FROM inbox WHERE id = ? AND ended_at IS NOT NULL", [id])
}

/// Counts an attempt before the work, and returns how many there have been.
pub fn attempt(db: &Connection, id: EventId) -> Result<u32> {
    let sql = "UPDATE inbox SET attempts = attempts + 1, state = 'running' WHERE id = ? RETURNING attempts";
    Ok(value(db, sql, [id])?.unwrap_or_default())
}

/// Takes back an attempt that was cut short through no fault of the event's.
pub fn forgive(db: &Connection, id: EventId) -> Result<()> {
    change(db, "UPDATE inbox SET attempts = max(attempts - 1, 0) WHERE id = ?", [id]).map(drop)
}

pub fn prepared(db: &Connection, id: EventId, heard: &Heard) -> Result<()> {
    change(db, "UPDATE inbox SET heard = ?, state = 'prepared', attempts = 0 WHERE id = ?", (Json(heard), id))
        .map(drop)
}

pub fn routed(db: &Connection, id: EventId, route: &str) -> Result<()> {
    change(db, "UPDATE inbox SET route = ? WHERE id = ?", (route, id)).map(drop)
}

/// The database refuses this unless the event has a reply in the outbox, or a reason for silence.
pub fn end(db: &Connection, id: EventId, ending: Ending, now: DateTime<Utc>) -> Result<()> {
    let (state, silence) = match ending {
        Ending::Done => ("done", None),
        Ending::Failed => ("failed", None),
        Ending::Silent(reason) => ("done", Some(reason)),
    };
    change(
        db,
        "UPDATE inbox SET state = ?, silence = ?, ended_at = ? WHERE id = ?",
        (state, silence, now, id),
    )
    .map(drop)
}

/// Queues a failed event again. False if it had not failed.
pub fn reopen(db: &Connection, id: EventId) -> Result<bool> {
    change(
        db,
        "UPDATE inbox SET state = iif(heard IS NULL, 'received', 'prepared'), attempts = 0, ended_at = NULL
         WHERE id = ? AND state IN ('failed', 'interrupted')",
        [id],
    )
}

fn event(row: &Row<'_>) -> rusqlite::Result<Event> {
    Ok(Event {
        id: row.get("id")?,
        key: row.get("key")?,
        caller: Caller { who: Json::get(row, "who")?, address: Json::get(row, "address")? },
        sent_at: row.get("sent_at")?,
        body: Json::get(row, "body")?,
        heard: Json::get_optional(row, "heard")?,
    })
}
