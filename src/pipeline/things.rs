//! Syncs with Things after each change to a task and once a minute, and tells the owner of each trouble once.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::TimeDelta;
use rusqlite::Connection;

use super::{DISK_BACKOFF, Pipeline};
use crate::actions::{Action, Notice};
use crate::store::{self, state};
use crate::tasks;
use crate::tasks::things::{Trouble, task_edits};

const TOLD: &str = "things.told";
const LONGEST_RING_DELAY: Duration = Duration::from_secs(5);

impl Pipeline {
    pub(super) async fn keep_up_with_things(self: &Arc<Self>) {
        let mut backoff = DISK_BACKOFF;
        while self.world.things.is_some() {
            match self.sync_and_wait().await {
                Ok(()) => backoff.reset(),
                Err(error) => self.wait_out(&error, &mut backoff).await,
            }
        }
    }

    async fn sync_and_wait(self: &Arc<Self>) -> Result<()> {
        let (began, seen) = (self.world.clock.now(), self.read(|_, db| task_edits(db)).await?);
        let pause = TimeDelta::seconds(if self.sync_things().await? { 2 } else { 60 });
        tokio::select! {
            () = self.world.clock.sleep_until(began + pause) => Ok(()),
            edited = self.until(move |db| Ok((task_edits(db)? != seen).then_some(()))) => edited,
        }
    }

    /// One round, and whether another should follow soon.
    pub async fn sync_things(self: &Arc<Self>) -> Result<bool> {
        let Some(things) = &self.world.things else { return Ok(false) };
        things.sync(|troubles| self.commit(move |pipeline, db| pipeline.tell_once(db, troubles))).await
    }

    /// A reminder may have been ticked off within the last minute, or while the machine slept.
    pub(super) async fn consult_things_before_ringing(self: &Arc<Self>) -> Result<()> {
        let Some(things) = &self.world.things else { return Ok(()) };
        let next = self.read(|_, db| tasks::next_ring(db)).await?;
        if next.is_some_and(|at| at <= self.world.clock.now()) {
            things.pull(LONGEST_RING_DELAY).await;
        }
        Ok(())
    }

    /// A trouble is told again only if it has gone away in between.
    fn tell_once(&self, db: &Connection, troubles: Vec<Trouble>) -> Result<()> {
        let reach = self.world.reach(db)?;
        let Some(home) = reach.home() else { return Ok(()) };
        let before: Vec<Trouble> = state::get(db, TOLD)?.unwrap_or_default();
        let mut told = before.clone();
        // While Things can't be read, nothing is known of the other troubles.
        if !troubles.iter().any(Trouble::is_stale) {
            told.retain(|old| troubles.iter().any(|trouble| trouble.is_like(old)));
        }
        for trouble in troubles {
            if !told.iter().any(|old| old.is_like(&trouble)) {
                let notice = Notice { markdown: trouble.explain(&self.world.wording) };
                self.raise(db, format!("things:{}", store::random_name()), home, notice.call())?;
                told.push(trouble);
            }
        }
        if told == before { Ok(()) } else { state::set(db, TOLD, &told) }
    }
}
