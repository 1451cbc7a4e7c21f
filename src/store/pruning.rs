//! Lets go of old events. The schema's cascades take their replies, runs and questions along.

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::Connection;

use super::change;

/// Small enough that no message waits noticeably for one batch.
const BATCH: u32 = 100;
/// Changes and dumps carry no date. This many is years of use.
const MOST_UNDOABLE: u32 = 10_000;

/// Deletes some of the families that were all over before `cutoff`. False once none is left.
pub fn prune(db: &Connection, cutoff: DateTime<Utc>) -> Result<bool> {
    let families = "DELETE FROM inbox WHERE id IN (
        SELECT id FROM inbox head NOT INDEXED WHERE root IS NULL AND ended_at < ?1 AND NOT EXISTS (
            SELECT 1 FROM inbox member WHERE (member.id = head.id OR member.root = head.id)
            AND (ended_at IS NULL OR ended_at >= ?1 OR EXISTS (SELECT 1 FROM effects WHERE event = member.id)))
        ORDER BY id LIMIT ?2)";
    if change(db, families, (cutoff, BATCH))? {
        return Ok(true);
    }
    change(db, "DELETE FROM outbox WHERE event IS NULL AND created_at < ?", [cutoff])?;
    let sessions = "DELETE FROM sessions WHERE address IS NULL AND used_at < ?
                    AND NOT EXISTS (SELECT 1 FROM runs WHERE session = sessions.id)";
    change(db, sessions, [cutoff])?;
    for table in ["changes", "dumps"] {
        change(
            db,
            &format!("DELETE FROM {table} WHERE id <= (SELECT max(id) FROM {table}) - ?"),
            [MOST_UNDOABLE],
        )?;
    }
    Ok(false)
}
