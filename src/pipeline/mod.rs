//! The way an event travels: admitted to the inbox, prepared, answered, and delivered from the outbox.
//!
//! Each loop here takes its work from the database, so that starting after a crash is like any other pass.

mod admission;
mod answer;
mod collecting;
mod deafness;
mod delivery;
mod dispatch;
mod effects;
mod hooking;
mod indexing;
mod listening;
mod pairing;
mod progress;
mod reading;
mod reloading;
mod requests;
mod runs;
mod setup;
mod shell;
mod things;
mod ticker;
mod trips;
mod turn;
mod upkeep;
mod web;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, Utc};
use rusqlite::Connection;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

pub use pairing::{CODE_LASTS, Pairing};
pub use shell::{Request, Response};
pub use web::{Answer, Submission};

use crate::actions::{self, World};
use crate::agents;
use crate::channels::Backoff;
use crate::chat::{Channel, Event, EventId, MenuEntry, Offer, Platform, Roster};
use crate::hooks::stop_enforcer;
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
    /// A one-off command handles only its own events, and leaves older ones to the service.
    first_event: EventId,
    last_tick: Mutex<Option<DateTime<Utc>>>,
    /// Marked after each commit that may give a loop something to do.
    changed: watch::Sender<()>,
}

impl Pipeline {
    pub async fn open(world: World, store: Store, channels: Vec<Arc<dyn Channel>>) -> Result<Arc<Self>> {
        let is_service = !channels.is_empty();
        let first_event = if is_service { EventId(0) } else { store.with(|db| inbox::next_id(db)).await? };
        let (roster, menu, pairing, changed, last_tick) = Default::default();
        let pipeline =
            Arc::new(Self { world, roster, menu, pairing, store, channels, first_event, last_tick, changed });
        let begin = |pipeline: &Self, db: &Connection| {
            pipeline.publish_roster(db)?;
            pipeline.reload_files(db)?;
            pipeline.adopt(db, None)
        };
        pipeline.commit(begin).await?;
        pipeline.offer_pairing_if_needed();
        Ok(pipeline)
    }

    /// The whole service. It runs until `stop`, then lets the step in hand finish.
    pub async fn serve(self: &Arc<Self>, offers: mpsc::Receiver<Offer>, stop: &CancellationToken) {
        let waking = async {
            tokio::join!(
                self.admit_all(offers),
                self.keep_time(),
                self.keep_up_with_things(),
                self.find_direct_chats(),
                self.keep_index(),
                self.watch_files(),
                self.keep_house(),
                self.report_deafness()
            )
        };
        tokio::join!(stop.run_until_cancelled(waking), self.work(stop), self.deliver(stop));
    }

    /// Answers events and conducts their runs, which is all that a one-off command needs.
    pub async fn work(self: &Arc<Self>, stop: &CancellationToken) {
        tokio::join!(self.dispatch(stop), stop.run_until_cancelled(self.conduct_runs()));
    }

    /// Whether everything that is due has been handled and delivered, short of waiting for the owner.
    pub async fn is_idle(self: &Arc<Self>) -> Result<bool> {
        self.tick().await?;
        self.read(|pipeline, db| {
            let mut unsent = outbox::pending_addresses(db)?;
            unsent.retain(|address| pipeline.channel(address.platform).is_some());
            let mut asking = HashSet::new();
            let runs = agents::runs::open(db)?;
            for run in &runs {
                asking.extend((!agents::questions::unanswered(db, run.id)?.is_empty()).then_some(run.event));
            }
            Ok(unsent.is_empty()
                && inbox::open(db, EventId(0))?.iter().all(|open| asking.contains(&open.event.id)))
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

    /// Whether an agent is at work, or about to be.
    pub async fn has_runs(self: &Arc<Self>) -> bool {
        self.read(|_, db| agents::runs::open(db)).await.is_ok_and(|open| !open.is_empty())
    }

    /// Says something at the home address, once for each key.
    pub async fn notify(self: &Arc<Self>, key: String, markdown: String) {
        if let Err(error) = self.commit(|pipeline, db| pipeline.raise_notice(db, key, markdown)).await {
            tracing::warn!("a notice for the owner could not be stored: {error:#}");
        }
    }

    async fn load_roster(self: &Arc<Self>) -> Result<()> {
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

    /// Looks again after each commit, until it finds something.
    async fn until<T: Send + 'static>(
        self: &Arc<Self>,
        look: impl Fn(&Connection) -> Result<Option<T>> + Clone + Send + 'static,
    ) -> Result<T> {
        let mut changed = self.changed.subscribe();
        loop {
            let look = look.clone();
            if let Some(found) = self.read(move |_, db| look(db)).await? {
                return Ok(found);
            }
            changed.changed().await?;
        }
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

    /// Ends an event with the reason that it could not be handled, and Retry.
    async fn give_up(self: &Arc<Self>, event: &Event, why: String) {
        let (event, outcome) = (event.clone(), actions::retryable(&self.world.wording, event, why));
        self.insist(move |pipeline, db| {
            stop_enforcer::settle(db, &event, outcome.clone(), None, pipeline.world.clock.now())
        })
        .await;
    }

    async fn wait_out(&self, error: &anyhow::Error, backoff: &mut Backoff) {
        tracing::error!("the database can't be used, so work is waiting: {error:#}");
        self.world.clock.sleep(backoff.failed()).await;
    }
}
