//! What a task and its to-do last agreed on, and the write that is on its way.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::todo::Field;
use crate::chat::TaskId;
use crate::store::{Json, change, rows, value};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// The marker of a to-do that biseo adds, or the id of one that it found.
    pub name: String,
    pub task: Option<TaskId>,
    /// None until an added to-do has been read back.
    pub todo: Option<String>,
    /// The title, the date and the state.
    pub fields: [Agreed; 3],
    /// Biseo only mirrors it, so the task goes when the to-do stops being current.
    pub visiting: bool,
    pub added_twice: bool,
    /// Of the write that is not yet confirmed.
    pub tries: u32,
    pub sent_at: Option<DateTime<Utc>>,
    pub changed_at: DateTime<Utc>,
}

/// Each side is compared with its own past, since neither can hold exactly what the other does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agreed {
    pub here: Field,
    pub there: Field,
    /// Stored before it is sent, so that its arrival is never taken for the owner's edit.
    pub sent: Option<Field>,
}

impl Link {
    pub fn new(name: String, here: [Field; 3], now: DateTime<Utc>) -> Self {
        Self {
            name,
            task: None,
            todo: None,
            fields: here.map(|here| Agreed { there: here.clone(), here, sent: None }),
            visiting: false,
            added_twice: false,
            tries: 0,
            sent_at: None,
            changed_at: now,
        }
    }

    /// Whether the last write was sent less than `span` ago.
    pub fn sent_within(&self, span: TimeDelta, now: DateTime<Utc>) -> bool {
        self.sent_at.is_some_and(|at| (TimeDelta::zero()..span).contains(&(now - at)))
    }

    /// A write gets a minute to arrive, and each further try twice as long, up to about half an hour.
    pub fn is_waiting(&self, now: DateTime<Utc>) -> bool {
        self.tries > 0 && self.sent_within(TimeDelta::minutes(1 << (self.tries - 1).min(5)), now)
    }
}

pub fn all(db: &Connection) -> Result<Vec<Link>> {
    rows(db, "SELECT link FROM things_links ORDER BY name", [], |row| Json::get(row, "link"))
}

pub fn save(db: &Connection, link: &Link) -> Result<()> {
    change(db, "INSERT OR REPLACE INTO things_links (name, link) VALUES (?, ?)", (&link.name, Json(link)))
        .map(drop)
}

pub fn forget(db: &Connection, name: &str) -> Result<()> {
    change(db, "DELETE FROM things_links WHERE name = ?", [name]).map(drop)
}

/// Rises with every change to any task.
pub fn task_edits(db: &Connection) -> Result<i64> {
    Ok(value(db, "SELECT count FROM task_edits", [])?.unwrap_or_default())
}
