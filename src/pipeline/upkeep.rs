//! Once a day, backs up the home and then prunes what is old.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chrono::{NaiveDate, TimeDelta};

use super::Pipeline;
use crate::store::{self, pruning};
use crate::upkeep::daily;
use crate::{say, when};

/// Not at the start, which is busy with the backlog.
const LOOK_EVERY: Duration = Duration::from_mins(20);

impl Pipeline {
    pub(super) async fn keep_house(self: &Arc<Self>) {
        let (world, mut pruned_on) = (&self.world, None);
        loop {
            world.clock.sleep(LOOK_EVERY).await;
            let day = when::owner_day(world.clock.now().with_timezone(&world.wording.zone));
            if let Err(error) = self.back_up(day).await {
                tracing::error!("the daily backup failed: {error:#}");
                let markdown = say!(world.wording, "backup-failed", why = format!("{error:#}"));
                self.notify(format!("backup:{day}"), markdown).await;
            }
            if pruned_on.replace(day) != Some(day)
                && let Err(error) = self.prune().await
            {
                tracing::warn!("old messages and files could not be pruned: {error:#}");
            }
        }
    }

    async fn back_up(self: &Arc<Self>, day: NaiveDate) -> Result<()> {
        let pipeline = Arc::clone(self);
        tokio::task::spawn_blocking(move || {
            let (world, config) = (&pipeline.world, &pipeline.world.config);
            daily::back_up(&world.home, &config.source, day, config.upkeep.backups.into(), world.clock.now())
        })
        .await?
    }

    async fn prune(self: &Arc<Self>) -> Result<()> {
        let (home, keep) =
            (self.world.home.clone(), TimeDelta::days(self.world.config.upkeep.keep_days.into()));
        let cutoff = self.world.clock.now() - keep;
        while self.store.with(move |db| store::jot(db, |db| pruning::prune(db, cutoff))).await? {}
        tokio::task::spawn_blocking(move || Ok(daily::discard_old_files(&home, keep.to_std()?)?)).await?
    }
}
