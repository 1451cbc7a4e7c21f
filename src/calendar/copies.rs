//! The last that was seen of each calendar: it stands in during an outage, and says what an id refers to.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Connection;

use super::{Event, EventRef};
use crate::store::{Json, change, rows, value};
use crate::when::Span;

const KEPT: TimeDelta = TimeDelta::days(30);

/// Replaces all that is known of a calendar within a window.
pub fn save(
    db: &Connection,
    calendar: &str,
    window: Span,
    events: &[Event],
    now: DateTime<Utc>,
) -> Result<()> {
    let scope = (calendar, window.start, window.end, now - KEPT);
    let sql = "DELETE FROM calendar_events
               WHERE calendar = ?1 AND starts < ?3 AND (ends > ?2 OR starts >= ?2) OR seen_at < ?4";
    change(db, sql, scope)?;
    change(
        db,
        "DELETE FROM calendar_copies WHERE calendar = ?1 AND starts >= ?2 AND ends <= ?3 OR seen_at < ?4",
        scope,
    )?;
    change(db, "INSERT INTO calendar_copies VALUES (?, ?, ?, ?)", (calendar, window.start, window.end, now))?;
    events.iter().try_for_each(|event| put(db, event, now))
}

pub fn put(db: &Connection, event: &Event, now: DateTime<Utc>) -> Result<()> {
    let row = (&event.id.0, &event.calendar, event.start, event.end, Json(event), now);
    change(db, "INSERT OR REPLACE INTO calendar_events VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
}

pub fn remove(db: &Connection, id: &EventRef) -> Result<()> {
    change(db, "DELETE FROM calendar_events WHERE id = ?", [&id.0]).map(drop)
}

/// An event that has been listed, as it was then.
pub fn known(db: &Connection, id: &EventRef) -> Result<Option<Event>> {
    Ok(value(db, "SELECT event FROM calendar_events WHERE id = ?", [&id.0])?.map(|Json(event)| event))
}

/// A window's events and how old they are, if all of the window has been seen.
pub fn read(db: &Connection, calendar: &str, window: Span) -> Result<Option<(DateTime<Utc>, Vec<Event>)>> {
    let scope = (calendar, window.start, window.end);
    let sql = "SELECT max(seen_at) FROM calendar_copies WHERE calendar = ? AND starts <= ? AND ends >= ?";
    let Some(seen_at) = value(db, sql, scope)? else { return Ok(None) };
    let sql = "SELECT event FROM calendar_events WHERE calendar = ?1 AND starts < ?3 AND (ends > ?2 OR starts >= ?2)";
    Ok(Some((seen_at, rows(db, sql, scope, |row| Json::get(row, "event"))?)))
}
