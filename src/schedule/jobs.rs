//! When each job is next due, and what becomes of runs that the machine slept through.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use rusqlite::Connection;

use super::Cron;
use crate::chat::{Call, EventId};
use crate::store::{Json, change, row, value};

#[derive(Debug, Clone)]
pub struct Job {
    pub name: String,
    pub cron: Cron,
    /// How late a run may start.
    pub grace: TimeDelta,
    pub call: Call,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Run {
    pub due: DateTime<Utc>,
    /// Why it must not start, if it must not.
    pub skipped: Option<&'static str>,
}

/// Moves a job's due time past `now`. However many runs that passes, they come to one.
pub fn advance(db: &Connection, job: &Job, now: DateTime<Utc>, zone: Tz) -> Result<Option<Run>> {
    let timing = format!("{} {zone}", job.cron);
    let next = job.cron.next_after(now, zone).unwrap_or(DateTime::<Utc>::MAX_UTC);
    let stored: Option<(DateTime<Utc>, bool)> = row(
        db,
        "SELECT due, inbox.id IS NOT NULL AND ended_at IS NULL
         FROM due_times LEFT JOIN inbox ON inbox.id = last_event WHERE job = ? AND timing = ?",
        (&job.name, &timing),
        |row| row.try_into(),
    )?;
    // This also mends a due time that a wrong clock had put in the far future.
    if stored.is_none_or(|(due, _)| due != next) {
        let sql = "INSERT INTO due_times (job, timing, due) VALUES (?1, ?2, ?3)
                   ON CONFLICT (job) DO UPDATE SET timing = ?2, due = ?3";
        change(db, sql, (&job.name, &timing, next))?;
    }
    let Some((due, running)) = stored.filter(|(due, _)| *due <= now) else { return Ok(None) };
    let earliest = due.max(now - job.grace) - TimeDelta::seconds(1);
    Ok(Some(match job.cron.runs_after(earliest, zone).take_while(|at| *at <= now).last() {
        Some(due) => Run { due, skipped: running.then_some("the run before it had not ended") },
        None => Run { due, skipped: Some("it was too late by the time biseo was back") },
    }))
}

pub fn started(db: &Connection, job: &Job, event: EventId) -> Result<()> {
    change(db, "UPDATE due_times SET last_event = ? WHERE job = ?", (event, &job.name)).map(drop)
}

/// Forgets the due times of jobs that are gone or paused, so that they make up no runs if they come back.
pub fn forget_all_but(db: &Connection, jobs: &[Job]) -> Result<()> {
    let names: Vec<&str> = jobs.iter().map(|job| job.name.as_str()).collect();
    change(db, "DELETE FROM due_times WHERE job NOT IN (SELECT value FROM json_each(?))", [Json(names)])
        .map(drop)
}

/// Has the next tick work out this job's due time afresh.
pub fn reconsider(db: &Connection, name: &str) -> Result<()> {
    let sql = "INSERT INTO due_times (job, timing, due) VALUES (?1, '', ?2) ON CONFLICT DO UPDATE SET timing = '', due = ?2";
    change(db, sql, (name, DateTime::UNIX_EPOCH)).map(drop)
}

pub fn soonest(db: &Connection) -> Result<Option<DateTime<Utc>>> {
    value(db, "SELECT min(due) FROM due_times", [])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chat::{Address, Body, Caller, Platform, Who};
    use crate::store::{Store, inbox};

    fn at(time: &str) -> DateTime<Utc> {
        format!("2027-04-{time}:00Z").parse().unwrap()
    }

    async fn with_hourly_job(test: impl FnOnce(&Connection, &Job) + Send + 'static) {
        let call = Call { action: "brief".into(), args: serde_json::json!({}) };
        let job = Job {
            name: "hourly".into(),
            cron: "0 * * * *".parse().unwrap(),
            grace: TimeDelta::minutes(20),
            call,
        };
        let work = move |db: &Connection| {
            assert_eq!(advance(db, &job, at("12T08:30"), Tz::UTC)?, None);
            test(db, &job);
            Ok(())
        };
        Store::open(":memory:".as_ref()).unwrap().write(work).await.unwrap();
    }

    #[tokio::test]
    async fn sleeping_through_three_runs_gives_one_late_run_or_a_skip() {
        with_hourly_job(|db, job| {
            let advance = |time| advance(db, job, at(time), Tz::UTC).unwrap();
            assert_eq!(advance("12T11:10"), Some(Run { due: at("12T11:00"), skipped: None }));
            assert_eq!(advance("12T11:11"), None);
            assert!(advance("12T14:45").unwrap().skipped.is_some());
            assert_eq!(advance("12T15:00"), Some(Run { due: at("12T15:00"), skipped: None }));
        })
        .await;
    }

    #[tokio::test]
    async fn a_job_that_outlasts_its_period_never_overlaps_itself() {
        with_hourly_job(|db, job| {
            let advance = |time| advance(db, job, at(time), Tz::UTC).unwrap().unwrap();
            let now = advance("12T09:00").due;
            let caller = Caller::new(Who::Biseo, Address::local(Platform::Terminal));
            let event = inbox::NewEvent {
                key: "run".into(),
                caller,
                sent_at: now,
                root: None,
                body: Body::Call(job.call.clone()),
            };
            let event = inbox::add(db, &event, now).unwrap().unwrap();
            started(db, job, event).unwrap();
            assert!(advance("12T10:00").skipped.is_some());
            inbox::end(db, event, inbox::Ending::Silent("nothing to say"), now).unwrap();
            assert_eq!(advance("12T11:00").skipped, None);
        })
        .await;
    }

    #[tokio::test]
    async fn a_clock_that_was_once_far_ahead_does_not_stop_the_job() {
        with_hourly_job(|db, job| {
            advance(db, job, at("29T08:30"), Tz::UTC).unwrap();
            assert_eq!(advance(db, job, at("12T08:40"), Tz::UTC).unwrap(), None);
            assert_eq!(soonest(db).unwrap(), Some(at("12T09:00")));
        })
        .await;
    }
}
