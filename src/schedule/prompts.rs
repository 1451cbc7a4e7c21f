//! The jobs that the owner adds: a prompt for an agent, on a schedule.

use anyhow::Result;
use rusqlite::{Connection, Row};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::chat::Caller;
use crate::store::{Json, change, row, rows, value};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PromptJob {
    pub name: String,
    pub cron: String,
    pub prompt: String,
    pub session: JobSession,
    /// The route or agent that runs it, if not the main agent.
    pub to: Option<String>,
    /// It runs with no more than its creator had, and reports where it was asked for.
    pub creator: Caller,
    /// Its result waits for the next brief, and is a section of it.
    pub in_brief: bool,
    pub paused: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum JobSession {
    /// Starts blank
    #[default]
    Isolated,
    /// Runs on a fork of the chat's conversation
    Main,
    /// Calls no model: the prompt is left as a note for the chat's next turn
    Note,
}

pub fn save(db: &Connection, job: &PromptJob) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO prompt_jobs (name, job) VALUES (?, ?)";
    change(db, sql, (&job.name, Json(job))).map(drop)
}

pub fn remove(db: &Connection, name: &str) -> Result<()> {
    change(db, "DELETE FROM prompt_jobs WHERE name = ?", [name]).map(drop)
}

pub fn get(db: &Connection, name: &str) -> Result<Option<PromptJob>> {
    row(db, "SELECT * FROM prompt_jobs WHERE name = ?", [name], job)
}

pub fn all(db: &Connection) -> Result<Vec<PromptJob>> {
    rows(db, "SELECT * FROM prompt_jobs ORDER BY name", [], job)
}

/// Returns how many runs in a row have now failed.
pub fn count_run(db: &Connection, name: &str, failed: bool) -> Result<u32> {
    let sql = "UPDATE prompt_jobs SET failures = iif(?, failures + 1, 0) WHERE name = ? RETURNING failures";
    Ok(value(db, sql, (failed, name))?.unwrap_or_default())
}

fn job(row: &Row<'_>) -> rusqlite::Result<PromptJob> {
    Json::get(row, "job")
}
