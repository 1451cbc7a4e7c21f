//! Decides what runs now. Events are answered oldest first. A voice note holds up what follows it in its own
//! chat, except for buttons and self-contained commands, which wait for nothing.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use chrono::TimeDelta;
use tokio::task::{self, JoinSet};
use tokio_util::sync::CancellationToken;

use super::{DISK_BACKOFF, Pipeline};
use crate::actions::Takes;
use crate::chat::{Address, Body, Event, EventId};
use crate::hooks::prompt_enforcer::must_listen;
use crate::routing::{self, Typed};
use crate::store::inbox;

/// A command older than this was sent while biseo was away, and keeps its place in the backlog.
const FRESH: TimeDelta = TimeDelta::seconds(30);

#[derive(Default)]
struct Listening {
    tasks: JoinSet<()>,
    to: HashMap<task::Id, (EventId, Address)>,
}

impl Pipeline {
    pub(super) async fn dispatch(self: &Arc<Self>, stop: &CancellationToken) {
        let (mut changed, mut listening, mut backoff) =
            (self.changed.subscribe(), Listening::default(), DISK_BACKOFF);
        while !stop.is_cancelled() {
            changed.mark_unchanged();
            let passed = self.pass(&mut listening, stop).await;
            if let Err(error) = &passed {
                tracing::error!("the database can't be used, so messages are waiting: {error:#}");
            }
            let all_done = matches!(passed, Ok(true));
            let again = if all_done {
                backoff.reset();
                Default::default()
            } else {
                backoff.failed()
            };
            tokio::select! {
                _ = stop.cancelled() => {}
                _ = changed.changed() => {}
                _ = self.world.clock.sleep(again), if !all_done => {}
                Some(ended) = listening.tasks.join_next_with_id() => {
                    listening.to.remove(&ended.map_or_else(|panicked| panicked.id(), |(id, ())| id));
                }
            }
        }
        listening.tasks.shutdown().await;
        let cut_short: Vec<EventId> = listening.to.into_values().map(|(event, _)| event).collect();
        let _ =
            self.commit(move |_, db| cut_short.iter().try_for_each(|event| inbox::forgive(db, *event))).await;
    }

    /// False if some effect is still owed.
    async fn pass(self: &Arc<Self>, listening: &mut Listening, stop: &CancellationToken) -> Result<bool> {
        let (mut all_done, open) =
            self.with_db(|pipeline, db| Ok((pipeline.carry_out(db)?, inbox::open(db)?))).await?;
        for event in open.into_iter().take_while(|_| !stop.is_cancelled()) {
            let chat_is_busy = listening.to.values().any(|(_, address)| *address == event.caller.address);
            if listening.to.values().any(|(id, _)| *id == event.id) {
                continue;
            }
            if must_listen(&event) {
                if !chat_is_busy {
                    let (pipeline, about) = (Arc::clone(self), (event.id, event.caller.address.clone()));
                    let task = listening.tasks.spawn(async move { pipeline.listen_to(&event).await });
                    listening.to.insert(task.id(), about);
                }
            // Text doesn't wait for the speech model to be fetched.
            } else if !chat_is_busy || self.is_immediate(&event) || !self.world.voice.is_ready() {
                all_done = self.answer(event).await?;
            }
        }
        Ok(all_done)
    }

    fn is_immediate(&self, event: &Event) -> bool {
        let Body::Message(message) = &event.body else { return true };
        let Some(Typed::Known(command, text)) = routing::command(&message.text) else { return false };
        let takes_the_next_message = command.takes == Takes::Text && text.is_empty();
        let fresh = event.sent_at > self.world.started_at - FRESH || command.is::<crate::actions::Status>();
        fresh && !message.forwarded && !command.in_order && !takes_the_next_message
    }
}
