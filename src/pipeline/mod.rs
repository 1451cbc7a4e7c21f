//! The way an event travels: admitted to the inbox, prepared, answered, and delivered from the outbox.
//!
//! Each loop here takes its work from the database, so that starting after a crash is like any other pass.

mod admission;
mod answer;
mod delivery;
mod dispatch;
mod effects;
mod listening;
mod pairing;
mod shell;
mod ticker;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rusqlite::Connection;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

pub use pairing::{CODE_LASTS, Pairing};
pub use shell::{Request, Response};

use crate::actions::World;
use crate::channels::Backoff;
use crate::chat::{Channel, MenuEntry, Offer, Platform, Roster};
use crate::store::{self, Store, inbox, outbox};

/// Between tries at something that the disk refused.
const DISK_BACKOFF: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(30));

pub struct Pipeline {
    pub world: World,
    pub roster: watch::Sender<Roster>,
    pub menu: watch::Sender<Vec<MenuEntry>>,
    pub pairing: watch::Sender<Option<Pairing>>,
    store: Store,
    channels: Vec<Arc<dyn Channel>>,
    attachments: PathBuf,
    /// Marked after each commit that may give a loop something to do.
    changed: watch::Sender<()>,
}

impl Pipeline {
    pub fn new(
        world: World,
        store: Store,
        channels: Vec<Arc<dyn Channel>>,
        attachments: PathBuf,
    ) -> Arc<Self> {
        let (roster, menu, pairing, changed) = Default::default();
        Arc::new(Self { world, roster, menu, pairing, store, channels, attachments, changed })
    }

    /// Runs until `stop`, then lets the step in hand finish.
    pub async fn run(self: &Arc<Self>, offers: mpsc::Receiver<Offer>, stop: &CancellationToken) {
        tokio::join!(
            stop.run_until_cancelled(self.admit_all(offers)),
            stop.run_until_cancelled(self.keep_time()),
            stop.run_until_cancelled(self.find_direct_chats()),
            self.dispatch(stop),
            self.deliver(stop),
        );
    }

    /// Whether everything that is due has been handled, and everything that can be delivered has been.
    pub async fn is_idle(self: &Arc<Self>) -> Result<bool> {
        self.tick().await?;
        self.read(|pipeline, db| {
            let mut unsent = outbox::pending_addresses(db)?;
            unsent.retain(|address| pipeline.channel(address.platform).is_some());
            Ok(unsent.is_empty() && inbox::count_open(db)? == 0)
        })
        .await
    }

    pub async fn until_idle(self: &Arc<Self>) -> Result<()> {
        let mut changed = self.changed.subscribe();
        while !self.is_idle().await? {
            changed.changed().await?;
        }
        Ok(())
    }

    pub async fn load_roster(self: &Arc<Self>) -> Result<()> {
        self.read(Self::publish_roster).await
    }

    pub fn channel(&self, platform: Platform) -> Option<&Arc<dyn Channel>> {
        self.channels.iter().find(|channel| channel.platform() == platform)
    }

    fn publish_roster(&self, db: &Connection) -> Result<()> {
        let roster = self.world.roster(db)?;
        self.roster.send_if_modified(|known| std::mem::replace(known, roster) != *known);
        Ok(())
    }

    async fn with_db<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let pipeline = Arc::clone(self);
        self.store.with(move |db| work(&pipeline, db)).await
    }

    async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with_db(|pipeline, db| work(pipeline, db)).await
    }

    /// One durable transaction, after which the loops look again.
    async fn commit<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let result = self.with_db(|pipeline, db| store::transact(db, |db| work(pipeline, db))).await?;
        self.changed.send_replace(());
        Ok(result)
    }

    /// Records work that must not be done twice, however long the disk stays full.
    async fn insist(
        self: &Arc<Self>,
        work: impl Fn(&Self, &Connection) -> Result<()> + Clone + Send + 'static,
    ) {
        let mut backoff = DISK_BACKOFF;
        while let Err(error) = self.commit(work.clone()).await {
            self.wait_out(&error, &mut backoff).await;
        }
    }

    async fn wait_out(&self, error: &anyhow::Error, backoff: &mut Backoff) {
        tracing::error!("the database can't be used, so work is waiting: {error:#}");
        self.world.clock.sleep(backoff.failed()).await;
    }
}
