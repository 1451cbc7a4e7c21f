//! Which one thing, if any, is worth asking about now: something promised to a person, or awaited from one.

use std::collections::HashMap;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Timelike, Utc};
use chrono_tz::Tz;
use rusqlite::Connection;

use crate::chat::TaskId;
use crate::config::Routines;
use crate::store::{Json, change, rows};
use crate::tasks::Task;
use crate::when::{self, Due};

const AWAITING: &str = include_str!("../../config/words/awaiting.txt");
/// How long a follow-up with no date is left alone.
const PATIENCE_DAYS: i64 = 3;
const BETWEEN_NUDGES: TimeDelta = TimeDelta::hours(3);
/// What is due today was in the brief, and gets the morning.
const AFTERNOON: u32 = 14;
/// The waits between them double, from two days.
const MOST_IGNORED: u32 = 4;

/// The nudges that a task has had since it was last given a date.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Nudged {
    count: u32,
    last: DateTime<Utc>,
    due: Option<Due>,
}

pub fn is_awaited(task: &Task) -> bool {
    let title = task.title.to_lowercase();
    AWAITING.lines().filter(|cue| !cue.starts_with('#')).any(|cue| title.contains(cue))
}

/// Which day of waiting this is, for a follow-up with no date that has waited long enough to mention.
pub fn days_waiting(task: &Task, now: DateTime<Utc>, zone: Tz) -> Option<i64> {
    let days = (when::owner_day(now.with_timezone(&zone))
        - when::owner_day(task.created_at.with_timezone(&zone)))
    .num_days()
        + 1;
    (task.due.is_none()
        && task.quiet.is_none()
        && (is_awaited(task) || task.person.is_some())
        && days >= PATIENCE_DAYS)
        .then_some(days)
}

/// `open` is in the order of urgency.
pub fn choose<'a>(
    open: &'a [Task],
    history: &HashMap<TaskId, Nudged>,
    now: DateTime<Tz>,
    limits: &Routines,
) -> Option<&'a Task> {
    let (zone, today, instant) = (now.timezone(), when::owner_day(now), now.to_utc());
    let ignored = |task: &Task| history.get(&task.id).filter(|nudged| nudged.due == task.due);
    let is_today = |nudged: &&Nudged| when::owner_day(nudged.last.with_timezone(&zone)) == today;
    let must_wait = limits.quiet_hours.contains(now.time())
        || history.values().filter(is_today).count() >= limits.max_nudges as usize
        || history.values().any(|nudged| instant - nudged.last < BETWEEN_NUDGES)
        || open
            .iter()
            .filter(|task| task.quiet.is_none())
            .filter_map(ignored)
            .any(|nudged| is_today(&nudged));
    let is_due = |task: &Task| match task.due {
        None => days_waiting(task, instant, zone).is_some(),
        Some(Due::Day(day)) => {
            day < today || (day == today && (now.hour() >= AFTERNOON || task.postponed > 0))
        }
        // It has rung.
        Some(Due::At(at)) => at.with_timezone(&zone).date_naive() < today,
    };
    let has_rested = |nudged: &Nudged| {
        let days = (today - when::owner_day(nudged.last.with_timezone(&zone))).num_days();
        nudged.count < MOST_IGNORED && days >= 1 << nudged.count
    };
    let is_follow_up = |task: &Task| {
        (task.person.is_some() || is_awaited(task)) && task.quiet.is_none() && task.ring_at.is_none()
    };
    open.iter()
        .find(|task| !must_wait && is_follow_up(task) && is_due(task) && ignored(task).is_none_or(has_rested))
}

pub fn history(db: &Connection) -> Result<HashMap<TaskId, Nudged>> {
    let read = |row: &rusqlite::Row<'_>| {
        Ok((
            row.get("task")?,
            Nudged { count: row.get("count")?, last: row.get("last")?, due: Json::get(row, "due")? },
        ))
    };
    Ok(rows(db, "SELECT * FROM nudges", [], read)?.into_iter().collect())
}

pub fn record(db: &Connection, task: &Task, now: DateTime<Utc>) -> Result<()> {
    change(
        db,
        "DELETE FROM nudges WHERE last < ? AND task NOT IN (SELECT id FROM tasks WHERE state = 'open')",
        [now - TimeDelta::days(2)],
    )?;
    let sql = "INSERT INTO nudges VALUES (?1, 1, ?2, ?3)
               ON CONFLICT DO UPDATE SET count = iif(due = ?3, count + 1, 1), last = ?2, due = ?3";
    change(db, sql, (task.id, now, Json(task.due))).map(drop)
}

#[cfg(test)]
mod tests {
    use chrono::TimeZone;

    use super::*;
    use crate::chat::{Address, Platform};

    /// When each nudge comes, over five weeks of looking every hour. `answers` closes a task once it is nudged.
    fn nudged_at(titles: &[&str], answers: bool) -> Vec<String> {
        let start = Tz::Asia__Seoul.with_ymd_and_hms(2027, 4, 1, 9, 10, 0).unwrap();
        let task = |(id, title): (i64, &&str)| Task {
            id: TaskId(id),
            ..Task::new(
                &crate::sorting::task(title, start),
                Address::local(Platform::Terminal),
                start.to_utc(),
            )
        };
        let (mut open, mut history, mut times) =
            ((1..).zip(titles).map(task).collect::<Vec<_>>(), HashMap::<_, Nudged>::new(), Vec::new());
        for now in (0..24 * 35).map(|hours| start + TimeDelta::hours(hours)) {
            if let Some(Task { id, due, .. }) = choose(&open, &history, now, &Routines::default()).cloned() {
                history.insert(
                    id,
                    Nudged {
                        count: history.get(&id).map_or(1, |nudged| nudged.count + 1),
                        last: now.to_utc(),
                        due,
                    },
                );
                open.retain(|task| !answers || task.id != id);
                times.push(now.format("%m-%d %H").to_string());
            }
        }
        times
    }

    #[test]
    fn an_ignored_nudge_backs_off_and_then_stops() {
        assert_eq!(
            nudged_at(&["hear back from the bank", "buy milk"], false),
            ["04-03 07", "04-05 07", "04-09 07", "04-17 07"]
        );
    }

    #[test]
    fn answered_nudges_keep_their_distance_and_the_daily_cap() {
        let titles = ["hear back from A", "hear back from B", "hear back from C"];
        assert_eq!(nudged_at(&titles, true), ["04-03 07", "04-03 10", "04-04 07"]);
    }
}
