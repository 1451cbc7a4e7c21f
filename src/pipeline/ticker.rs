//! Turns due times into events: the routines, and reminders.

use std::sync::{Arc, PoisonError};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Connection;

use super::{DISK_BACKOFF, Pipeline};
use crate::actions::{self, Action, Back, Ring};
use crate::chat::{Address, Platform};
use crate::schedule::{Job, Run};
use crate::store::inbox::{self, Ending};
use crate::store::state;
use crate::when::Due;
use crate::{schedule, store, tasks};

/// When biseo was last known to be running, to within a heartbeat.
const ALIVE: &str = "alive";
const HEARTBEAT: TimeDelta = TimeDelta::minutes(5);
/// Later than this, it was not just a slow moment.
const LATE: TimeDelta = TimeDelta::minutes(15);

impl Pipeline {
    pub(super) async fn keep_time(self: &Arc<Self>) {
        let (mut changed, mut backoff) = (self.changed.subscribe(), DISK_BACKOFF);
        loop {
            changed.mark_unchanged();
            match self.tick().await {
                Ok(next) => {
                    backoff.reset();
                    tokio::select! { _ = changed.changed() => {}, () = self.world.clock.sleep_until(next) => {} }
                }
                Err(error) => self.wait_out(&error, &mut backoff).await,
            }
        }
    }

    /// Queues what is due, and returns when something next will be.
    pub(super) async fn tick(self: &Arc<Self>) -> Result<DateTime<Utc>> {
        self.consult_things_before_ringing().await?;
        self.with_db(|pipeline, db| {
            let before = db.total_changes();
            let (now, mut last) = (
                pipeline.world.clock.now(),
                pipeline.last_tick.lock().unwrap_or_else(PoisonError::into_inner),
            );
            // At the start, and when the clock has gone back, no stored due time is taken on trust.
            let in_doubt = last.is_none_or(|last| now < last);
            let next = store::transact(db, |db| pipeline.queue_due(db, now, in_doubt))?;
            *last = Some(now);
            if db.total_changes() != before {
                pipeline.changed.send_replace(());
            }
            Ok(next)
        })
        .await
    }

    fn queue_due(&self, db: &Connection, now: DateTime<Utc>, in_doubt: bool) -> Result<DateTime<Utc>> {
        let (zone, reach) = (self.world.wording.zone, self.world.reach(db)?);
        let (mut back, mut due) = (Back::default(), Vec::new());
        let alive: Option<DateTime<Utc>> = state::get(db, ALIVE)?;
        if alive.is_none_or(|alive| (now - alive).abs() >= HEARTBEAT) {
            state::set(db, ALIVE, &now)?;
        }
        back.since = alive.filter(|alive| now - *alive > LATE);
        // With nobody to tell, a reminder waits.
        let home = reach.home();
        for mut task in if home.is_some() { tasks::ringing(db, now)? } else { Vec::new() } {
            task.ring(now, zone);
            tasks::save(db, &task)?;
            let to = reach.or_home(&task.address).unwrap_or(&task.address);
            // One that was only just read out of the backlog rings by itself, and says that it is late.
            let missed = back.since.is_some() && matches!(task.due, Some(Due::At(at)) if now - at > LATE);
            if missed && Some(to) == home {
                back.missed.push(task.id);
            } else {
                self.raise(db, format!("ring:{}:{now}", task.id), to, Ring { task: task.id }.call())?;
            }
        }
        if in_doubt || schedule::soonest(db)?.is_some_and(|due| due <= now) {
            due = self.due_jobs(db, now)?;
        }
        for (job, _, run) in due.iter().filter(|(.., run)| now - run.due > LATE) {
            back.note(&job.name, run.skipped.is_some());
        }
        if let Some(home) = home.filter(|_| back.is_worth_saying()) {
            self.raise(db, format!("back:{now}"), home, back.call())?;
        }
        for (job, address, run) in due {
            self.queue_job(db, &job, run, reach.or_home(&address), now)?;
        }
        let next = [schedule::soonest(db)?, tasks::next_ring(db)?.filter(|_| home.is_some())];
        Ok(next.into_iter().flatten().fold(now + HEARTBEAT, DateTime::min))
    }

    fn due_jobs(&self, db: &Connection, now: DateTime<Utc>) -> Result<Vec<(Job, Address, Run)>> {
        let routines = actions::routine_jobs(db, &self.world)?
            .into_iter()
            .map(|job| (job, Address::local(Platform::Cli)));
        let (jobs, addresses): (Vec<_>, Vec<_>) = routines.chain(actions::prompt_jobs(db)?).unzip();
        schedule::forget_all_but(db, &jobs)?;
        let mut due = Vec::new();
        for (job, address) in jobs.into_iter().zip(addresses) {
            due.extend(
                schedule::advance(db, &job, now, self.world.wording.zone)?.map(|run| (job, address, run)),
            );
        }
        Ok(due)
    }

    fn queue_job(
        &self,
        db: &Connection,
        job: &Job,
        run: Run,
        to: Option<&Address>,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let (key, call) =
            (format!("job:{}:{}", job.name, run.due), job.call.clone().with("due", run.due.to_rfc3339()));
        let Some(event) = self.raise(db, key, to.unwrap_or(&Address::local(Platform::Cli)), call)? else {
            return Ok(());
        };
        match run.skipped.or(to.is_none().then_some("nobody has paired yet")) {
            None => schedule::started(db, job, event),
            Some(reason) => {
                tracing::info!(
                    "skipped {}, due at {}: {reason}",
                    job.name,
                    run.due.with_timezone(&self.world.wording.zone)
                );
                inbox::end(db, event, Ending::Silent(reason), now)
            }
        }
    }
}
