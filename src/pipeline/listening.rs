//! The slow part of preparing a message: its attachments are listened to once, and what was heard is stored.

use std::sync::Arc;

use anyhow::Result;
use futures_util::FutureExt;
use rusqlite::Connection;
use tokio::sync::watch;

use super::Pipeline;
use crate::chat::{Event, Reply, Who};
use crate::hooks::prompt_enforcer::Listener;
use crate::hooks::stop_enforcer;
use crate::store::{inbox, outbox};
use crate::{actions, say, voice};

impl Pipeline {
    /// Leaves the event prepared, or failed with a reply.
    pub(super) async fn listen_to(self: Arc<Self>, event: Event) {
        let (id, event, address) = (event.id, &event, &event.caller.address);
        let names = match event.caller.who {
            // A name that the recogniser is primed with can turn up in what it hears.
            Who::Guest(_) => Vec::new(),
            _ => self.read(Self::known_names).await.unwrap_or_default(),
        };
        let (shown, (progress, mut so_far)) =
            (self.show_progress(address), watch::channel(voice::Heard::default()));
        let tell = |reply| {
            shown.send_modify(|shown| shown.paused = true);
            self.tell(event, reply).boxed()
        };
        let channel = self.channel(address.platform).map(|channel| &**channel);
        let listener = Listener { world: &self.world, channel, event, names, progress, tell: &tell };
        let count_minutes = async {
            while so_far.changed().await.is_ok() {
                let voice::Heard { seconds, total_seconds } = *so_far.borrow();
                let (done, total) =
                    ((seconds / 60.0) as u32, (total_seconds.unwrap_or_default() / 60.0).ceil() as u32);
                if done > 0 {
                    shown.send_modify(|shown| {
                        shown.preview = say!(self.world.wording, "listening", done = done, total = total)
                    });
                }
            }
            std::future::pending().await
        };
        let heard = tokio::select! { heard = listener.listen() => heard, never = count_minutes => never };
        match heard {
            Ok(heard) => {
                self.insist(move |_, db| inbox::prepared(db, id, &heard)).await;
                listener.discard_audio().await;
            }
            Err(why) => self.give_up(event, why).await,
        }
    }

    /// What the recogniser is primed with, the likeliest first.
    fn known_names(&self, db: &Connection) -> Result<Vec<String>> {
        let mut names = actions::corrected_names(db)?;
        let routes = self.world.registry.get();
        let projects = routes.routes().iter().map(|route| route.label().to_owned()).take(6);
        for name in projects.chain(self.world.memory.people()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        Ok(names)
    }

    /// Says something about an event that is still open.
    async fn tell(self: &Arc<Self>, event: &Event, reply: Reply) {
        let (event, now) = (event.clone(), self.world.clock.now());
        let add = move |_: &Self, db: &Connection| {
            outbox::add(
                db,
                Some(event.id),
                &event.caller.address,
                &reply,
                stop_enforcer::placement(db, &event, now)?,
                now,
            )
        };
        if let Err(error) = self.commit(add).await {
            tracing::warn!("could not send word of a wait: {error:#}");
        }
    }
}
