//! Every call of a model is a run: queued, started and ended here, with what it cost.

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};

use super::claude::Usage;
use super::{Errand, Findings, Halt, Said};
use crate::chat::{EventId, RunId, SessionId};
use crate::store::{Json, change, inbox, row, rows};

#[derive(Debug, Clone)]
pub struct Run {
    pub id: RunId,
    /// The event that waits for it.
    pub event: EventId,
    pub session: SessionId,
    pub parent: Option<RunId>,
    pub errand: Errand,
    pub attempts: u32,
    pub used_tool: bool,
    pub stopping: bool,
    pub report: Option<Report>,
    /// Its parent has been given its envelope.
    pub collected: bool,
    /// None until it has ended.
    pub result: Option<Result<Said, Halt>>,
    pub model: Option<String>,
    pub tokens: (u32, u32),
    pub cost: f64,
    pub queued_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub ended_at: Option<DateTime<Utc>>,
}

impl Run {
    /// In each line that is logged about it. The time tells it from a run with this id in a restored database.
    pub fn correlation_id(&self) -> String {
        format!("run-{}-{:x}", self.id, self.queued_at.timestamp())
    }
}

/// What a run has told biseo about its own result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    NothingNew,
    Findings(Findings),
}

pub fn add(
    db: &Connection,
    event: EventId,
    session: SessionId,
    parent: Option<RunId>,
    errand: &Errand,
    now: DateTime<Utc>,
) -> Result<RunId> {
    let sql = "INSERT INTO runs (event, session, parent, errand, queued_at) VALUES (?, ?, ?, ?, ?)";
    change(db, sql, (event, session, parent, Json(errand), now))?;
    Ok(RunId(db.last_insert_rowid()))
}

pub fn get(db: &Connection, id: RunId) -> Result<Run> {
    row(db, "SELECT * FROM runs WHERE id = ?", [id], run)?.with_context(|| format!("there is no run {id}"))
}

/// Those that have not ended, oldest first.
pub fn open(db: &Connection) -> Result<Vec<Run>> {
    rows(db, "SELECT * FROM runs INDEXED BY runs_open WHERE ended_at IS NULL ORDER BY id", [], run)
}

pub fn of_event(db: &Connection, event: EventId) -> Result<Vec<Run>> {
    rows(db, "SELECT * FROM runs WHERE event = ? ORDER BY id", [event], run)
}

pub fn last_ended(db: &Connection) -> Result<Option<Run>> {
    row(db, "SELECT * FROM runs WHERE ended_at IS NOT NULL ORDER BY ended_at DESC, id DESC LIMIT 1", [], run)
}

/// A turn that was answered.
#[derive(Debug, Clone)]
pub struct Exchange {
    pub asked: String,
    pub answered: String,
}

/// The last few of a session, oldest first.
pub fn exchanges(db: &Connection, session: SessionId, most: u32) -> Result<Vec<Exchange>> {
    let sql = "SELECT asked, answered FROM (
                   SELECT id, errand ->> 'prompt' AS asked, result ->> '$.Ok.text' AS answered FROM runs
                   WHERE session = ? AND answered != '' ORDER BY id DESC LIMIT ?) ORDER BY id";
    rows(db, sql, (session, most), |row| Ok(Exchange { asked: row.get(0)?, answered: row.get(1)? }))
}

/// Gives another session the turns that have ended, from `first` on.
pub fn carry_over(db: &Connection, first: &Run, to: SessionId) -> Result<()> {
    let sql = "UPDATE runs SET session = ? WHERE session = ? AND id >= ? AND ended_at IS NOT NULL";
    change(db, sql, (to, first.session, first.id)).map(drop)
}

/// Newest first.
pub fn of_agent(db: &Connection, agent: &str, most: u32) -> Result<Vec<Run>> {
    rows(db, "SELECT * FROM runs WHERE errand ->> 'agent' = ? ORDER BY id DESC LIMIT ?", (agent, most), run)
}

pub fn last_of_session(db: &Connection, session: SessionId) -> Result<Option<Run>> {
    row(db, "SELECT * FROM runs WHERE session = ? ORDER BY id DESC LIMIT 1", [session], run)
}

/// The children whose envelopes a run has yet to be given.
pub fn uncollected(db: &Connection, parent: RunId) -> Result<Vec<Run>> {
    let sql =
        "SELECT * FROM runs WHERE parent = ? AND errand ->> 'kind' = 'child' AND NOT collected ORDER BY id";
    rows(db, sql, [parent], run)
}

pub fn collect(db: &Connection, id: RunId) -> Result<()> {
    change(db, "UPDATE runs SET collected = 1 WHERE id = ?", [id]).map(drop)
}

/// Asks all of an agent's runs to stop, with what they led to.
pub fn stop_agent(db: &Connection, agent: &str) -> Result<Vec<RunId>> {
    let mut stopped = Vec::new();
    for run in open(db)?.iter().filter(|run| run.errand.agent == agent) {
        stopped.extend(stop(db, run.id, true)?.iter().map(|run| run.id));
    }
    Ok(stopped)
}

pub fn begin(db: &Connection, id: RunId, now: DateTime<Utc>) -> Result<()> {
    change(db, "UPDATE runs SET attempts = attempts + 1, started_at = ? WHERE id = ?", (now, id)).map(drop)
}

pub fn used_tool(db: &Connection, id: RunId) -> Result<()> {
    change(db, "UPDATE runs SET used_tool = 1 WHERE id = ?", [id]).map(drop)
}

pub fn report(db: &Connection, id: RunId, report: &Report) -> Result<()> {
    change(db, "UPDATE runs SET report = ? WHERE id = ?", (Json(report), id)).map(drop)
}

/// Asks a run to stop, and with `and_below` all that it led to. Returns those that had not ended.
pub fn stop(db: &Connection, id: RunId, and_below: bool) -> Result<Vec<Run>> {
    let sql = "WITH RECURSIVE tree (id) AS (SELECT ? UNION SELECT runs.id FROM runs JOIN tree ON parent = tree.id WHERE ?)
               UPDATE runs SET stopping = 1 WHERE id IN tree AND ended_at IS NULL AND NOT stopping RETURNING *";
    rows(db, sql, (id, and_below), run)
}

/// Ends a run, and wakes the event that waits for it.
pub fn end(
    db: &Connection,
    run: &Run,
    result: &Result<Said, Halt>,
    usage: &Usage,
    now: DateTime<Utc>,
) -> Result<()> {
    let count = |tokens: u64| u32::try_from(tokens).unwrap_or(u32::MAX);
    let (input, output) =
        (count(usage.input_tokens.saturating_add(usage.cached_tokens)), count(usage.output_tokens));
    change(
        db,
        "UPDATE runs SET result = ?, model = nullif(?, ''), input_tokens = ?, output_tokens = ?, cost = ?, ended_at = ?
         WHERE id = ?",
        (Json(result), &usage.model, input, output, usage.cost_usd, now, run.id),
    )?;
    // A `yield` of its own that is still waiting has nobody left to answer.
    wake_from_yield(db, run.id)?;
    inbox::wake_for(db, run.id)
}

pub fn wake_from_yield(db: &Connection, parent: RunId) -> Result<()> {
    let sql = "UPDATE inbox INDEXED BY inbox_open SET waiting = 0
               WHERE ended_at IS NULL AND who ->> 'run' = ? AND sequel ->> '$.call.action' = 'yield'";
    change(db, sql, [parent]).map(drop)
}

/// Dollars since a time: in all, and on unattended work.
pub fn spent_since(db: &Connection, since: DateTime<Utc>) -> Result<(f64, f64)> {
    let sql = "SELECT total(cost), total(cost) FILTER (WHERE errand ->> 'unattended') FROM runs WHERE ended_at >= ?";
    Ok(row(db, sql, [since], |row| row.try_into())?.unwrap_or_default())
}

/// Dollars within a span, for each agent or project.
pub fn spent_by_agent(db: &Connection, span: std::ops::Range<DateTime<Utc>>) -> Result<Vec<(String, f64)>> {
    let sql = "SELECT coalesce(errand ->> '$.project.route', errand ->> 'agent'), total(cost) FROM runs
               WHERE ended_at >= ? AND ended_at < ? AND cost > 0 GROUP BY 1";
    rows(db, sql, (span.start, span.end), |row| row.try_into())
}

fn run(row: &Row<'_>) -> rusqlite::Result<Run> {
    Ok(Run {
        id: row.get("id")?,
        event: row.get("event")?,
        session: row.get("session")?,
        parent: row.get("parent")?,
        errand: Json::get(row, "errand")?,
        attempts: row.get("attempts")?,
        used_tool: row.get("used_tool")?,
        stopping: row.get("stopping")?,
        report: Json::get_optional(row, "report")?,
        collected: row.get("collected")?,
        result: Json::get_optional(row, "result")?,
        model: row.get("model")?,
        tokens: (row.get("input_tokens")?, row.get("output_tokens")?),
        cost: row.get("cost")?,
        queued_at: row.get("queued_at")?,
        started_at: row.get("started_at")?,
        ended_at: row.get("ended_at")?,
    })
}
