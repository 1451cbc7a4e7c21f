//! Turns due times into events: the routines, and reminders.

use std::sync::{Arc, PoisonError};

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::Connection;

use super::{DISK_BACKOFF, Pipeline};
use crate::actions::{self, Action, Ring};
use crate::chat::{Address, Platform};
use crate::store::chats::Reach;
use crate::store::inbox::{self, Ending};
use crate::{schedule, store, tasks};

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
            let next = store::transact(db, |db| pipeline.queue_due(db))?;
            if db.total_changes() != before {
                pipeline.changed.send_replace(());
            }
            Ok(next)
        })
        .await
    }

    fn queue_due(&self, db: &Connection) -> Result<DateTime<Utc>> {
        let (now, zone, reach) = (self.world.clock.now(), self.world.wording.zone, self.world.reach(db)?);
        // With nobody to tell, a reminder waits.
        let can_ring = reach.home().is_some();
        for mut task in if can_ring { tasks::ringing(db, now)? } else { Vec::new() } {
            task.ring(now, zone);
            tasks::save(db, &task)?;
            let to = reach.or_home(&task.address).unwrap_or(&task.address);
            self.raise(db, format!("ring:{}:{now}", task.id), to, Ring { task: task.id }.call())?;
        }
        // At the start, and when the clock has gone back, no stored due time is taken on trust.
        let last_tick = self.last_tick.lock().unwrap_or_else(PoisonError::into_inner).replace(now);
        if last_tick.is_none_or(|last| now < last) || schedule::soonest(db)?.is_some_and(|due| due <= now) {
            self.queue_jobs(db, &reach, now)?;
        }
        let next = [schedule::soonest(db)?, tasks::next_ring(db)?.filter(|_| can_ring)];
        Ok(next.into_iter().flatten().min().unwrap_or(DateTime::<Utc>::MAX_UTC))
    }

    fn queue_jobs(&self, db: &Connection, reach: &Reach, now: DateTime<Utc>) -> Result<()> {
        let (zone, nowhere) = (self.world.wording.zone, Address::local(Platform::Cli));
        let routines = self.world.routines.iter().map(|job| (job.clone(), nowhere.clone()));
        let (jobs, addresses): (Vec<_>, Vec<_>) = routines.chain(actions::prompt_jobs(db)?).unzip();
        schedule::forget_all_but(db, &jobs)?;
        for (job, address) in jobs.iter().zip(&addresses) {
            let Some(run) = schedule::advance(db, job, now, zone)? else { continue };
            let (key, call) =
                (format!("job:{}:{}", job.name, run.due), job.call.clone().with("due", run.due.to_rfc3339()));
            let to = reach.or_home(address);
            let Some(event) = self.raise(db, key, to.unwrap_or(&nowhere), call)? else { continue };
            match run.skipped.or(to.is_none().then_some("nobody has paired yet")) {
                None => schedule::started(db, job, event)?,
                Some(reason) => {
                    tracing::info!("skipped {}, due at {}: {reason}", job.name, run.due.with_timezone(&zone));
                    inbox::end(db, event, Ending::Silent(reason), now)?;
                }
            }
        }
        Ok(())
    }
}
