//! The one queue of events: `received → prepared → running → done | failed`.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::{Connection, Row};

use super::{Json, change, row, rows, value};
use crate::chat::{
    Address, Body, Caller, Event, EventId, Heard, Hooked, MessageId, Platform, Receipt, RunId, Sequel,
};

#[derive(Debug, Clone)]
pub struct NewEvent {
    pub key: String,
    pub caller: Caller,
    pub sent_at: DateTime<Utc>,
    pub body: Body,
    pub root: Option<EventId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    Failed,
    Silent(&'static str),
}

/// An event that has not ended.
#[derive(Debug)]
pub struct Open {
    pub event: Event,
    /// For its sequel's run.
    pub waiting: bool,
    /// An attempt at its next step has been counted.
    pub begun: bool,
}

/// How long an event took, and what came of it.
#[derive(Debug)]
pub struct Course {
    pub received_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    pub went_well: bool,
    pub silence: Option<String>,
}

/// None if an event with this key is already there.
pub fn add(db: &Connection, event: &NewEvent, now: DateTime<Utc>) -> Result<Option<EventId>> {
    let NewEvent { key, caller, sent_at, body, root } = event;
    value(
        db,
        "INSERT INTO inbox (key, address, who, grants, depth, bounds, root, body, sent_at, received_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO NOTHING RETURNING id",
        (
            key,
            Json(&caller.address),
            Json(&caller.who),
            Json(&caller.grants),
            caller.depth,
            caller.bounds.as_ref().map(Json),
            root,
            Json(body),
            sent_at,
            now,
        ),
    )
}

pub fn get(db: &Connection, id: EventId) -> Result<Option<Event>> {
    row(db, "SELECT * FROM inbox WHERE id = ?", [id], event)
}

pub fn with_key(db: &Connection, key: &str) -> Result<Option<Event>> {
    row(db, "SELECT * FROM inbox WHERE key = ?", [key], event)
}

/// The newest events before `before` that descend from no other.
pub fn roots(db: &Connection, before: EventId, most: u32) -> Result<Vec<Event>> {
    let sql = "SELECT * FROM inbox NOT INDEXED WHERE id < ? AND root IS NULL ORDER BY id DESC LIMIT ?";
    rows(db, sql, (before, most), event)
}

/// The last few times that biseo itself called an action, with this `name` among its arguments or with none.
pub fn raised(db: &Connection, action: &str, name: Option<&str>, most: u32) -> Result<Vec<Event>> {
    let sql = r#"SELECT * FROM inbox INDEXED BY inbox_raised WHERE who = '"biseo"' AND body ->> '$.call.action' = ?
                 AND body ->> '$.call.args.name' IS ? ORDER BY id DESC LIMIT ?"#;
    rows(db, sql, (action, name, most), event)
}

/// The id that the next event will have at least.
pub fn next_id(db: &Connection) -> Result<EventId> {
    Ok(value(db, "SELECT max(id) + 1 FROM inbox", [])?.unwrap_or(EventId(0)))
}

/// From `first` on, oldest first.
pub fn open(db: &Connection, first: EventId) -> Result<Vec<Open>> {
    let sql = "SELECT * FROM inbox INDEXED BY inbox_open WHERE ended_at IS NULL AND id >= ? ORDER BY id";
    rows(db, sql, [first], |row| {
        Ok(Open { event: event(row)?, waiting: row.get("waiting")?, begun: row.get("attempts")? })
    })
}

pub fn count_open(db: &Connection) -> Result<u32> {
    Ok(value(db, "SELECT count(*) FROM inbox WHERE ended_at IS NULL", [])?.unwrap_or_default())
}

pub fn course(db: &Connection, id: EventId) -> Result<Option<Course>> {
    row(db, "SELECT received_at, ended_at, state = 'done', silence FROM inbox WHERE id = ?", [id], |row| {
        Ok(Course {
            received_at: row.get(0)?,
            ended_at: row.get(1)?,
            went_well: row.get(2)?,
            silence: row.get(3)?,
        })
    })
}

/// An event and all that descend from it, oldest first.
pub fn family(db: &Connection, root: EventId) -> Result<Vec<Event>> {
    rows(db, "SELECT * FROM inbox WHERE id = ?1 OR root = ?1 ORDER BY id", [root], event)
}

/// None while any of the family is open. An agent's failed tool call is its own business.
pub fn family_ended_well(db: &Connection, root: EventId) -> Result<Option<bool>> {
    let sql = "SELECT iif(min(ended_at IS NOT NULL), min(state = 'done' OR who ->> 'run' IS NOT NULL), NULL)
               FROM inbox WHERE id = ?1 OR root = ?1";
    value(db, sql, [root])
}

/// The newest message at an address before `before`: the one with this id, if one is given.
pub fn last_message(
    db: &Connection,
    at: &Address,
    before: EventId,
    id: Option<&MessageId>,
) -> Result<Option<Event>> {
    let sql = "SELECT * FROM inbox NOT INDEXED WHERE id < ? AND address = ? AND body -> 'message' IS NOT NULL
               AND (?3 IS NULL OR body ->> '$.message.id' = ?3) AND coalesce(receipt ->> '$.actions[0]', '') != 'why'
               ORDER BY id DESC LIMIT 1";
    row(db, sql, (before, Json(at), id.map(MessageId::as_str)), event)
}

/// Counts an attempt before the work, and returns how many there have been. None if the event has ended.
pub fn attempt(db: &Connection, id: EventId) -> Result<Option<u32>> {
    let sql = "UPDATE inbox SET attempts = attempts + 1, state = 'running'
               WHERE id = ? AND ended_at IS NULL RETURNING attempts";
    value(db, sql, [id])
}

/// Takes back an attempt that was cut short through no fault of the event's.
pub fn forgive(db: &Connection, id: EventId) -> Result<()> {
    change(db, "UPDATE inbox SET attempts = max(attempts - 1, 0) WHERE id = ?", [id]).map(drop)
}

pub fn prepared(db: &Connection, id: EventId, heard: &Heard) -> Result<()> {
    let sql = "UPDATE inbox SET heard = ?, state = iif(ended_at IS NULL, 'prepared', state), attempts = 0 WHERE id = ?";
    change(db, sql, (Json(heard), id)).map(drop)
}

pub fn hooked(db: &Connection, id: EventId, hooked: &Hooked) -> Result<()> {
    change(db, "UPDATE inbox SET hooked = ?, attempts = 0 WHERE id = ?", (Json(hooked), id)).map(drop)
}

pub fn keep_receipt(db: &Connection, id: EventId, receipt: &Receipt) -> Result<()> {
    change(db, "UPDATE inbox SET receipt = ? WHERE id = ?", (Json(receipt), id)).map(drop)
}

pub fn wait(db: &Connection, id: EventId, sequel: &Sequel) -> Result<()> {
    let sql = "UPDATE inbox SET sequel = ?, waiting = 1, state = 'running', attempts = 0 WHERE id = ?";
    change(db, sql, (Json(sequel), id)).map(drop)
}

pub fn wake(db: &Connection, id: EventId) -> Result<()> {
    change(db, "UPDATE inbox SET waiting = 0 WHERE id = ?", [id]).map(drop)
}

/// Wakes whatever waits for a run: its own event, a parent's `yield`, or the results of its children.
pub fn wake_for(db: &Connection, run: RunId) -> Result<()> {
    let sql =
        "UPDATE inbox INDEXED BY inbox_open SET waiting = 0 WHERE ended_at IS NULL AND sequel ->> 'run' = ?";
    change(db, sql, [run]).map(drop)
}

/// The database refuses this unless the event has a reply in the outbox, or a reason for silence.
pub fn end(db: &Connection, id: EventId, ending: Ending, now: DateTime<Utc>) -> Result<()> {
    let (state, silence) = match ending {
        Ending::Done => ("done", None),
        Ending::Failed => ("failed", None),
        Ending::Silent(reason) => ("done", Some(reason)),
    };
    let sql = "UPDATE inbox SET state = ?, silence = ?, ended_at = ? WHERE id = ?";
    change(db, sql, (state, silence, now, id)).map(drop)
}

/// Queues a copy of an event, with what was heard in it, as part of `root`'s family.
pub fn try_again(db: &Connection, earlier: &Event, root: EventId, now: DateTime<Utc>) -> Result<()> {
    let Event { caller, sent_at, body, .. } = earlier.clone();
    let copy =
        NewEvent { key: format!("{}#{root}", earlier.first_key()), caller, sent_at, body, root: Some(root) };
    match (add(db, &copy, now)?, &earlier.heard) {
        (Some(id), Some(heard)) => prepared(db, id, heard),
        _ => Ok(()),
    }
}

/// Sends the answers that a caller on `from` is no longer there to collect to `to`: one family's, or all.
pub fn redirect(db: &Connection, root: Option<EventId>, from: Platform, to: &Address) -> Result<()> {
    let sql = "UPDATE inbox SET address = ?1 WHERE ended_at IS NULL AND address -> 'platform' = ?2
               AND (?3 IS NULL OR coalesce(root, id) = ?3)";
    change(db, sql, (Json(to), Json(from), root)).map(drop)
}

fn event(row: &Row<'_>) -> rusqlite::Result<Event> {
    let id = row.get("id")?;
    Ok(Event {
        id,
        key: row.get("key")?,
        caller: Caller {
            who: Json::get(row, "who")?,
            address: Json::get(row, "address")?,
            grants: Json::get(row, "grants")?,
            depth: row.get("depth")?,
            bounds: Json::get_optional(row, "bounds")?,
        },
        sent_at: row.get("sent_at")?,
        body: Json::get(row, "body")?,
        heard: Json::get_optional(row, "heard")?,
        hooked: Json::get_optional(row, "hooked")?,
        root: row.get::<_, Option<EventId>>("root")?.unwrap_or(id),
        sequel: Json::get_optional(row, "sequel")?,
        receipt: Json::get_optional(row, "receipt")?.unwrap_or_default(),
    })
}
