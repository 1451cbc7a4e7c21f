//! The tasks table.

use std::ops::Range;

use anyhow::Result;
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use rusqlite::{Connection, Row};

use super::{State, Task};
use crate::chat::TaskId;
use crate::store::{Json, change, row, rows, value};

pub fn add(db: &Connection, task: Task) -> Result<Task> {
    write(db, None, &task)?;
    Ok(Task { id: TaskId(db.last_insert_rowid()), ..task })
}

pub fn save(db: &Connection, task: &Task) -> Result<()> {
    write(db, Some(task.id), task)
}

pub fn remove(db: &Connection, id: TaskId) -> Result<()> {
    change(db, "DELETE FROM tasks WHERE id = ?", [id]).map(drop)
}

pub fn get(db: &Connection, id: TaskId) -> Result<Option<Task>> {
    row(db, "SELECT * FROM tasks WHERE id = ?", [id], task)
}

/// The soonest first, and within a day those with a time; then those with no date, oldest first.
pub fn open(db: &Connection, zone: Tz) -> Result<Vec<Task>> {
    let mut open = rows(db, "SELECT * FROM tasks WHERE state = 'open' ORDER BY id", [], task)?;
    open.sort_by_cached_key(|task| {
        let time = task.due.and_then(|due| due.time(zone));
        (task.due.is_none(), task.due_date(zone), time.is_none(), time)
    });
    Ok(open)
}

pub fn done_between(db: &Connection, span: &Range<DateTime<Utc>>) -> Result<Vec<Task>> {
    let sql =
        "SELECT * FROM tasks WHERE state = 'done' AND closed_at >= ? AND closed_at < ? ORDER BY closed_at";
    rows(db, sql, (span.start, span.end), task)
}

pub fn count_added(db: &Connection, span: &Range<DateTime<Utc>>) -> Result<u32> {
    let sql = "SELECT count(*) FROM tasks WHERE created_at >= ? AND created_at < ?";
    Ok(value(db, sql, (span.start, span.end))?.unwrap_or_default())
}

pub fn ringing(db: &Connection, now: DateTime<Utc>) -> Result<Vec<Task>> {
    rows(db, "SELECT * FROM tasks WHERE state = 'open' AND ring_at <= ? ORDER BY ring_at", [now], task)
}

pub fn next_ring(db: &Connection) -> Result<Option<DateTime<Utc>>> {
    value(db, "SELECT min(ring_at) FROM tasks WHERE state = 'open' AND ring_at IS NOT NULL", [])
}

fn write(db: &Connection, id: Option<TaskId>, task: &Task) -> Result<()> {
    let state = match task.state {
        State::Open => "open",
        State::Done => "done",
        State::Dropped => "dropped",
    };
    let Task {
        title, person, due, ring_at, reminder, repeat, postponed, address, created_at, closed_at, ..
    } = task;
    change(
        db,
        "INSERT OR REPLACE INTO tasks
         (id, title, person, due, ring_at, reminder, repeat, state, postponed, quiet, address, created_at, closed_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            id,
            title,
            person,
            due.map(Json),
            ring_at,
            reminder,
            repeat,
            state,
            postponed, task.quiet.map(Json), Json(address),
            created_at,
            closed_at,
        ),
    )
    .map(drop)
}

fn task(row: &Row<'_>) -> rusqlite::Result<Task> {
    Ok(Task {
        id: row.get("id")?,
        title: row.get("title")?,
        person: row.get("person")?,
        due: Json::get_optional(row, "due")?,
        ring_at: row.get("ring_at")?,
        reminder: row.get("reminder")?,
        repeat: row.get("repeat")?,
        state: match row.get_ref("state")?.as_str()? {
            "done" => State::Done,
            "dropped" => State::Dropped,
            _ => State::Open,
        },
        postponed: row.get("postponed")?,
        quiet: Json::get_optional(row, "quiet")?,
        address: Json::get(row, "address")?,
        created_at: row.get("created_at")?,
        closed_at: row.get("closed_at")?,
    })
}
