//! A session is an agent's conversation. An address is where replies go; a chat has a session for each agent.

use std::path::PathBuf;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};

use super::claude;
use crate::chat::{Address, ReplyId, SessionId};
use crate::store::{Json, change, row};

#[derive(Debug, Clone)]
pub struct Session {
    pub id: SessionId,
    pub agent: String,
    /// Claude Code's id for it, once it has been started.
    pub transcript: Option<claude::SessionId>,
    pub turns: u32,
    /// The last reply at its address that it has been shown.
    pub seen: ReplyId,
    pub used_at: DateTime<Utc>,
    pub handed: Option<Handed>,
}

/// What came with a conversation that another agent handed over.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Handed {
    pub history: Option<SessionId>,
    pub model: Option<String>,
    pub folders: Vec<PathBuf>,
}

impl Session {
    /// As the owner and other programs name it.
    pub fn key(&self) -> String {
        format!("agent:{}:{}", self.agent, self.id)
    }
}

/// With an address, it takes over from that chat's earlier session.
pub fn start(
    db: &Connection,
    agent: &str,
    at: Option<&Address>,
    seen: ReplyId,
    now: DateTime<Utc>,
) -> Result<Session> {
    let sql = "INSERT INTO sessions (agent, address, seen, used_at) VALUES (?, ?, ?, ?) RETURNING *";
    row(db, sql, (agent, at.map(Json), seen, now), session)?.context("the session was not stored")
}

pub fn current(db: &Connection, agent: &str, at: &Address) -> Result<Option<Session>> {
    row(
        db,
        "SELECT * FROM sessions WHERE address = ? AND agent = ? ORDER BY id DESC LIMIT 1",
        (Json(at), agent),
        session,
    )
}

/// Whether its chat has gone on to a newer session with the same agent.
pub fn is_over(db: &Connection, id: SessionId) -> Result<bool> {
    let sql = "SELECT 1 FROM sessions old JOIN sessions new USING (address, agent) WHERE old.id = ?1 AND new.id > ?1";
    Ok(row(db, sql, [id], |_| Ok(()))?.is_some())
}

pub fn get(db: &Connection, id: SessionId) -> Result<Session> {
    row(db, "SELECT * FROM sessions WHERE id = ?", [id], session)?.context("the session is gone")
}

pub fn set_transcript(db: &Connection, id: SessionId, transcript: &claude::SessionId) -> Result<()> {
    change(db, "UPDATE sessions SET transcript = ? WHERE id = ?", (transcript.as_str(), id)).map(drop)
}

pub fn hand(db: &Connection, id: SessionId, handed: &Handed) -> Result<()> {
    change(db, "UPDATE sessions SET handed = ? WHERE id = ?", (Json(handed), id)).map(drop)
}

pub fn took_turn(db: &Connection, id: SessionId, seen: ReplyId, now: DateTime<Utc>) -> Result<()> {
    change(db, "UPDATE sessions SET turns = turns + 1, seen = ?, used_at = ? WHERE id = ?", (seen, now, id))
        .map(drop)
}

fn session(row: &Row<'_>) -> rusqlite::Result<Session> {
    Ok(Session {
        id: row.get("id")?,
        agent: row.get("agent")?,
        transcript: row.get::<_, Option<String>>("transcript")?.map(Into::into),
        turns: row.get("turns")?,
        seen: row.get("seen")?,
        used_at: row.get("used_at")?,
        handed: Json::get_optional(row, "handed")?,
    })
}
