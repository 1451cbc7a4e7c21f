//! What a run asks the owner. A question is answered once; expiry and a restart mean no.

use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::chat::{QuestionId, RunId};
use crate::store::{Json, change, rows, value};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Once,
    Always,
    Deny,
    Words(String),
    Lapsed,
}

pub fn ask(db: &Connection, run: RunId) -> Result<QuestionId> {
    change(db, "INSERT INTO questions (run) VALUES (?)", [run])?;
    Ok(QuestionId(db.last_insert_rowid()))
}

/// False if it had been answered already.
pub fn answer(db: &Connection, id: QuestionId, verdict: &Verdict) -> Result<bool> {
    change(db, "UPDATE questions SET verdict = ? WHERE id = ? AND verdict IS NULL", (Json(verdict), id))
}

pub fn verdict(db: &Connection, id: QuestionId) -> Result<Option<Verdict>> {
    Ok(value(db, "SELECT verdict FROM questions WHERE id = ?", [id])?.map(|Json(verdict)| verdict))
}

pub fn unanswered(db: &Connection, run: RunId) -> Result<Vec<QuestionId>> {
    rows(db, "SELECT id FROM questions WHERE run = ? AND verdict IS NULL", [run], |row| row.get(0))
}

pub fn always_allow(db: &Connection, folder: &Path, rule: &str) -> Result<()> {
    change(db, "INSERT OR IGNORE INTO allowances VALUES (?, ?)", (folder.to_string_lossy(), rule)).map(drop)
}

pub fn stop_allowing(db: &Connection, folder: &Path, rule: &str) -> Result<()> {
    change(db, "DELETE FROM allowances WHERE folder = ? AND rule = ?", (folder.to_string_lossy(), rule))
        .map(drop)
}

pub fn allowed(db: &Connection, folder: &Path) -> Result<Vec<String>> {
    rows(
        db,
        "SELECT rule FROM allowances WHERE folder = ? ORDER BY rule",
        [folder.to_string_lossy()],
        |row| row.get(0),
    )
}
