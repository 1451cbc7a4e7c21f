//! Lets the search index catch up with a large change to the memory folder, leaving the database free between slices.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::Pipeline;
use crate::store;

/// Real time, and not the owner's clock: long enough for a message to make all its visits to the database.
const PAUSE: Duration = Duration::from_millis(15);

impl Pipeline {
    pub(super) async fn keep_index(self: &Arc<Self>) {
        loop {
            if let Err(error) = self.catch_up_index().await {
                tracing::warn!("can't index the memory folder: {error:#}");
            }
            self.world.memory.behind().await;
        }
    }

    pub(super) async fn catch_up_index(self: &Arc<Self>) -> Result<()> {
        while !self.with_db(|pipeline, db| store::jot(db, |db| pipeline.world.memory.refresh(db))).await? {
            tokio::time::sleep(PAUSE).await;
        }
        Ok(())
    }
}
