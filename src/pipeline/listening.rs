//! The slow part of preparing a message: its attachments are listened to once, and what was heard is stored.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;

use super::{DISK_BACKOFF, Pipeline};
use crate::chat::{Event, Reply};
use crate::hooks::prompt_enforcer::Listener;
use crate::hooks::stop_enforcer::{self, MOST_ATTEMPTS};
use crate::say;
use crate::store::{self, inbox, outbox};

const TYPING_LASTS: Duration = Duration::from_secs(4);

impl Pipeline {
    /// Leaves the event prepared, or failed with a reply.
    pub(super) async fn listen_to(self: &Arc<Self>, event: &Event) {
        let (id, address, mut backoff) = (event.id, &event.caller.address, DISK_BACKOFF);
        let attempt = loop {
            match self.with_db(move |_, db| store::jot(db, |db| inbox::attempt(db, id))).await {
                Ok(attempt) => break attempt,
                Err(error) => self.wait_out(&error, &mut backoff).await,
            }
        };
        let channel = self.channel(address.platform).map(|channel| &**channel);
        let tell = |reply| self.tell(event, reply).boxed();
        let listener =
            Listener { world: &self.world, channel, folder: &self.attachments, event, tell: &tell };
        let typing = async {
            while let Some(channel) = channel {
                if self.world.voice.is_ready() {
                    channel.typing(address).await;
                }
                self.world.clock.sleep(TYPING_LASTS).await;
            }
            std::future::pending().await
        };
        let heard = if attempt > MOST_ATTEMPTS {
            Err(say!(self.world.wording, "gave-up"))
        } else {
            tokio::select! { heard = listener.listen() => heard, never = typing => never }
        };
        match heard {
            Ok(heard) => {
                self.insist(move |_, db| inbox::prepared(db, id, &heard)).await;
                listener.discard_audio().await;
            }
            Err(why) => {
                let (event, outcome) =
                    (event.clone(), stop_enforcer::failure(&self.world.wording, event, why));
                self.insist(move |pipeline, db| {
                    stop_enforcer::settle(db, &event, outcome.clone(), None, pipeline.world.clock.now())
                })
                .await;
            }
        }
    }

    /// Says something about an event that is still open.
    async fn tell(self: &Arc<Self>, event: &Event, reply: Reply) {
        let (id, address, now) = (event.id, event.caller.address.clone(), self.world.clock.now());
        let placement = stop_enforcer::placement(event, now);
        if let Err(error) =
            self.commit(move |_, db| outbox::add(db, Some(id), &address, &reply, placement, now)).await
        {
            tracing::warn!("could not send word of event {id}: {error:#}");
        }
    }
}
