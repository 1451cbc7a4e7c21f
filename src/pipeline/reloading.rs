//! Notices edits to the registry and the agents. A broken one keeps the last good version, and the owner is told.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rusqlite::Connection;

use super::Pipeline;
use crate::actions;
use crate::config::Reloading;
use crate::say;

const LOOK_EVERY: Duration = Duration::from_secs(3);

impl Pipeline {
    pub(super) async fn watch_files(self: &Arc<Self>) {
        loop {
            self.world.clock.sleep(LOOK_EVERY).await;
            if let Err(error) = self.read(Self::reload_files).await {
                tracing::warn!("can't tell the owner of a mistake in a file: {error:#}");
            }
        }
    }

    /// Also done before each message, so that it is read by the files as they are now.
    pub(super) fn reload_files(&self, db: &Connection) -> Result<()> {
        if self.reload(db, &self.world.registry)? {
            let menu = actions::menu(&self.world);
            self.menu.send_if_modified(|known| std::mem::replace(known, menu) != *known);
        }
        self.world.brain.iter().try_for_each(|brain| self.reload(db, &brain.staff).map(drop))
    }

    /// Whether it may have a new value.
    fn reload<T>(&self, db: &Connection, file: &Reloading<T>) -> Result<bool> {
        file.refresh().or_else(|mistake| {
            self.raise_mistake(db, &file.version(), &mistake.to_string())?;
            self.changed.send_replace(());
            Ok(true)
        })
    }

    /// For a file that is watched elsewhere. The owner is told once of each `version`.
    pub async fn report_mistake(self: &Arc<Self>, version: String, mistake: String) {
        let _ = self.commit(move |pipeline, db| pipeline.raise_mistake(db, &version, &mistake)).await;
    }

    fn raise_mistake(&self, db: &Connection, version: &str, mistake: &str) -> Result<()> {
        tracing::warn!("{mistake}. The last version that worked is in use");
        self.raise_notice(
            db,
            format!("mistake:{version}"),
            say!(self.world.wording, "file-mistake", mistake = mistake),
        )
    }
}
