//! Turns due times into events: the routines, and reminders.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::Connection;

use super::{DISK_BACKOFF, Pipeline};
use crate::actions::{Action, Ring};
use crate::chat::{Address, Platform};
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
        let mut next = DateTime::<Utc>::MAX_UTC;
        // With nobody to tell, a reminder waits.
        if reach.home().is_some() {
            for mut task in tasks::ringing(db, now)? {
                task.ring(now, zone);
                tasks::save(db, &task)?;
                let (key, to) = (
                    format!("ring:{}:{now}", task.id),
                    reach.or_home(&task.address).unwrap_or(&task.address),
                );
                self.raise(db, key, to, Ring { task: task.id }.call())?;
            }
            next = tasks::next_ring(db)?.unwrap_or(next);
        }
        for job in &self.world.routines {
            if let Some(run) = schedule::advance(db, job, now, zone)? {
                let (key, call) = (
                    format!("job:{}:{}", job.name, run.due),
                    job.call.clone().with("due", run.due.to_rfc3339()),
                );
                let event =
                    self.raise(db, key, reach.home().unwrap_or(&Address::local(Platform::Cli)), call)?;
                match (event, run.skipped.or(reach.home().is_none().then_some("nobody has paired yet"))) {
                    (Some(event), None) => schedule::started(db, job, event)?,
                    (Some(event), Some(reason)) => {
                        tracing::info!(
                            "skipped {}, due at {}: {reason}",
                            job.name,
                            run.due.with_timezone(&zone)
                        );
                        inbox::end(db, event, Ending::Silent(reason), now)?;
                    }
                    (None, _) => {}
                }
            }
            next = next.min(schedule::next_due(db, job)?.unwrap_or(next));
        }
        Ok(next)
    }
}
